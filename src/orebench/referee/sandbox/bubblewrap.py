"""Isolation by Linux's namespaces, through bubblewrap."""

import os
import platform
import shutil
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from orebench.referee.errors import RefereeError
from orebench.referee.sandbox import gpus, seccomp, view
from orebench.referee.sandbox.base import INSIDE, Launch, Running, environment
from orebench.referee.sandbox.cgroup import SPARE_PROCESSES, delegated
from orebench.referee.sandbox.libraries import provided_paths
from orebench.referee.sandbox.local import NoSandbox, search_paths
from orebench.referee.sandbox.process import LocalProcess
from orebench.referee.sandbox.users import spare_user
from orebench.referee.workspace import Workspace

_OPEN_FILES = 4096
_PACKAGES = INSIDE.root / "packages"
_ISOLATION = (
    *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--hostname", "sandbox", "--new-session", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"),
)
_APPARMOR_FIX = """AppArmor keeps it from making namespaces, as on Ubuntu. Save this as /etc/apparmor.d/bwrap:
    abi <abi/4.0>,
    profile bwrap {bwrap} flags=(unconfined) {{
      userns,
    }}
  and run: sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
_NAMESPACE_FIX = (
    "Allow user namespaces: sudo sysctl user.max_user_namespaces=15000. In Docker, start the container with "
    "--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined."
)


def _data(content: bytes, held: ExitStack) -> IO[bytes]:
    file = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file


@dataclass(frozen=True)
class Bubblewrap(NoSandbox):
    name: ClassVar[str] = "bubblewrap"

    def start(self, launch: Launch) -> Running:
        bwrap, workspace, budget = shutil.which("bwrap"), launch.workspace, launch.budget
        if bwrap is None or platform.machine() not in seccomp.ARCHITECTURES:
            raise RefereeError("bwrap is not installed, or this is not an x86-64 or Arm Linux.")
        held, is_root = ExitStack(), os.geteuid() == 0
        user = spare_user(workspace, held) if is_root else 1000
        if is_root:
            # Root's user namespace would leave it the owner of /proc/sys, and exempt from limits.
            identity = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
            drop = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all"]
        else:
            identity, drop = ["--unshare-user", "--uid", str(user), "--gid", str(user)], []
        files = {
            "/etc/passwd": _data(f"entry:x:{user}:{user}::{INSIDE.home}:/bin/sh\n".encode(), held),
            "/etc/hosts": _data(b"127.0.0.1 localhost sandbox\n::1 localhost\n", held),
        }
        rules, (devices, visible) = _data(seccomp.program(), held), gpus.grant(launch.share.gpus)
        command = [
            *(bwrap, *_ISOLATION, *identity, "--seccomp", str(rules.fileno())),
            *("--perms", "1777", "--size", str(2 * budget.memory), "--tmpfs", "/dev/shm"),
            *self._workspace_mounts(workspace),
            *view.mounts(),
            *devices,
        ]
        for path, file in files.items():
            command += ["--perms", "0644", "--file", str(file.fileno()), path]
        command += [
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(INSIDE.code), *drop, "prlimit"),
            *(f"--nproc={budget.processes + SPARE_PROCESSES}", f"--fsize={budget.disk + 1}", "--core=0"),
            *(f"--nofile={_OPEN_FILES}", str(view.PYTHON), *launch.arguments),
        ]
        libraries = [_PACKAGES] * bool(self.packages) + sorted({path.parent for path in provided_paths()})
        variables = environment(INSIDE, launch.share, libraries) | search_paths(view.PYTHON)
        descriptors = [file.fileno() for file in (rules, *files.values())]
        return LocalProcess(launch, command, variables | {"CUDA_VISIBLE_DEVICES": visible}, descriptors, held)

    def _workspace_mounts(self, workspace: Workspace) -> list[str]:
        mounts = view.mount(workspace.own, INSIDE.own, "--bind")
        mounts += view.mount(workspace.scratch, Path("/tmp"), "--bind")
        for path in set(workspace.root.iterdir()) - {workspace.own}:
            mounts += view.mount(path.resolve(), INSIDE.root / path.name)
        return mounts + (view.mount(self.packages, _PACKAGES) if self.packages else [])

    def limits_by(self) -> str:
        return "cgroup" if delegated() else "rlimits and polling"

    def fix(self, failure: str) -> str:
        if sys.platform != "linux":
            return "It needs Linux."
        if (bwrap := shutil.which("bwrap")) is None or "Unknown option" in failure:
            return "Install bubblewrap 0.8 or later, as with: sudo apt install bubblewrap"
        if "RTM_NEWADDR" in failure or "uid map" in failure:
            return _APPARMOR_FIX.format(bwrap=bwrap)
        if any(words in failure for words in ("namespace", "Operation not permitted")):
            return _NAMESPACE_FIX
        return "It needs setpriv and prlimit from util-linux, and a Python that every user can read."

    def inside(self, workspace: Workspace) -> Workspace:
        return INSIDE
