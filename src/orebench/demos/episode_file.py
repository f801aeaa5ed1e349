"""An episode's file while it is being written."""

import math
import os
import threading
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

from orebench.demos.format import (
    BLOCK,
    HEADER,
    MAGIC,
    TRAILER,
    VERSION,
    DatasetError,
    canonical,
    episode_indices,
    episode_path,
)
from orebench.demos.streams import REWARDS, Stream

_LEVEL = 3  # Beside level 1, frames are a tenth smaller and a sixth quicker to decode.
_BLOCKS_IN_FLIGHT = 4
_WORTH_A_THREAD = 32 * 1024
_WORTH_A_SYNC = 2**20  # Waiting for the disk takes longer than playing a smaller episode again.


class _Compressor(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(_LEVEL).compress


_compressor = _Compressor()


def _compress(raw: bytes) -> bytes:
    return _compressor.compress(raw)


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

    def __init__(self, path: Path, streams: list[Stream], pool: Executor, *, is_reserved: bool) -> None:
        self.path = path
        self._partial = path.with_suffix(".partial")
        self._pool = pool
        self._pending: deque[tuple[Stream, Future[bytes] | bytes]] = deque()
        self._tables = {stream.name: bytearray() for stream in streams}
        self._return = 0.0
        with writing(path):
            if not is_reserved:  # What is there was left by a kill, or another writer still has it open.
                self._partial.unlink(missing_ok=True)
            self._file = self._partial.open("wb" if is_reserved else "xb")
            self._identity = os.fstat(self._file.fileno())
            self.size = self._file.write(HEADER.pack(MAGIC, VERSION))

    def add_block(self, stream: Stream, raw: bytes) -> None:
        if stream.name == REWARDS.name:
            self._return += math.fsum(np.frombuffer(raw, "<f8").tolist())
        packed = self._pool.submit(_compress, raw) if len(raw) >= _WORTH_A_THREAD else _compress(raw)
        self._pending.append((stream, packed))
        self._write_pending(keep=_BLOCKS_IN_FLIGHT)

    def _write_pending(self, keep: int) -> None:
        # Blocks are written in the order they came, so equal episodes give equal files.
        while len(self._pending) > keep:
            stream, promised = self._pending.popleft()
            packed = promised if isinstance(promised, bytes) else promised.result()
            self._tables[stream.name] += BLOCK.pack(self.size, len(packed), zlib.crc32(packed))
            with writing(self.path):
                self.size += self._file.write(packed)

    def seal(self, facts: dict[str, Any], *, irreplaceable: bool) -> None:
        self._write_pending(keep=0)
        table, summary = b"".join(self._tables.values()), canonical({**facts, "return": self._return})
        trailer = TRAILER.pack(len(table), len(summary), zlib.crc32(table + summary), MAGIC)
        with writing(self.path):
            self.size += self._file.write(table + summary + trailer)
            self._file.flush()
            if irreplaceable or self.size >= _WORTH_A_SYNC:
                os.fsync(self._file.fileno())
            self._file.close()

    def _is_still_ours(self) -> bool:
        return self._partial.exists() and os.path.samestat(self._partial.stat(), self._identity)

    def publish(self) -> None:
        if self.path.exists() or not self._is_still_ours():
            raise DatasetError(
                self.path, "another writer has taken this episode. Use reserve() to share a folder"
            )
        with writing(self.path):
            self._partial.replace(self.path)

    def discard(self) -> None:
        with suppress(OSError):  # Closing flushes, which fails again on a full disk.
            self._file.close()
        if self._is_still_ours():
            self._partial.unlink(missing_ok=True)
