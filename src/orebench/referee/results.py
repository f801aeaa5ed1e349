"""What is kept of a round: each entry's verdict, and the round's own record."""

import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from orebench import kit
from orebench.referee.entry import Track
from orebench.referee.errors import UserError, suggestion

type Decision = Literal["allowed", "disqualified"]


class Record(BaseModel):
    """Kept as a JSON file that is either whole or absent."""

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path) -> None:
        with kit.saving(path) as draft:
            draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")


class Curve(BaseModel):
    """One of the metrics that an entry reported in training."""

    name: str
    seconds: list[float]
    values: list[float]


class Training(Record):
    """How training on one domain ended. It has a `reason` if it failed."""

    samples_used: int = 0
    seconds: float = 0.0
    simulating_seconds: float = 0.0
    interruptions: int = 0
    """How often a fault of ours made it start afresh."""
    reason: str = ""
    detail: str = ""


class Scale(Record):
    """The mean returns that count as 0 and as 1."""

    random: float
    demonstrator: float


class Forfeit(BaseModel):
    episodes: list[int]
    reason: str
    detail: str


class Milestone(BaseModel):
    name: str
    rate: float
    first_episode: int | None


class Video(BaseModel):
    episode: int
    steps: int
    speed: int


class DomainResult(Record):
    env: str
    score: float | None = None
    interval: tuple[float, float] | None = None
    """These two are normalised if the round has several domains."""
    samples_used: int = 0
    returns: list[float] = []
    lengths: list[int] = []
    milestones: list[Milestone] = []
    forfeits: list[Forfeit] = []
    train_seconds: float = 0.0
    eval_seconds: float = 0.0
    train_entry_seconds: float = 0.0
    eval_entry_seconds: float = 0.0
    """These two are the entry's part of those times. The rest is the referee's."""
    interruptions: int = 0
    curves: list[Curve] = []
    video: Video | None = None
    actions_sha256: str | None = None

    @property
    def forfeited(self) -> int:
        return sum(len(forfeit.episodes) for forfeit in self.forfeits)


class Result(Record):
    """One entry's verdict in one round."""

    name: str
    track: Track | None
    authors: list[str] = []
    description: str = ""
    status: Literal["scored", "failed", "rejected"]
    reason: str = ""
    detail: str = ""
    score: float | None = None
    interval: tuple[float, float] | None = None
    samples_used: int = 0
    forfeited: int = 0
    sandbox: str | None = None
    limits: str | None = None
    """What isolated it, and what enforced its limits, if it ran."""
    domains: list[DomainResult] = []


class TaskRecord(BaseModel):
    env: str
    options: dict[str, object]
    """Those that are not the default."""
    fields: list[str] | None = None
    sha256: dict[str, str] = {}
    """Of the files that define an outside environment and its policy."""
    demonstrations: str = ""


class DomainRecord(TaskRecord):
    alias: str | None
    auxiliary: list[TaskRecord]
    episodes: int
    budget: dict[str, int | float]
    scale: Scale | None = None
    seed_bits: int | None = None
    repeatable: bool


class Finding(BaseModel, frozen=True):
    """Where an entry may break a rule."""

    rule: str
    file: str = ""
    line: int | None = None
    message: str

    @property
    def place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Ruling(BaseModel):
    entry: str
    round: str | None
    """Without one, it holds in all."""
    decision: Decision
    reason: str
    date: datetime.date
    covers: list[Finding]
    """What had been found when it was made."""


class Entrant(BaseModel):
    """An entry that a round has taken on, and that owes a verdict."""

    folder: str
    fingerprint: str
    findings: list[Finding] = []


class RoundRecord(BaseModel):
    name: str
    fingerprint: str
    secret_sha256: str
    retrain: bool
    randomize: bool
    obfuscate: bool
    pixels: bool
    method: str
    variant: int | None
    key: int | None
    """These two as an open round names them. A hidden round's are never recorded."""
    episodes: int
    budget: dict[str, int | float]
    require_license: bool
    smoke_test: float | None
    admit: dict[str, int | float | None] | None
    domains: list[DomainRecord]
    entrants: dict[str, Entrant] = {}
    released: bool = False


class CompetitionRecord(Record):
    name: str
    rounds: list[RoundRecord]
    rulings: list[Ruling] = []

    def round(self, name: str) -> RoundRecord:
        by_name = {round_.name: round_ for round_ in self.rounds}
        if name not in by_name:
            raise UserError(f'The results have no round "{name}". {suggestion(name, by_name)}')
        return by_name[name]

    def rulings_in(self, round_name: str) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.round in (None, round_name)]

    def disqualified(self, round_name: str) -> set[str]:
        latest = {ruling.entry: ruling.decision for ruling in self.rulings_in(round_name)}
        return {entry for entry, decision in latest.items() if decision == "disqualified"}
