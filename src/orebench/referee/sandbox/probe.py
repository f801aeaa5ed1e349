"""Runs inside a sandbox, and says which of its promises hold. It aims only at what the self-check set up.

python probe.py TARGETS
"""

import importlib.util
import json
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def _succeeds(attempt: Callable[[], object]) -> bool:
    with suppress(OSError):
        attempt()
        return True
    return False


def _is_shown_in(pattern: str, marker: str) -> bool:
    for file in Path("/proc").glob(pattern):
        with suppress(OSError):
            if marker.encode() in file.read_bytes():
                return True
    return False


def main(targets: str) -> None:
    from orebench.kit.client import tell
    from orebench.kit.wire import Kind

    given = json.loads(targets)
    marker, status = bytes.fromhex(given["marker"]).decode(), Path("/proc/self/status").read_text()
    promises = {
        "runs as an ordinary user": os.geteuid() != 0 and "CapEff:\t0000000000000000" in status,
        "hides the host's files": not _succeeds(Path(given["file"]).read_bytes),
        "hides the host's processes": not _is_shown_in("[0-9]*/cmdline", marker),
        "hides the host's variables": not _is_shown_in("[0-9]*/environ", marker),
        "hides the simulators": importlib.util.find_spec("orebench.worlds") is None,
        "cuts off the network": not _succeeds(
            lambda: socket.create_connection(("127.0.0.1", given["port"]), 5)
        ),
        "lets the demonstrations be read": _succeeds(Path(given["demos"], "marker").read_bytes),
        "keeps the demonstrations read-only": not _succeeds(Path(given["demos"], "new").touch),
        "lets the model be saved": _succeeds(Path(given["model"], "new").touch),
    }
    tell(given["address"], Kind.FINISH, promises)


if __name__ == "__main__":
    main(sys.argv[1])
