"""A whole competition: every entry through every round, resuming whatever the folder already holds."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from orebench.referee.checks import check_stages, machine_notices, picture_notices
from orebench.referee.competition import Admission, Competition
from orebench.referee.draw import Draw
from orebench.referee.entry import Entry, require_extras
from orebench.referee.errors import EntryError, RefereeError, UserError
from orebench.referee.heat import Heat
from orebench.referee.judge import is_trained_here
from orebench.referee.progress import Watcher, ignore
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


def _organisers_files(competition: Competition, stages: Sequence[Stage]) -> list[Path]:
    tasks = (task for round_ in competition.rounds for domain in round_.domains for task in domain.tasks)
    datasets = [competition.path.parent / task.demos.path for task in tasks if task.demos and task.demos.path]
    return [*datasets, *(file for stage in stages for file in stage.hashes)]


def _check_files_are_private(files: Sequence[Path], entries: Sequence[Entry]) -> None:
    for file, entry in itertools.product(files, entries):
        if file.resolve().is_relative_to(entry.folder):
            raise UserError(f'{file} is inside the entry "{entry.name}", which would get a copy. Move it.')


def worst_case_seconds(stage: Stage, entries: Sequence[Entry], jobs: int) -> float:
    """If every entry uses all its time, and none ties. Demonstrations and videos come on top."""
    admission, smoke_test = stage.round.admit or Admission(), stage.round.smoke_test or 0
    smoke_seconds = sum(smoke_test + domain.budget.save_time for domain in stage.domains if smoke_test)
    times, taken = [], Counter[str]()
    for entry in entries:
        if entry.manifest and not entry.problem:
            taken[track := entry.manifest.track] += 1
            if taken[track] <= admission.places(track):
                training = stage.training_seconds if is_trained_here(stage, entry) else smoke_seconds
                times.append(training + stage.evaluation_seconds)
    return min(sum(times), math.ceil(len(times) / jobs) * max(times, default=0))


def _equipped(entries: Sequence[Entry], sandboxes: dict[Path, Sandbox], watcher: Watcher) -> Iterator[Entry]:
    """Updates `sandboxes`. An entry whose requirements cannot be installed is rejected, and can be mended."""
    for entry in entries:
        try:
            if not entry.problem:
                sandboxes[entry.folder] = equip(sandboxes[entry.folder], entry, watcher)
        except EntryError as error:
            entry = replace(entry, problem=str(error))
        yield entry


def run(
    competition: Competition,
    entries: Sequence[Entry],
    out: Path,
    *,
    secret: Secret | None = None,
    secret_file: Path | None = None,
    round_name: str | None = None,
    jobs: int = 1,
    sandbox: str | None = None,
    trusted: bool = False,
    watcher: Watcher = ignore,
    say: Callable[[str], None] = lambda _: None,
) -> Document:
    """Returns the organiser's results. After a fault of ours it judges the other entries, then raises.

    `secret_file` is where the `secret` came from, to be kept from entries.
    `sandbox` names one, or is "none". Without it, only bundled or `trusted` entries run where none works.
    """
    store = Store(out)
    names = Counter(entry.name for entry in entries)
    entries = [replace(entry, ambiguous=names[entry.name] > 1) for entry in entries]
    _check_entries(entries, store)
    master, draw = store.master_secret(secret), Draw(competition, store)
    every_stage = [
        set_stage(competition, round_, master, store.round_folder(round_.name) / "demos")
        for round_ in competition.rounds
    ]
    private = [*_organisers_files(competition, every_stage), *filter(None, [secret_file])]
    _check_files_are_private(private, entries)
    stages = [
        each for each in every_stage if round_name is None or each.round is competition.round(round_name)
    ]
    hopefuls = [draw.hopefuls(stage.round, entries) for stage in stages]
    if seconds := sum(worst_case_seconds(*pair, jobs) for pair in zip(stages, hopefuls, strict=True)):
        say(f"Worst case: {format_duration(seconds)} to train and evaluate, plus demonstrations and videos.")
    for stage in stages:
        for notice in machine_notices(stage, min(jobs, len(entries))):
            say(notice)
    due = {entry.name: entry for entry in itertools.chain(*hopefuls)}
    sandboxes = {entry.folder: choose_sandbox(entry, sandbox, trusted=trusted) for entry in due.values()}
    if Bubblewrap() in sandboxes.values():
        require_out_of_view(
            [out, competition.path, *private, *(entry.folder for entry in entries if not entry.builtin)]
        )
    if any(sandboxes[entry.folder] == NoSandbox() and not entry.problem for entry in due.values()):
        say("Entries are not sandboxed: they can do whatever your account can.")
    check_stages(stages, watcher)
    for notice in itertools.chain.from_iterable(map(picture_notices, stages)):
        say(notice)
    for stage in every_stage:  # Rounds that are played later are described to the public now.
        competition.fingerprint(stage.round)
        for world in (world for domain in stage.domains for world in domain.worlds):
            with stage.blaming(world):
                _ = world.named_spec
    due = {entry.name: entry for entry in _equipped(list(due.values()), sandboxes, watcher)}
    heats = [Heat(stage, [due.get(entry.name, entry) for entry in entries], draw) for stage in stages]
    faults: list[str] = []
    with store.locked():
        seated = {heat.name: heat.entrants(draw.seated) for heat in heats}
        record = store.admit(competition, seated, store.master_secret(master))
        for kept in record.rounds:
            if not (page := store.variant_page(kept.name)).exists() and has_variant_page(kept):
                Variant.of_round(kept, master).write_page(page)
        publish(store)
        # All demonstrations come first, so that a fault in a later round's does not show days from now.
        for heat in heats:
            heat.prepare(record, watcher)
        for heat in heats:
            if obstacle := draw.obstacle(heat.stage.round):
                say(obstacle)
            else:
                faults += heat.play(record, sandboxes, jobs, watcher, say)
        document = publish(store)
    if faults:
        raise RefereeError(
            "\n".join([*faults, "This is no fault of an entry. Repeat the command to resume."])
        )
    return document
