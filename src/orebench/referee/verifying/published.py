"""A published folder, read as a stranger's: only data comes out of it, and only from inside it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import gymnasium
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from orebench.referee.competition import Episodes, TaskSettings, hash_file
from orebench.referee.errors import UserError
from orebench.referee.results import Result, Scale

_LARGEST_RESULTS = 256 * 1024**2
_NOT_FINITE = ("Infinity", "-Infinity", "NaN")


class Domain(BaseModel):
    env: str
    options: dict[str, Any]
    sha256: dict[str, str]
    episodes: Episodes
    scale: Scale | None
    seed_bits: Annotated[int, Field(ge=1, le=64)]
    repeatable: bool

    def task(self, trusted: Path | None) -> TaskSettings:
        """How to make it. Anything but Orebench's own environments is code that the user must vouch for."""
        env, (file, _, name) = self.env.removeprefix("orebench:"), self.env.rpartition(":")
        if not (env.startswith("orebench/") and env in gymnasium.registry):
            if trusted is None:
                raise UserError(
                    f"Replaying {self.env!r:.200} runs code that is not Orebench's. If you trust it, add "
                    "--trust FOLDER, naming the folder with the organiser's environment files."
                )
            env = f"{self._trusted_file(file, trusted)}:{name}" if file.endswith(".py") else self.env
        return TaskSettings(env=env, options=_revived(self.options))

    def _trusted_file(self, file: str, folder: Path) -> Path:
        path = folder / file
        if not path.resolve().is_relative_to(folder.resolve()):
            path = folder / path.name
        if not path.is_file():
            raise UserError(f"{path} is missing. Get it from the organiser.")
        if hash_file(path) != self.sha256.get(file):
            raise UserError(f"{path} does not have the published SHA-256, so it was not run.")
        return path.absolute()


class Entry(Result):
    rank: int | None
    track_rank: int | None
    review: str
    score: FiniteFloat | None = None


class Round(BaseModel):
    name: str
    retrain: bool
    randomize: bool
    variant: int | None
    secret: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    secret_sha256: str
    domains: Annotated[list[Domain], Field(min_length=1)]
    entries: list[Entry]


class Unreleased(BaseModel):
    name: str
    released: bool


class _Outline(BaseModel):
    format: Literal[1]
    rounds: list[Unreleased]


def _revived(value: Any) -> Any:
    """JSON has no infinity, so options hold it as a string."""
    if isinstance(value, dict):
        return {key: _revived(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_revived, value))
    return float(value) if value in _NOT_FINITE else value


class Published:
    def __init__(self, folder: Path) -> None:
        """`folder` is a run's public folder, or the one that holds it."""
        self.folder = folder if (folder / "results.json").exists() else folder / "public"
        if (file := self.file("results.json")) is None:
            raise UserError(f"{folder} has no results.json. Name the public folder of a competition.")
        if file.stat().st_size > _LARGEST_RESULTS:
            raise UserError(f"{file} is over the limit of 256MiB.")
        try:
            self.document = json.loads(file.read_bytes())
            outline = _Outline.model_validate(self.document)
            pairs = zip(outline.rounds, self.document["rounds"], strict=True)
            self.released = [Round.model_validate(whole) for round_, whole in pairs if round_.released]
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise UserError(f"{file} is not as Orebench writes it. {place}: {first['msg']}.") from error
        except (ValueError, RecursionError) as error:
            raise UserError(f"{file} is not valid JSON: {error}.") from error
        self.unreleased = [round_.name for round_ in outline.rounds if not round_.released]

    def file(self, name: str | Path) -> Path | None:
        """None unless it is a plain file inside the folder."""
        path = self.folder / name
        return path if path.is_file() and path.resolve().is_relative_to(self.folder.resolve()) else None
