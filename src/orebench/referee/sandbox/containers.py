"""Isolation by a container engine."""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from orebench.referee.entry import PACKAGE
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.sandbox import engines, images
from orebench.referee.sandbox.base import INSIDE, Launch, Running, Sandbox, environment
from orebench.referee.sandbox.cgroup import SPARE_PROCESSES
from orebench.referee.sandbox.contained import Contained
from orebench.referee.sandbox.libraries import kit_requirements
from orebench.referee.sandbox.users import spare_user
from orebench.referee.workspace import Workspace

_ISOLATION = (
    *("--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
    *("--ipc=private", "--hostname=sandbox", "--no-healthcheck", "--stop-timeout=0", "--pull=never"),
    "--security-opt=label=disable",  # SELinux would otherwise need the organiser's datasets relabelled.
)
_RELAY_FILES = {
    "__main__.py": "referee/sandbox/relay.py",
    "orebench/referee/sandbox/tunnel.py": "referee/sandbox/tunnel.py",
    "orebench/kit/wire.py": "kit/wire.py",
}
_FIXES = {
    "is not installed": "Install it, if you want it to run entries.",
    "has not been pulled": "Run once: {command} pull {image}",
    "does not answer": "{start_it}",
    "has no cgroup": "Use cgroups v2, with the memory, pids and cpu controllers delegated to your account.",
    "remaps users": "Use Podman, or a Docker that runs as root without userns-remap.",
    "package index": "See that this machine reaches PyPI, or name another index in PIP_INDEX_URL.",
}
_LAST_FIX = (
    "See that `{command} run --rm {image} python -m pip --version` works, and that the engine can mount "
    "the temporary folder and the output folder."
)


def _mount(source: Path, target: Path, *options: str) -> str:
    return "--mount=" + engines.fields("type=bind", f"src={source.resolve()}", f"dst={target}", *options)


def _stage_relay(folder: Path) -> None:
    """In the workspace, as an engine's virtual machine sees only some of this machine's folders."""
    for name, source in _RELAY_FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PACKAGE / source, folder / name)
    (folder / "hosts").write_text("127.0.0.1 localhost sandbox\n::1 localhost\n")


def _mounts(workspace: Workspace) -> list[str]:
    shown = set(workspace.root.iterdir()) - {workspace.own, Path(workspace.address)}
    return [
        f"--tmpfs={INSIDE.root}:mode=1777,size=64k",  # For the relay's socket.
        _mount(workspace.own, INSIDE.own),
        _mount(workspace.scratch, Path("/tmp")),
        _mount(workspace.root / "relay" / "hosts", Path("/etc/hosts"), "readonly"),
        *(_mount(path, INSIDE.root / path.name, "readonly") for path in sorted(shown)),
    ]


def _limits(launch: Launch, facts: engines.Facts) -> list[str]:
    budget, cores = launch.budget, launch.share.cores
    if sys.platform != "linux":  # The engine's virtual machine may have fewer.
        cores = sorted({core % facts.cores for core in cores})
    return [
        *(f"--memory={budget.memory}", f"--memory-swap={budget.memory}", f"--shm-size={2 * budget.memory}"),
        f"--pids-limit={budget.processes + SPARE_PROCESSES}",
        f"--cpuset-cpus={','.join(map(str, cores))}"
        if "cpuset" in facts.controllers
        else f"--cpus={len(cores)}",
        f"--ulimit=fsize={budget.disk + 1}",
        *engines.ulimits(),
    ]


def _variables(launch: Launch) -> list[str]:
    variables = environment(INSIDE, launch.share, [images.OWN_PACKAGES, images.PROVIDED_PACKAGES])
    # A container numbers its GPUs from 0. An image could ask NVIDIA's runtime for all of them.
    variables["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(len(launch.share.gpus))))
    variables["NVIDIA_VISIBLE_DEVICES"] = ",".join(launch.share.gpus) or "void"
    return [f"--env={name}={value}" for name, value in variables.items()]


@dataclass(frozen=True)
class Container(Sandbox):
    engine: ClassVar[engines.Engine]
    image: str = ""
    """Set by `equipped`."""
    has_dockerfile: bool = False
    has_requirements: bool = False

    def start(self, launch: Launch) -> Running:
        workspace, facts, held = launch.workspace, engines.facts(self.engine), ExitStack()
        _stage_relay(relay := workspace.root / "relay")
        # With the referee's own user, all that the entry writes is the referee's to read and remove.
        user, group = os.geteuid(), os.getegid()
        if user == 0:
            user = group = spare_user(workspace, held)
        arguments = [
            *(*_ISOLATION, f"--user={user}:{group}", *_limits(launch, facts), *_mounts(workspace)),
            *(*self.engine.run_options(launch.share.gpus, relay), *_variables(launch)),
            *(f"--workdir={INSIDE.code}", "--entrypoint=python", self.image),
            *("-I", "-S", str(INSIDE.root / relay.name), INSIDE.address, *launch.arguments),
        ]
        return Contained(self.engine, launch, arguments, held, entrys_image=self.has_dockerfile)

    def equipped(self, requirements: Sequence[str], workspace: Workspace, log: Path) -> Self:
        engines.facts(self.engine)
        has_dockerfile = (workspace.code / "Dockerfile").is_file()
        base = (
            images.from_dockerfile(self.engine, workspace.code, log)
            if has_dockerfile
            else images.base_image()
        )
        sandbox = replace(
            self, image=base, has_dockerfile=has_dockerfile, has_requirements=bool(requirements)
        )
        try:
            sandbox = sandbox._with(images.provided_for(workspace.code), images.PROVIDED_PACKAGES, log)
        except EntryError as error:
            if not has_dockerfile:
                raise RefereeError(
                    f"The image {base} cannot hold entries. {error.detail or error}"
                ) from error
            reason = "Its image needs `python` 3.14 or later, with pip, and no VOLUME."
            raise EntryError(reason, error.detail or error.reason) from error
        if requirements:
            sandbox = sandbox._with([*requirements, *kit_requirements()], images.OWN_PACKAGES, log)
        return sandbox

    def _with(self, wanted: Sequence[str], place: Path, log: Path) -> Self:
        return replace(self, image=images.with_packages(self.engine, self.image, wanted, place, self, log))

    def limits_by(self) -> str:
        return "cgroup"  # An engine without one fails the self-check.

    def fix(self, failure: str) -> str:
        fix = next((fix for words, fix in _FIXES.items() if words in failure), _LAST_FIX)
        return fix.format(
            command=self.engine.command, image=images.base_image(), start_it=self.engine.start_it
        )

    @property
    def runs_entrys_code_first(self) -> bool:
        return self.has_dockerfile or self.has_requirements


class Podman(Container):
    name, engine = "podman", engines.Podman()


class Docker(Container):
    name, engine = "docker", engines.Docker()


CONTAINERS: tuple[Sandbox, ...] = (Podman(), Docker())
