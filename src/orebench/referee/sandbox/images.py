"""The image that an entry runs in: a base, then the packages that Orebench provides, then its own."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.sandbox.base import INSIDE, Sandbox
from orebench.referee.sandbox.dockerfile import screen
from orebench.referee.sandbox.engines import Engine
from orebench.referee.sandbox.installing import FAILURE, SECONDS, run_installer
from orebench.referee.sandbox.libraries import (
    GYMNASIUMS_SIMULATORS,
    NEEDED_BY_KIT,
    PROVIDED,
    kit_requirements,
)
from orebench.referee.sandbox.log import keep_log, last_words
from orebench.referee.units import format_duration
from orebench.referee.workspace import Workspace, empty_workspace, size_on_disk

OWN_PACKAGES, PROVIDED_PACKAGES = Path("/opt/orebench/own"), Path("/opt/orebench/provided")


def base_image() -> str:
    return os.environ.get("OREBENCH_IMAGE") or "python:{}.{}-slim".format(*sys.version_info)


def _tag(*content: object) -> str:
    return f"localhost/orebench:{hashlib.sha256(repr(content).encode()).hexdigest()[:32]}"


def provided_for(code: Path) -> list[str]:
    """What the kit needs, and the other provided packages that the code imports. PyTorch takes gigabytes."""
    lines = re.compile(rb"^[ \t]*(?:from|import)[ \t].*", re.MULTILINE)
    imports = (
        line for file in code.rglob("*.py") if file.is_file() for line in lines.findall(file.read_bytes())
    )
    words = [set(re.findall(r"\w+", line.decode(errors="replace"))) for line in imports]
    return kit_requirements() + [
        name
        for name in PROVIDED
        if name not in NEEDED_BY_KIT and any(name in each or {"orebench", "agents"} <= each for each in words)
    ]


def _build(engine: Engine, context: Path, tag: str, network: str, log: Path, failure: str) -> None:
    options = [f"--tag={tag}", f"--network={network}", "--force-rm", *engine.build_options()]
    with subprocess.Popen(
        [engine.command, "build", *options, f"--file={context / 'Dockerfile'}", context],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as builder:
        logger = threading.Thread(target=keep_log, args=(builder.stdout, log), daemon=True)
        logger.start()
        try:
            builder.wait(SECONDS)
        except subprocess.TimeoutExpired:
            raise EntryError(failure, f"It took longer than {format_duration(SECONDS)}.") from None
        finally:
            builder.terminate()
            logger.join(timeout=5)
    if builder.returncode:
        engine.read_facts()
        raise EntryError(failure, last_words(log))


def from_dockerfile(engine: Engine, code: Path, log: Path) -> str:
    screen(code / "Dockerfile", base_image())
    files = []
    for file in sorted(path for path in code.rglob("*") if path.is_file()):
        with file.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").digest()
        files.append((str(file.relative_to(code)), file.stat().st_mode, digest))
    if not engine.inspect(tag := _tag(files)):
        network = os.environ.get("OREBENCH_BUILD_NETWORK") or "none"
        how = ", with no network for its steps" * (network == "none")
        _build(engine, code, tag, network, log, f"Its Dockerfile could not be built{how}.")
    return tag


def with_packages(
    engine: Engine, image: str, wanted: Sequence[str], place: Path, sandbox: Sandbox, log: Path
) -> str:
    """`image` with what it lacks of `wanted` in `place`. `sandbox` runs `image`, to install them."""
    if (description := engine.inspect(image)) is None:
        raise RefereeError(f"The image {image} has not been pulled.")
    if description["Config"].get("Volumes"):
        raise EntryError("Its image declares a VOLUME, which the disk limit would not cover.")
    if not engine.inspect(tag := _tag(description["Id"], sorted(wanted), str(place))):
        with empty_workspace() as workspace:
            _install(wanted, sandbox, workspace, log)
            if workspace.model.is_symlink() or not workspace.model.is_dir():
                raise EntryError(FAILURE, "A package replaced the folder that it is installed in.")
            if size_on_disk(workspace.model):
                (context := workspace.root / "context").mkdir()
                workspace.model.rename(context / "packages")
                (context / "Dockerfile").write_text(f"FROM {image}\nCOPY packages {place}\n")
                _build(engine, context, tag, "none", log, FAILURE)
            else:
                engine.ask("tag", image, tag)
    return tag


def _install(wanted: Sequence[str], sandbox: Sandbox, workspace: Workspace, log: Path) -> None:
    shutil.copy(Path(__file__).with_name("pipping.py"), workspace.code)
    simulators = [f"gymnasium/envs/{name}" for name in GYMNASIUMS_SIMULATORS]
    run_installer(["python", "pipping.py", str(INSIDE.model), *simulators], wanted, sandbox, workspace, log)
