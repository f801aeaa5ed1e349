"""The task that an entry is given."""

import copy
import math
import operator
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, SupportsFloat

from gymnasium import Env, Space
from gymnasium.vector import AutoresetMode, VectorEnv

from orebench import demos
from orebench.kit.envs import Batch, TaskEnv, TaskVectorEnv

type Policy = Callable[[Any, Any, Any], Any]
"""`policy(obs, reward, first) -> actions`, all batched over episodes."""


class Referee(Protocol):
    """What a task needs from whoever set it."""

    def open(
        self, task: int, spaces: tuple[Space[Any], Space[Any]], rows: int, mode: AutoresetMode
    ) -> Batch: ...
    def samples_left(self) -> int: ...
    def report(self, metrics: dict[str, float | None]) -> None: ...


@dataclass(eq=False, kw_only=True)
class Task:
    """A domain and the budget for it. It pickles, and all copies, threads and processes share one meter."""

    observation_space: Space[Any]
    action_space: Space[Any]
    seed: int
    """32 bits for the entry's own random numbers. They reveal nothing about any world."""
    device: str
    cores: int
    memory: int
    """In bytes."""
    eval_batch: int
    auxiliary: list[Task] = field(default_factory=list)
    _referee: Referee = field(repr=False)
    _index: int = field(repr=False)
    _deadline: float = field(repr=False)
    _demos_path: Path | None = field(repr=False)

    @property
    def samples_left(self) -> int:
        return self._referee.samples_left()

    @property
    def seconds_left(self) -> float:
        """Until the end of this phase: training, or evaluation."""
        return max(0.0, self._deadline - time.monotonic())

    @cached_property
    def demos(self) -> demos.Dataset:
        """The demonstrations. In a round without any, there are no episodes in it."""
        if self._demos_path is None:
            raise RuntimeError("There are no demonstrations in evaluation. Save what you need in model_dir.")
        return demos.open(self._demos_path)

    def make(self) -> Env[Any, Any]:
        """One environment. Each step and each reset costs one sample."""
        return TaskEnv(self._open(1, AutoresetMode.DISABLED), self._referee.samples_left)

    def make_vec(
        self, num_envs: int, autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP
    ) -> VectorEnv[Any, Any, Any]:
        """A batch. A step costs `num_envs` samples, and in same-step mode one more for each reset."""
        if operator.index(num_envs) < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}.")
        mode = AutoresetMode(autoreset_mode)
        return TaskVectorEnv(self._open(int(num_envs), mode), self._referee.samples_left, mode)

    def report(self, **metrics: SupportsFloat) -> None:
        """Record numbers, such as a loss, with the time and the samples used so far."""
        numbers: dict[str, float | None] = {}
        for name, value in metrics.items():
            if not isinstance(value, SupportsFloat):
                raise TypeError(f"The metric {name!r} must be a number, not {type(value).__name__}.")
            numbers[name] = number if math.isfinite(number := float(value)) else None
        self._referee.report(numbers)

    def _open(self, rows: int, mode: AutoresetMode) -> Batch:
        # Copies, so that seeding one environment's space leaves the others alone.
        spaces = copy.deepcopy((self.observation_space, self.action_space))
        return self._referee.open(self._index, spaces, rows, mode)
