"""An entry's files, read within limits and sorted into text and binary data."""

import codecs
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from orebench.referee.entry import Entry
from orebench.referee.units import format_size

type Spot = tuple[str, int | None, str]
"""A file, a line in it, and what is there."""

_MOST_FILES = 5000
_LARGEST_TEXT = 1024**2
_ALL_TEXT = 4 * 1024**2
_HEAD = 4096
_WEIGHT_SUFFIXES = {
    *(".ckpt", ".gguf", ".h5", ".hdf5", ".joblib", ".keras", ".msgpack", ".npy", ".npz", ".onnx"),
    *(".pb", ".pickle", ".pkl", ".pt", ".pth", ".safetensors", ".tflite"),
}
_PICTURES = {".png": b"\x89PNG", ".jpg": b"\xff\xd8", ".jpeg": b"\xff\xd8", ".gif": b"GIF8"}
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Text(NamedTuple):
    name: str
    content: str


def _decode(data: bytes) -> str:
    text = data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_binary(head: bytes) -> bool:
    """Text in an old encoding has a few bytes that are not UTF-8, and packed numbers have many."""
    text = _decode(head)
    return "\0" in text or 4 * text.count("\N{REPLACEMENT CHARACTER}") > len(text)


@dataclass
class Contents:
    sizes: dict[str, int] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    binaries: list[str] = field(default_factory=list)
    unread: list[Spot] = field(default_factory=list)
    _room: int = _ALL_TEXT

    @classmethod
    def of(cls, entry: Entry) -> Self:
        contents, files = cls(), list(itertools.islice(entry.code_files(), _MOST_FILES + 1))
        if len(files) > _MOST_FILES:
            contents.unread.append(("", None, f"Only the first {_MOST_FILES:,} files were checked."))
        for file in sorted(files[:_MOST_FILES], key=lambda file: file.suffix != ".py"):
            name = file.relative_to(entry.folder).as_posix()
            contents._add(file, "".join(letter if letter.isprintable() else "?" for letter in name))
        return contents

    def _add(self, file: Path, name: str) -> None:
        size = self.sizes[name] = file.stat().st_size
        suffix = file.suffix.lower()
        with file.open("rb") as stream:
            head = stream.read(_HEAD)
            if not size or (head.startswith(_PICTURES.get(suffix, ())) and size <= _LARGEST_TEXT):
                return
            # Python would run a source file that only looks like binary data.
            if suffix in _WEIGHT_SUFFIXES or (suffix != ".py" and _is_binary(head)):
                self.binaries.append(name)
            elif size > min(_LARGEST_TEXT, self._room):
                limits = f"{format_size(_LARGEST_TEXT)} a file and {format_size(_ALL_TEXT)} in all"
                self.unread.append((name, None, f"Not checked, as text is read up to {limits}."))
            else:
                self._room -= size
                self.texts.append(Text(name, _decode(head + stream.read(_LARGEST_TEXT))))


def oversized(contents: Contents, largest: int | None) -> Iterator[Spot]:
    """`largest` is the size above which the round leaves a file out."""
    if largest is not None:
        for name, size in contents.sizes.items():
            if size > largest:
                limit = f"the file_size limit of {format_size(largest)}"
                yield name, None, f"It is {format_size(size)}, so it is left out under {limit}."
    yield from contents.unread


def weights(contents: Contents) -> Iterator[Spot]:
    for name in contents.binaries:
        yield name, None, f"{format_size(contents.sizes[name])} of binary data, which could be weights."
