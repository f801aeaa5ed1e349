"""An entry's folder: its manifest, its files, and whether it is well formed."""

import ast
import hashlib
import importlib.util
import math
import os
import re
import shutil
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

import orebench
from orebench.kit.minerl.templates import template_of
from orebench.referee import minerl_layout
from orebench.referee.competition import Round
from orebench.referee.errors import RefereeError, UserError, suggestion
from orebench.referee.minerl_requirements import minerl_requirements
from orebench.referee.requirements import read_requirements
from orebench.referee.settings import Name, Table, read_settings, validate

PACKAGE = Path(orebench.__file__).parent
_BUILTINS = PACKAGE / "agents" / "entries"
_NOT_CODE = {
    "__pycache__",
    ".orebench",
    ".git",
    ".hypothesis",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".DS_Store",
}

type Track = Literal["rl+il", "il-only"]


class Manifest(Table):
    name: Name
    track: Track
    authors: Name | Annotated[list[Name], Field(max_length=50)] = Field(default_factory=list)
    description: Annotated[str, Field(max_length=2000)] = ""
    license: Name | None = None


@dataclass(frozen=True)
class Entry:
    folder: Path
    builtin: bool
    manifest: Manifest | None
    problem: str = ""
    """Why the entry is rejected, if it is."""
    ambiguous: bool = False
    """Whether another entry has its name. Without a manifest, it then goes by its parent folder too."""
    admitted: tuple[str | None, str] | None = None
    """The argument and the value of `fingerprint` when a round took the entry on."""

    @property
    def name(self) -> str:
        if self.manifest:
            return self.manifest.name
        name = "/".join(self.folder.parts[-2:]) if self.ambiguous else self.folder.name
        return "".join(letter if letter.isprintable() else "?" for letter in name)

    @property
    def is_minerl(self) -> bool:
        """Whether it is in the layout of one of MineRL's templates."""
        return template_of(self.folder) is not None

    def submitted_models(self, round_name: str) -> Path:
        return self.folder / "model" / round_name

    def submitted_model(self, round_name: str, domain: int) -> Path:
        return self.submitted_models(round_name) / domain_folder(domain)

    def code_files(self) -> Iterator[Path]:
        """Everything but models, caches and virtual environments, in a fixed order."""
        if not self.is_minerl:
            return self._files(but=self.folder / "model")
        return (file for file in self._files() if minerl_layout.is_code(file.relative_to(self.folder)))

    def _files(self, but: Path | None = None) -> Iterator[Path]:
        for parent, folders, files in self.folder.walk():
            folders[:] = sorted(
                name
                for name in folders
                if name not in _NOT_CODE
                and parent / name != but
                and not (parent / name / "pyvenv.cfg").exists()
            )
            yield from (parent / name for name in sorted(files) if name not in _NOT_CODE)

    def copy_code(self, target: Path, largest_file: float = math.inf) -> None:
        for file in self.code_files():
            if first_irregular([file]):
                raise RefereeError(f"{file} has become a link or a special file during the run. Remove it.")
            if file.stat().st_size <= largest_file:
                copy = target / file.relative_to(self.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
                copy.chmod(0o755 if os.access(file, os.X_OK) else 0o644)

    @property
    def has_dockerfile(self) -> bool:
        """That of a MineRL entry builds the old Python and Minecraft, and so does not count."""
        return (self.folder / "Dockerfile").is_file() and not self.is_minerl

    def requirements(self) -> list[str]:
        if self.is_minerl:
            return minerl_requirements(self.folder, self.code_files())
        file = self.folder / "requirements.txt"
        return read_requirements(file) if file.is_file() else []

    def fingerprint(self, submitted_round: str | None) -> str:
        """A hash of the code, and of the models for `submitted_round` if the entry brings its own."""
        if self.problem:
            return "rejected"
        files = list(self.code_files())
        if submitted_round is not None:
            files += sorted(self.submitted_models(submitted_round).rglob("*"))
        digest = hashlib.sha256()
        for file in files:
            if file.is_file() and not file.is_symlink():
                digest.update(os.fsencode(file.relative_to(self.folder)) + b"\0")
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()

    def admitted_to(self, round_: Round, fingerprint: str) -> Entry:
        return self if self.builtin else replace(self, admitted=(self.submits_to(round_), fingerprint))

    def submits_to(self, round_: Round) -> str | None:
        """The round's name, if the entry brings its own model to it."""
        return None if round_.retrain or self.builtin else round_.name

    def check_unchanged(self) -> None:
        """A run can last days, and every phase must get the files that were admitted."""
        if self.admitted and self.fingerprint(self.admitted[0]) != self.admitted[1]:
            raise RefereeError(f"{self.folder} was changed or moved during the run. Put it back as it was.")


def builtin_names() -> list[str]:
    return sorted(manifest.parent.name.replace("_", "-") for manifest in _BUILTINS.glob("*/entry.toml"))


def find_entry(argument: str) -> Entry:
    """The entry that a command names. A folder that is missing is an error; a malformed one has a problem."""
    builtin = argument.startswith("builtin:")
    if builtin:
        name = argument.removeprefix("builtin:")
        if name not in builtin_names():
            raise UserError(f'There is no bundled entry "{name}". {suggestion(name, builtin_names())}')
        folder = _BUILTINS / name.replace("-", "_")
    else:
        folder = Path(argument).resolve()
        if not folder.is_dir():
            raise UserError(_missing_folder(argument, folder))
    try:
        entry = Entry(folder, builtin, _read_manifest(folder))
    except UserError as error:
        return Entry(folder, builtin, None, str(error))
    return Entry(folder, builtin, entry.manifest, _problem(entry))


def _read_manifest(folder: Path) -> Manifest:
    file = folder / "entry.toml"
    if template_of(folder) and not file.exists(follow_symlinks=False):
        file = folder / minerl_layout.MANIFEST
    # Reading through a link would put a file of the organiser's into a public error, and a pipe would hang.
    if file.exists(follow_symlinks=False) and first_irregular([file]):
        raise UserError(f"{file.name} is a link or a special file. Only plain files count.")
    if file.name == minerl_layout.MANIFEST:
        return validate(Manifest, minerl_layout.manifest_fields(folder), file.name)
    return read_settings(Manifest, file, file.name)


def _missing_folder(argument: str, folder: Path) -> str:
    if folder.is_file():
        return f"{argument} is a file. An entry is a folder that holds entry.toml and entry.py."
    neighbours = [manifest.parent.name for manifest in folder.parent.glob("*/entry.toml")]
    bundled = [f"builtin:{name}" for name in builtin_names()]
    hint = (
        f'Did you mean "builtin:{argument}"?'
        if f"builtin:{argument}" in bundled
        else suggestion(folder.name, neighbours + bundled)
    )
    return f"There is no entry folder {argument}. {hint}"


def _problem(entry: Entry) -> str:
    scripts = [f"{module}.py" for module in template_of(entry.folder) or ["entry"]]
    for script in scripts:
        if not (entry.folder / script).is_file():
            return f"The folder has no {script}."
    if (odd := first_irregular(entry.code_files())) is not None:
        return f"{str(odd.relative_to(entry.folder))!r} is a link or a special file. Only plain files count."
    for file in entry.code_files():
        if not os.access(file, os.R_OK):
            return f"{str(file.relative_to(entry.folder))!r} cannot be read."
    for script in scripts:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse((entry.folder / script).read_bytes(), script)
        except (SyntaxError, RecursionError, MemoryError) as error:
            return f"{script} is not valid Python: {error}."
    try:
        entry.requirements()
    except UserError as error:
        return str(error)
    return ""


def first_irregular(paths: Iterable[Path]) -> Path | None:
    """Copying a link would follow it to files that are not the entry's, and copying a pipe would hang."""
    return next((path for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())), None)


def require_extras(entry: Entry) -> None:
    """Refuse a bundled entry that would only fail, much later, on `import torch`."""
    if entry.builtin and importlib.util.find_spec("torch") is None:
        source = "".join(file.read_text() for file in entry.code_files() if file.suffix == ".py")
        if re.search(r"^(from|import) (torch|safetensors|orebench\.agents)\b", source, re.MULTILINE):
            raise UserError(
                f"builtin:{entry.name} needs PyTorch. Install the agents extra: "
                "pip install 'orebench[agents]'"
            )


def domain_folder(index: int) -> str:
    return f"domain-{index + 1}"


def alias_of(index: int) -> str:
    return f"secret-{domain_folder(index)}"


def folder_name(name: str) -> str:
    """A name for the entry's results that is safe in any file system and in a URL."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        return name
    readable = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40] or "entry"
    return f"{readable}.{hashlib.sha256(name.encode()).hexdigest()[:10]}"
