"""The training phase: the entry drives, and the referee serves it metered environments."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from orebench.kit.wire import Kind
from orebench.referee.errors import EntryError
from orebench.referee.progress import Update
from orebench.referee.results import Training
from orebench.referee.serving import Simulators
from orebench.referee.session import Job, Session
from orebench.referee.units import format_duration, format_size
from orebench.referee.workspace import check_model, copy_model, staged

_UPDATE_SECONDS = 0.25
_IDLE_SECONDS = 10.0
_ALARM_LEAD_SECONDS = 0.5
"""The meter closes this long after the entry's alarm, so that one deadline does not raise twice."""


@contextmanager
def _leaving_ctrl_c_to_the_entry() -> Iterator[None]:
    """A debugger uses it to pause, and otherwise it shows where the entry was."""
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _wait(job: Job, session: Session) -> None:
    budget = job.domain.budget
    session.wait_until_started()
    if not job.debug:
        overdue = EntryError(
            f"It was still training {format_duration(budget.save_time)} after its train_time of "
            f"{format_duration(budget.train_time)}."
        )
        session.expect_by(session.started_at + budget.train_time + budget.save_time, overdue)
    used_before, last_spent = 0, -_IDLE_SECONDS
    while not session.ended.wait(_UPDATE_SECONDS):
        seconds, used = time.monotonic() - session.started_at, session.meter.used
        if seconds > budget.train_time + _ALARM_LEAD_SECONDS and not job.debug:
            session.meter.close("The time for training is up.")
        latest = [(name, value) for name, value in session.latest_metrics.items() if value is not None]
        notes = [f"{used:,} samples"] * bool(used) + [f"{name:.20} {value:.4g}" for name, value in latest[:2]]
        if used > used_before:
            used_before, last_spent = used, seconds
        # The samples say how long is left only while the entry is spending them.
        spent = used / budget.samples if seconds - last_spent < _IDLE_SECONDS else 0
        fraction = max(seconds / budget.train_time, spent)
        job.watcher(Update(job.activity("training"), min(fraction, 1), ", ".join(notes)))


def _say_what_is_left_out(job: Job) -> None:
    for file in job.entry.code_files():
        if file.stat().st_size > job.largest_file:
            name, limit = file.relative_to(job.entry.folder), format_size(job.domain.budget.file_size)
            with nullcontext(sys.stderr) if job.debug else (job.folder / "train.log").open("a") as log:
                print(f"Left out, as it is over the file_size limit of {limit}: {str(name)!a}", file=log)


def train(job: Job) -> Training:
    """Train from scratch. Unless the result has a reason, the model is then in the job's folder."""
    budget = job.domain.budget
    samples = budget.samples if job.entry.manifest and job.entry.manifest.track == "rl+il" else 0
    job.watcher(Update(job.activity("training"), 0))
    _say_what_is_left_out(job)
    with staged(job.entry, demos=job.domain.demos, largest_file=job.largest_file) as workspace:
        session = Session(job, "train", workspace, samples=samples, seconds=budget.train_time)
        simulators = Simulators(job, session.meter)
        with (
            session.start({Kind.OPEN: simulators.serve}),
            _leaving_ctrl_c_to_the_entry() if job.debug else nullcontext(),
        ):
            _wait(job, session)
            seconds = max(0.0, time.monotonic() - session.started_at)
        training = Training(
            samples_used=session.meter.used,
            seconds=round(seconds, 3),
            simulating_seconds=round(min(simulators.stopwatch.seconds, seconds), 3),
        )
        try:
            if session.error:
                raise session.error
            check_model(workspace.model, budget.model_size)
            copy_model(workspace.model, job.folder / "model")
        except EntryError as error:
            training.reason, training.detail = f"Training failed. {error.reason}", error.detail
    note = "failed" if training.reason else f"{training.samples_used:,} samples"
    job.watcher(Update(job.activity("training"), 1, note, finished=True))
    return training
