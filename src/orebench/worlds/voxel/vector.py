"""Many voxel worlds as one natively batched Gymnasium environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.worlds.checks import check_options, row_mask, step_limit
from orebench.worlds.vector import ALL_ROWS, BatchedEnv, Fields, Mask
from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.batch import Batch, Order
from orebench.worlds.voxel.common import Worlds
from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.outcome import Flag, Outcome, Real


class VoxelVectorEnv(Worlds, BatchedEnv[Outcome]):
    """Many worlds, stepped on all cores."""

    def __init__(
        self,
        num_envs: int,
        task: str,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        break_speed: float = 1.0,
        actions: str = "minerl",
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        options = Options.checked(task, variant, strengths, break_speed, actions)
        batch = Batch(options, num_envs, step_limit(task, max_episode_steps), threads)
        Worlds.__init__(self, batch, (num_envs,), render_mode, render_size)
        observation_space = spaces.observation_space(options.task.interface)
        BatchedEnv.__init__(self, num_envs, observation_space, self._actions.space, autoreset_mode)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        """With `options={"state": states}`, go back to saved states instead. Rows given None carry on."""
        check_options(options, "reset_mask", "state")
        mask, states = (options or {}).get("reset_mask"), (options or {}).get("state")
        if states is None:
            return super().reset(seed=seed, options={"reset_mask": mask})
        if seed is not None or mask is not None:
            raise ValueError("Give reset states alone, without a seed or a reset_mask.")
        return self._restore(states)

    def rest(self, rows: Mask) -> None:
        """Until they are reset, steps leave just these rows as they are and show them black, at no cost."""
        self.batch.resting[:] = row_mask("rows", rows, self.num_envs)
        self._ended = self._ended & ~self.batch.resting

    def save_state(self) -> list[bytes]:
        """One state for each row. Any row, or a single environment, can take any of them."""
        return self.batch.save()

    def _restore(self, states: Any) -> tuple[Fields, Fields]:
        if not isinstance(states, list | tuple) or len(states) != self.num_envs:
            raise ValueError(
                f"options['state'] must be a list with a state, or None, for each of {self.num_envs} rows."
            )
        outcome = self.batch.restore(states)
        self._ended = outcome.flags[Flag.TERMINATED] | outcome.flags[Flag.TRUNCATED]
        restored = np.array([state is not None for state in states])
        self.batch.resting &= ~restored
        self._ended &= ~self.batch.resting
        return self._observation(outcome, ALL_ROWS), self._masked_info(outcome, restored)

    def _require_reset(self) -> None:
        self.batch.require_reset()

    def _seed_row(self, row: int, seed: int) -> None:
        self.batch.seed(row, seed)

    def _reset_rows(self, mask: Mask, stepped: Outcome | None = None) -> Outcome:
        self.batch.resting &= ~mask
        return self.batch.advance(np.where(mask, Order.RESET, Order.OBSERVE).astype(np.uint8))

    def _step_rows(self, actions: Any, ended: Mask) -> tuple[Outcome, NDArray[Any], Mask, Mask]:
        orders = ended.astype(np.uint8)  # An ended row's flag reads as `Order.RESET`.
        orders[self.batch.resting] = Order.REST.value
        outcome = self.batch.advance(orders, self._actions.read(actions))
        flags = outcome.flags & ~self.batch.resting
        return outcome, outcome.reals[Real.REWARD], flags[Flag.TERMINATED], flags[Flag.TRUNCATED]

    def _observation(self, outcome: Outcome, rows: int | slice) -> Fields:
        return self.batch.reporter.observation(outcome, rows)

    def _info(self, outcome: Outcome) -> Fields:
        return self.batch.reporter.info(outcome, ALL_ROWS)

    def _picture(self, row: int) -> NDArray[np.uint8]:
        return self.batch.render(row, self._render_size)
