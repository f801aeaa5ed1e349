"""Refusing a recording that the disk has no room for, while little time has gone into it."""

import shutil
from pathlib import Path

from orebench.demos import DatasetError
from orebench.referee.units import format_size

_SPARE_BYTES = 64 * 2**20


def require_room(folder: Path, size: float = 0) -> None:
    """`folder` need not exist yet."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if (free := shutil.disk_usage(existing).free) < (needed := round(size) + _SPARE_BYTES):
        raise DatasetError(
            folder,
            f"its disk has {format_size(free)} free, and recording needs {format_size(needed)} or more",
        )
