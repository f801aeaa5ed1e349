"""A container's first process. It stands in for the referee's socket, and ends when its input does.

    python relay ADDRESS ARGUMENT...

The arguments are for the Python that it starts. The kernel ends every other process with this one.
"""

import ctypes
import itertools
import os
import selectors
import socket
import stat
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from orebench.kit.wire import Kind
from orebench.referee.sandbox.tunnel import (
    DISPLAY,
    MAX_PAYLOAD,
    USAGE,
    Connection,
    Frame,
    Mirror,
    Op,
    Tunnel,
)

_OWN_THREADS = 4
_REPORT_SECONDS = 0.25
_PR_SET_DUMPABLE = 4


def _cgroup(*names: str) -> list[str]:
    """The lines of a file, which has a name in each version of cgroups."""
    files = (Path("/sys/fs/cgroup", name) for name in names)
    return next((file.read_text().splitlines() for file in files if file.exists()), [])


def _nameless_bytes() -> int:
    files, disk = {}, Path("/tmp").stat().st_dev
    for link in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):
            status = link.stat()
            if stat.S_ISREG(status.st_mode) and not status.st_nlink and status.st_dev == disk:
                files[status.st_ino] = 512 * status.st_blocks
    return sum(files.values())


def _usage() -> Frame:
    events = _cgroup("memory.events", "memory/memory.oom_control")
    killed = any(line.startswith("oom_kill ") and line != "oom_kill 0" for line in events)
    threads = sum(map(int, _cgroup("pids.current", "pids/pids.current"))) - _OWN_THREADS
    return Frame(Op.USAGE, payload=USAGE.pack(killed, max(0, threads), _nameless_bytes()))


class Relay(Tunnel):
    def __init__(self, address: str) -> None:
        super().__init__(sys.stdin.fileno(), sys.stdout.fileno())
        self._listener = socket.create_server(address, family=socket.AF_UNIX, backlog=1024)
        self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
        self._numbers = itertools.count(DISPLAY + 1)
        self._descriptors: dict[int, int] = {}
        self._display: Mirror | None = None

    def _accept(self) -> None:
        self._add(connection := Connection(next(self._numbers), self._listener.accept()[0]))
        self.send([Frame(Op.OPEN, connection.number)])

    def _read(self, connection: Connection) -> bool:
        try:
            data = connection.socket.recv(MAX_PAYLOAD)
        except ConnectionError:
            return False
        if data:
            if connection.opening is None:
                connection.opening = data[0]
                if connection.opening == Kind.FINISH:  # The referee is about to look at the limits.
                    self.send([_usage()])
            changes = connection.mirror.changes() if connection.mirror else ()
            self.send(itertools.chain(changes, [Frame(Op.DATA, connection.number, 0, data)]))
        return bool(data)

    def _receive(self, frame: Frame) -> None:
        if frame.op == Op.PATCH and frame.number == DISPLAY and self._display:
            self._display.patch(frame.value, frame.payload)
        elif frame.op == Op.MEMORY:
            with tempfile.TemporaryFile(dir="/dev/shm") as file:
                file.truncate(frame.value)
                self._descriptors[frame.number] = os.dup(file.fileno())
                mirror = Mirror(frame.number, file.fileno())
            if frame.number == DISPLAY:
                self._display = mirror
            else:
                self._connections[frame.number].mirror = mirror
        elif frame.op == Op.DESCRIPTOR:
            with suppress(OSError):
                target = self._connections[frame.number].socket
                socket.send_fds(target, [b"\0"], [self._descriptors[frame.value]])
            if frame.value != DISPLAY:
                os.close(self._descriptors.pop(frame.value))

    def report(self) -> None:
        while True:
            time.sleep(_REPORT_SECONDS)
            self.send([_usage()])


def _run_then_exit(work: Callable[[], None]) -> None:
    try:
        with suppress(ConnectionError):
            work()
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


def main(address: str, *arguments: str) -> None:
    # The entry has the same user, and could otherwise open this process's stream and memory.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    relay = Relay(address)
    for work in relay.carry_in, relay.carry_out, relay.report:
        threading.Thread(target=_run_then_exit, args=(work,), daemon=True).start()
    child = subprocess.Popen([sys.executable, *arguments], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    with suppress(OSError):
        Path(f"/proc/{child.pid}/oom_score_adj").write_text("1000")
    pid, status = os.wait()
    while pid != child.pid:  # Orphans end up here too.
        pid, status = os.wait()
    code = os.waitstatus_to_exitcode(status)
    _run_then_exit(lambda: relay.send([_usage(), Frame(Op.ENDED, value=code if code >= 0 else 128 - code)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
