"""Memory, processes, cores and disk, as far as looking at an entry can limit them."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from orebench.referee.errors import EntryError
from orebench.referee.sandbox.base import Launch
from orebench.referee.sandbox.cgroup import Cgroup
from orebench.referee.units import format_size

_POLL_SECONDS = 0.5
_LEAST_ALARM = 64 * 1024**2


def over_limit(name: str, limit: int, used: int | None = None) -> EntryError:
    detail = "" if used is None else f"It used {format_size(used)}."
    return EntryError(f"It went over the {name} limit of {format_size(limit)}.", detail)


def check_threads(count: int, limit: int) -> None:
    if count > limit:
        raise EntryError(f"It went over the limit of {limit:,} processes and threads.")


def _private_shared_memory(processes: Sequence[psutil.Process]) -> int:
    """What is in the entry's own /dev/shm, if it has one."""
    for process in processes:
        with suppress(OSError):
            folder = Path(f"/proc/{process.pid}/root/dev/shm")
            if folder.stat().st_dev != Path("/dev/shm").stat().st_dev:
                return shutil.disk_usage(folder).used
    return 0


def _nameless_files(processes: Sequence[psutil.Process], disk: int) -> tuple[int, int]:
    """The bytes of open files that no folder shows: those in memory, and those on the device `disk`."""
    files: dict[tuple[int, int], int] = {}
    for process in processes:
        with suppress(OSError):
            for link in os.scandir(f"/proc/{process.pid}/fd"):
                with suppress(OSError):
                    if stat.S_ISREG((status := link.stat()).st_mode) and not status.st_nlink:
                        files[status.st_dev, status.st_ino] = 512 * status.st_blocks
    on_disk = sum(size for (device, _), size in files.items() if device == disk)
    return sum(files.values()) - on_disk, on_disk


def _proportional(process: psutil.Process) -> tuple[int, int]:
    """Private and shared memory, with each page divided among the processes that map it."""
    if sys.platform != "linux":
        return process.memory_full_info().uss, 0
    lines = Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines()[1:]
    sizes = {name: 1024 * int(size) for name, size, _ in map(str.split, lines)}
    return sizes.get("Pss_Anon:", 0) + sizes.get("SwapPss:", 0), sizes.get("Pss_Shmem:", 0)


def _memory(resident: dict[psutil.Process, int], in_files: int, limit: int) -> int:
    # Resident sizes are quick to read, but count the pages that forks share many times over.
    if (most := sum(resident.values()) + in_files) <= limit:
        return most
    private = shared = 0
    for process, size in resident.items():
        try:
            own, mapped = _proportional(process)
        except PermissionError, psutil.AccessDenied:
            own, mapped = size, 0
        except OSError, psutil.Error:
            continue
        private, shared = private + own, shared + mapped
    return private + max(shared, in_files)  # Files in memory are usually mapped too.


def _keep_on_cores(process: psutil.Process, cores: Sequence[int]) -> None:
    for thread in process.threads() if sys.platform == "linux" else ():
        if not os.sched_getaffinity(thread.id) <= set(cores):
            os.sched_setaffinity(thread.id, cores)


class Limits:
    """Looks twice a second, and at once when the machine loses enough memory or disk to matter."""

    def __init__(
        self, launch: Launch, members: Callable[[], list[psutil.Process]], cgroup: Cgroup | None
    ) -> None:
        self._launch, self._members, self._cgroup = launch, members, cgroup
        self._next_look = time.monotonic() + _POLL_SECONDS
        self._alarms = self._alarms_after(0, 0)

    def _free(self) -> tuple[int, int]:
        return psutil.virtual_memory().available, shutil.disk_usage(self._launch.workspace.root).free

    def _alarms_after(self, memory_used: int, disk_used: int) -> list[float]:
        left = self._launch.budget.memory - memory_used, self._launch.budget.disk - disk_used
        return [free - max(room, _LEAST_ALARM) for free, room in zip(self._free(), left, strict=True)]

    def check(self, *, now: bool = False) -> None:
        alarmed = any(free < alarm for free, alarm in zip(self._free(), self._alarms, strict=True))
        if now or alarmed or time.monotonic() > self._next_look:
            self._alarms = self._alarms_after(*self._look())
            self._next_look = time.monotonic() + _POLL_SECONDS

    def _look(self) -> tuple[int, int]:
        budget, workspace = self._launch.budget, self._launch.workspace
        if self._cgroup and self._cgroup.ran_out_of_memory():
            raise over_limit("memory", budget.memory)
        members, resident, threads = self._members(), {}, 0
        for process in members:
            with suppress(psutil.Error, OSError):
                threads += process.num_threads()
                resident[process] = process.memory_info().rss
                _keep_on_cores(process, self._launch.share.cores)
        check_threads(threads, budget.processes)
        in_memory, on_disk = _nameless_files(members, workspace.root.stat().st_dev)
        memory = _memory(resident, max(in_memory, _private_shared_memory(members)), budget.memory)
        if memory > budget.memory:
            raise over_limit("memory", budget.memory, memory)
        if (disk := workspace.disk_used() + on_disk) > budget.disk:
            raise over_limit("disk", budget.disk, disk)
        return memory, disk
