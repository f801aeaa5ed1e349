"""The evaluation phase: held-out episodes, played by the entry's policy, or at random where it forfeits."""

import math
import queue
import time
from contextlib import closing, suppress
from typing import Any

import numpy as np
from gymnasium.vector.utils import batch_space

from orebench.kit.actions import ActionError, ActionPort
from orebench.kit.wire import Body, Channel, Kind, WireError
from orebench.referee.episodes import Episodes
from orebench.referee.errors import EntryError
from orebench.referee.progress import Update
from orebench.referee.results import DomainResult, Forfeit
from orebench.referee.scoring import summarise_milestones
from orebench.referee.server import refuse
from orebench.referee.serving import share_buffers
from orebench.referee.session import Job, Session
from orebench.referee.stopwatch import Stopwatch
from orebench.referee.tape import ACTIONS, Tape
from orebench.referee.units import format_duration
from orebench.referee.workspace import staged

_UPDATE_SECONDS = 0.25


class _Scorer:
    """Plays whatever actions it is given, and keeps the books."""

    def __init__(self, job: Job, episodes: Episodes, tape: Tape) -> None:
        self.episodes, self._job, self._tape = episodes, job, tape
        self._traits = job.domain.worlds[0].traits
        count, rows, milestones = job.domain.episodes, len(episodes.playing), len(self._traits.milestones)
        self.returns, self.lengths = np.zeros(count), np.zeros(count, np.int64)
        self.reached = np.zeros((count, milestones), np.bool)
        self.rewards, self.first = np.zeros(rows), np.zeros(rows, np.bool)
        self._row_returns, self._row_reached = np.zeros(rows), np.zeros((rows, milestones), np.bool)
        self._next_update = 0.0
        self.waiting = Stopwatch()
        """For the entry."""

    def refill(self, *, begin: bool = True) -> None:
        begun = self.episodes.refill(lambda: begin and self.episodes.started < self._job.domain.episodes)
        self.first[:] = False
        if begun:
            self.first[begun] = True
            self.rewards[begun], self._row_returns[begun], self._row_reached[begun] = 0, 0, False

    def step(self, actions: Any) -> None:
        episodes, plain = self.episodes, self._traits.codec.decode_action(actions)
        self._tape.add(plain, episodes.lengths)
        self.rewards, _, ended, info = episodes.step(plain)
        self._row_returns += self.rewards
        if self._traits.milestones and "milestones" in info:
            self._row_reached |= info["milestones"].astype(np.bool)
        for row in ended:
            number, length = episodes.numbers[row], int(episodes.lengths[row])
            self.returns[number], self.lengths[number] = self._row_returns[row], length
            self.reached[number] = self._row_reached[row]
            self._tape.finish(row, number, length)
        if (now := time.monotonic()) > self._next_update:
            self._next_update = now + _UPDATE_SECONDS
            finished, count = episodes.started - int(episodes.playing.sum()), self._job.domain.episodes
            note = f"{finished} of {count} episodes"
            self._job.watcher(Update(self._job.activity("evaluation"), episodes.progress() / count, note))

    def forfeit(self) -> list[int]:
        """Finish the episodes in play with random actions, and return their numbers."""
        episodes = self.episodes
        numbers = sorted(episodes.numbers[row] for row in np.flatnonzero(episodes.playing))
        space = batch_space(self._traits.codec.action_space, len(episodes.playing))
        space.seed(self._job.domain.evaluation_secret.number("forfeit", episodes.started, bits=64))
        while episodes.playing.any():
            self.step(space.sample())
            self.refill(begin=False)
        return numbers


def _await_policy(session: Session, joined: queue.SimpleQueue[Channel]) -> Channel:
    while not session.ended.is_set():
        with suppress(queue.Empty):
            return joined.get(timeout=0.05)
    raise _HungUpError


