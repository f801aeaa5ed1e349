"""A frame skip for a batch, in which every episode goes just as it would in a single environment.

A batch can only step all its rows at once. A row whose episode ends early in a skip therefore plays on, in a
spare episode that nobody sees, and is reset before it is shown again.
"""

import math
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorWrapper

from orebench.demos.spaces import Layout
from orebench.kit.budget import BudgetExhausted
from orebench.kit.wrappers.layer import Env, Envs
from orebench.kit.wrappers.rows import (
    Info,
    Rows,
    autoreset_mode,
    choose,
    choose_info,
    reset_rows,
    rows_to_reset,
)

type Step = tuple[Any, Any, Rows, Rows, Info]

_FINAL_KEYS = ("final_obs", "_final_obs", "final_info", "_final_info")


def require_samples(env: Env | Envs, samples: int) -> None:
    """Refuse a skip that the meter would break off, so that a call which raises has taken nothing."""
    if samples > (left := getattr(env.unwrapped, "samples_left", math.inf)):
        raise BudgetExhausted(f"This frame skip may need {samples:,} samples, and {left:,} are left.")


class SkippingEnvs(VectorWrapper[Any, Any, Any, Any, Any]):
    def __init__(self, envs: Envs, steps: int) -> None:
        super().__init__(envs)
        self._steps, self._mode = steps, autoreset_mode(envs)
        self._layout = Layout(envs.single_observation_space)
        self._waiting = np.zeros(envs.num_envs, np.bool)
        """The rows that were last shown at the end of an episode."""
        self._stopped = np.zeros(envs.num_envs, np.bool)
        """The rows in which the last inner step ended an episode, spare or not."""
        self._shown: Any = None
        """A copy of the last observations shown, if any row is waiting."""
        self._interruption: type[BaseException] | None = None

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        rows = rows_to_reset(self, options)
        if not rows.all():
            self._check_whole()
        observations, info = self.env.reset(seed=seed, options=options)
        self._waiting, self._stopped, self._interruption = self._waiting & ~rows, self._stopped & ~rows, None
        if self._waiting.any():
            observations = choose(self._layout, self._waiting, self._shown, observations)
        return observations, info

    def step(self, actions: Any) -> Step:
        self._check_whole()
        if self._mode is AutoresetMode.DISABLED and self._waiting.any():
            raise ResetNeeded("An episode has ended. Call reset before step.")
        if self._waiting.all():
            observations, info = self.reset()
            return observations, np.zeros(self.num_envs), self._waiting.copy(), self._waiting.copy(), info
        require_samples(self, self._cost())
        # Outside the try, as a refusal of this step, such as of a bad action, has changed nothing.
        first = self.env.step(actions)
        try:
            return self._finish(actions, first)
        except BaseException as error:
            self._interruption = type(error)
            raise

    def _check_whole(self) -> None:
        if self._interruption is not None:
            error = BudgetExhausted if issubclass(self._interruption, BudgetExhausted) else ResetNeeded
            raise error("An earlier frame skip was broken off, so every environment must be reset.")

    def _cost(self) -> int:
        """In samples, with the resets into and out of spare episodes."""
        resets = {
            AutoresetMode.NEXT_STEP: int(self._waiting.sum()),
            AutoresetMode.SAME_STEP: 2 * self.num_envs,
            AutoresetMode.DISABLED: self.num_envs,
        }
        return self._steps * self.num_envs + resets[self._mode]

    def _finish(self, actions: Any, step: Step) -> Step:
        live, total = ~self._waiting, np.zeros(self.num_envs)
        terminated, truncated = np.zeros((2, self.num_envs), np.bool)
        stopped = self._stopped
        last: Any = None
        last_info: Info = {}
        for steps_left in reversed(range(self._steps)):
            observations, rewards, terminations, truncations, info = step
            was_stopped, stopped = stopped, terminations | truncations
            total += np.where(live, rewards, 0)
            if (ending := live & stopped).any():
                terminated, truncated = terminated | ending & terminations, truncated | ending & truncations
                last = choose(self._layout, ending, observations, observations if last is None else last)
                last_info, live = choose_info(ending, info, last_info), live & ~ending
            if not steps_left or not live.any():
                break
            if self._mode is AutoresetMode.DISABLED and stopped.any():
                reset_rows(self.env, self._layout, stopped, observations)
            step = self.env.step(actions)

        ended, same_step = terminated | truncated, self._mode is AutoresetMode.SAME_STEP
        # Rows that the last step itself reset have not been played yet, and can be shown as they are.
        spent = ended & ~stopped if same_step else self._waiting & ~was_stopped
        self._stopped = stopped & ~spent
        if spent.any():
            observations, reset_info = reset_rows(self.env, self._layout, spent, observations)
            info = choose_info(spent, reset_info, info)
        if same_step:
            info = {key: value for key, value in info.items() if key not in _FINAL_KEYS}
            info |= {key: last_info[key] for key in _FINAL_KEYS if key in last_info}
        else:
            self._waiting, self._shown = ended, last
            if ended.any():
                observations = choose(self._layout, ended, last, observations)
                info = choose_info(ended, last_info, info)
        return observations, total, terminated, truncated, info
