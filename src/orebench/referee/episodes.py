"""Numbered episodes, played on the rows of one batch."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.referee.secret import Secret
from orebench.referee.world import World


class Step(NamedTuple):
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool]
    ended: list[int]
    """The rows whose episodes this step ended."""
    info: dict[str, Any]


class Episodes:
    """Episode n has the same world whichever row plays it. Idle rows play worlds that count for nothing."""

    def __init__(
        self, world: World, secret: Secret, rows: int, threads: int, numbers: Iterator[int] | None = None
    ) -> None:
        """The episodes are those of `numbers`, which by default count up from zero."""
        self._coming = itertools.count() if numbers is None else numbers
        self.envs = world.make_plain(rows, AutoresetMode.DISABLED, threads)
        self.observations: Any = None
        self.started = 0
        self.numbers = [0] * rows
        self.playing = np.zeros(rows, np.bool)
        self.lengths = np.zeros(rows, np.int64)
        self._stopped = np.ones(rows, np.bool)
        self._world, self._secret = world, secret
        # The last episodes can outlast the rest by far.
        self._rest = getattr(self.envs, "rest", None) if world.is_ours else None
        self._idle_seed = world.seed(secret, "idle")

    def refill(self, wanted: Callable[[], bool]) -> list[int]:
        """Start episodes in idle rows for as long as they are `wanted`, and return those rows."""
        begun = []
        for row in np.flatnonzero(~self.playing).tolist():
            if not wanted():
                break
            self.numbers[row], self.playing[row], self.lengths[row] = next(self._coming), True, 0
            self.started += 1
            begun.append(row)
        self._stopped[begun] = True
        if self._stopped.any() and self.playing.any():
            seeds: Any = [self._idle_seed if stopped else None for stopped in self._stopped]
            for row in begun:
                seeds[row] = episode_seed(self._world, self._secret, self.numbers[row])
            options = None if self._stopped.all() else {"reset_mask": self._stopped.copy()}
            self.observations, _ = self.envs.reset(seed=seeds, options=options)
            self._stopped[:] = False
            if self._rest:
                self._rest(~self.playing)
        return begun

    def step(self, actions: Any) -> Step:
        """Call `refill` after every step."""
        self.observations, rewards, terminated, truncated, info = self.envs.step(actions)
        self._stopped = terminated | truncated
        self.lengths += self.playing
        ended = np.flatnonzero(self._stopped & self.playing).tolist()
        rewards = np.where(self.playing, rewards, 0.0)
        if not np.isfinite(rewards).all():
            raise ValueError("The environment gave a reward that is not a finite number.")
        self.playing[ended] = False
        return Step(rewards, terminated, ended, info)

    def progress(self) -> float:
        """Episodes finished so far, with those in play counted by their share of the step limit."""
        in_part = np.minimum(self.lengths[self.playing] / self._world.traits.step_limit, 1).sum()
        return self.started - int(self.playing.sum()) + float(in_part)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.envs.close()


def episode_seed(world: World, secret: Secret, number: int) -> int:
    return world.seed(secret, "episode", number)
