"""A competition's output folder, and the rules that keep finished results from being overwritten."""

import fcntl
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orebench import kit
from orebench.referee.competition import Competition, Round, TaskSettings
from orebench.referee.entry import alias_of, folder_name
from orebench.referee.environments import package_hashes, registered_spec
from orebench.referee.errors import UserError
from orebench.referee.options import changed_options
from orebench.referee.results import CompetitionRecord, DomainRecord, Entrant, Result, RoundRecord, TaskRecord
from orebench.referee.secret import Secret

type Entrants = Mapping[str, Entrant]


def entry_path(round_name: str, entry_name: str) -> Path:
    """Where an entry's files are, under private/ and, once they may be seen, under public/."""
    return Path("rounds", round_name, "entries", folder_name(entry_name))


def _new_record(competition: Competition, round_: Round, master: Secret) -> RoundRecord:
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
        secret_sha256=master.for_round(round_.name).commitment,
        retrain=round_.retrain,
        randomize=round_.randomize if round_.retrain else round_.variant is not None,
        obfuscate=round_.obfuscate,
        pixels=round_.pixels,
        method=round_.method,
        variant=round_.variant,
        key=round_.key,
        episodes=round_.episodes,
        budget=round_.budget.model_dump(),
        require_license=round_.require_license,
        smoke_test=round_.smoke_test,
        admit=round_.admit.model_dump(by_alias=True) if round_.admit else None,
        domains=[
            DomainRecord(
                **described(domain),
                alias=alias_of(index) if domain.secret else None,
                auxiliary=[TaskRecord(**described(task)) for task in domain.auxiliary],
                episodes=round_.episodes_of(domain),
                budget=round_.budget_of(domain).model_dump(),
                repeatable=domain.repeatable,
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

    def unjudged(self, round_: RoundRecord) -> list[str]:
        """Those that the round waits for."""
        out = self.record().disqualified(round_.name)
        return [name for name in round_.entrants if name not in out and not self.result(round_.name, name)]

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

    def admit(
        self, competition: Competition, entrants: Mapping[str, Entrants], master: Secret
    ) -> CompetitionRecord:
        """Take on the rounds, and each one's `entrants`. Raises, changing nothing, if they contradict
        finished work."""
        before = self.record() if self.record_file.exists() else CompetitionRecord(name="", rounds=[])
        earlier = {kept.name: kept for kept in before.rounds}
        stale: list[Path] = []
        rounds = []
        for round_ in competition.rounds:
            record = _new_record(competition, round_, master)
            if round_.name in earlier and _identity(earlier[round_.name]) == _identity(record):
                record = earlier.pop(round_.name)
            if round_.name in entrants:
                stale += self._enrol(record, entrants[round_.name])
            rounds.append(record)
        for changed in earlier.values():
            if any(self.has_run(changed.name, name) for name in changed.entrants) or changed.released:
                raise UserError(
                    f'Round "{changed.name}" has results in {self.root}, but it has been changed or removed '
                    f"in {competition.path.name} since. Put it back, or choose another --out folder."
                )
            stale.append(self.round_folder(changed.name))
        with kit.saving(self.secret_file) as draft:
            draft.write_text(master.value.hex() + "\n")
        admitted = CompetitionRecord(name=competition.name, rounds=rounds, rulings=before.rulings)
        self._commit(admitted, stale)
        return admitted

    def seat(
        self, record: CompetitionRecord, round_name: str, entrants: Entrants, qualified: set[str]
    ) -> None:
        """Take on `entrants`, and drop those who are no longer `qualified` and have not begun."""
        round_ = record.round(round_name)
        round_.entrants = {
            name: kept
            for name, kept in round_.entrants.items()
            if name in qualified or self.result(round_name, name) or self.has_run(round_name, name)
        }
        self._commit(record, self._enrol(round_, entrants))

    def _commit(self, record: CompetitionRecord, stale: list[Path]) -> None:
        for folder in stale:
            shutil.rmtree(folder, ignore_errors=True)
        record.write(self.record_file)

    def has_run(self, round_name: str, entry_name: str) -> bool:
        if result := self.result(round_name, entry_name):
            return result.status != "rejected"
        return any(self.entry_folder(round_name, entry_name).glob("*/training.json"))

    def _enrol(self, record: RoundRecord, wanted: Entrants) -> list[Path]:
        """Update the round's entrants, and return the folders of those that are replaced."""
        for name, entrant in wanted.items():
            kept = record.entrants.get(name)
            if kept and kept.fingerprint == entrant.fingerprint:
                continue
            if kept and self.has_run(record.name, name):
                raise UserError(
                    f'Entry "{name}" has changed since it ran in round "{record.name}" in {self.root}. '
                    "Give it another name in entry.toml, play only a later round with --round, "
                    "or choose another --out folder."
                )
            if record.released:
                raise UserError(
                    f'Round "{record.name}" in {self.root} is released, so its secret is known and it cannot '
                    f'take the entry "{name}". Choose another --out folder.'
                )
        if record.released:
            return []
        # An entry that never ran, or was rejected, can be mended or renamed.
        folders = {entrant.folder for entrant in wanted.values()}
        replaced = [
            name
            for name, kept in record.entrants.items()
            if not self.has_run(record.name, name) and (name in wanted or kept.folder in folders)
        ]
        record.entrants = {name: kept for name, kept in record.entrants.items() if name not in replaced}
        record.entrants |= wanted
        # The folder of one that was only interrupted stays, as it says how often.
        return [self.entry_folder(record.name, name) for name in replaced if self.result(record.name, name)]
