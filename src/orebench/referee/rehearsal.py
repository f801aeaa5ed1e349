"""A competitor's own training and evaluation: the real round's code, under the practice secret."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import platformdirs

from orebench.referee.competition import Budget, Competition, Round
from orebench.referee.entry import PACKAGE, Entry, domain_folder, require_extras
from orebench.referee.errors import UserError, logging_faults
from orebench.referee.judge import judge
from orebench.referee.machine import share
from orebench.referee.progress import Watcher
from orebench.referee.results import Result, Training
from orebench.referee.secret import PRACTICE
from orebench.referee.session import Job
from orebench.referee.stage import Stage, check_stages, set_stage
from orebench.referee.training import train


def _demos_cache(competition: Competition, round_: Round) -> Path:
    """Named after everything that the demonstrations depend on, which the budget is not part of."""
    neutral = round_.model_copy(update={"budget": Budget(), "episodes": 1, "eval_batch": 1})
    digest = hashlib.sha256(competition.fingerprint(neutral).encode())
    for subpackage in ("worlds", "disguise", "demos", "referee"):
        for source in sorted((PACKAGE / subpackage).rglob("*.py")):
            digest.update(source.read_bytes())
    return platformdirs.user_cache_path("orebench") / "demos" / digest.hexdigest()[:16]


def _prepare(competition: Competition, round_: Round, entry: Entry, watcher: Watcher) -> Stage:
    if entry.problem:
        raise UserError(f"{entry.folder} would be rejected. {entry.problem}")
    require_extras(entry)
    check_stages([set_stage(competition, round_, PRACTICE, Path())], watcher)
    return set_stage(competition, round_, PRACTICE, _demos_cache(competition, round_))


def scratch_folder(entry: Entry, round_: Round, phase: str) -> Path:
    """An empty folder for the logs of a rehearsal. It replaces the last one's."""
    if entry.builtin:
        return Path(tempfile.mkdtemp(prefix=f"orebench-{phase}-"))
    folder = entry.folder / ".orebench" / round_.name / phase
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def rehearse_training(
    competition: Competition, round_: Round, entry: Entry, watcher: Watcher, *, debug: bool = False
) -> tuple[Training, Path]:
    """Replace the entry's model for the round if training succeeds. Also returns the folder of its log."""
    if entry.builtin:
        raise UserError(
            "A bundled entry cannot keep a model. Make a copy to train: "
            f"orebench new my-entry --from {entry.folder.name}"
        )
    stage = _prepare(competition, round_, entry, watcher)
    stage.record_demonstrations(watcher)
    (domain,) = stage.domains
    folder = scratch_folder(entry, round_, "train")
    with logging_faults(folder):
        training = train(Job(entry, round_, domain, folder, share(round_.budget), watcher, debug))
    if not training.reason:
        model = entry.submitted_model(round_.name, 0)
        model.parent.mkdir(parents=True, exist_ok=True)
        if model.exists():
            model.rename(folder / "previous-model")
        (folder / "model").rename(model)
    return training, folder


def rehearse_evaluation(
    competition: Competition, round_: Round, entry: Entry, watcher: Watcher
) -> tuple[Result, Path]:
    """Score the model that the entry has for the round. Also returns the folder of its log and video."""
    stage = _prepare(competition, round_, entry, watcher)
    folder = scratch_folder(entry, round_, "evaluate")
    with logging_faults(folder):
        return judge(stage, entry, folder, watcher=watcher, rehearsal=True), folder / domain_folder(0)
