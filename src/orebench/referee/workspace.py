"""The folder that an entry's process lives in. It holds everything that the entry is meant to see."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from orebench.referee.entry import PACKAGE, Entry, first_irregular
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.units import format_size

_SUBPACKAGES = ("kit", "agents", "demos")
_MODULES = ("__init__.py", "wrappers.py")
_LONGEST_SOCKET_PATH = 103  # On macOS. Linux allows four bytes more.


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
    def code(self) -> Path:
        return self.root / "entry"

    @property
    def model(self) -> Path:
        return self.root / "model"

    @property
    def home(self) -> Path:
        return self.root / "tmp"

    def demos(self, task_index: int) -> Path:
        return self.root / f"demos-{task_index}"

    def disk_used(self) -> int:
        return sum(size_on_disk(folder) for folder in (self.code, self.model, self.home))


@contextmanager
def staged(entry: Entry, model: Path | None = None, demos: Sequence[Path | None] = ()) -> Iterator[Workspace]:
    """A new workspace, with copies of the entry's code and of `model`, and a link to each task's `demos`."""
    with tempfile.TemporaryDirectory(prefix="orebench-") as root:
        workspace = Workspace(Path(root))
        if len(os.fsencode(workspace.address)) > _LONGEST_SOCKET_PATH:
            raise RefereeError("The temporary folder's path is too long for a socket. Set a shorter TMPDIR.")
        # This copy comes first on the path, so the simulators and the referee cannot be imported.
        package = workspace.library / "orebench"
        for name in _SUBPACKAGES:
            shutil.copytree(PACKAGE / name, package / name)
        for name in _MODULES:
            shutil.copy2(PACKAGE / name, package)
        entry.copy_code(workspace.code)
        entry.check_unchanged()
        workspace.home.mkdir()
        workspace.model.mkdir()
        if model is not None:
            shutil.copytree(model, workspace.model, dirs_exist_ok=True)
        for index, dataset in enumerate(demos):
            if dataset is not None:
                workspace.demos(index).symlink_to(dataset.absolute())
        yield workspace


def size_on_disk(folder: Path) -> int:
    """Bytes in the files under a folder that may be changing meanwhile."""
    total = 0
    for parent, _, files in folder.walk():
        for name in files:
            with suppress(OSError):
                status = (parent / name).lstat()
                total += status.st_size * stat.S_ISREG(status.st_mode)
    return total


def check_model(folder: Path, limit: int) -> None:
    if not folder.exists():
        raise EntryError("It removed model_dir.")
    if (odd := first_irregular([folder, *folder.rglob("*")])) is not None:
        raise EntryError("Its model holds a link or a special file.", repr(odd.name))
    if (size := size_on_disk(folder)) > limit:
        raise EntryError(
            f"Its model is over the model_size limit of {format_size(limit)}.", f"It is {format_size(size)}."
        )
