"""An entry's process. Every phase starts it here, so this is the one place for a sandbox to wrap."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from orebench.referee.machine import Share
from orebench.referee.workspace import Workspace

LOG_HEAD_BYTES = 4 * 1024 * 1024
LOG_TAIL_BYTES = 256 * 1024


def _environment(workspace: Workspace, share: Share) -> dict[str, str]:
    """Nothing of the referee's own environment is passed on, except where to find shared libraries."""
    threads = str(len(share.cores))
    return {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "HOME": str(workspace.home),
        "TMPDIR": str(workspace.home),
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(workspace.library),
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
    } | {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


def _keep_log(output: IO[bytes], log: Path) -> None:
    """Append the start and the end of an output of any length. The end has the traceback."""
    tail, skipped = b"", 0
    with output, log.open("ab", buffering=0) as file:
        room = max(0, LOG_HEAD_BYTES - file.tell())
        while chunk := os.read(output.fileno(), 65536):
            head, rest = chunk[:room], chunk[room:]
            room -= file.write(head)
            skipped += max(0, len(tail) + len(rest) - LOG_TAIL_BYTES)
            tail = (tail + rest)[-LOG_TAIL_BYTES:]
        if skipped:
            file.write(f"\n[{skipped:,} bytes left out]\n".encode())
        file.write(tail)


class EntryProcess:
    """Hosts the entry in `workspace`. Without a `log`, it runs in the foreground, on this terminal."""

    def __init__(self, workspace: Workspace, share: Share, log: Path | None) -> None:
        host = [sys.executable, "-P", "-m", "orebench.kit.host", str(workspace.briefing)]
        warden = [sys.executable, "-I", str(Path(__file__).with_name("warden.py"))]
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        try:
            self._warden = subprocess.Popen(
                [*warden, str(lifeline), ",".join(map(str, share.cores)), str(workspace.root), *host],
                cwd=workspace.code,
                env=_environment(workspace, share) | ({} if log else {"TERM": os.environ.get("TERM", "")}),
                pass_fds=[lifeline],
                stdin=subprocess.DEVNULL if log else None,
                stdout=subprocess.PIPE if log else None,
                stderr=subprocess.STDOUT if log else None,
                start_new_session=log is not None,
            )
        finally:
            os.close(lifeline)
        self._logger = None
        if log:
            self._logger = threading.Thread(target=_keep_log, args=(self._warden.stdout, log), daemon=True)
            self._logger.start()

    def members(self) -> list[psutil.Process]:
        """The entry's process and all its descendants."""
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self._warden.pid).children(recursive=True)
        return []

    def ending(self) -> str | None:
        """How the process ended, or None while it runs."""
        if (code := self._warden.poll()) is None:
            return None
        number = -code if code < 0 else code - 128
        if number in set(signal.Signals):
            return f"The process was killed by {signal.Signals(number).name}."
        return f"The process exited with status {code}."

    def kill(self) -> None:
        """Have the warden kill every member, and wait until it has."""
        self._lifeline.close()
        try:
            self._warden.wait(timeout=10)
        except subprocess.TimeoutExpired:
            for process in self.members():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._warden.kill()
            self._warden.wait()
        if self._logger:
            if self._warden.returncode < 0:
                # The warden was killed before it could clear up.
                with suppress(ProcessLookupError):
                    os.killpg(self._warden.pid, signal.SIGKILL)
            self._logger.join(timeout=5)
