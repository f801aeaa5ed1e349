"""Evaluating an entry that runs its own loop over environments, as those written for MineRL do.

A batched policy would make each of them wait for all the others, which deadlocks an entry that steps them in
turn. So each environment gets a connection, and plays the next unplayed episode whenever it is reset.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gymnasium.error import ResetNeeded

from orebench.kit.actions import ActionPort
from orebench.kit.shared import Buffers
from orebench.kit.wire import Body, Channel, Kind
from orebench.referee.errors import EntryError
from orebench.referee.scorer import Books, Scorer
from orebench.referee.server import refuse
from orebench.referee.serving import answer, share_buffers, simulating
from orebench.referee.session import Session
from orebench.referee.stopwatch import Stopwatch
from orebench.referee.workspace import staged

_SECONDS_TO_EXIT = 1.0
"""After the last episode, for the entry's last lines of log."""


class _Life:
    """Serves one process of the entry, which must keep some episode moving."""

    def __init__(self, books: Books, session: Session) -> None:
        self.books, self._session, self.stopwatch = books, session, Stopwatch()
        self._room = threading.Semaphore(books.job.domain.budget.envs)
        self._lock, self._busy = threading.Lock(), 0
        self.has_stepped = False
        self.abandoned: list[int] = []
        """Episodes whose environments were closed. Only the end of the process tells if that was a crash."""
        self.fault: Exception | None = None
        """Of the environment. The session keeps only its first error, and has often ended by then."""

    def expect_more(self, more_busy: int = 0) -> None:
        books, session = self.books, self._session
        with self._lock:
            self._busy += more_busy
            if books.finished == len(books.returns):
                session.expect_by(time.monotonic() + _SECONDS_TO_EXIT, None)
            elif self._busy:
                session.expect_by(*books.load_limit(since=math.inf))
            elif self.has_stepped:
                session.expect_by(*books.step_limit())
            else:
                session.expect_by(*books.load_limit(session.started_at))

    @contextmanager
    def working(self) -> Iterator[None]:
        """The referee's own time never counts towards a timeout."""
        self.expect_more(more_busy=1)
        yield
        self.expect_more(more_busy=-1)

    def serve(self, channel: Channel, opening: Body) -> None:
        if (opening.get("task"), opening.get("rows")) != (0, 1):
            return refuse(channel, RuntimeError("Evaluation has only single environments of the main task."))
        if not self._room.acquire(timeout=2):
            limit = self.books.job.domain.budget.envs
            return refuse(channel, RuntimeError(f"At most {limit:,} environments can be open at once."))
        try:
            self._seat(channel)
        except Exception as error:
            self.fault = error
            raise
        return self._room.release()

    def _seat(self, channel: Channel) -> None:
        with simulating():
            scorer = Scorer(self.books, rows=1)
        with scorer:
            with suppress(ConnectionError):
                channel.send(Kind.OK)
                buffers = share_buffers(self.books.job.domain.worlds[0], 1, channel)
                answer(channel, _Seat(self, scorer, buffers), self.stopwatch)
            with simulating():
                self._settle(scorer)

    def _settle(self, scorer: Scorer) -> None:
        """The episode that a closed environment leaves behind."""
        episodes, session = scorer.episodes, self._session
        if episodes.playing[0] and not episodes.lengths[0]:
            self.books.unplayed.appendleft(episodes.numbers[0])
        elif episodes.playing[0] and isinstance(session.error, EntryError | None):
            self.abandoned.append(episodes.numbers[0])
            with self.stopwatch, self.working():
                scorer.finish_at_random(fault=None)


class _Seat:
    """One environment. With no episode left, it stands still until the step limit, and pays nothing."""

    def __init__(self, life: _Life, scorer: Scorer, buffers: Buffers) -> None:
        self._life, self._scorer, self.buffers, self._actions = life, scorer, buffers, ActionPort(buffers)
        self._episodes, self._traits = scorer.episodes, life.books.job.domain.worlds[0].traits
        self._idle_steps_left = 0

    def reset(self) -> None:
        self._idle_steps_left = self._traits.step_limit
        if self._episodes.playing[0] and self._episodes.lengths[0]:
            with self._life.working():
                self._scorer.finish_at_random(fault=None)
        if self._life.books.unplayed and not self._episodes.playing[0]:
            with self._life.working():
                self._scorer.refill()
        if self._episodes.playing[0]:
            self._idle_steps_left = 0
            self._show()

    def step(self) -> None:
        buffers, scorer = self.buffers, self._scorer
        if self._episodes.playing[0]:
            actions, self._life.has_stepped = self._actions.read(), True
            with self._life.working():
                scorer.step(actions)
            self._show()
            buffers.rewards[:], buffers.terminated[:] = scorer.rewards, scorer.terminated
            buffers.truncated[:] = ~(self._episodes.playing | scorer.terminated)
        elif self._idle_steps_left:
            self._idle_steps_left = 0 if self._life.books.unplayed else self._idle_steps_left - 1
            buffers.rewards[:], buffers.terminated[:], buffers.truncated[:] = 0, 0, not self._idle_steps_left
        else:
            raise ResetNeeded("An episode has ended. Call reset before step.")

    def _show(self) -> None:
        self.buffers.write_observations(self._traits.codec.encode_observation(self._episodes.observations))

    def close(self) -> None:
        """The scorer's owner closes it."""


def live(books: Books) -> None:
    """One life of the entry's process. Raises EntryError only if that finishes no episode."""
    job, finished_before, started_at = books.job, books.finished, time.monotonic()
    with staged(job.entry, model=job.folder / "model", largest_file=job.largest_file) as workspace:
        session = Session(job, "eval", workspace, samples=0, seconds=books.deadline - time.monotonic())
        life = _Life(books, session)
        with session.start({Kind.OPEN: life.serve}):
            session.wait_until_started()
            life.expect_more()
            session.ended.wait()
    books.waiting.seconds += time.monotonic() - started_at - life.stopwatch.seconds
    if life.fault:
        raise life.fault
    if isinstance(session.error, EntryError) and life.abandoned:
        books.forfeit(sorted(life.abandoned), session.error)
    if not isinstance(session.error, EntryError | None) or books.finished == finished_before:
        raise session.error or EntryError("It ended without playing an episode.")
