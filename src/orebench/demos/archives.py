"""The files of a folder, a tar file or a zip file, read where they lie.

Nothing is unpacked, so a member's name never becomes a path to write to.
"""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from orebench.demos.format import DatasetError

LARGEST_FILE = 2**30

DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,  # An encrypted zip file, or one of an unknown kind.
    ZstdError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)
"""What reading a broken archive can raise."""


class Member(NamedTuple):
    name: PurePosixPath
    """With the folders above the source, which can say what it holds."""
    place: Path
    """For messages."""
    open: Callable[[], IO[Any] | None]

    def read(self) -> bytes:
        try:
            if (file := self.open()) is None:
                raise DatasetError(self.place, "it is not a file")
            with file:
                content: bytes = file.read(LARGEST_FILE + 1)
        except KeyError:
            raise DatasetError(self.place, "it is a link to a file that is not in the archive") from None
        except DAMAGE as error:
            raise DatasetError(self.place, f"it cannot be read: {error}") from None
        if len(content) > LARGEST_FILE:
            raise DatasetError(self.place, f"it is larger than the limit of {LARGEST_FILE >> 30} GiB")
        return content


@contextmanager
def members_of(source: Path) -> Iterator[list[Member]]:
    """In the order in which they are quickest to read."""
    # Either a link or its target may be what is named after the environment.
    above = (source.resolve(strict=True) / (source.name if source.is_symlink() else "")).as_posix()

    def member(name: str, opener: Callable[[], IO[Any] | None]) -> Member:
        inside = name.replace("\\", "/").lstrip("/")
        return Member(PurePosixPath(above, inside), source / inside, opener)

    if source.is_dir():
        files = sorted(_files_under(source))
        yield [member(file.relative_to(source).as_posix(), partial(file.open, "rb")) for file in files]
        return
    archive: tarfile.TarFile | zipfile.ZipFile
    try:
        # A tar file can pass for a zip file, since every .npz in it is one.
        if tarfile.is_tarfile(source):
            archive = tarfile.open(source)  # noqa: SIM115
            members = [member(each.name, partial(archive.extractfile, each)) for each in archive]
        else:
            archive = zipfile.ZipFile(source)
            members = [member(each.filename, partial(archive.open, each)) for each in archive.infolist()]
    except DAMAGE as error:
        raise DatasetError(source, f"it is not a whole tar or zip file: {error}") from None
    with archive:
        yield members


def _files_under(folder: Path) -> Iterator[Path]:
    """Follows links, as to a task's folder on another disk, but enters no folder twice."""
    entered = set()

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in folder.walk(on_error=fail, follow_symlinks=True):
        if (real := parent.resolve()) in entered:
            folders.clear()
        else:
            entered.add(real)
            folders.sort()
            yield from (parent / name for name in files)
