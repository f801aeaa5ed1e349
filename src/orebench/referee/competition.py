"""The competition file."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, FiniteFloat, field_validator, model_validator

from orebench import demos
from orebench.referee.errors import UserError, suggestion
from orebench.referee.settings import Name, Table, read_settings
from orebench.referee.units import Duration, Size, parse_duration, parse_size

Count = Annotated[int, Field(ge=1)]
Episodes = Annotated[int, Field(ge=1, le=100_000)]
Key = Annotated[int, Field(ge=0, lt=2**256)]

REFEREES_OPTIONS = {"num_envs", "autoreset_mode", "threads", "render_mode", "render_size"}


class Budget(Table):
    """What one entry may use on one domain."""

    samples: Annotated[int, Field(ge=0, lt=2**63)] = 8_000_000
    train_time: Duration = parse_duration("4d")
    save_time: Duration = parse_duration("30s")
    eval_time: Duration = parse_duration("2h")
    load_time: Duration = parse_duration("5m")
    step_timeout: Duration = parse_duration("30s")
    memory: Size = parse_size("16GiB")
    disk: Size = parse_size("16GiB")
    model_size: Size = parse_size("1GiB")
    file_size: Size = parse_size("15MB")
    processes: Annotated[int, Field(ge=16, le=1_000_000)] = 512
    cores: Count = 2
    gpus: Annotated[int, Field(ge=0)] = 0
    envs: Annotated[int, Field(ge=1, le=65_536)] = 256


class Demos(Table):
    episodes: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    frames: Count | None = None
    path: str | None = None
    policy: str | None = None
    skill: Annotated[float, Field(ge=0, le=1)] = 1.0

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [key for key in ("episodes", "frames", "path") if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}.")
        if self.path is not None and self.policy is not None:
            raise ValueError("give only one of path and policy.")
        if self.skill != 1 and (self.path is not None or self.policy is not None):
            raise ValueError("skill is a setting of the scripted demonstrator, not of a path or a policy.")
        if not given and self.policy is None:
            raise ValueError("give episodes, frames, path or policy, or leave demos out.")
        if self.policy is not None and not re.fullmatch(r".+\.py:\w+", self.policy):
            raise ValueError(f'policy must look like "file.py:name", not "{self.policy}".')
        return self


class TaskSettings(Table):
    env: Annotated[str, Field(min_length=1)]
    options: dict[str, Any] = Field(default_factory=dict)
    demos: Demos | None = None
    seed_bits: Annotated[int, Field(ge=16, le=64)] | None = None
    fields: Annotated[list[str], Field(min_length=1)] | None = None
    repeatable: bool = True

    def files(self) -> list[str]:
        """The organiser's own Python files that it names."""
        references = (self.env, (self.demos and self.demos.policy) or "")
        files = (reference.rpartition(":")[0] for reference in references)
        return list(dict.fromkeys(file for file in files if file.endswith(".py")))

    @field_validator("options")
    @classmethod
    def _leave_ours_alone(cls, options: dict[str, Any]) -> dict[str, Any]:
        if "variant" in options:
            raise ValueError("the round chooses the variant. An open round can name one with variant = N.")
        for key in options.keys() & REFEREES_OPTIONS:
            raise ValueError(f"the referee sets {key} itself. Leave it out.")
        limit = options.get("max_episode_steps", 1)
        if type(limit) is not int or limit < 1:
            raise ValueError(f"max_episode_steps must be a whole number above zero, not {limit!r}.")
        return options


class DomainSettings(TaskSettings):
    secret: bool = False
    auxiliary: list[TaskSettings] = Field(default_factory=list)
    size: Annotated[int, Field(ge=2, le=1024)] | None = None
    episodes: Episodes | None = None
    budget: Budget | None = None
    scale: Annotated[list[FiniteFloat], Field(min_length=2, max_length=2)] | None = None

    @property
    def tasks(self) -> list[TaskSettings]:
        return [self, *self.auxiliary]

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        for key in {"cores", "gpus"} & (self.budget.model_fields_set if self.budget else set()):
            raise ValueError(f"all domains of a round have the same {key}. Set it in the round's budget.")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("scale is the return that counts as 0, then a higher one that counts as 1.")
        return self


class Admission(Table):
    """Who goes on from the round before. A track that is left out has no limit."""

    rl_and_il: Annotated[int, Field(ge=0)] | None = Field(default=None, alias="rl+il")
    il_only: Annotated[int, Field(ge=0)] | None = Field(default=None, alias="il-only")
    score_above: FiniteFloat | None = None

    def places(self, track: str | None) -> float:
        places = self.il_only if track == "il-only" else self.rl_and_il
        return math.inf if places is None else places


