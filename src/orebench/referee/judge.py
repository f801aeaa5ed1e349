"""One entry, through one round, to its verdict."""

import shutil
from pathlib import Path
from typing import Any

from orebench.referee.entry import Entry, domain_folder
from orebench.referee.errors import EntryError
from orebench.referee.evaluation import evaluate
from orebench.referee.machine import share
from orebench.referee.progress import Update, Watcher, ignore
from orebench.referee.results import DomainResult, Result, Training
from orebench.referee.scoring import score
from orebench.referee.session import Job
from orebench.referee.stage import Stage
from orebench.referee.training import train
from orebench.referee.units import format_size
from orebench.referee.video import film_best_episode
from orebench.referee.workspace import check_model


def is_trained_here(stage: Stage, entry: Entry) -> bool:
    """Bundled entries bring no model, so they are trained even for an open round."""
    return not entry.problem and entry.submits_to(stage.round) is None


def judge(
    stage: Stage,
    entry: Entry,
    folder: Path,
    *,
    slot: int = 0,
    watcher: Watcher = ignore,
    rehearsal: bool = False,
) -> Result:
    """Train `entry` if the round says so, evaluate it and score it, keeping all that this makes in `folder`.

    Phases that `folder` shows to be finished are not run again. Whatever the entry does, it gets a verdict.
    An exception is a fault of Orebench or of the environment, and leaves it without one.

    In a `rehearsal` the entry's own model is evaluated, even in a round that would retrain it.
    """
    verdict = folder / "result.json"
    if verdict.exists():
        return Result.read(verdict)
    if entry.problem:
        result = _result(entry, status="rejected", reason=entry.problem)
    else:
        submitted = not (entry.builtin if rehearsal else is_trained_here(stage, entry))
        if not submitted:
            stage.record_demonstrations(watcher)
        # The competition file allows one domain until scores on several can be put on one scale.
        (domain,) = stage.domains
        for world in domain.worlds:
            _ = world.traits
        job = Job(
            entry, stage.round, domain, folder / domain_folder(0), share(stage.round.budget, slot), watcher
        )
        result = _play(job, _obtain_model(job, submitted=submitted))
    result.write(verdict)
    return result


def _obtain_model(job: Job, *, submitted: bool) -> Training:
    kept = job.folder / "training.json"
    if kept.exists():
        return Training.read(kept)
    # Whatever is here is from a training that was interrupted.
    shutil.rmtree(job.folder, ignore_errors=True)
    job.folder.mkdir(parents=True)
    disk = job.round.budget.disk
    if sum(file.stat().st_size for file in job.entry.code_files()) > disk:
        training = Training(reason=f"Its files are over the disk limit of {format_size(disk)}.")
    elif submitted:
        training = _take_submitted_model(job)
        job.entry.check_unchanged()
    else:
        training = train(job)
    training.write(kept)
    return training


def _take_submitted_model(job: Job) -> Training:
    model = job.entry.submitted_model(job.round.name, 0)
    if not model.is_dir():
        (job.folder / "model").mkdir()
        return Training()
    try:
        if model.resolve() != model:
            raise EntryError("Its model holds a link or a special file.", "The folder is behind a link.")
        check_model(model, job.round.budget.model_size)
    except EntryError as error:
        return Training(reason=error.reason, detail=error.detail)
    shutil.copytree(model, job.folder / "model")
    return Training()


def _play(job: Job, training: Training) -> Result:
    env = job.domain.worlds[0].settings.env
    (job.folder / "eval.log").unlink(missing_ok=True)
    played = DomainResult(env=env) if training.reason else evaluate(job)
    played.train_seconds = training.seconds
    forfeited = sum(len(forfeit.episodes) for forfeit in played.forfeits)
    facts = {"samples_used": training.samples_used, "forfeited": forfeited, "domains": [played]}
    if training.reason:
        return _result(job.entry, status="failed", reason=training.reason, detail=training.detail, **facts)
    if forfeited == job.round.episodes:
        first = played.forfeits[0]
        reason = f"Every episode was forfeited. {first.reason}"
        return _result(job.entry, status="failed", reason=reason, detail=first.detail, **facts)
    try:
        played.video = film_best_episode(job, played)
    except Exception as error:
        # The score stands without it.
        job.watcher(Update(job.activity("video"), 1, f"none, as rendering failed: {error!r}", finished=True))
        (job.folder / "video.webm").unlink(missing_ok=True)
    mean, interval = score(played.returns)
    return _result(job.entry, status="scored", score=mean, interval=interval, **facts)


def _result(entry: Entry, **outcome: Any) -> Result:
    if (manifest := entry.manifest) is None:
        return Result(name=entry.name, track=None, **outcome)
    authors = [manifest.authors] if isinstance(manifest.authors, str) else manifest.authors
    return Result(
        name=entry.name, track=manifest.track, authors=authors, description=manifest.description, **outcome
    )
