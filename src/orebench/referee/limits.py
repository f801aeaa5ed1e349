"""Memory, cores and disk, as far as looking at an entry's processes twice a second can limit them."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import psutil

from orebench.referee.competition import Budget
from orebench.referee.errors import EntryError
from orebench.referee.units import format_size
from orebench.referee.workspace import Workspace

POLL_SECONDS = 0.5


def _memory(processes: Sequence[psutil.Process], limit: int) -> int:
    resident = shared_out = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= limit:
        return resident
    # Resident sizes are quick to read, but count the pages that forks share many times over.
    for process in processes:
        with suppress(psutil.Error):
            usage = process.memory_full_info()
            shared_out += usage.pss if sys.platform == "linux" else usage.uss
    return shared_out


def keep_on_cores(processes: Sequence[psutil.Process], cores: Sequence[int]) -> None:
    if sys.platform == "linux":
        for process in processes:
            with suppress(psutil.Error, OSError):
                for thread in process.threads():
                    if not os.sched_getaffinity(thread.id) <= set(cores):
                        os.sched_setaffinity(thread.id, cores)


def check_limits(processes: Sequence[psutil.Process], workspace: Workspace, budget: Budget) -> None:
    for name, used, limit in (
        ("memory", _memory(processes, budget.memory), budget.memory),
        ("disk", workspace.disk_used(), budget.disk),
    ):
        if used > limit:
            raise EntryError(
                f"It went over the {name} limit of {format_size(limit)}.", f"It used {format_size(used)}."
            )