class Round(Table):
    name: Annotated[str, Field(max_length=60)]
    retrain: bool = True
    randomize: bool = True
    obfuscate: bool = True
    pixels: bool = False
    method: Literal["flow", "autoencoder"] = "flow"
    episodes: Episodes = 200
    eval_batch: Annotated[int, Field(ge=1, le=4096)] = 32
    key: Key | None = None
    variant: Key | None = None
    require_license: bool = False
    smoke_test: Duration | None = None
    admit: Admission | None = None
    budget: Budget = Field(default_factory=Budget)
    domains: list[DomainSettings] = Field(alias="domain", min_length=1, max_length=100)

    @field_validator("name")
    @classmethod
    def _fit_for_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w([\w .-]*\w)?", name):
            raise ValueError(
                f"{name!r} cannot name a folder. Use letters and digits, with spaces, dots or hyphens "
                "between them."
            )
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for setting in ("key", "variant"):
            if self.retrain and getattr(self, setting) is not None:
                raise ValueError(
                    f"only an open round (retrain = false) can name its {setting}. "
                    "A retrained round derives it from the secret."
                )
        if self.retrain and self.smoke_test:
            raise ValueError("smoke_test has no use in a retrained round, which runs the training in full.")
        disguising: dict[str, list[Any]] = {
            "a key": [self.key],
            "pixels": [self.pixels or None],
            "method": [None if self.method == "flow" else self.method],
            "size": [domain.size for domain in self.domains],
            "fields": [task.fields for domain in self.domains for task in domain.tasks],
        }
        for setting, values in disguising.items():
            if not self.obfuscate and any(value is not None for value in values):
                raise ValueError(f"{setting} has no use with obfuscate = false.")
        if not self.retrain and any(domain.secret for domain in self.domains):
            raise ValueError("an open round cannot have a secret domain, as entrants train on it themselves.")
        if len(self.domains) == 1 and self.domains[0].scale:
            raise ValueError("scale has no use in a round of one domain, whose score is the mean return.")
        return self

    def budget_of(self, domain: DomainSettings) -> Budget:
        """The round's, but for what the domain sets."""
        own = domain.budget.model_dump(exclude_unset=True) if domain.budget else {}
        return self.budget.model_copy(update=own)

    def episodes_of(self, domain: DomainSettings) -> int:
        return domain.episodes or self.episodes


class _File(Table):
    name: Name
    rounds: list[Round] = Field(alias="round", min_length=1)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [round_.name.casefold() for round_ in self.rounds]
        for round_ in self.rounds:
            if names.count(round_.name.casefold()) > 1:
                raise ValueError(f'two rounds are named "{round_.name}".')
        return self

    @model_validator(mode="after")
    def _first_round_takes_all(self) -> Self:
        if self.rounds[0].admit:
            raise ValueError(
                "the first round takes every entry. admit belongs to the round that they go on to."
            )
        return self


@dataclass(frozen=True)
class Competition:
    name: str
    rounds: list[Round]
    path: Path

    @classmethod
    def read(cls, path: Path) -> Self:
        file = read_settings(_File, path, str(path))
        return cls(file.name, file.rounds, path.absolute())

    def round(self, name: str | None) -> Round:
        """The round of that name, or the first."""
        by_name = {round_.name: round_ for round_ in self.rounds}
        if name is not None and name not in by_name:
            raise UserError(f'{self.path.name} has no round "{name}". {suggestion(name, by_name)}')
        return self.rounds[0] if name is None else by_name[name]

    def hashes(self, task: TaskSettings) -> dict[str, str]:
        """The SHA-256 of each of the organiser's Python files that a task names."""
        return {file: hash_file(self.path.parent / file) for file in task.files()}

    def fingerprint(self, round_: Round, *, budgets: bool = True) -> str:
        """A hash of the round's settings and of the Python files and datasets that it names."""
        unbudgeted = {"budget": True, "episodes": True}
        left_out: Any = unbudgeted | {"eval_batch": True, "domains": {"__all__": unbudgeted}}
        parts: list[object] = [round_.model_dump(mode="json", exclude=None if budgets else left_out)]
        for domain in round_.domains:
            parts += [round_.budget_of(domain).model_dump()] * budgets
            for task in domain.tasks:
                parts.append(self.hashes(task))
                if task.demos and task.demos.path is not None:
                    try:
                        parts.append(repr(demos.open(self.path.parent / task.demos.path).checksums))
                    except demos.DatasetError as error:
                        raise UserError(f'The demonstrations of round "{round_.name}": {error}') from error
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