def _play(job: Job, scorer: _Scorer, session: Session, channel: Channel, deadline: float) -> None:
    """Until no episode is left. Raises _HungUpError if the entry is gone before then."""
    world, episodes, timeout = job.domain.worlds[0], scorer.episodes, job.domain.budget.step_timeout
    too_slow = EntryError(f"Its policy took longer than the step_timeout of {format_duration(timeout)}.")
    out_of_time, rows = _out_of_time(job), len(episodes.playing)
    try:
        channel.send(Kind.OK, {"rows": rows})
        buffers = share_buffers(world, rows, channel)
    except OSError as error:
        raise _HungUpError from error
    port = ActionPort(buffers)
    while episodes.playing.any():
        # An idle row keeps the last observation that it was shown.
        shown = None if episodes.playing.all() else episodes.playing
        buffers.write_observations(world.traits.codec.encode_observation(episodes.observations), shown)
        buffers.rewards[:], buffers.first[:], buffers.chosen[:] = (
            scorer.rewards,
            scorer.first,
            episodes.playing,
        )
        if (now := time.monotonic()) > deadline:
            raise out_of_time
        session.expect_by(
            *((now + timeout, too_slow) if now + timeout < deadline else (deadline, out_of_time))
        )
        try:
            with scorer.waiting:
                channel.send(Kind.OK)
                if channel.receive()[0] is not Kind.STEP:
                    raise WireError("A policy can only step.")
            session.expect_by(math.inf, None)
            actions = port.read(episodes.playing)
        except OSError as error:
            raise _HungUpError from error
        except ActionError as error:
            raise EntryError("It gave an action that cannot be played.", str(error)) from error
        scorer.step(actions)
        scorer.refill()


class _HungUpError(Exception):
    """The entry's connection is gone. Unlike a ConnectionError, this cannot come from an environment."""


def _out_of_time(job: Job) -> EntryError:
    return EntryError(f"It ran out of its eval_time of {format_duration(job.domain.budget.eval_time)}.")


def _live(job: Job, scorer: _Scorer, deadline: float) -> None:
    """One life of the entry's process, on fresh copies of its code and model. Raises unless it plays all."""
    joined: queue.SimpleQueue[Channel] = queue.SimpleQueue()
    load_time = job.domain.budget.load_time

    def play(channel: Channel, _: Body) -> None:
        joined.put(channel)
        # Closing the connection any sooner would put a traceback in a blameless entry's log.
        session.killed.wait()

    def refuse_to_open(channel: Channel, _: Body) -> None:
        refuse(channel, RuntimeError("There are no environments to make in evaluation."))

    with staged(job.entry, model=job.folder / "model", largest_file=job.largest_file) as workspace:
        session = Session(job, "eval", workspace, samples=0, seconds=deadline - time.monotonic())
        with session.start({Kind.PLAY: play, Kind.OPEN: refuse_to_open}):
            try:
                session.wait_until_started()
                too_slow = EntryError(f"It took longer than the load_time of {format_duration(load_time)}.")
                limit = session.started_at + load_time
                session.expect_by(*((limit, too_slow) if limit < deadline else (deadline, _out_of_time(job))))
                with scorer.waiting:
                    channel = _await_policy(session, joined)
                _play(job, scorer, session, channel, deadline)
            except _HungUpError:
                session.ended.wait(2)  # The supervisor may be about to learn why.
                raise session.error or EntryError("It stopped answering.") from None


def evaluate(job: Job, failure: EntryError | None = None) -> DomainResult:
    """Play the domain's episodes with the model in the job's folder, and record their actions there.

    After a `failure` that left no model, all are forfeited.
    """
    world, rows = job.domain.worlds[0], min(job.round.eval_batch, job.domain.episodes)
    forfeits: dict[str, Forfeit] = {}
    job.watcher(Update(job.activity("evaluation"), 0))
    with (
        Episodes(world, job.domain.evaluation_secret, rows, len(job.share.cores)) as episodes,
        closing(Tape(job.folder / ACTIONS, world.traits.plain.action_space, rows)) as tape,
    ):
        scorer, started_at = _Scorer(job, episodes, tape), time.monotonic()
        deadline = started_at + job.domain.budget.eval_time
        while episodes.started < job.domain.episodes:
            scorer.refill()
            try:
                if failure or time.monotonic() > deadline:
                    raise failure or _out_of_time(job)
                _live(job, scorer, deadline)
            except EntryError as error:
                cause = Forfeit(episodes=[], reason=error.reason, detail=error.detail)
                forfeits.setdefault(error.reason, cause).episodes += scorer.forfeit()
    lost = sum(len(forfeit.episodes) for forfeit in forfeits.values())
    note = f"{job.domain.episodes} episodes" + f", {lost} forfeited" * bool(lost)
    job.watcher(Update(job.activity("evaluation"), 1, note, finished=True))
    return DomainResult(
        env=world.settings.env,
        returns=scorer.returns.tolist(),
        lengths=scorer.lengths.tolist(),
        milestones=summarise_milestones(world.traits.milestones, scorer.reached),
        forfeits=list(forfeits.values()),
        eval_seconds=round(time.monotonic() - started_at, 3),
        eval_entry_seconds=round(scorer.waiting.seconds, 3),
    )
