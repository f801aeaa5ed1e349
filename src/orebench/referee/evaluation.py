"""The evaluation phase: held-out episodes, played by the entry's policy, or at random where it forfeits."""

import math
import queue
import time
from contextlib import closing, suppress

from orebench.kit.actions import ActionError, ActionPort
from orebench.kit.wire import Body, Channel, Kind, WireError
from orebench.referee import minerl_evaluation
from orebench.referee.errors import EntryError
from orebench.referee.progress import Update
from orebench.referee.results import DomainResult
from orebench.referee.scorer import Books, Scorer
from orebench.referee.scoring import summarise_milestones
from orebench.referee.server import refuse
from orebench.referee.serving import share_buffers
from orebench.referee.session import Job, Session
from orebench.referee.tape import ACTIONS, Tape
from orebench.referee.workspace import staged


def _await_policy(session: Session, joined: queue.SimpleQueue[Channel]) -> Channel:
    while not session.ended.is_set():
        with suppress(queue.Empty):
            return joined.get(timeout=0.05)
    raise _HungUpError


def _play(books: Books, scorer: Scorer, session: Session, channel: Channel) -> None:
    """Until no episode is left. Raises _HungUpError if the entry is gone before then."""
    world, episodes, rows = books.job.domain.worlds[0], scorer.episodes, len(scorer.first)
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
        books.check_time()
        session.expect_by(*books.step_limit())
        try:
            with books.waiting:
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


def _live(books: Books, scorer: Scorer) -> None:
    """One life of the entry's process, on fresh copies of its code and model. Raises unless it plays all."""
    joined: queue.SimpleQueue[Channel] = queue.SimpleQueue()
    job = books.job

    def play(channel: Channel, _: Body) -> None:
        joined.put(channel)
        # Closing the connection any sooner would put a traceback in a blameless entry's log.
        session.killed.wait()

    def refuse_to_open(channel: Channel, _: Body) -> None:
        refuse(channel, RuntimeError("There are no environments to make in evaluation."))

    with staged(job.entry, model=job.folder / "model", largest_file=job.largest_file) as workspace:
        session = Session(job, "eval", workspace, samples=0, seconds=books.deadline - time.monotonic())
        with session.start({Kind.PLAY: play, Kind.OPEN: refuse_to_open}):
            try:
                session.wait_until_started()
                session.expect_by(*books.load_limit(session.started_at))
                with books.waiting:
                    channel = _await_policy(session, joined)
                _play(books, scorer, session, channel)
            except _HungUpError:
                session.ended.wait(2)  # The supervisor may be about to learn why.
                raise session.error or EntryError("It stopped answering.") from None


def evaluate(job: Job, failure: EntryError | None = None) -> DomainResult:
    """Play the domain's episodes with the model in the job's folder, and record their actions there.

    After a `failure` that left no model, all are forfeited.
    """
    world, rows = job.domain.worlds[0], min(job.round.eval_batch, job.domain.episodes)
    job.watcher(Update(job.activity("evaluation"), 0))
    with (
        closing(Tape(job.folder / ACTIONS, world.traits.plain.action_space, rows)) as tape,
        Scorer(books := Books(job, tape), rows) as scorer,
    ):
        books.start_clock()
        while books.unplayed:
            try:
                if failure:
                    raise failure
                books.check_time()
                if job.entry.is_minerl:
                    minerl_evaluation.live(books)
                else:
                    scorer.refill()
                    _live(books, scorer)
            except EntryError as error:
                scorer.refill()
                scorer.finish_at_random(error)
    lost = sum(len(forfeit.episodes) for forfeit in books.forfeits.values())
    note = f"{job.domain.episodes} episodes" + f", {lost} forfeited" * bool(lost)
    job.watcher(Update(job.activity("evaluation"), 1, note, finished=True))
    return DomainResult(
        env=world.settings.env,
        returns=books.returns.tolist(),
        lengths=books.lengths.tolist(),
        milestones=summarise_milestones(world.traits.milestones, books.reached),
        forfeits=list(books.forfeits.values()),
        eval_seconds=round(time.monotonic() - books.started_at, 3),
        eval_entry_seconds=round(books.waiting.seconds, 3),
    )
