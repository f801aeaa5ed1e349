"""A competitor's own training and evaluation: the real round's code, under the practice secret."""

import hashlib
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import platformdirs

from orebench.referee.checks import check_stages
from orebench.referee.competition import Competition, Round
from orebench.referee.entry import PACKAGE, Entry, domain_folder, require_extras
from orebench.referee.errors import EntryError, UserError, logging_faults
from orebench.referee.judge import judge
from orebench.referee.machine import share
from orebench.referee.progress import Watcher
from orebench.referee.results import Result, Training
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.sandbox.choosing import choose_sandbox, equip
from orebench.referee.secret import PRACTICE
from orebench.referee.session import Job
from orebench.referee.stage import Stage, set_stage
from orebench.referee.training import train


def _demos_cache(competition: Competition, round_: Round) -> Path:
    """Named after everything that the demonstrations depend on, which the budget is not part of."""
    digest = hashlib.sha256(competition.fingerprint(round_, budgets=False).encode())
    for subpackage in ("worlds", "disguise", "demos", "referee", "variation"):
        for source in sorted((PACKAGE / subpackage).rglob("*.py")):
            digest.update(source.read_bytes())
    return platformdirs.user_cache_path("orebench") / "demos" / digest.hexdigest()[:16]


def prepare(
    competition: Competition, round_: Round, entry: Entry, watcher: Watcher, number: int | None = None
) -> Stage:
    """With only the domain of that `number`, if one is given."""
    if entry.problem:
        raise UserError(f"{entry.folder} would be rejected. {entry.problem}")
    require_extras(entry)
    if number is not None and not 1 <= number <= len(round_.domains):
        raise UserError(f'Round "{round_.name}" has no domain {number}. It has {len(round_.domains)}.')

    def staged(folder: Path) -> Stage:
        stage = set_stage(competition, round_, PRACTICE, folder)
        return stage if number is None else replace(stage, domains=[stage.domains[number - 1]])

    check_stages([staged(Path())], watcher)
    return staged(_demos_cache(competition, round_))


def equipped_sandbox(entry: Entry, wanted: str | None, watcher: Watcher, *, trusted: bool = True) -> Sandbox:
    """The real round's where one works, so that a rehearsal shows what the entry cannot reach."""
    try:
        return equip(choose_sandbox(entry, wanted, trusted=trusted), entry, watcher)
    except EntryError as error:
        raise UserError(f"{entry.folder} would be rejected. {error}") from error


def scratch_folder(entry: Entry, round_: Round, phase: str) -> Path:
    """An empty folder for the logs of a rehearsal. It replaces the last one's."""
    if entry.builtin:
        return Path(tempfile.mkdtemp(prefix=f"orebench-{phase}-"))
    folder = entry.folder / ".orebench" / round_.name / phase
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


class Rehearsed(NamedTuple):
    training: Training
    logs: Path
    model: Path


def rehearse_training(
    competition: Competition,
    round_: Round,
    entry: Entry,
    watcher: Watcher,
    *,
    domain: int | None = None,
    debug: bool = False,
    sandbox: str | None = None,
) -> list[Rehearsed]:
    """Replace the entry's model for each domain on which training succeeds. Stops at the first failure."""
    if entry.builtin:
        raise UserError(
            "A bundled entry cannot keep a model. Make a copy to train: "
            f"orebench new my-entry --from {entry.name}"
        )
    stage = prepare(competition, round_, entry, watcher, domain)
    chosen = equipped_sandbox(entry, "none" if debug else sandbox, watcher)
    stage.record_demonstrations(watcher)
    rehearsed = []
    for each in stage.domains:
        several = [domain_folder(each.index)] if len(round_.domains) > 1 else []
        folder = scratch_folder(entry, round_, "-".join(["train", *several]))
        model = entry.submitted_model(round_.name, each.index)
        with logging_faults(folder):
            training = train(Job(entry, round_, each, folder, share(round_.budget), watcher, chosen, debug))
        rehearsed.append(Rehearsed(training, folder, model))
        if training.reason:
            break
        model.parent.mkdir(parents=True, exist_ok=True)
        if model.exists():
            model.rename(folder / "previous-model")
        (folder / "model").rename(model)
    return rehearsed


def rehearse_evaluation(
    competition: Competition,
    round_: Round,
    entry: Entry,
    watcher: Watcher,
    *,
    domain: int | None = None,
    sandbox: str | None = None,
) -> tuple[Result, list[Path]]:
    """Score the models that the entry has for the round. Also returns each domain's folder of logs."""
    stage = prepare(competition, round_, entry, watcher, domain)
    chosen, folder = equipped_sandbox(entry, sandbox, watcher), scratch_folder(entry, round_, "evaluate")
    with logging_faults(folder):
        result = judge(stage, entry, folder, chosen, watcher=watcher, retrain=entry.builtin)
    return result, [folder / domain_folder(each.index) for each in stage.domains]
