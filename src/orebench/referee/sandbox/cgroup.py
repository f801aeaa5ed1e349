"""Limits that the kernel enforces, where a cgroup is delegated to the referee."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from orebench.referee.competition import Budget

SPARE_PROCESSES = 8
"""A hard limit lies this far above the budget's, so that going over shows."""
_LEAF = "orebench-referee"


@cache
def delegated() -> Path | None:
    """The cgroup that systemd has marked as ours to divide, made ready for children with limits."""
    if sys.platform != "linux":
        return None
    with suppress(OSError):
        own = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
        if own.name == _LEAF:
            return own.parent if "memory" in (own / "cgroup.controllers").read_text() else None
        if os.getxattr(own, "user.delegate") == b"1":
            # Only a cgroup without processes of its own can limit its children.
            (own / _LEAF).mkdir(exist_ok=True)
            for process in (own / "cgroup.procs").read_text().split():
                (own / _LEAF / "cgroup.procs").write_text(process)
            (own / "cgroup.subtree_control").write_text("+memory +pids")
            return own
    return None


@dataclass(frozen=True)
class Cgroup:
    folder: Path

    @staticmethod
    @contextmanager
    def for_budget(budget: Budget) -> Iterator[Cgroup | None]:
        if (parent := delegated()) is None:
            yield None
            return
        folder = parent / f"entry-{secrets.token_hex(4)}"
        folder.mkdir()
        try:
            (folder / "memory.max").write_text(str(budget.memory))
            (folder / "pids.max").write_text(str(budget.processes + SPARE_PROCESSES))
            if (swap := folder / "memory.swap.max").exists():
                swap.write_text("0")
            yield Cgroup(folder)
        finally:
            with suppress(OSError):
                folder.rmdir()

    def ran_out_of_memory(self) -> bool:
        return "oom_kill 0" not in (self.folder / "memory.events").read_text().splitlines()
