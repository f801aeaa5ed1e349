"""An entry's output, kept to a bounded size."""

import os
from pathlib import Path
from typing import IO

HEAD_BYTES = 4 * 1024 * 1024
TAIL_BYTES = 256 * 1024


def keep_log(output: IO[bytes], log: Path) -> None:
    """Append the start and the end of an output of any length. The end has the traceback."""
    tail, skipped = b"", 0
    with output, log.open("ab", buffering=0) as file:
        room = max(0, HEAD_BYTES - file.tell())
        keep = max(0, min(TAIL_BYTES, HEAD_BYTES + 4 * TAIL_BYTES - file.tell()))  # Restarts share a log.
        while chunk := os.read(output.fileno(), 65536):
            head, rest = chunk[:room], chunk[room:]
            room -= file.write(head)
            dropped = max(0, len(tail) + len(rest) - keep)
            tail, skipped = (tail + rest)[dropped:], skipped + dropped
        if skipped:
            file.write(f"\n[{skipped:,} bytes left out]\n".encode())
        file.write(tail)


def last_words(log: Path, lines: int = 6) -> str:
    """The end of a log, as one printable line."""
    end = log.read_bytes()[-2000:].decode(errors="replace").splitlines()[-lines:]
    return " ".join("".join(letter if letter.isprintable() else " " for letter in " ".join(end)).split())
