"""The folder that an entry's process lives in. It holds everything that the entry is meant to see."""

import errno
import itertools
import math
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from orebench.referee.entry import PACKAGE, Entry, first_irregular
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.units import format_size

_SUBPACKAGES = ("kit", "agents", "demos")
_MODULES = ("__init__.py", "wrappers.py")
_LONGEST_SOCKET_PATH = 103  # On macOS. Linux allows four bytes more.
_LONGEST_MODEL_PATH = 400
_BLOCK = 4096


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def address(self) -> str:
        return str(self.root / "referee")

    @property
    def briefing(self) -> Path:
        return self.root / "briefing.json"

    @property
    def library(self) -> Path:
        return self.root / "lib"

    @property
    def own(self) -> Path:
        """All that the entry can write to."""
        return self.root / "own"

    @property
    def code(self) -> Path:
        return self.own / "entry"

    @property
    def model(self) -> Path:
        return self.own / "model"

    @property
    def home(self) -> Path:
        return self.own / "home"

    @property
    def scratch(self) -> Path:
        """A sandbox's /tmp."""
        return self.own / "tmp"

    def demos(self, task_index: int) -> Path:
        return self.root / f"demos-{task_index}"

    def datasets(self) -> list[Path]:
        return [link.resolve() for link in self.root.glob("demos-*")]

    def disk_used(self) -> int:
        return size_on_disk(self.own, _BLOCK)


@contextmanager
def empty_workspace(demos: Sequence[Path] = ()) -> Iterator[Workspace]:
    """With the part of Orebench that entries get, and a link to each task's `demos`."""
    with tempfile.TemporaryDirectory(prefix="orebench-") as root:
        workspace = Workspace(Path(root))
        if len(os.fsencode(workspace.address)) > _LONGEST_SOCKET_PATH:
            raise RefereeError("The temporary folder's path is too long for a socket. Set a shorter TMPDIR.")
        package = workspace.library / "orebench"
        for name in _SUBPACKAGES:
            shutil.copytree(PACKAGE / name, package / name)
        for name in _MODULES:
            shutil.copy2(PACKAGE / name, package)
        for folder in (workspace.code, workspace.model, workspace.home, workspace.scratch):
            folder.mkdir(parents=True)
        for index, dataset in enumerate(demos):
            workspace.demos(index).symlink_to(dataset.absolute())
        yield workspace


@contextmanager
def staged(
    entry: Entry, model: Path | None = None, demos: Sequence[Path] = (), largest_file: float = math.inf
) -> Iterator[Workspace]:
    """A new workspace, with copies of the entry's code and of `model`."""
    with empty_workspace(demos) as workspace:
        entry.copy_code(workspace.code, largest_file)
        entry.check_unchanged()
        if model is not None:
            shutil.copytree(model, workspace.model, dirs_exist_ok=True)
        yield workspace


def _refuse_unreadable(error: OSError) -> None:
    if error.errno in (errno.EACCES, errno.ENAMETOOLONG):
        raise EntryError("It made a folder that cannot be looked into.", error.strerror or "")


def size_on_disk(folder: Path, least: int = 0) -> int:
    """Bytes under a folder that may be changing meanwhile. Each file and folder counts at `least`."""
    total = 0
    for parent, folders, files in folder.walk(on_error=_refuse_unreadable):
        total += least * len(folders)
        for name in files:
            try:
                total += max((parent / name).lstat().st_size, least)
            except OSError as error:
                _refuse_unreadable(error)
    return total


def check_model(folder: Path, limit: int) -> None:
    if not folder.exists(follow_symlinks=False) or folder.is_file(follow_symlinks=False):
        raise EntryError("It removed model_dir.")
    size = 0 if first_irregular([folder]) else size_on_disk(folder)
    for path in itertools.chain([folder], folder.rglob("*")):
        if first_irregular([path]):
            raise EntryError("Its model holds a link or a special file.", repr(path.name))
        if not os.access(path, os.R_OK) or len(os.fsencode(path.relative_to(folder))) > _LONGEST_MODEL_PATH:
            raise EntryError("Its model holds a file that cannot be read, or lies too deep.", repr(path.name))
    if size > limit:
        raise EntryError(
            f"Its model is over the model_size limit of {format_size(limit)}.", f"It is {format_size(size)}."
        )


def copy_model(folder: Path, target: Path) -> None:
    """Of one that has been checked. Owners and modes do not carry over."""
    for parent, _, files in folder.walk():
        (copy := target / parent.relative_to(folder)).mkdir()
        for name in files:
            shutil.copyfile(parent / name, copy / name)
