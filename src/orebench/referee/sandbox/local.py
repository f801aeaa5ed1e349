"""Running entries with this machine's own Python. Without a subclass, nothing is isolated."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from orebench.referee.sandbox.base import Launch, Running, Sandbox, environment
from orebench.referee.sandbox.cgroup import delegated
from orebench.referee.sandbox.installing import installed
from orebench.referee.sandbox.process import LocalProcess
from orebench.referee.sandbox.view import library_path
from orebench.referee.workspace import Workspace


@dataclass(frozen=True)
class NoSandbox(Sandbox):
    name: ClassVar[str] = "none"
    packages: Path | None = None
    """The entry's own."""

    def start(self, launch: Launch) -> Running:
        python, libraries = Path(sys.executable), [self.packages] if self.packages else []
        variables = environment(launch.workspace, launch.share, libraries) | search_paths(python)
        return LocalProcess(launch, [str(python), *launch.arguments], variables)

    def equipped(self, requirements: Sequence[str], workspace: Workspace, log: Path) -> Self:
        return replace(self, packages=installed(requirements, self, log)) if requirements else self

    def limits_by(self) -> str:
        return "cgroup" if delegated() else "polling"

    def fix(self, failure: str) -> str:
        return "Use a sandbox."

    @property
    def runs_entrys_code_first(self) -> bool:
        return self.packages is not None

    def inside(self, workspace: Workspace) -> Workspace:
        return workspace


def search_paths(python: Path) -> dict[str, str]:
    libraries = os.pathsep.join(map(str, library_path()))
    return {"PATH": f"{python.parent}:/usr/local/bin:{os.defpath}"} | (
        {"LD_LIBRARY_PATH": libraries} if libraries else {}
    )
