"""One entry, through one round, to its verdict."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from orebench.referee.competition import hash_file
from orebench.referee.curves import read_curves
from orebench.referee.entry import Entry, domain_folder
from orebench.referee.errors import EntryError
from orebench.referee.evaluation import evaluate
from orebench.referee.machine import share
from orebench.referee.progress import Update, Watcher, ignore
from orebench.referee.results import DomainResult, Result, Scale, Training
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.scoring import normalised, score
from orebench.referee.session import Job
from orebench.referee.stage import Stage
from orebench.referee.tape import ACTIONS
from orebench.referee.training import train
from orebench.referee.units import format_size
from orebench.referee.video import film_best_episode
from orebench.referee.workspace import check_model, copy_model


def is_trained_here(stage: Stage, entry: Entry) -> bool:
    """Bundled entries bring no model, so they are trained even for an open round."""
    return not entry.problem and entry.submits_to(stage.round) is None


def needs_demonstrations(stage: Stage, entry: Entry) -> bool:
    return is_trained_here(stage, entry) or bool(stage.round.smoke_test and not entry.problem)


def judge(
    stage: Stage,
    entry: Entry,
    folder: Path,
    sandbox: Sandbox,
    *,
    slot: int = 0,
    watcher: Watcher = ignore,
    retrain: bool | None = None,
) -> Result:
    """Train `entry` if the round says so, evaluate it and score it, keeping all that this makes in `folder`.

    Phases that `folder` shows to be finished are not run again. Whatever the entry does, it gets a verdict.
    An exception is a fault of Orebench or of the environment, and leaves it without one.

    A rehearsal says whether to `retrain` the entry, whatever the round would do, and has no smoke test.
    """
    verdict = folder / "result.json"
    if verdict.exists():
        return Result.read(verdict)
    if entry.problem:
        result = _result(entry, status="rejected", reason=entry.problem)
    else:
        submitted = not (is_trained_here(stage, entry) if retrain is None else retrain)
        smoke_test = stage.round.smoke_test if retrain is None else None
        if smoke_test or not submitted:
            stage.record_demonstrations(watcher)
        stage.check_unchanged()
        scales = [stage.scale_of(domain, watcher) for domain in stage.domains]
        for domain in stage.domains:
            for world in domain.worlds:
                _ = world.traits
        isolation = _weakest_isolation(folder, sandbox)
        mine = share(stage.round.budget, slot)
        jobs = [
            Job(entry, stage.round, domain, folder / domain_folder(domain.index), mine, watcher, sandbox)
            for domain in stage.domains
        ]
        result = _verdict(jobs, [_obtain_model(job, smoke_test, submitted=submitted) for job in jobs], scales)
        result.sandbox, result.limits = isolation
    result.write(verdict)
    return result


def _weakest_isolation(folder: Path, sandbox: Sandbox) -> tuple[str, str]:
    """The sandbox and what enforces its limits, allowing for the runs that this one resumes."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "sandboxes").open("a+") as file:
        print(sandbox.name, sandbox.limits_by(), sep="\t", file=file)
        file.seek(0)
        used = [line.rstrip("\n").partition("\t")[::2] for line in reversed(list(file))]
    return min(used, key=lambda pair: (pair[0] != "none", "polling" not in pair[1]))


def _obtain_model(job: Job, smoke_test: float | None, *, submitted: bool) -> Training:
    kept = job.folder / "training.json"
    if kept.exists():
        return Training.read(kept)
    # Whatever is here is from a training that was interrupted.
    attempts = job.folder / "attempts"
    interruptions = attempts.stat().st_size if attempts.exists() else 0
    shutil.rmtree(job.folder, ignore_errors=True)
    job.folder.mkdir(parents=True)
    attempts.write_bytes(b"." * (interruptions + 1))
    disk, sizes = job.domain.budget.disk, (file.stat().st_size for file in job.entry.code_files())
    if sum(size for size in sizes if size <= job.largest_file) > disk:
        training = Training(reason=f"Its files are over the disk limit of {format_size(disk)}.")
    elif submitted:
        failure = _smoke_test(job, smoke_test) if smoke_test else None
        training = failure or _take_submitted_model(job)
        job.entry.check_unchanged()
    else:
        training = train(job)
    training.interruptions = interruptions
    training.write(kept)
    return training


