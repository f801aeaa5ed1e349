"""Counting samples. This runs in the referee's process, and for `kit.testing` in the test's."""

import threading
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from orebench.kit.actions import ActionPort
from orebench.kit.budget import BudgetExhausted
from orebench.kit.shared import Buffers


class Meter:
    """`on_change` is told how many samples are left."""

    def __init__(self, samples: int, on_change: Callable[[int], None] = lambda _: None) -> None:
        self.left = self._budget = samples
        self._on_change = on_change
        self._lock = threading.Lock()
        self._closed = ""
        on_change(samples)

    @property
    def used(self) -> int:
        return self._budget - self.left

    def close(self, why: str) -> None:
        self._closed = why

    def take(self, samples: int) -> None:
        with self._lock:
            if self._closed:
                raise BudgetExhausted(self._closed)
            if samples > self.left:
                raise BudgetExhausted(f"This call needs {samples:,} samples, and {self.left:,} are left.")
            self.left -= samples
            self._on_change(self.left)

    def give_back(self, samples: int) -> None:
        with self._lock:
            self.left += samples
            self._on_change(self.left)


class Seeds(Protocol):
    def __call__(self, row: int, chosen: int | None) -> int:
        """The world's seed for a seed that the entry chose, or for a row's first reset if it chose none."""


def simulator_mode(mode: AutoresetMode) -> AutoresetMode:
    """Same-step resets are paid for before they are made, so the simulator must not make them itself."""
    return mode if mode is AutoresetMode.NEXT_STEP else AutoresetMode.DISABLED


class MeteredBatch:
    """Plays the requests in `buffers` on `envs`, which are in `simulator_mode(mode)`, and answers there."""

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        mode: AutoresetMode,
        buffers: Buffers,
        meter: Meter,
        seeds: Seeds,
    ) -> None:
        self.buffers = buffers
        self._envs, self._mode, self._meter, self._seeds = envs, mode, meter, seeds
        self._actions = ActionPort(buffers)
        self._started = False
        self._ended = np.zeros(buffers.rows, np.bool)

    def reset(self) -> None:
        rows, seeded, chosen = self.buffers.chosen != 0, self.buffers.seeded != 0, self.buffers.seeds.tolist()
        if not self._started and not rows.all():
            raise ResetNeeded("The first reset must cover every environment.")
        self._meter.take(int(rows.sum()))
        seeds = [
            self._seeds(row, chosen[row] if seeded[row] else None)
            if rows[row] and (seeded[row] or not self._started)
            else None
            for row in range(len(rows))
        ]
        if rows.any():
            self._reset(rows, seeds)
        self._started = True

    def _reset(self, rows: NDArray[np.bool], seeds: list[int | None] | None) -> None:
        arguments: dict[str, Any] = {"seed": seeds, "options": None if rows.all() else {"reset_mask": rows}}
        self.buffers.write_observations(self._envs.reset(**arguments)[0], None if rows.all() else rows)
        self._ended = self._ended & ~rows

    def step(self) -> None:
        buffers = self.buffers
        if not self._started:
            raise ResetNeeded("Call reset before step.")
        if self._mode is not AutoresetMode.NEXT_STEP and self._ended.any():
            if self._mode is AutoresetMode.SAME_STEP:
                raise BudgetExhausted("Too few samples are left to reset the episodes that have ended.")
            raise ResetNeeded("An episode has ended. Call reset before step.")
        actions = self._actions.read()
        self._meter.take(buffers.rows)
        observations, rewards, terminated, truncated, _ = self._envs.step(actions)
        if self._mode is not AutoresetMode.NEXT_STEP:
            self._ended = terminated | truncated
        resets = int(self._ended.sum()) if self._mode is AutoresetMode.SAME_STEP else 0
        if resets:
            try:
                self._meter.take(resets)
            except BudgetExhausted:
                # Nothing of this step has been written, so the entry got nothing for it.
                self._meter.give_back(buffers.rows)
                raise
        buffers.write_observations(observations)
        buffers.rewards[:], buffers.terminated[:], buffers.truncated[:] = rewards, terminated, truncated
        if resets:
            for final, last in zip(buffers.final_observations, buffers.observations, strict=True):
                final[self._ended] = last[self._ended]
            self._reset(self._ended, None)

    def close(self) -> None:
        self._envs.close()
