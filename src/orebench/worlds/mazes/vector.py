"""Many mazes as one natively batched Gymnasium environment."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.variation import Variation
from orebench.worlds.checks import step_limit
from orebench.worlds.mazes.batch import Batch, Order, Views
from orebench.worlds.mazes.common import Mazes, refusal
from orebench.worlds.mazes.grid import NOWHERE
from orebench.worlds.mazes.layout import GRID_SIDE, ROOM_SIZE, ROOMS, Layout
from orebench.worlds.vector import ALL_ROWS, BatchedEnv, Mask

# Past this side, the registered step limit cuts off shortest ways. So many steps a tile leave room for error.
_LONGEST_USUAL_SIDE, _STEPS_PER_TILE = 49, 20


@kernel
def _first_invalid(actions: NDArray[np.int64]) -> int:
    for row in range(len(actions)):
        if not 0 <= actions[row] < 4:
            return row
    return NOWHERE


def _warn_of_a_forgotten_limit(batch: Batch) -> None:
    side, limit = batch.layout.longer_side, batch.rules["step_limit"].item()
    if side > _LONGEST_USUAL_SIDE and limit == gymnasium.spec("orebench/GridMaze-v0").max_episode_steps:
        warnings.warn(
            f"In a maze of {side} tiles across, the goal can be more than the usual {limit} steps away. "
            f"Give a max_episode_steps such as {_STEPS_PER_TILE * side}.",
            skip_file_prefixes=(*gymnasium.__path__, str(Path(__file__).parent)),
        )


class _MazeVectorEnv(Mazes, BatchedEnv[Views]):
    def __init__(
        self, batch: Batch, autoreset_mode: AutoresetMode | str, render_mode: str | None, render_size: int
    ) -> None:
        Mazes.__init__(self, batch, ALL_ROWS, render_mode, render_size)
        BatchedEnv.__init__(self, batch.count, *self._spaces(), autoreset_mode)
        _warn_of_a_forgotten_limit(batch)

    def _require_reset(self) -> None:
        self.batch.require_reset()

    def _seed_row(self, row: int, seed: int) -> None:
        self.batch.seed(row, seed)

    def _reset_rows(self, mask: Mask, stepped: Views | None = None) -> Views:
        order, no_actions = Order.SHOW if stepped is None else Order.SKIP, np.empty(0, np.int64)
        return self.batch.advance(mask.copy(), order, no_actions, stepped)[0]

    def _step_rows(self, actions: Any, ended: Mask) -> tuple[Views, NDArray[Any], Mask, Mask]:
        given = np.asarray(actions)
        if given.shape != ended.shape or given.dtype.kind not in "iu":
            raise ValueError(
                f"Actions must be integers of shape {ended.shape}, not {given.dtype} of shape {given.shape}."
            )
        # A copy has the one type that the kernels are compiled for, and cannot change once it is checked.
        numbers = given.astype(np.int64)
        if (row := _first_invalid(numbers)) != NOWHERE:
            raise refusal(given.item(row))
        views, rewards, endings = self.batch.advance(ended, Order.STEP, numbers)
        return views, rewards, endings[0], endings[1]

    def _observation(self, outcome: Views, rows: int | slice) -> Any:
        if isinstance(rows, slice):
            return self._select(outcome, rows)
        room, chart = outcome
        return self._select((room[rows : rows + 1].copy(), chart[rows : rows + 1].copy()), 0)

    def _picture(self, row: int) -> NDArray[np.uint8]:
        return self._painter.picture(row)


class GridMazeVectorEnv(_MazeVectorEnv):
    def __init__(
        self,
        num_envs: int,
        height: int = GRID_SIDE,
        width: int = GRID_SIDE,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        layout = Layout.of_grid(height, width)
        limit = step_limit("GridMaze", max_episode_steps)
        batch = Batch(layout, Variation.checked(variant, strengths), num_envs, limit, threads)
        super().__init__(batch, autoreset_mode, render_mode, render_size)


class MazeRoomsVectorEnv(_MazeVectorEnv):
    def __init__(
        self,
        num_envs: int,
        rooms: int = ROOMS,
        room_size: int = ROOM_SIZE,
        interior: str = "obstacles",
        obstacles: int | None = None,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        layout = Layout.of_rooms(rooms, room_size, interior, obstacles)
        limit = step_limit("MazeRooms", max_episode_steps)
        batch = Batch(layout, Variation.checked(variant, strengths), num_envs, limit, threads)
        super().__init__(batch, autoreset_mode, render_mode, render_size)