def _smoke_test(job: Job, seconds: float) -> Training | None:
    """Start the training as a retrained round would, and keep only its log. Returns how it failed, if so."""
    budget = job.domain.budget.model_copy(update={"train_time": min(seconds, job.domain.budget.train_time)})
    trial = train(
        replace(
            job,
            round=job.round.model_copy(update={"retrain": True}),
            domain=replace(job.domain, budget=budget),
            watcher=lambda update: job.watcher(replace(update, activity=job.activity("smoke test"))),
        )
    )
    shutil.rmtree(job.folder / "model", ignore_errors=True)
    # Code that is written to train for days need not end well when it is stopped after minutes.
    if not trial.reason or trial.seconds >= budget.train_time:
        return None
    reason = trial.reason.replace("Training failed.", "The smoke test of its training failed.")
    return Training(reason=reason, detail=trial.detail)


def _take_submitted_model(job: Job) -> Training:
    model = job.entry.submitted_model(job.round.name, job.domain.index)
    if not model.is_dir():
        (job.folder / "model").mkdir()
        return Training()
    try:
        if model.resolve() != model:
            raise EntryError("Its model holds a link or a special file.", "The folder is behind a link.")
        check_model(model, job.domain.budget.model_size)
    except EntryError as error:
        return Training(reason=error.reason, detail=error.detail)
    copy_model(model, job.folder / "model")
    return Training()


def _verdict(jobs: list[Job], trainings: list[Training], scales: list[Scale | None]) -> Result:
    """A domain that the entry fails on counts as random play. It has failed if it fails on all."""
    entry, spent = jobs[0].entry, sum(training.samples_used for training in trainings)
    where = f"On {jobs[0].domain.public_name}: " if len(jobs) > 1 else ""
    if all(training.reason for training in trainings):
        unplayed = [
            _with_training(DomainResult(env=job.domain.settings.env), training)
            for job, training in zip(jobs, trainings, strict=True)
        ]
        reason, detail = where + trainings[0].reason, trainings[0].detail
        return _result(
            entry, status="failed", reason=reason, detail=detail, samples_used=spent, domains=unplayed
        )
    domains = list(map(_play, jobs, trainings, strict=True))
    forfeited = sum(domain.forfeited for domain in domains)
    facts = {"samples_used": spent, "forfeited": forfeited, "domains": domains}
    if forfeited == sum(job.domain.episodes for job in jobs):
        first = domains[0].forfeits[0]
        reason = f"Every episode was forfeited. {where}{first.reason}"
        return _result(entry, status="failed", reason=reason, detail=first.detail, **facts)
    returns = [normalised(domain.returns, scale) for domain, scale in zip(domains, scales, strict=True)]
    for domain, each in zip(domains, returns, strict=True):
        domain.score, domain.interval = score(each)
    mean, interval = score(*returns)
    return _result(entry, status="scored", score=mean, interval=interval, **facts)


def _with_training(played: DomainResult, training: Training) -> DomainResult:
    played.train_seconds, played.samples_used = training.seconds, training.samples_used
    played.train_entry_seconds = round(training.seconds - training.simulating_seconds, 3)
    played.interruptions = training.interruptions
    return played


def _play(job: Job, training: Training) -> DomainResult:
    kept = job.folder / "evaluation.json"
    if kept.exists():
        return DomainResult.read(kept)
    (job.folder / "eval.log").unlink(missing_ok=True)
    failure = EntryError(training.reason, training.detail) if training.reason else None
    played = _with_training(evaluate(job, failure), training)
    played.curves = read_curves(job.folder / "metrics.jsonl")
    played.actions_sha256 = hash_file(job.folder / ACTIONS)
    try:
        played.video = film_best_episode(job, played) if played.forfeited < job.domain.episodes else None
    except Exception as error:
        # The score stands without it.
        job.watcher(Update(job.activity("video"), 1, f"none, as rendering failed: {error!r}", finished=True))
        (job.folder / "video.webm").unlink(missing_ok=True)
    played.write(kept)
    return played


def _result(entry: Entry, **outcome: Any) -> Result:
    if (manifest := entry.manifest) is None:
        return Result(name=entry.name, track=None, **outcome)
    authors = [manifest.authors] if isinstance(manifest.authors, str) else manifest.authors
    return Result(
        name=entry.name, track=manifest.track, authors=authors, description=manifest.description, **outcome
    )
