"""The options that change what a world is like, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

from orebench.worlds.voxel.tables.tasks import TASKS, Task

KINDS_OF_CHANGE = ("textures", "actions", "dynamics")
_FASTEST_BREAKING = 1e6


@dataclass(frozen=True)
class Options:
    task_name: str
    variant: int | None
    strengths: tuple[float, ...]  # by kind of change
    break_speed: float
    discrete: bool

    @classmethod
    def checked(cls, task: str, variant: Any, strengths: Any, break_speed: Any, actions: Any) -> Self:
        if not isinstance(task, str) or task not in TASKS:
            raise ValueError(f"There is no task {task!r}. The tasks are {', '.join(TASKS)}.")
        if variant is not None and not _is_between(variant, Integral, 0, math.inf):
            raise ValueError(f"variant must be a whole number of at least 0, or None, not {variant!r}.")
        if not _is_between(break_speed, Real, 1 / _FASTEST_BREAKING, _FASTEST_BREAKING):
            raise ValueError(f"break_speed must be a number from 1e-6 to 1e6, not {break_speed!r}.")
        if not isinstance(actions, str) or actions not in ("minerl", "discrete"):
            raise ValueError(f"actions must be 'minerl' or 'discrete', not {actions!r}.")
        levels = _strengths({} if strengths is None else strengths)
        if variant is None:
            if strengths:
                raise ValueError("strengths says how much a variant changes, so it needs a variant too.")
            return cls(task, None, (0.0,) * len(levels), float(break_speed), actions == "discrete")
        return cls(task, int(variant), levels, float(break_speed), actions == "discrete")

    @property
    def task(self) -> Task:
        return TASKS[self.task_name]


def _is_between(value: Any, kind: type, least: float, most: float) -> bool:
    is_number = isinstance(value, kind) and not isinstance(value, bool)
    return is_number and bool(least <= value <= most)


def _strengths(strengths: Any) -> tuple[float, ...]:
    if not isinstance(strengths, Mapping):
        raise ValueError(f"strengths must be a dict such as {{'textures': 0.5}}, not {strengths!r}.")
    for kind, strength in strengths.items():
        if kind not in KINDS_OF_CHANGE:
            raise ValueError(f"strengths has no {kind!r}. It takes {', '.join(KINDS_OF_CHANGE)}.")
        if not _is_between(strength, Real, 0, 1):
            raise ValueError(f"The strength of {kind} must be a number from 0 to 1, not {strength!r}.")
    return tuple(float(strengths.get(kind, 1.0)) for kind in KINDS_OF_CHANGE)
