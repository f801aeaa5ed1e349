"""The installed packages that every entry gets. The organiser's others stay out of sight."""

from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

NEEDED_BY_KIT = ("gymnasium", "numpy", "zstandard")
PROVIDED = (*NEEDED_BY_KIT, "scipy", "safetensors", "torch")
GYMNASIUMS_SIMULATORS = ("box2d", "classic_control", "mujoco", "phys2d", "tabular", "toy_text")
"""These are taken out of it."""


@cache
def provided() -> dict[str, metadata.Distribution]:
    """Those of `PROVIDED` that are installed, and all that they need."""
    found: dict[str, metadata.Distribution] = {}
    waiting, seen = [(name, "") for name in PROVIDED], set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.distribution(name)
            for needed in map(Requirement, found[name].requires or ()):
                if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                    waiting += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return dict(sorted(found.items()))


@cache
def provided_paths() -> list[Path]:
    """Their files and folders, directly in the folders that they are installed in."""
    paths = set()
    for distribution in provided().values():
        names = {
            line.split(",")[0].split("/")[0] for line in (distribution.read_text("RECORD") or "").split()
        }
        paths |= {Path(str(distribution.locate_file(name))) for name in names - {"", "..", "__pycache__"}}
    return sorted(path for path in paths if path.exists())


def kit_requirements() -> list[str]:
    """With the least versions that the kit runs on."""
    ours = map(Requirement, metadata.requires("orebench") or ())
    return [str(each) for each in ours if each.name in NEEDED_BY_KIT]
