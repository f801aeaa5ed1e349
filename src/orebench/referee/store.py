"""A competition's output folder, and the rules that keep finished results from being overwritten."""

import fcntl
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orebench import kit
from orebench.referee.competition import Competition, Round, TaskSettings
from orebench.referee.entry import Entry, alias_of, folder_name
from orebench.referee.environments import package_hashes, registered_spec
from orebench.referee.errors import UserError
from orebench.referee.options import changed_options
from orebench.referee.results import CompetitionRecord, DomainRecord, Entrant, Result, RoundRecord, TaskRecord
from orebench.referee.secret import Secret


def entry_path(round_name: str, entry_name: str) -> Path:
    """Where an entry's files are, under private/ and, once they may be seen, under public/."""
    return Path("rounds", round_name, "entries", folder_name(entry_name))


def _new_record(competition: Competition, round_: Round) -> RoundRecord:
    def described(task: TaskSettings) -> dict[str, Any]:
        spec = registered_spec(task.env, competition.path.parent)
        return {
            "env": task.env,
            "options": changed_options(spec, task.options),
            "fields": task.fields,
            "sha256": package_hashes(spec) | competition.hashes(task),
        }

    return RoundRecord(
        name=round_.name,
        fingerprint=competition.fingerprint(round_),
        retrain=round_.retrain,
        randomize=round_.randomize if round_.retrain else round_.variant is not None,
        obfuscate=round_.obfuscate,
        pixels=round_.pixels,
        method=round_.method,
        variant=round_.variant,
        key=round_.key,
        episodes=round_.episodes,
        budget=round_.budget.model_dump(),
        domains=[
            DomainRecord(
                **described(domain),
                alias=alias_of(index) if domain.secret else None,
                auxiliary=[TaskRecord(**described(task)) for task in domain.auxiliary],
                episodes=round_.episodes_of(domain),
                budget=round_.budget_of(domain).model_dump(),
            )
            for index, domain in enumerate(round_.domains)
        ],
    )


def _identity(record: RoundRecord) -> object:
    """An environment in a package can change without the competition file doing so."""
    hashes = [task.sha256 for domain in record.domains for task in (domain, *domain.auxiliary)]
    return record.fingerprint, hashes


@dataclass(frozen=True)
class Store:
    root: Path

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def public(self) -> Path:
        return self.root / "public"

    @property
    def record_file(self) -> Path:
        return self.private / "competition.json"

    @property
    def secret_file(self) -> Path:
        return self.private / "secret.txt"

    def round_folder(self, round_name: str) -> Path:
        return self.private / "rounds" / round_name

    def variant_page(self, round_name: str) -> Path:
        return self.round_folder(round_name) / "variant.html"

    def entry_folder(self, round_name: str, entry_name: str) -> Path:
        return self.private / entry_path(round_name, entry_name)

    def result(self, round_name: str, entry_name: str) -> Result | None:
        file = self.entry_folder(round_name, entry_name) / "result.json"
        return Result.read(file) if file.exists() else None

    def results(self, round_: RoundRecord) -> list[Result]:
        return [result for name in round_.entrants if (result := self.result(round_.name, name))]

    def record(self) -> CompetitionRecord:
        if not self.record_file.exists():
            raise UserError(f"{self.root} holds no results. Name the --out folder of an orebench run.")
        return CompetitionRecord.read(self.record_file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock_file = self.private / "lock"
        for folder in (self.private, self.public):
            if not lock_file.exists() and folder.is_dir() and any(folder.iterdir()):
                raise UserError(f"{folder} holds files that are not Orebench's. Choose another --out folder.")
        self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock_file.open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise UserError(f"Another orebench command is using {self.root}.") from error
            yield

    def master_secret(self, given: Secret | None) -> Secret:
        if self.secret_file.exists():
            kept = Secret.read(self.secret_file)
            if given not in (None, kept):
                raise UserError(
                    f"{self.root} was started under another secret. "
                    "Leave out --secret to resume it, or choose another --out folder."
                )
            return kept
        return given or Secret.generate()

    def admit(self, competition: Competition, entries: Sequence[Entry], master: Secret) -> CompetitionRecord:
        """Take on the rounds and entries. Raises, changing nothing, if they contradict finished work."""
        earlier = {kept.name: kept for kept in self.record().rounds} if self.record_file.exists() else {}
        stale: list[Path] = []
        rounds = []
        for round_ in competition.rounds:
            record = _new_record(competition, round_)
            if round_.name in earlier and _identity(earlier[round_.name]) == _identity(record):
                record = earlier.pop(round_.name)
            stale += self._enrol(record, round_, entries)
            rounds.append(record)
        for changed in earlier.values():
            if any(self._has_run(changed.name, name) for name in changed.entrants) or changed.released:
                raise UserError(
                    f'Round "{changed.name}" has results in {self.root}, but it has been changed or removed '
                    f"in {competition.path.name} since. Put it back, or choose another --out folder."
                )
            stale.append(self.round_folder(changed.name))
        for folder in stale:
            shutil.rmtree(folder, ignore_errors=True)
        with kit.saving(self.secret_file) as draft:
            draft.write_text(master.value.hex() + "\n")
        admitted = CompetitionRecord(name=competition.name, rounds=rounds)
        admitted.write(self.record_file)
        return admitted

    def _has_run(self, round_name: str, entry_name: str) -> bool:
        if result := self.result(round_name, entry_name):
            return result.status != "rejected"
        return any(self.entry_folder(round_name, entry_name).glob("*/training.json"))

    def _enrol(self, record: RoundRecord, round_: Round, entries: Sequence[Entry]) -> list[Path]:
        """Update the round's entrants, and return the folders of those that are replaced."""
        wanted = {
            entry.name: Entrant(
                folder=str(entry.folder), fingerprint=entry.fingerprint(entry.submits_to(round_))
            )
            for entry in entries
        }
        for name, entrant in wanted.items():
            kept = record.entrants.get(name)
            if kept and kept.fingerprint == entrant.fingerprint:
                continue
            if kept and self._has_run(record.name, name):
                raise UserError(
                    f'Entry "{name}" has changed since it ran in round "{record.name}" in {self.root}. '
                    "Give it another name in entry.toml, or choose another --out folder."
                )
            if record.released:
                raise UserError(
                    f'Round "{record.name}" in {self.root} is released, so its secret is known and it cannot '
                    f'take the entry "{name}". Choose another --out folder.'
                )
        if record.released:
            return []
        # An entry that never ran, or was rejected, can be mended or withdrawn.
        folders = {entrant.folder for entrant in wanted.values()}
        replaced = [
            name
            for name, kept in record.entrants.items()
            if not self._has_run(record.name, name)
            and (name in wanted or kept.folder in folders or self.result(record.name, name) is None)
        ]
        record.entrants = {name: kept for name, kept in record.entrants.items() if name not in replaced}
        record.entrants |= wanted
        return [self.entry_folder(record.name, name) for name in replaced]
