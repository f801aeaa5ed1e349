"""What the referee asks of any way to run an entry."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol, Self

from orebench.referee.competition import Budget
from orebench.referee.errors import EntryError
from orebench.referee.machine import Share
from orebench.referee.units import format_duration
from orebench.referee.workspace import Workspace

INSIDE = Workspace(Path("/orebench"))
"""Where an isolated entry finds its workspace."""


class Running(Protocol):
    """A program with all that it has started."""

    def ending(self) -> str | None:
        """How it ended, or None while it runs."""

    def check_limits(self, *, now: bool = False) -> None:
        """Raise EntryError if it is over one. Cheap enough for every 50 ms, unless it must look `now`."""

    def kill(self) -> None:
        """Returns when nothing is left of it, and its log is written."""


@dataclass(frozen=True)
class Launch:
    workspace: Workspace
    arguments: Sequence[str]
    """For Python, with paths as the program sees them."""
    share: Share
    budget: Budget
    log: Path | None
    """Without one, it runs in the foreground, on this terminal."""


class Sandbox(ABC):
    """Instances pickle, and hold nothing open."""

    name: ClassVar[str]

    @abstractmethod
    def start(self, launch: Launch) -> Running: ...

    @abstractmethod
    def equipped(self, requirements: Sequence[str], workspace: Workspace, log: Path) -> Self:
        """A sandbox with what the entry in `workspace` needs. Raises EntryError if that cannot be had."""

    @abstractmethod
    def limits_by(self) -> str:
        """What enforces the limits on memory and processes, for the results."""

    @abstractmethod
    def fix(self, failure: str) -> str:
        """What to do about the way in which the self-check failed."""

    @property
    @abstractmethod
    def runs_entrys_code_first(self) -> bool:
        """Whether something that the entry chose can keep the host program from starting."""

    def inside(self, workspace: Workspace) -> Workspace:
        return INSIDE


def environment(workspace: Workspace, share: Share, libraries: Sequence[Path] = ()) -> dict[str, str]:
    """An entry's variables, but for PATH. None comes from the referee's."""
    threads = str(len(share.cores))
    return {
        "HOME": str(workspace.home),
        "TMPDIR": str(workspace.home),
        "USER": "entry",
        "LANG": "C.UTF-8",
        "PYTHONPATH": ":".join(map(str, [workspace.library, *libraries])),
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "CUDA_VISIBLE_DEVICES": ",".join(share.gpus),
        "OMP_NUM_THREADS": threads,
        "OPENBLAS_NUM_THREADS": threads,
        "MKL_NUM_THREADS": threads,
        # Idle workers of PyTorch and NumPy otherwise spin for milliseconds on the simulator's cores.
        "GOMP_SPINCOUNT": "10000",
        "OPENBLAS_THREAD_TIMEOUT": "18",
        # Every step's frames are new arrays. Kept in the heap, they cost no page faults.
        "MALLOC_MMAP_THRESHOLD_": str(32 * 1024 * 1024),
        "MALLOC_TRIM_THRESHOLD_": str(64 * 1024 * 1024),
    }


def run_to_end(sandbox: Sandbox, launch: Launch, seconds: float) -> str:
    """Returns how the program ended. Raises EntryError if it goes over a limit."""
    running, deadline = sandbox.start(launch), time.monotonic() + seconds
    try:
        while not (ending := running.ending()):
            running.check_limits()
            if time.monotonic() > deadline:
                raise EntryError(f"It took longer than {format_duration(seconds)}.")
            time.sleep(0.02)
        return ending
    finally:
        running.kill()
