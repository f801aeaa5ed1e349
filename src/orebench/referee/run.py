"""A whole competition: every entry through every round, resuming whatever the folder already holds."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from orebench.referee.checks import check_stages
from orebench.referee.competition import Competition
from orebench.referee.entry import Entry, require_extras
from orebench.referee.errors import EntryError, RefereeError, UserError
from orebench.referee.jobs import Case, judge_all
from orebench.referee.judge import is_trained_here
from orebench.referee.machine import available_cores, available_gpus
from orebench.referee.progress import Watcher, ignore
from orebench.referee.recording import summarise
from orebench.referee.report import publish
from orebench.referee.report.document import Document
from orebench.referee.report.variant import Variant, has_variant_page
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.sandbox.bubblewrap import Bubblewrap
from orebench.referee.sandbox.choosing import choose_sandbox, equip
from orebench.referee.sandbox.local import NoSandbox
from orebench.referee.sandbox.view import require_out_of_view
from orebench.referee.secret import Secret
from orebench.referee.stage import Stage, set_stage
from orebench.referee.store import Store
from orebench.referee.units import format_duration


def _check_entries(entries: Sequence[Entry], store: Store) -> None:
    names: dict[str, Entry] = {}
    for entry in entries:
        require_extras(entry)
        if (other := names.setdefault(entry.name, entry)) is not entry:
            raise UserError(
                f'Two entries are named "{entry.name}": {other.folder} and {entry.folder}. '
                "Change the name in one entry.toml."
            )
        if store.root.resolve().is_relative_to(entry.folder):
            raise UserError(
                f'{store.root} is inside the entry "{entry.name}", which would get a copy of its secrets. '
                "Choose an --out folder outside it."
            )


def _check_files_are_private(stages: Sequence[Stage], entries: Sequence[Entry]) -> None:
    for file, entry in itertools.product((file for stage in stages for file in stage.hashes), entries):
        if file.resolve().is_relative_to(entry.folder):
            raise UserError(f'{file} is inside the entry "{entry.name}", which would get a copy. Move it.')


def worst_case_seconds(stage: Stage, entries: Sequence[Entry], jobs: int) -> float:
    """If every entry uses all its time. Demonstrations and videos come on top."""
    times = [
        stage.evaluation_seconds + is_trained_here(stage, entry) * stage.training_seconds
        for entry in entries
        if not entry.problem
    ]
    return min(sum(times), math.ceil(len(times) / jobs) * max(times, default=0))


def _notices(stages: Sequence[Stage], entries: Sequence[Entry], jobs: int) -> list[str]:
    notices = [f'"{entry.name}" is rejected. {entry.problem}' for entry in entries if entry.problem]
    for stage in stages:
        for what, each, found in (
            ("cores", stage.round.budget.cores, len(available_cores())),
            ("GPUs", stage.round.budget.gpus, len(available_gpus())),
        ):
            if (wanted := each * min(jobs, len(entries))) > found:
                notices.append(
                    f'Round "{stage.round.name}" wants {wanted} {what}, and this machine has {found}. '
                    "Entries will get less done in their time."
                )
    return notices


def _equipped(
    entries: Sequence[Entry], sandboxes: dict[Path, Sandbox], watcher: Watcher, say: Callable[[str], None]
) -> Iterator[Entry]:
    """Updates `sandboxes`. An entry whose requirements cannot be installed is rejected, and can be mended."""
    for entry in entries:
        try:
            if not entry.problem:
                sandboxes[entry.folder] = equip(sandboxes[entry.folder], entry, watcher)
        except EntryError as error:
            entry = replace(entry, problem=str(error))
            say(f'"{entry.name}" is rejected. {error}')
        yield entry


def run(
    competition: Competition,
    entries: Sequence[Entry],
    out: Path,
    *,
    secret: Secret | None = None,
    jobs: int = 1,
    sandbox: str | None = None,
    trusted: bool = False,
    watcher: Watcher = ignore,
    say: Callable[[str], None] = lambda _: None,
) -> Document:
    """Returns the organiser's results. After a fault of ours it judges the other entries, then raises.

    `sandbox` names one, or is "none". Without it, only bundled or `trusted` entries run where none works.
    """
    store = Store(out)
    names = Counter(entry.name for entry in entries)
    entries = [replace(entry, ambiguous=names[entry.name] > 1) for entry in entries]
    _check_entries(entries, store)
    master = store.master_secret(secret)
    stages = [
        set_stage(competition, round_, master, store.round_folder(round_.name) / "demos")
        for round_ in competition.rounds
    ]
    _check_files_are_private(stages, entries)

    def waiting(stage: Stage) -> list[Entry]:
        verdicts = [(entry, store.result(stage.round.name, entry.name)) for entry in entries]
        return [entry for entry, verdict in verdicts if verdict is None or verdict.status == "rejected"]

    if seconds := sum(worst_case_seconds(stage, waiting(stage), jobs) for stage in stages):
        say(f"Worst case: {format_duration(seconds)} to train and evaluate, plus demonstrations and videos.")
    for notice in _notices(stages, entries, jobs):
        say(notice)
    due = {entry.name: entry for stage in stages for entry in waiting(stage)}
    sandboxes = {entry.folder: choose_sandbox(entry, sandbox, trusted=trusted) for entry in due.values()}
    if Bubblewrap() in sandboxes.values():
        require_out_of_view(
            [out, competition.path, *(entry.folder for entry in entries if not entry.builtin)]
        )
    if any(sandboxes[entry.folder] == NoSandbox() and not entry.problem for entry in due.values()):
        say("Entries are not sandboxed: they can do whatever your account can.")
    check_stages(stages, watcher)
    due = {entry.name: entry for entry in _equipped(list(due.values()), sandboxes, watcher, say)}
    entries = [due.get(entry.name, entry) for entry in entries]
    faults = []
    with store.locked():
        record = store.admit(competition, entries, store.master_secret(master))
        for kept in record.rounds:
            if not (page := store.variant_page(kept.name)).exists() and has_variant_page(kept):
                Variant.of_round(kept, master).write_page(page)
        document = publish(store)
        # All demonstrations come first, so that a fault in a later round's does not show days from now.
        for stage, kept in zip(stages, record.rounds, strict=True):
            for domain, described in zip(stage.domains, kept.domains, strict=True):
                for world in domain.worlds:
                    world.keep_weights()
                described.scale = stage.scale_of(domain, watcher)
            if any(is_trained_here(stage, entry) for entry in waiting(stage)):
                stage.record_demonstrations(watcher)
                for domain, described in zip(stage.domains, kept.domains, strict=True):
                    for task, folder in zip((described, *described.auxiliary), domain.demos, strict=True):
                        task.demonstrations = summarise(folder)
            record.write(store.record_file)
        for stage, kept in zip(stages, record.rounds, strict=True):
            pending = waiting(stage)
            if finished := len(entries) - len(pending):
                say(f'Round "{kept.name}": {finished} of {len(entries)} entries already have a verdict.')
            admitted = (
                entry.admitted_to(stage.round, kept.entrants[entry.name].fingerprint) for entry in pending
            )
            work = [
                Case(entry, store.entry_folder(kept.name, entry.name), sandboxes[entry.folder])
                for entry in admitted
            ]
            with closing(judge_all(stage, work, jobs, watcher)) as outcomes:
                for entry, outcome in outcomes:
                    if isinstance(outcome, RefereeError):
                        faults.append(f'"{entry.name}" has no verdict in round "{kept.name}". {outcome}')
                    document = publish(store)
    if faults:
        raise RefereeError(
            "\n".join([*faults, "This is no fault of an entry. Repeat the command to resume."])
        )
    return document
