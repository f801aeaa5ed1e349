"""Runs a command, and makes sure that nothing it started outlives it or the referee.

    python warden.py LIFELINE CORES WORKSPACE COMMAND...

LIFELINE is the reading end of a pipe whose other end only the referee holds, so it closes however the
referee ends. A referee that was killed cannot remove WORKSPACE, so the warden does.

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

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def _kill_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()


def main(lifeline: str, cores: str, workspace: str, *command: str) -> int:
    referee = os.getppid()
    if sys.platform == "linux":
        # Orphans become our children, not init's, so a daemon cannot slip away.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        os.sched_setaffinity(0, map(int, cores.split(",")))
    # Handlers rather than SIG_IGN, which the command would inherit.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    child = subprocess.Popen(command)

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
    child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
