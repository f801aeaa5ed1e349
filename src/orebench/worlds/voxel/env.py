"""One voxel world as a Gymnasium environment."""

import inspect
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TimeLimit

from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.batch import Batch, Order
from orebench.worlds.voxel.common import Fields, Worlds, check_options, check_seed
from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.outcome import Flag, Real

_STEP_ONE, _RESET_ONE = np.array([Order.STEP], np.uint8), np.array([Order.RESET], np.uint8)


def _resume_time_limits(env: gymnasium.Env[Any, Any], steps_taken: int) -> None:
    """Have each `TimeLimit` that is resetting `env` count on from a restored step, and not from zero.

    `gymnasium.make` keeps `max_episode_steps` from the environment, and nothing leads from an environment
    to its wrappers. They can only be found among the callers.
    """
    frame = inspect.currentframe()
    while frame:
        if frame.f_code is TimeLimit.reset.__code__ and (wrapper := frame.f_locals["self"]).unwrapped is env:
            wrapper._elapsed_steps = steps_taken
        frame = frame.f_back


class VoxelEnv(Worlds, gymnasium.Env[Fields, Any]):
    """One world. `gymnasium.make` adds the step limit."""

    def __init__(
        self,
        task: str,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        break_speed: float = 1.0,
        actions: str = "minerl",
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        options = Options.checked(task, variant, strengths, break_speed, actions)
        super().__init__(Batch(options, 1, step_limit=None, threads=1), (), render_mode, render_size)
        self.observation_space = spaces.observation_space(options.task.interface)
        self.action_space = self._actions.space

    def reset(self, *, seed: int | None = None, options: Fields | None = None) -> tuple[Fields, Fields]:
        """With `options={"state": state}`, go back to a saved state instead of starting a new world."""
        check_seed(seed)
        check_options(options, "state")
        if options and options["state"] is not None:
            if seed is not None:
                raise ValueError("Give reset a seed or a state, not both.")
            try:
                outcome = self.batch.restore([options["state"]])
            finally:  # after a refusal, the episode in play goes on
                _resume_time_limits(self, self.batch.worlds["tick"].item())
        else:
            if seed is not None:
                self.batch.seed(0, seed)
                super().reset(seed=int(seed))
            outcome = self.batch.advance(_RESET_ONE)
        return self.batch.reporter.observation(outcome, 0), self.batch.reporter.info(outcome, 0)

    def step(self, action: Any) -> tuple[Fields, float, bool, bool, Fields]:
        self.batch.require_reset()
        outcome, reporter = self.batch.advance(_STEP_ONE, self._actions.read(action)), self.batch.reporter
        terminated, truncated = outcome.flags.item(Flag.TERMINATED), outcome.flags.item(Flag.TRUNCATED)
        reward = outcome.reals.item(Real.REWARD)
        return reporter.observation(outcome, 0), reward, terminated, truncated, reporter.info(outcome, 0)

    def render(self) -> Any:
        self.batch.require_reset()
        return self.batch.render(0, self._render_size) if self.render_mode else None

    def save_state(self) -> bytes:
        """All that decides what happens next, for `reset(options={"state": state})`."""
        return self.batch.save()[0]
