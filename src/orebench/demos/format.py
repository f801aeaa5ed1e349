"""The bytes of a dataset. docs/dataset-format.md describes them."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any, Literal

VERSION = 1
MANIFEST = "dataset.json"
MAGIC = b"OREBENCH"
HEADER = struct.Struct("<8sI")  # Magic, version.
BLOCK = struct.Struct("<QII")  # An entry of the block table: offset, size, CRC-32.
TRAILER = struct.Struct("<QII8s")  # The block table's size, the summary's, the CRC-32 of both, magic.

type Source = Literal["scripted", "human", "agent", "imported"]
SOURCES = ("scripted", "human", "agent", "imported")


class DatasetError(Exception):
    """A dataset's file cannot be read or written."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.args[1]}"


def episode_name(index: int) -> str:
    return f"episode-{index:06d}.ore"


def episode_path(folder: Path, index: int) -> Path:
    return folder / episode_name(index)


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
        check_version(path, manifest["format"])
        intact = manifest == seal({key: value for key, value in manifest.items() if key != "checksum"})
    except FileNotFoundError, NotADirectoryError:
        raise DatasetError(folder, f"not a dataset: it has no {MANIFEST}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise DatasetError(path, f"truncated or altered: {error}") from None
    if not intact:
        raise DatasetError(path, "altered: its checksum does not match")
    return manifest


def require_same(path: Path, existing: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Raise unless the manifest at `path` has the wanted settings, naming the first that differs."""
    theirs, ours = existing["metadata"], wanted["metadata"]
    settings = [(key, existing[key], wanted[key]) for key in ("env", "source")]
    settings += [(f'"{key}" in its metadata', theirs.get(key), ours.get(key)) for key in theirs | ours]
    for name, found, value in settings:
        if found != value:
            contrast = f"it has {json.dumps(found)}, not {json.dumps(value)}"
            raise DatasetError(path, f"a dataset with another {name} is already here: {contrast}")
    for key in ("metadata", "observation_space", "action_space"):
        if existing[key] != wanted[key]:
            raise DatasetError(path, f"a dataset with another {key} is already here")


def check_version(path: Path, version: int) -> None:
    if version > VERSION:
        raise DatasetError(path, f"format {version} is newer than format {VERSION}; upgrade Orebench")
    if version != VERSION:
        raise DatasetError(path, f"altered: there is no format {version}")
