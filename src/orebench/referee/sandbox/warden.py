"""Runs a command, and makes sure that nothing it started outlives it or the referee.

    python warden.py LIFELINE CORES WORKSPACE CGROUP COMMAND...

LIFELINE is the reading end of a pipe whose other end only the referee holds, so it closes however the
referee ends. A referee that was killed cannot remove WORKSPACE, so the warden does. CGROUP may be empty.

This is a script: importing Orebench would slow every entry's start.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def _kill_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()


def main(lifeline: str, cores: str, workspace: str, cgroup: str, *command: str) -> int:
    def confine() -> None:
        if cgroup:
            Path(cgroup, "cgroup.procs").write_text("0")
        # If the machine runs out of memory, the kernel then kills the entry and not the referee.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")

    referee = os.getppid()
    if sys.platform == "linux":
        # Orphans become our children, not init's, so a daemon cannot slip away.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        os.sched_setaffinity(0, map(int, cores.split(",")))
    # Handlers rather than SIG_IGN, which the command would inherit.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    os.set_inheritable(int(lifeline), False)
    child = subprocess.Popen(command, close_fds=False, preexec_fn=confine)

    def kill_when_cut() -> None:
        os.read(int(lifeline), 1)
        with suppress(ProcessLookupError):
            os.kill(child.pid, signal.SIGKILL)

    threading.Thread(target=kill_when_cut, daemon=True).start()
    pid, status = os.wait()
    while pid != child.pid:
        pid, status = os.wait()
    _kill_descendants()
    if os.getppid() != referee:
        shutil.rmtree(workspace, ignore_errors=True)
        with suppress(OSError):
            Path(cgroup or workspace).rmdir()
    child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
