"""The training phase: the entry drives, and the referee serves it metered environments."""

import itertools
import mmap
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from orebench.kit.actions import ActionError
from orebench.kit.budget import BudgetExhausted
from orebench.kit.meter import Meter, MeteredBatch, simulator_mode
from orebench.kit.shared import Buffers, create_memory, map_memory
from orebench.kit.wire import HEADER, Body, Channel, Kind, WireError
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.progress import Update
from orebench.referee.results import Training
from orebench.referee.server import refuse
from orebench.referee.session import Job, Session
from orebench.referee.units import format_duration
from orebench.referee.workspace import check_model, staged
from orebench.referee.world import World

_UPDATE_SECONDS = 0.25
_IDLE_SECONDS = 10.0
_ALARM_LEAD_SECONDS = 0.5
"""The meter closes this long after the entry's alarm, so that one deadline does not raise twice."""


def share_buffers(world: World, rows: int, channel: Channel) -> Buffers:
    """Lay out a batch in new shared memory, and hand that to the entry."""

    def allocate(size: int) -> mmap.mmap:
        descriptor = create_memory(size)
        try:
            channel.send_descriptor(descriptor)
            return map_memory(descriptor)
        finally:
            os.close(descriptor)

    return Buffers(world.traits.codec.observation_space, world.traits.codec.action_space, rows, allocate)


@contextmanager
def _simulating() -> Iterator[None]:
    """An environment's own ConnectionError must not pass for the entry hanging up."""
    try:
        yield
    except Exception as error:
        raise RefereeError(f"The environment failed: {type(error).__name__}: {error}") from error


class _Simulators:
    def __init__(self, job: Job, meter: Meter) -> None:
        self._job, self._meter = job, meter
        self._serials = itertools.count()
        self._open = 0
        self._closed_one = threading.Condition()

    def _reserve(self, rows: int) -> bool:
        limit = self._job.round.budget.envs
        with self._closed_one:
            # The entry may have just closed some, on connections whose threads have yet to notice.
            if rows > limit or not self._closed_one.wait_for(lambda: self._open + rows <= limit, timeout=2):
                return False
            self._open += rows
            return True

    def _release(self, rows: int) -> None:
        with self._closed_one:
            self._open -= rows
            self._closed_one.notify_all()

    def serve(self, channel: Channel, opening: Body) -> None:
        job, task, rows = self._job, opening.get("task"), opening.get("rows")
        if (
            type(task) is not int
            or type(rows) is not int
            or task not in range(len(job.domain.worlds))
            or rows < 1
        ):
            raise WireError("There is no such task or batch.")
        if opening.get("mode") not in [mode.value for mode in AutoresetMode]:
            raise WireError("There is no such autoreset mode.")
        if job.entry.manifest and job.entry.manifest.track == "il-only":
            return refuse(channel, BudgetExhausted('An entry on the track "il-only" gets no environments.'))
        if not self._reserve(rows):
            limit = job.round.budget.envs
            message = f"{rows:,} more would be over the limit of {limit:,} environments open at once."
            return refuse(channel, RuntimeError(message))
        world, mode, serial = job.domain.worlds[task], AutoresetMode(opening["mode"]), next(self._serials)

        def seeds(row: int, chosen: int | None) -> int:
            purpose = ("unseeded", serial, row) if chosen is None else ("seeded", chosen)
            return world.seed(job.domain.training_secret, "worlds", task, *purpose)

        with ExitStack() as stack:
            stack.callback(self._release, rows)
            with _simulating():
                envs = world.make_encoded(rows, simulator_mode(mode), len(job.share.cores))
            stack.callback(envs.close)
            channel.send(Kind.OK)
            return _answer(
                channel, MeteredBatch(envs, mode, share_buffers(world, rows, channel), self._meter, seeds)
            )


def _answer(channel: Channel, batch: MeteredBatch) -> None:
    requests = {Kind.STEP: batch.step, Kind.RESET: batch.reset}
    done = HEADER.pack(Kind.OK, 0)
    while (request := requests.get(channel.receive()[0])) is not None:
        try:
            request()
        except (BudgetExhausted, ActionError, ResetNeeded) as error:
            refuse(channel, error)
        except Exception:
            with _simulating():
                raise
        else:
            channel.socket.sendall(done)


def _wait(job: Job, session: Session) -> None:
    budget = job.round.budget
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


def train(job: Job) -> Training:
    """Train from scratch. Unless the result has a reason, the model is then in the job's folder."""
    budget = job.round.budget
    samples = budget.samples if job.entry.manifest and job.entry.manifest.track == "rl+il" else 0
    job.watcher(Update(job.activity("training"), 0))
    with staged(job.entry, demos=job.domain.demos) as workspace:
        session = Session(job, "train", workspace, samples=samples, seconds=budget.train_time)
        with session.start({Kind.OPEN: _Simulators(job, session.meter).serve}):
            _wait(job, session)
            seconds = max(0.0, time.monotonic() - session.started_at)
        training = Training(samples_used=session.meter.used, seconds=round(seconds, 3))
        try:
            if session.error:
                raise session.error
            check_model(workspace.model, budget.model_size)
            shutil.move(workspace.model, job.folder / "model")
        except EntryError as error:
            training.reason, training.detail = f"Training failed. {error.reason}", error.detail
    note = "failed" if training.reason else f"{training.samples_used:,} samples"
    job.watcher(Update(job.activity("training"), 1, note, finished=True))
    return training
