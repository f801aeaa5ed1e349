"""Which trajectories a source holds, and of which environments."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from orebench.demos.archives import Member
from orebench.demos.format import DatasetError

ARRAYS, FACTS, VIDEO = "rendered.npz", "metadata.json", "recording.mp4"
ENV_ID = re.compile(r"MineRL([A-Za-z]+?)(VectorObf)?-v0")

_VERSIONS = ("1", "3", "4")
_CORRUPT = "tempting_capers_shapeshifter-14"


@dataclass(frozen=True)
class Trajectory:
    name: str
    env: str | None
    """MineRL's id, from the name of a folder or archive above."""
    place: Path
    files: dict[str, Member]

    @property
    def is_corrupt(self) -> bool:
        """MineRL's own loader skips these."""
        return _CORRUPT in self.name

    def read(self, names: set[str]) -> dict[str, bytes]:
        for name in sorted(names - self.files.keys()):
            raise DatasetError(self.place, f"it has no {name}")
        # In the archive's order, since going back in a compressed one means starting over.
        return {name: member.read() for name, member in self.files.items() if name in names}

    def facts(self, content: bytes) -> dict[str, Any]:
        try:
            facts = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise DatasetError(self.place / FACTS, f"it is not JSON: {error}") from None
        if not isinstance(facts, dict):
            raise DatasetError(self.place / FACTS, "it is not a JSON object")
        return facts


def find_trajectories(members: list[Member]) -> list[Trajectory]:
    folders: dict[PurePosixPath, dict[str, Member]] = defaultdict(dict)
    for member in members:
        if member.name.name == "VERSION":
            _check_version(member.place, member.read().decode("utf-8-sig", "replace").strip())
        elif member.name.name in (ARRAYS, FACTS, VIDEO):
            folders[member.name.parent][member.name.name] = member
    found = []
    for folder, files in folders.items():
        place, prefix = next(iter(files.values())).place.parent, re.match(r"v(\d+)_", folder.name)
        if prefix:
            _check_version(place, prefix[1])
        if prefix or files.keys() != {FACTS}:  # That name alone is too common to mean a trajectory.
            envs = [match[0] for match in ENV_ID.finditer(str(folder))]
            found.append(Trajectory(folder.name, envs[-1] if envs else None, place, files))
    return found


def _check_version(place: Path, version: str) -> None:
    if version not in _VERSIONS:
        known = ", ".join(_VERSIONS)
        raise DatasetError(place, f"data version {version:.20} cannot be imported. The versions are {known}")
