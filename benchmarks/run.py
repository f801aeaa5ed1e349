"""Times Orebench beside its peer. Run it with `make bench`, on an otherwise idle machine.

The two sides of each ratio take turns, so that a noisy machine slows both alike.
"""

import os
import platform
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import psutil
import through_referee
from rich.console import Console
from rich.table import Table
from workloads import demonstrations, random_batch, random_single, vizdoom

ROUNDS = 5
SECONDS = 2.0


@dataclass(frozen=True)
class Side:
    name: str
    measure: Callable[[float], float]  # seconds to steps a second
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


def batch(size: int, cores: int, env_id: str = "ObtainDiamond") -> Side:
    return Side(f"{env_id}, batch of {size}", partial(random_batch, env_id, size, cores), cores)


PEER = Side("ViZDoom", vizdoom)
REFEREE = Side("Through the referee, batch of 64", partial(through_referee.steps_per_second, 64), 2)
# Ours, what it is held against, and the least ratio that we aim for.
COMPARISONS = (
    (Side("ObtainDiamond, single", partial(random_single, "ObtainDiamond")), PEER, 1.0),
    (batch(16, 1), PEER, 1.0),
    (batch(64, 1), PEER, 1.0),
    (batch(256, 1), PEER, 1.0),
    (Side("ObtainDiamond, demonstrator", partial(demonstrations, "ObtainDiamond")), PEER, 1.0),
    (Side("Treechop, demonstrator", partial(demonstrations, "Treechop")), PEER, 1.0),
    (batch(64, 2), batch(64, 1), 1.7),
    (batch(256, 2), batch(256, 1), 1.7),
    (REFEREE, batch(64, 2, "ObtainDiamondVectorObf"), 0.8),
    (REFEREE, batch(64, 2), 0.8),
)


def main() -> None:
    console = Console(width=150)
    table = Table("Ours", "Cores", "Steps/s", "Against", "Cores", "Steps/s", "Ratio (range)", "Aim")
    table.title = f"{platform.machine()}, Python {platform.python_version()}, median of {ROUNDS} turns"
    for ours, other, aim in COMPARISONS:
        console.print(f"Timing {ours.name} against {other.name}")
        rates: tuple[list[float], list[float]] = [], []
        for _ in range(ROUNDS):
            for side, measured in zip((ours, other), rates, strict=True):
                with confined_to(side.cores):
                    measured.append(side.measure(SECONDS))
        ratios = [mine / theirs for mine, theirs in zip(*rates, strict=True)]
        cells = [
            cell
            for side, measured in zip((ours, other), rates, strict=True)
            for cell in (side.name, str(side.cores), f"{statistics.median(measured):,.0f}")
        ]
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        table.add_row(*cells, ratio, f"{aim:.1f}")
    console.print(table)


if __name__ == "__main__":
    main()
