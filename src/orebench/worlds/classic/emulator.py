"""Rows of Enduro on ale-py's vector environment, in its plain actions and colours."""

import os
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled
from numpy.typing import NDArray

from orebench.worlds.numerics import mix
from orebench.worlds.vector import Mask

type Frames = NDArray[np.uint8]

SEED_BITS = 31
STACK_SHAPE = (4, 105, 80)

_CARRY_ON = -1  # ale-py's seed for a reset that draws on from the last episode
_RULES = {
    "frameskip": 4,
    "repeat_action_probability": 0.25,
    "noop_max": 30,
    "reward_clipping": True,
    "max_num_frames_per_episode": 2**31 - 2,  # ale-py's own limit would cut the last observation short
}
OBSERVED = _RULES | dict(zip(("stack_num", "img_height", "img_width"), STACK_SHAPE, strict=True))
_FILMED = _RULES | {"stack_num": 1, "img_height": 210, "img_width": 160, "grayscale": False, "maxpool": False}


class Emulator:
    """ale-py shows only what is observed, so colour takes a second set of consoles that play in step."""

    def __init__(self, rows: int, threads: int | None, *, in_colour: bool) -> None:
        try:
            from ale_py.vector_env import AtariVectorEnv
        except ModuleNotFoundError as error:
            raise DependencyNotInstalled(
                'Enduro needs the atari extra, on Python 3.14: pip install "orebench[atari]"'
            ) from error
        threads = min(threads or os.process_cpu_count() or 1, rows)
        views: list[dict[str, Any]] = [OBSERVED, _FILMED] if in_colour else [OBSERVED]
        self._consoles: list[Any] = [
            AtariVectorEnv("enduro", rows, num_threads=threads, **view) for view in views
        ]
        self._shown: list[Frames] = []
        self._game_over = np.zeros(rows, np.bool)
        self._next_seeds = np.random.default_rng().integers(2**SEED_BITS, size=rows)

    def seed(self, row: int, seed: int) -> None:
        self._next_seeds[row], self._game_over[row] = seed, False

    def reset(self, rows: Mask) -> Frames:
        """A seed reloads the game, which is slow, so a row whose game is over carries on without one.

        Any other row needs it, as it may have been stepped once past its end along with the rest.
        """
        if rows.any():
            seeds = np.where(self._game_over, _CARRY_ON, self._next_seeds)[rows]
            options = None if rows.all() else {"reset_mask": rows}
            self._shown = [console.reset(seed=seeds, options=options)[0] for console in self._consoles]
            for row in np.flatnonzero(rows & ~self._game_over).tolist():
                self._next_seeds[row] = mix(self._next_seeds[row], 0) % 2**SEED_BITS
            self._game_over = self._game_over & ~rows
        return self._shown[0]

    def step(self, actions: NDArray[np.int64], ended: Mask) -> tuple[Frames, NDArray[np.float64], Mask]:
        """Frames, rewards and terminations. The ended rows restart instead."""
        results = [console.step(actions) for console in self._consoles]
        # ale-py has restarted the games that were over, but knows nothing of our step limit.
        cut_short = ended & ~self._game_over
        self._shown = [frames for frames, *_ in results]
        _, rewards, game_over, _, _ = results[0]
        self._game_over = game_over & ~cut_short
        return self.reset(cut_short), np.where(cut_short, 0.0, rewards), self._game_over.copy()

    def screen(self, row: int) -> Frames:
        return np.asarray(self._shown[1][row, 0])

    def close(self) -> None:
        """ale-py stops its threads only when its environment is freed."""
        self._consoles.clear()
