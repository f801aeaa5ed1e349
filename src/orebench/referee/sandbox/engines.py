"""Podman and Docker: what each can do here, and the options in which they differ."""

import csv
import errno
import io
import json
import resource
import socket
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from orebench.referee.errors import RefereeError
from orebench.referee.sandbox import seccomp

_SECONDS_TO_ANSWER = 60
_OPEN_FILES = 4096
_LEAST_PID_MAX = 32_768  # Podman lowers its own limit on processes to the kernel's pid_max.
_PROXIES = [
    spell(f"{kind}_proxy")
    for kind in ("http", "https", "ftp", "all", "no")
    for spell in (str.lower, str.upper)
]
_COVERED_BY_CGROUPS = {"sched_setaffinity", "memfd_create", "shmget", "msgget"}
# The rules have this machine's numbers, and those of macOS differ.
_LINUX_ERRORS = {errno.ENOSYS: 38, errno.EAFNOSUPPORT: 97}
_LINUX_FAMILIES: dict[int, int] = {socket.AF_INET6: 10}


class Facts(NamedTuple):
    cores: int
    controllers: set[str]
    """Those of cgroups that it can use."""
    rootless: bool
    remote: bool = False


def fields(*values: str) -> str:
    """For the options that engines read as CSV, such as a mount whose path has a comma."""
    csv.writer(text := io.StringIO(), lineterminator="").writerow(values)
    return text.getvalue()


def ulimits() -> list[str]:
    """Podman's own defaults can lie above what it is allowed. The cgroup is what limits processes."""
    allowed = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    processes = allowed if 0 < allowed < _LEAST_PID_MAX else _LEAST_PID_MAX
    return [f"--ulimit=nofile={_OPEN_FILES}", f"--ulimit=nproc={processes}", "--ulimit=core=0"]


@dataclass(frozen=True)
class Engine(ABC):
    command: ClassVar[str]
    start_it: ClassVar[str]

    @abstractmethod
    def read_facts(self) -> Facts:
        """Raises RefereeError if it is down."""

    @abstractmethod
    def run_options(self, gpus: Sequence[str], folder: Path) -> list[str]:
        """They may name files that this writes into `folder`."""

    @abstractmethod
    def build_options(self) -> list[str]: ...

    def ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.command, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_SECONDS_TO_ANSWER,
            )
        except FileNotFoundError as error:
            raise RefereeError(f"{self.command} is not installed.") from error
        except subprocess.TimeoutExpired as error:
            raise RefereeError(f"{self.command} does not answer.") from error

    def _info(self) -> dict[str, Any]:
        answer = self.ask("info", "--format", "{{json .}}")
        info: dict[str, Any] = {} if answer.returncode else json.loads(answer.stdout)
        if not info or info.get("ServerErrors"):
            complaint = " ".join(info.get("ServerErrors") or answer.stderr.split())
            raise RefereeError(f"{self.command} does not answer. {complaint[-300:]}")
        return info

    def inspect(self, image: str) -> dict[str, Any] | None:
        """Never pulls. Returns None if it is not here."""
        if (answer := self.ask("image", "inspect", image)).returncode:
            self.read_facts()
            return None
        description: dict[str, Any] = json.loads(answer.stdout)[0]
        return description


@cache
def facts(engine: Engine) -> Facts:
    """Of one that can hold an entry."""
    found = engine.read_facts()
    if not ({"memory", "pids"} <= found.controllers and {"cpu", "cpuset"} & found.controllers):
        raise RefereeError(f"{engine.command} has no cgroup to limit memory, processes and cores with.")
    return found


def _seccomp_profile() -> dict[str, Any]:
    """The calls that bubblewrap's filter denies. Podman's own profile allows user namespaces."""
    denied = []
    for name, rule in seccomp.RULES.items():
        tests: list[dict[str, Any]] = []
        if bit := rule.if_any_bit:
            tests = [{"op": "SCMP_CMP_MASKED_EQ", "value": bit, "valueTwo": bit}]
        if allowed := [_LINUX_FAMILIES.get(each, each) for each in rule.unless_among]:
            others = sorted(set(range(max(allowed))) - set(allowed))
            tests = [{"op": "SCMP_CMP_EQ", "value": each} for each in others]
            tests.append({"op": "SCMP_CMP_GT", "value": max(allowed)})
        if name not in _COVERED_BY_CGROUPS:
            error = _LINUX_ERRORS.get(rule.error, rule.error)
            denial = {"names": [name], "action": "SCMP_ACT_ERRNO", "errnoRet": error}
            denied += [denial | {"args": [test | {"index": 0}]} for test in tests] or [denial]
    return {"defaultAction": "SCMP_ACT_ALLOW", "syscalls": denied}


class Podman(Engine):
    command = "podman"
    start_it = "On macOS, run: podman machine start"

    def read_facts(self) -> Facts:
        host = self._info()["host"]
        rootless = host["security"]["rootless"]
        usable = () if rootless and host["cgroupVersion"] == "v1" else host["cgroupControllers"] or ()
        return Facts(host["cpus"], set(usable), rootless, host["serviceIsRemote"])

    def run_options(self, gpus: Sequence[str], folder: Path) -> list[str]:
        (profile := folder / "seccomp.json").write_text(json.dumps(_seccomp_profile()))
        return [
            *("--http-proxy=false", "--no-hosts", "--systemd=false", f"--security-opt=seccomp={profile}"),
            # Neither keeps a log. The first hands over our stream, so no other process copies it.
            "--log-driver=none" if facts(self).remote else "--log-driver=passthrough",
            *["--userns=keep-id"] * facts(self).rootless,
            *(f"--device=nvidia.com/gpu={gpu}" for gpu in gpus),
        ]

    def build_options(self) -> list[str]:
        return ["--http-proxy=false", "--layers=false", "--pull=missing", *ulimits()]


class Docker(Engine):
    command = "docker"
    start_it = "Start Docker, and see that your account may use it: docker info"

    def read_facts(self) -> Facts:
        info = self._info()
        if {"name=rootless", "name=userns"} & set(info["SecurityOptions"] or ()):
            raise RefereeError("docker remaps users, so what an entry writes could not be read.")
        names = {"memory": "MemoryLimit", "pids": "PidsLimit", "cpu": "CpuCfsQuota", "cpuset": "CPUSet"}
        return Facts(info["NCPU"], {name for name, key in names.items() if info[key]}, rootless=False)

    def run_options(self, gpus: Sequence[str], folder: Path) -> list[str]:
        granted = [f"--gpus={fields('device=' + ','.join(gpus))}"] * bool(gpus)
        # The client fills in its own proxy settings, unless they are given.
        return ["--log-driver=none", *(f"--env={name}=" for name in _PROXIES), *granted]

    def build_options(self) -> list[str]:
        return [f"--build-arg={name}=" for name in _PROXIES]
