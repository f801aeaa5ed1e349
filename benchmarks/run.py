"""Times Orebench beside its peer. Run it with `make bench`, on an otherwise idle machine.

The two sides of each ratio take turns of a fraction of a second, so that a noisy machine slows both alike.
Words on the command line choose the rows whose names hold any of them.
"""

import math
import os
import platform
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

import footprint
import psutil
import scenes
import through_referee
from replays import replay_batch, replay_single
from workloads import Workload, random_batch, random_single, vizdoom

TURN = 0.25  # seconds
REFEREE_TURNS, REFEREE_SECONDS = 5, 2.0
ROW = "{:<44}{:>9}  {:<22}{:>9}{:>7}{:>6}"


@dataclass(frozen=True)
class Side:
    name: str
    start: Callable[[], Workload]
    cores: int = 1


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


PEER = Side("ViZDoom", vizdoom)


def rates(ours: Side, other: Side) -> tuple[float, float]:
    """Ours runs to its end. The peer gets as much time, and another of ours the very same work."""
    mine, theirs = Runner(ours), Runner(other)
    with closing(theirs.workload):
        while True:
            work_left = mine.run(TURN)
            theirs.run(**{"seconds": TURN} if other is PEER else {"until_steps": mine.steps})
            if not work_left:
                return mine.steps / mine.seconds, theirs.steps / theirs.seconds


def referee_rates() -> tuple[float, float]:
    turns = [
        (through_referee.from_an_entry(64, REFEREE_SECONDS), through_referee.in_process(64, REFEREE_SECONDS))
        for _ in range(REFEREE_TURNS)
    ]
    return statistics.mean(turn[0] for turn in turns), statistics.mean(turn[1] for turn in turns)


def against(
    ours: Side, other: Side, aim: float | None
) -> tuple[str, str, Callable[[], tuple[float, float]], float | None]:
    return ours.name, other.name, partial(rates, ours, other), aim


def random(size: int, cores: int = 1) -> Side:
    return Side(
        f"Random actions, batch of {size}" + ", two cores" * (cores == 2),
        partial(random_batch, size, cores),
        cores,
    )


# Ours, what it is held against, how to measure the two, and the least ratio that we aim for.
COMPARISONS = (
    against(Side("Replayed demonstrations, single", replay_single), PEER, 2.0),
    *(
        against(Side(f"Replayed demonstrations, batch of {n}", partial(replay_batch, n)), PEER, 2.0)
        for n in (16, 256)
    ),
    against(Side("Random actions, single", random_single), PEER, 1.3),
    *(against(random(size), PEER, 1.3) for size in (16, 256)),
    *(
        against(Side(f"Scene: {scene.__name__}, batch of {scenes.ROWS}", scene), PEER, None)
        for scene in (scenes.forest, scenes.cave, scenes.night, scenes.sprint)
    ),
    *(
        against(random(size, 2), Side("One core", partial(random_batch, size, 1)), aim)
        for size, aim in ((64, 1.7), (256, 1.8))
    ),
    ("Through the referee, batch of 64, two cores", "In one process", referee_rates, 0.8),
)


def main(words: list[str]) -> None:
    def is_chosen(name: str) -> bool:
        return not words or any(word.lower() in name.lower() for word in words)

    print(f"{platform.machine()}, {os.process_cpu_count()} cores, Python {platform.python_version()}")
    if is_chosen("footprint"):
        print(*footprint.figures(), sep="\n")
    print(ROW.format("Ours", "Steps/s", "Against", "Steps/s", "Ratio", "Aim"), flush=True)
    for name, other, measure, aim in COMPARISONS:
        if is_chosen(name):
            mine, theirs = measure()
            print(
                ROW.format(name, f"{mine:,.0f}", other, f"{theirs:,.0f}", f"{mine / theirs:.2f}", aim or ""),
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
