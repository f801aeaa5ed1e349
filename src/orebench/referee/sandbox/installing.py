"""An entry's requirements: installed by uv inside the sandbox, and cached."""

import hashlib
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
import uv

from orebench.referee.competition import Budget
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.machine import share
from orebench.referee.sandbox.base import Launch, Sandbox, run_to_end
from orebench.referee.sandbox.index import IndexRelay
from orebench.referee.sandbox.libraries import kit_requirements, provided
from orebench.referee.sandbox.log import last_words
from orebench.referee.sandbox.process import describe_ending
from orebench.referee.workspace import Workspace, empty_workspace

SECONDS = 30 * 60
BUDGET = Budget()
FAILURE = "Its requirements could not be installed."
_STAND_IN = "ORGANISERS"


def installed(requirements: Sequence[str], sandbox: Sandbox, log: Path) -> Path:
    """A folder with the packages that `requirements` need beyond the provided ones."""
    versions = [(name, distribution.version) for name, distribution in provided().items()]
    # The installer sees nothing of the entry but its requirements, so entries with the same ones can share.
    name = hashlib.sha256(repr((sorted(requirements), versions, sys.version)).encode()).hexdigest()[:32]
    cached = platformdirs.user_cache_path("orebench") / "requirements" / name
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with empty_workspace() as workspace, tempfile.TemporaryDirectory(dir=cached.parent) as drafts:
            _install(requirements, sandbox, workspace, log)
            _keep(workspace.model, Path(drafts, name))
            with suppress(OSError):  # Another run got there first.
                Path(drafts, name).rename(cached)
    return cached


def _stand_in_for_provided(target: Path) -> None:
    """uv keeps a version that seems installed if it can, and so does not fetch PyTorch again."""
    for name, distribution in provided().items():
        folder = target / f"{name.replace('-', '_')}-{distribution.version}.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(distribution.read_text("METADATA") or "", encoding="utf-8")
        (folder / _STAND_IN).touch()
        (folder / "RECORD").write_text(
            f"{folder.name}/METADATA,,\n{folder.name}/{_STAND_IN},,\n{folder.name}/RECORD,,\n"
        )


def _install(requirements: Sequence[str], sandbox: Sandbox, workspace: Workspace, log: Path) -> None:
    inside = sandbox.inside(workspace)
    _stand_in_for_provided(workspace.model)
    shutil.copy(uv.find_uv_bin(), workspace.code / "uv")
    command = [
        *(str(inside.code / "uv"), "pip", "install", "--no-config", "--compile-bytecode"),
        *("--target", str(inside.model), "--requirements", "wanted.txt"),
    ]
    run_installer(command, [*requirements, *kit_requirements()], sandbox, workspace, log)


def run_installer(
    command: Sequence[str], wanted: Sequence[str], sandbox: Sandbox, workspace: Workspace, log: Path
) -> None:
    """Run `command` beside a wanted.txt, with the package index relayed to it."""
    (workspace.code / "wanted.txt").write_text("\n".join(wanted))
    shutil.copy(Path(__file__).with_name("installer.py"), workspace.code)
    arguments = ["installer.py", sandbox.inside(workspace).address, *command]
    with IndexRelay(workspace.address) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            ending = run_to_end(sandbox, Launch(workspace, arguments, share(BUDGET), BUDGET, log), SECONDS)
        except EntryError as error:
            raise EntryError(FAILURE, str(error)) from error
        finally:
            relay.shutdown()
    if ending != describe_ending(0):
        if relay.fault:
            raise RefereeError(f"The package index cannot be reached: {relay.fault}")
        raise EntryError(FAILURE, last_words(log, 10))


def _keep(target: Path, copy: Path) -> None:
    """Copy the plain files alone, as the referee's own. A package's build can leave anything."""
    try:
        if target.is_symlink():
            raise EntryError(FAILURE, "A package replaced the folder that it is installed in.")
        for parent, folders, files in target.walk():
            if _STAND_IN in files and parent != target:
                folders.clear()
                continue
            (folder := copy / parent.relative_to(target)).mkdir()
            folder.chmod(0o755)
            for name in files:
                if stat.S_ISREG(mode := (parent / name).lstat().st_mode):
                    shutil.copyfile(parent / name, folder / name)
                    os.utime(folder / name, (0, (parent / name).stat().st_mtime))  # Bytecode goes by it.
                    (folder / name).chmod(0o755 if mode & stat.S_IXUSR else 0o644)
    except PermissionError as error:
        raise EntryError(FAILURE, "A package left a file that cannot be read.") from error
