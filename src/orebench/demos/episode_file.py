"""An episode's file while it is being written."""

import os
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import zstandard

from orebench.demos.format import (
    HEADER,
    MAGIC,
    TRAILER,
    VERSION,
    Column,
    DatasetError,
    canonical,
    episode_indices,
    episode_path,
)

_LEVEL = 1
_BLOCKS_IN_FLIGHT = 2


def run_length(column: Column) -> int:
    """Steps in a block: enough frames to share most of their bytes, and few enough to read one cheaply."""
    return 16 if column.is_frames else 256


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the file in errors such as a full disk."""
    try:
        yield
    except OSError as error:
        raise DatasetError(path, f"cannot be written: {error.strerror}") from error


def reserve_index(folder: Path) -> int:
    """Claim an index by creating its unfinished file, which only one process can do."""
    index = max(episode_indices(folder), default=-1)
    while True:
        index += 1
        path = episode_path(folder, index)
        claim = path.with_suffix(".partial")
        with writing(path), suppress(FileExistsError):
            claim.touch(exist_ok=False)
            if not path.exists():
                return index
            claim.unlink()  # Another writer finished this episode since the folder was listed.


class EpisodeFile:
    """Takes blocks, compresses them on `pool`, and appears under its name only when it is whole."""

    def __init__(self, path: Path, columns: list[Column], pool: Executor) -> None:
        self.path = path
        self._partial = path.with_suffix(".partial")
        self._pool = pool
        self._pending: deque[tuple[str, Future[bytes]]] = deque()
        self._columns: dict[str, Any] = {c.name: {"run": run_length(c), "blocks": []} for c in columns}
        with writing(path):
            self._file = self._partial.open("wb")
            self._size = self._file.write(HEADER.pack(MAGIC, VERSION))

    def add_block(self, column: Column, raw: bytes) -> None:
        self._pending.append((column.name, self._pool.submit(zstandard.compress, raw, _LEVEL)))
        self._write_pending(keep=_BLOCKS_IN_FLIGHT)

    def _write_pending(self, keep: int) -> None:
        # Blocks are written in the order they came, so equal episodes give equal files.
        while len(self._pending) > keep:
            name, future = self._pending.popleft()
            packed = future.result()
            self._columns[name]["blocks"].append([self._size, len(packed), zlib.crc32(packed)])
            with writing(self.path):
                self._size += self._file.write(packed)

    def finish(self, **facts: Any) -> None:
        self._write_pending(keep=0)
        index = canonical({**facts, "columns": self._columns})
        with writing(self.path):
            self._file.write(index + TRAILER.pack(len(index), zlib.crc32(index), MAGIC))
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()
            self._partial.replace(self.path)

    def discard(self) -> None:
        with suppress(OSError):  # Closing flushes, which fails again on a full disk.
            self._file.close()
        self._partial.unlink(missing_ok=True)
