"""The options that change what a world is like, checked."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

from orebench.variation import Variation, is_between
from orebench.worlds.voxel.tables.tasks import TASKS, Task

_FASTEST_BREAKING = 1e6


@dataclass(frozen=True)
class Options:
    task_name: str
    variation: Variation
    break_speed: float
    discrete: bool

    @classmethod
    def checked(cls, task: str, variant: Any, strengths: Any, break_speed: Any, actions: Any) -> Self:
        if not isinstance(task, str) or task not in TASKS:
            raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(TASKS)}.")
        if not is_between(break_speed, Real, 1 / _FASTEST_BREAKING, _FASTEST_BREAKING):
            raise ValueError(f"break_speed must be a number from 1e-6 to 1e6, not {break_speed!r}.")
        if not isinstance(actions, str) or actions not in ("minerl", "discrete"):
            raise ValueError(f"actions must be 'minerl' or 'discrete', not {actions!r}.")
        return cls(task, Variation.checked(variant, strengths), float(break_speed), actions == "discrete")

    @property
    def task(self) -> Task:
        return TASKS[self.task_name]
