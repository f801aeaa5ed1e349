"""One maze as a Gymnasium environment. `gymnasium.make` adds the step limit."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from orebench.variation import Variation
from orebench.worlds.checks import check_options, check_seed
from orebench.worlds.mazes.batch import Batch, Order
from orebench.worlds.mazes.common import Mazes, refusal
from orebench.worlds.mazes.grid import DIRECTIONS
from orebench.worlds.mazes.layout import GRID_SIDE, ROOM_SIZE, ROOMS, Layout
from orebench.worlds.vector import Fields

_RESTART, _CARRY_ON = np.ones(1, np.bool), np.zeros(1, np.bool)
_ACTIONS = [np.array([action], np.int64) for action in range(len(DIRECTIONS))]


class _MazeEnv(Mazes, gymnasium.Env[Any, Any]):
    def __init__(
        self, layout: Layout, variation: Variation, render_mode: str | None, render_size: int
    ) -> None:
        super().__init__(Batch(layout, variation, 1, step_limit=None, threads=1), 0, render_mode, render_size)
        self.observation_space, self.action_space = self._spaces()

    def reset(self, *, seed: int | None = None, options: Fields | None = None) -> tuple[Any, Fields]:
        check_seed(seed)
        check_options(options)
        if seed is not None:
            self.batch.seed(0, seed)
            super().reset(seed=int(seed))
        return self._select(self.batch.advance(_RESTART, Order.SHOW, _ACTIONS[0])[0], 0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Fields]:
        self.batch.require_reset()
        if type(action) not in (int, np.int64):
            number = np.asarray(action)
            if number.shape or number.dtype.kind not in "iu":
                raise refusal(action)
            action = int(number)
        if not 0 <= action < len(_ACTIONS):
            raise refusal(int(action))
        views, rewards, endings = self.batch.advance(_CARRY_ON, Order.STEP, _ACTIONS[action])
        return self._select(views, 0), rewards.item(), endings.item(0), False, {}

    def render(self) -> Any:
        self.batch.require_reset()
        return self._painter.picture(0) if self.render_mode else None


class GridMazeEnv(_MazeEnv):
    """A new maze each episode, seen whole."""

    def __init__(
        self,
        height: int = GRID_SIDE,
        width: int = GRID_SIDE,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        layout = Layout.of_grid(height, width)
        super().__init__(layout, Variation.checked(variant, strengths), render_mode, render_size)


class MazeRoomsEnv(_MazeEnv):
    """New rooms each episode, seen one at a time, with a map."""

    def __init__(
        self,
        rooms: int = ROOMS,
        room_size: int = ROOM_SIZE,
        interior: str = "obstacles",
        obstacles: int | None = None,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        layout = Layout.of_rooms(rooms, room_size, interior, obstacles)
        super().__init__(layout, Variation.checked(variant, strengths), render_mode, render_size)
