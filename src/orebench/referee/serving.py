"""Metered environments, served to an entry: one batch for each connection."""

import itertools
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from orebench.kit.actions import ActionError
from orebench.kit.budget import BudgetExhausted
from orebench.kit.envs import Batch
from orebench.kit.meter import Meter, MeteredBatch, simulator_mode
from orebench.kit.shared import Buffers, create_memory, map_memory
from orebench.kit.wire import HEADER, Body, Channel, Kind, Listener, WireError
from orebench.referee.errors import RefereeError
from orebench.referee.server import refuse
from orebench.referee.session import Job
from orebench.referee.stopwatch import Stopwatch
from orebench.referee.world import World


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
def simulating() -> Iterator[None]:
    """An environment's own ConnectionError must not pass for the entry hanging up."""
    try:
        yield
    except Exception as error:
        raise RefereeError(f"The environment failed: {type(error).__name__}: {error}") from error


class Simulators:
    def __init__(self, job: Job, meter: Meter) -> None:
        self._job, self._meter = job, meter
        self._serials = itertools.count()
        self.stopwatch = Stopwatch()
        self._open = 0
        self._closed_one = threading.Condition()

    def _reserve(self, rows: int) -> bool:
        limit = self._job.domain.budget.envs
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
            limit = job.domain.budget.envs
            message = f"{rows:,} more would be over the limit of {limit:,} environments open at once."
            return refuse(channel, RuntimeError(message))
        world, mode, serial = job.domain.worlds[task], AutoresetMode(opening["mode"]), next(self._serials)

        def seeds(row: int, chosen: int | None) -> int:
            purpose = ("unseeded", serial, row) if chosen is None else ("seeded", chosen)
            return world.seed(job.domain.training_secret, "worlds", task, *purpose)

        with ExitStack() as stack:
            stack.callback(self._release, rows)
            with simulating(), self.stopwatch:
                envs = world.make_metered(rows, simulator_mode(mode), len(job.share.cores))
            stack.callback(envs.close)
            channel.send(Kind.OK)
            batch = MeteredBatch(envs, mode, share_buffers(world, rows, channel), self._meter, seeds)
            return answer(channel, batch, self.stopwatch)


def answer(channel: Channel, batch: Batch, stopwatch: Stopwatch) -> None:
    requests = {Kind.STEP: batch.step, Kind.RESET: batch.reset}
    done = HEADER.pack(Kind.OK, 0)
    listener = Listener(channel)
    while True:
        if (request := requests.get(listener.receive()[0])) is None:
            raise WireError("An environment can only step and reset.")
        try:
            with stopwatch:
                request()
        except (BudgetExhausted, ActionError, ResetNeeded) as error:
            refuse(channel, error)
        except Exception:
            with simulating():
                raise
        else:
            channel.socket.sendall(done)
