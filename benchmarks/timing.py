"""Two workloads in turns of a fraction of a second, so that a noisy machine slows both alike."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import psutil

if TYPE_CHECKING:  # It imports peers that not every benchmark needs.
    from workloads import Workload

TURN = 0.25  # seconds


@dataclass(frozen=True)
class Side:
    name: str
    start: Callable[[], Workload]
    cores: int = 1
    is_peer: bool = False
    seconds: float = math.inf
    """When to stop one of ours that has no end."""


class Comparison(NamedTuple):
    name: str
    other: str
    measure: Callable[[], tuple[float, float]]
    aim: float | None
    """The least ratio that we aim for."""


@contextmanager
def confined_to(cores: int) -> Iterator[None]:
    """Applies to every thread of this process, and to the processes that it starts meanwhile."""
    allowed = os.sched_getaffinity(0)

    def pin(chosen: set[int]) -> None:
        for thread in psutil.Process().threads():
            os.sched_setaffinity(thread.id, chosen)

    pin(set(sorted(allowed)[:cores]))
    try:
        yield
    finally:
        pin(allowed)


class Runner:
    def __init__(self, side: Side) -> None:
        self.cores, self.workload, self.steps, self.seconds = side.cores, side.start(), 0, 0.0
        with confined_to(self.cores):
            next(self.workload)

    def run(self, seconds: float = math.inf, until_steps: float = math.inf) -> bool:
        """Returns whether there is work left."""
        with confined_to(self.cores):
            started, work_left = time.perf_counter(), False
            for steps in self.workload:
                self.steps += steps
                work_left = self.steps >= until_steps or time.perf_counter() - started >= seconds
                if work_left:
                    break
            self.seconds += time.perf_counter() - started
        return work_left


def rates(ours: Side, other: Side) -> tuple[float, float]:
    """Ours runs to its end. A peer gets as much time, and another of ours the very same work."""
    mine, theirs = Runner(ours), Runner(other)
    with closing(theirs.workload):
        while True:
            work_left = mine.run(TURN) and mine.seconds < ours.seconds
            theirs.run(**{"seconds": TURN} if other.is_peer else {"until_steps": mine.steps})
            if not work_left:
                return mine.steps / mine.seconds, theirs.steps / theirs.seconds


def against(ours: Side, other: Side, aim: float | None) -> Comparison:
    return Comparison(ours.name, other.name, partial(rates, ours, other), aim)
