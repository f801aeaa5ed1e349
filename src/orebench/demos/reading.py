"""Reading an episode's file: its summary, and any of its records."""

import json
import os
import threading
import zlib
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import zstandard
from numpy.typing import NDArray

from orebench.demos.format import (
    BLOCK,
    HEADER,
    MAGIC,
    MANIFEST,
    TRAILER,
    DatasetError,
    check_version,
    episode_name,
)
from orebench.demos.streams import REWARDS, Bytes, Schema, Stream


class Summary(NamedTuple):
    """All that is kept in memory of an episode. Its block table, which can be long, stays on disk."""

    number: int
    steps: int
    terminated: bool
    total_reward: float
    table: int
    """Where the block table starts."""
    checksum: int


SUMMARY = np.dtype(list(zip(Summary._fields, ("i8", "i8", "?", "f8", "i8", "u4"), strict=True)))


class Files:
    """The episodes' files of one dataset."""

    def __init__(self, folder: Path, schema: Schema, checksum: int) -> None:
        self.folder, self.schema, self.checksum = folder, schema, checksum
        self._prefix = f"{folder}{os.sep}"  # Making a Path takes longer than opening the file.

    def _open(self, number: int) -> FileIO:
        path = self._prefix + episode_name(number)
        try:
            return FileIO(path)
        except OSError as error:
            raise DatasetError(Path(path), f"cannot be read: {error.strerror}") from error

    def summary(self, number: int) -> tuple[Summary, dict[str, Any]]:
        """With the episode's metadata."""
        with self._open(number) as file:
            path, header, size = Path(str(file.name)), file.read(HEADER.size), file.seek(0, os.SEEK_END)
            if size < HEADER.size + TRAILER.size:
                raise DatasetError(path, "truncated: too short to be an episode")
            magic, version = HEADER.unpack(header)
            if magic != MAGIC:
                raise DatasetError(path, "altered, or not an Orebench episode")
            check_version(path, version)
            end = file.seek(size - TRAILER.size)
            table_size, summary_size, checksum, magic = TRAILER.unpack(file.read(TRAILER.size))
            if magic != MAGIC or table_size + summary_size > end:
                raise DatasetError(path, "truncated or altered: it does not end with an index")
            table = file.seek(end - summary_size - table_size)
            index = file.read(table_size + summary_size)
        if zlib.crc32(index) != checksum:
            raise DatasetError(path, "altered: its index's checksum does not match")
        try:
            data = json.loads(index[table_size:])
            dataset, metadata = data["dataset"], data["metadata"]
            summary = Summary(number, data["steps"], data["terminated"], data["return"], table, checksum)
            blocks = sum(stream.block_count(summary.steps) for stream in self.schema.streams)
        except ValueError, KeyError, TypeError:
            raise DatasetError(path, "altered: its summary cannot be read") from None
        if dataset != self.checksum:
            raise DatasetError(path, f"recorded for another dataset than this folder's {MANIFEST}")
        if blocks * BLOCK.size != table_size:
            raise DatasetError(path, "altered: its block table does not fit its number of steps")
        return summary, metadata

    def open(self, episode: Summary) -> Reader:
        return Reader(self._open(episode.number), episode, self.schema)

    def read(self, episode: Summary, stream: Stream, steps: range) -> Bytes:
        """The records at ascending `steps`."""
        records = np.empty((len(steps), stream.size), np.uint8)
        with self.open(episode) as reader:
            reader.read_into(records, stream, steps)
        return records

    def rewards(self, episode: Summary) -> NDArray[np.float64]:
        return REWARDS.unpack(self.read(episode, REWARDS, range(episode.steps)))[0]


class _Decompressor(threading.local):
    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_decompressor = _Decompressor()


class Reader:
    """An open episode."""

    def __init__(self, file: FileIO, episode: Summary, schema: Schema) -> None:
        self._file, self._episode = file, episode
        self._tables: dict[str, int] = {}
        table = episode.table
        for stream in schema.streams:
            self._tables[stream.name] = table
            table += stream.block_count(episode.steps) * BLOCK.size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read_into(self, out: Bytes, stream: Stream, steps: range) -> None:
        """Start `out` with the records at ascending `steps`, decoding only the blocks that hold them."""
        done, count, stride = 0, len(steps), steps.step
        while done < count:
            number, within = divmod(steps[done], stream.run)
            wanted = self.block(stream, number)[within : within + (count - done) * stride : stride]
            out[done : done + len(wanted)] = wanted
            done += len(wanted)

    def block(self, stream: Stream, number: int) -> Bytes:
        file, episode = self._file, self._episode
        file.seek(self._tables[stream.name] + number * BLOCK.size)
        if len(entry := file.read(BLOCK.size)) < BLOCK.size:
            raise self._damage("truncated: it ends before the entry of {}", stream, number)
        offset, size, checksum = BLOCK.unpack(entry)
        if offset + size > episode.table:
            raise self._damage("altered: the entry of {} points outside the blocks", stream, number)
        file.seek(offset)
        packed = file.read(size)
        if zlib.crc32(packed) != checksum:
            raise self._damage("altered: the checksum of {} does not match", stream, number)
        count = min(stream.run, episode.steps + stream.extra - number * stream.run)
        try:
            if zstandard.frame_content_size(packed) == count * stream.size:
                return np.ndarray((count, stream.size), np.uint8, _decompressor.decompress(packed))
        except zstandard.ZstdError:
            pass
        raise self._damage(f"altered: {{}} does not decode to {count} records", stream, number)

    def _damage(self, cause: str, stream: Stream, number: int) -> DatasetError:
        where = f"{stream.name} from step {number * stream.run}"
        return DatasetError(Path(str(self._file.name)), cause.format(where))
