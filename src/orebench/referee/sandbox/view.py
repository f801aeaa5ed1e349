"""What of this machine's files an entry sees under bubblewrap: programs, libraries and Python, read-only."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from orebench.referee.errors import UserError
from orebench.referee.sandbox.libraries import GYMNASIUMS_SIMULATORS, provided_paths

PYTHON = Path(sys.executable).resolve()
"""The interpreter itself, outside any virtual environment."""

_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SETTINGS = ("/etc/ld.so.cache", "/etc/alternatives", "/sys/devices/system/cpu")


def library_path() -> list[Path]:
    folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [folder for folder in folders if folder.is_absolute() and folder.is_dir()]


def _prefixes() -> list[Path]:
    return list(dict.fromkeys([*map(Path, ("/", "/usr", "/usr/local")), Path(sys.base_prefix).resolve()]))


def _shown() -> list[Path]:
    programs = [prefix / name for prefix in _prefixes() for name in _PROGRAMS]
    return [path for path in (*programs, *map(Path, _SETTINGS), *library_path()) if path.exists()]


def mount(source: Path, target: Path | None = None, how: str = "--ro-bind") -> list[str]:
    """Left to itself, bubblewrap makes the missing parents readable by their owner alone."""
    target = target or source
    return ["--dir", str(target.parent), how, str(source), str(target)]


def mounts() -> list[str]:
    arguments = []
    for path in _shown():
        is_alias = path.is_symlink() and path.parent == Path("/")
        arguments += mount(path.readlink(), path, "--symlink") if is_alias else mount(path)
    installed = {each.resolve() for prefix in _prefixes() for each in prefix.glob("lib*/python*/*-packages")}
    masks = sorted(installed)
    arguments += [word for mask in masks for word in ("--tmpfs", str(mask))]
    for path in provided_paths():
        arguments += mount(path)
        for simulator in (path / "envs" / name for name in GYMNASIUMS_SIMULATORS):
            if path.name == "gymnasium" and simulator.is_dir():
                arguments += ["--tmpfs", str(simulator)]
                masks.append(simulator)
    return arguments + [word for mask in masks for word in ("--remount-ro", str(mask))]


def require_out_of_view(private: Iterable[Path]) -> None:
    shown = [path.resolve() for path in _shown()]
    for path in private:
        for folder in shown:
            if path.resolve().is_relative_to(folder):
                raise UserError(f"{path} is inside {folder}, which entries can read. Move it.")
