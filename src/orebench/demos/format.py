"""The bytes of a dataset. docs/demonstrations.md describes them."""

import json
import math
import os
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from orebench.demos.spaces import Layout

VERSION = 1
MANIFEST = "dataset.json"
MAGIC = b"OREBENCH"
HEADER = struct.Struct("<8sI")  # Magic, version.
TRAILER = struct.Struct("<QI8s")  # The index's size and CRC-32, magic.

FRAME_BYTES = 1024
"""A field with at least this many bytes a step counts as frames."""

type Source = Literal["scripted", "human", "agent", "imported"]
SOURCES = ("scripted", "human", "agent", "imported")


class DatasetError(Exception):
    """A dataset's file cannot be read or written."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.args[1]}"


class Column(NamedTuple):
    """One field over the steps of an episode."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def step_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_frames(self) -> bool:
        return self.step_bytes >= FRAME_BYTES


REWARDS = Column("rewards", (), np.dtype("<f8"))


def columns(group: str, layout: Layout) -> list[Column]:
    return [
        Column(f"{group}/{leaf.name}", leaf.shape, leaf.dtype.newbyteorder("<")) for leaf in layout.leaves
    ]


def episode_path(folder: Path, index: int) -> Path:
    return folder / f"episode-{index:06d}.ore"


def episode_indices(folder: Path) -> list[int]:
    numbers = (path.stem.removeprefix("episode-") for path in folder.glob("episode-*.ore"))
    return sorted(int(number) for number in numbers if number.isdecimal())


def canonical(data: Any) -> bytes:
    return json.dumps(data, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def seal(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest with its version and checksum."""
    versioned = {"format": VERSION, **manifest}
    return {**versioned, "checksum": zlib.crc32(canonical(versioned))}


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        _check_version(path, manifest["format"])
        intact = manifest == seal({key: value for key, value in manifest.items() if key != "checksum"})
    except FileNotFoundError, NotADirectoryError:
        raise DatasetError(folder, f"not a dataset: it has no {MANIFEST}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise DatasetError(path, f"truncated or altered: {error}") from None
    if not intact:
        raise DatasetError(path, "altered: its checksum does not match")
    return manifest


def require_same(path: Path, existing: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Raise unless the manifest at `path` is the wanted one, naming the first setting that differs."""
    theirs, ours = existing["metadata"], wanted["metadata"]
    settings = [(key, existing[key], wanted[key]) for key in ("env", "source")]
    settings += [(f'"{key}" in its metadata', theirs.get(key), ours.get(key)) for key in theirs | ours]
    for name, found, value in settings:
        if found != value:
            contrast = f"it has {json.dumps(found)}, not {json.dumps(value)}"
            raise DatasetError(path, f"a dataset with another {name} is already here: {contrast}")
    if differing := [key for key, value in wanted.items() if existing.get(key) != value]:
        raise DatasetError(path, f"a dataset with another {differing[0]} is already here")


def _check_version(path: Path, version: int) -> None:
    if version > VERSION:
        raise DatasetError(path, f"format {version} is newer than format {VERSION}; upgrade Orebench")
    if version != VERSION:
        raise DatasetError(path, f"altered: there is no format {version}")


@dataclass(frozen=True)
class Index:
    """What the end of an episode's file says about the rest."""

    path: Path
    steps: int
    terminated: bool
    metadata: dict[str, Any]
    runs: dict[str, int]  # Steps in each block of a column.
    blocks: dict[str, NDArray[np.int64]]  # Offset, size and CRC-32 of each block of a column.
    checksum: int

    @classmethod
    def read(cls, path: Path, dataset_checksum: int) -> Index:
        with path.open("rb") as file:
            header, size = file.read(HEADER.size), file.seek(0, os.SEEK_END)
            if size < HEADER.size + TRAILER.size:
                raise DatasetError(path, "truncated: too short to be an episode")
            magic, version = HEADER.unpack(header)
            if magic != MAGIC:
                raise DatasetError(path, "altered, or not an Orebench episode")
            _check_version(path, version)
            end = file.seek(size - TRAILER.size)
            index_size, checksum, magic = TRAILER.unpack(file.read())
            if magic != MAGIC or index_size > end:
                raise DatasetError(path, "truncated or altered: it does not end with an index")
            file.seek(end - index_size)
            text = file.read(index_size)
        if zlib.crc32(text) != checksum:
            raise DatasetError(path, "altered: its index's checksum does not match")
        data = json.loads(text)
        if data["dataset"] != dataset_checksum:
            raise DatasetError(path, f"recorded for another dataset than this folder's {MANIFEST}")
        runs = {name: column["run"] for name, column in data["columns"].items()}
        blocks = {name: np.array(column["blocks"], np.int64) for name, column in data["columns"].items()}
        return cls(path, data["steps"], data["terminated"], data["metadata"], runs, blocks, checksum)

    def read_into(self, out: NDArray[Any], file: BinaryIO, column: Column, steps: range) -> None:
        """Fill `out` with a column's values at ascending `steps`, decoding only the blocks that hold them."""
        run, done = self.runs[column.name], 0
        decompressor = zstandard.ZstdDecompressor()
        while done < len(steps):
            number, within = divmod(steps[done], run)
            offset, size, checksum = self.blocks[column.name][number].tolist()
            file.seek(offset)
            packed = file.read(size)
            if zlib.crc32(packed) != checksum:
                where = f"{column.name} from step {number * run}"
                raise DatasetError(self.path, f"altered: the checksum of {where} does not match")
            block = np.frombuffer(decompressor.decompress(packed), column.dtype).reshape(-1, *column.shape)
            wanted = block[within :: steps.step][: len(steps) - done]
            if not len(wanted):
                raise DatasetError(self.path, f"altered: {column.name} has fewer steps than its index says")
            out[done : done + len(wanted)] = wanted
            done += len(wanted)
