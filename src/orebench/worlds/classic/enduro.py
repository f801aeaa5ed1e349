"""Enduro for the Atari 2600, at a quarter of its size, with variants and a demonstrator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.variation import Variation
from orebench.worlds.checks import check_counts, check_options, check_seed, row_seeds, step_limit
from orebench.worlds.classic.common import Classic
from orebench.worlds.classic.driver import Joystick, drive
from orebench.worlds.classic.emulator import SEED_BITS, STACK_SHAPE, Emulator, Frames
from orebench.worlds.vector import BatchedEnv, Fields, Mask

_METADATA: Fields = {
    "render_modes": ["rgb_array"],
    "render_fps": 15,
    "variants": True,
    "seed_bits": SEED_BITS,
}
_ONE_ROW, _NO_ROW = np.ones(1, np.bool), np.zeros(1, np.bool)


class _Races(Classic):
    metadata = _METADATA

    def __init__(
        self,
        shape: tuple[int, ...],
        variation: Variation,
        actions: int,
        threads: int | None,
        render_mode: str | None,
        render_size: int,
    ) -> None:
        if not isinstance(actions, int | np.integer) or actions not in (5, 9):
            raise ValueError(f"actions must be 9 or 5, not {actions!r}.")
        names = [position.name.lower() for position in Joystick][:actions]
        super().__init__(names, shape, variation, render_mode, render_size)
        self._spaces = Box(0, 255, STACK_SHAPE, np.uint8), Discrete(actions)
        self._emulator = Emulator(shape[0] if shape else 1, threads, in_colour=render_mode is not None)

    def demonstrator(self) -> Callable[[], Any]:
        """A scripted player. Each call of it gives its actions for the races as they then stand."""
        return lambda: self._controls[drive(self._seen(), len(self._controls)).reshape(self._shape)]

    def close(self, **_options: Any) -> None:
        self._emulator.close()
        self._latest, self.closed = None, True

    def _observation(self, outcome: Frames, rows: int | slice) -> Frames:
        return self._palette.grey(outcome[rows])

    def _picture(self, row: int) -> NDArray[np.uint8]:
        screen = self._palette.rgb(self._emulator.screen(row))
        for axis, side in enumerate(sides := screen.shape[:2]):
            scaled = max(round(self._render_size * side / max(sides)), 1)
            screen = screen.take((2 * np.arange(scaled) + 1) * side // (2 * scaled), axis)
        return screen


class EnduroEnv(_Races, gymnasium.Env[Frames, Any]):
    """One race. `gymnasium.make` adds the step limit."""

    def __init__(
        self,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        actions: int = 9,
        render_mode: str | None = None,
        render_size: int = 210,
    ) -> None:
        super().__init__((), Variation.checked(variant, strengths), actions, 1, render_mode, render_size)
        self.observation_space, self.action_space = self._spaces
        self._game_over = False

    def reset(self, *, seed: int | None = None, options: Fields | None = None) -> tuple[Frames, Fields]:
        check_seed(seed, SEED_BITS)
        check_options(options)
        if seed is not None:
            self._emulator.seed(0, seed)
            super().reset(seed=int(seed))
        self._latest, self._game_over = self._emulator.reset(_ONE_ROW), False
        return self._observation(self._latest, 0), {}

    def step(self, action: Any) -> tuple[Frames, float, bool, bool, Fields]:
        self._require_reset()
        if self._game_over:
            raise ResetNeeded("The episode has ended.")
        self._latest, rewards, game_over = self._emulator.step(self._effects_of(action).reshape(1), _NO_ROW)
        self._game_over = game_over.item()
        return self._observation(self._latest, 0), rewards.item(), self._game_over, False, {}

    def render(self) -> Any:
        self._require_reset()
        return self._picture(0) if self.render_mode else None


class EnduroVectorEnv(_Races, BatchedEnv[Frames]):
    """Many races, emulated on all cores."""

    def __init__(
        self,
        num_envs: int,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        actions: int = 9,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 210,
    ) -> None:
        max_episode_steps = step_limit("Enduro", max_episode_steps)
        check_counts(num_envs=num_envs, max_episode_steps=max_episode_steps, threads=threads)
        variation, autoreset_mode = Variation.checked(variant, strengths), AutoresetMode(autoreset_mode)
        _Races.__init__(self, (num_envs,), variation, actions, threads, render_mode, render_size)
        BatchedEnv.__init__(self, num_envs, *self._spaces, autoreset_mode)
        self._steps, self._step_limit = np.zeros(num_envs, np.int64), max_episode_steps or np.inf

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Frames, Fields]:
        return super().reset(seed=row_seeds(seed, self.num_envs, SEED_BITS), options=options)

    def _seed_row(self, row: int, seed: int) -> None:
        self._emulator.seed(row, seed)

    def _reset_rows(self, mask: Mask, stepped: Frames | None = None) -> Frames:
        self._latest, self._steps[mask] = self._emulator.reset(mask), 0
        return self._latest

    def _step_rows(self, actions: Any, ended: Mask) -> tuple[Frames, NDArray[Any], Mask, Mask]:
        self._latest, rewards, terminated = self._emulator.step(self._effects_of(actions), ended)
        self._steps = np.where(ended, 0, self._steps + 1)
        return self._latest, rewards, terminated, self._steps >= self._step_limit
