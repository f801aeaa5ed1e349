"""Playing evaluation episodes with whatever actions are given, and keeping the books."""

import threading
import time
from collections import deque
from typing import Any, Self

import numpy as np
from gymnasium.vector.utils import batch_space

from orebench.referee.episodes import Episodes
from orebench.referee.errors import EntryError
from orebench.referee.progress import Update
from orebench.referee.results import Forfeit
from orebench.referee.session import Job
from orebench.referee.stopwatch import Stopwatch
from orebench.referee.tape import Tape
from orebench.referee.units import format_duration

_UPDATE_SECONDS = 0.25


class Books:
    """Of one evaluation. Several scorers can share them, each on its own thread."""

    def __init__(self, job: Job, tape: Tape) -> None:
        self.job, self.tape, self.lock = job, tape, threading.Lock()
        count, milestones = job.domain.episodes, len(job.domain.worlds[0].traits.milestones)
        self.returns, self.lengths = np.zeros(count), np.zeros(count, np.int64)
        self.reached = np.zeros((count, milestones), np.bool)
        self.unplayed, self.finished = deque(range(count)), 0
        self.forfeits: dict[str, Forfeit] = {}
        self.waiting = Stopwatch()
        """For the entry."""
        self.next_update = self.started_at = self.deadline = 0.0
        budget = job.domain.budget
        self._out_of_time = f"It ran out of its eval_time of {format_duration(budget.eval_time)}."
        self._slow_to_load = f"It took longer than the load_time of {format_duration(budget.load_time)}."
        self._slow_to_step = (
            f"Its policy took longer than the step_timeout of {format_duration(budget.step_timeout)}."
        )

    def forfeit(self, numbers: list[int], fault: EntryError) -> None:
        with self.lock:
            cause = Forfeit(episodes=[], reason=fault.reason, detail=fault.detail)
            self.forfeits.setdefault(fault.reason, cause).episodes += numbers

    def start_clock(self) -> None:
        self.started_at = time.monotonic()
        self.deadline = self.started_at + self.job.domain.budget.eval_time

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise EntryError(self._out_of_time)

    def load_limit(self, since: float) -> tuple[float, EntryError]:
        """The arguments for `Session.expect_by`, as are those of `step_limit`."""
        return self._limit(since + self.job.domain.budget.load_time, self._slow_to_load)

    def step_limit(self) -> tuple[float, EntryError]:
        return self._limit(time.monotonic() + self.job.domain.budget.step_timeout, self._slow_to_step)

    def _limit(self, moment: float, reason: str) -> tuple[float, EntryError]:
        return min(moment, self.deadline), EntryError(reason if moment < self.deadline else self._out_of_time)


class Scorer:
    """A batch of `rows` episodes at a time."""

    def __init__(self, books: Books, rows: int) -> None:
        self._books, self._job, self._tape = books, books.job, books.tape.for_another_batch(rows)
        domain, numbers = self._job.domain, iter(books.unplayed.popleft, -1)
        self._traits, threads = domain.worlds[0].traits, min(rows, len(self._job.share.cores))
        self.episodes = Episodes(domain.worlds[0], domain.evaluation_secret, rows, threads, numbers)
        self.rewards, self.first, self.terminated = np.zeros(rows), *np.zeros((2, rows), np.bool)
        self._returns, self._reached = np.zeros(rows), np.zeros((rows, books.reached.shape[1]), np.bool)

    def refill(self, *, begin: bool = True) -> None:
        with self._books.lock:
            begun = self.episodes.refill(lambda: begin and bool(self._books.unplayed))
        self.first[:] = False
        if begun:
            self.first[begun] = True
            self.rewards[begun], self._returns[begun], self._reached[begun] = 0, 0, False

    def step(self, actions: Any) -> None:
        books, episodes, plain = self._books, self.episodes, self._traits.codec.decode_action(actions)
        self._tape.add(plain, episodes.lengths)
        self.rewards, self.terminated, ended, info = episodes.step(plain)
        self._returns += self.rewards
        if self._traits.milestones and "milestones" in info:
            self._reached |= info["milestones"].astype(np.bool)
        for row in ended:
            number, length = episodes.numbers[row], int(episodes.lengths[row])
            with books.lock:
                books.returns[number], books.lengths[number] = self._returns[row], length
                books.reached[number] = self._reached[row]
                books.finished += 1
                self._tape.finish(row, number, length)
        if (now := time.monotonic()) > books.next_update:
            books.next_update, count = now + _UPDATE_SECONDS, len(books.returns)
            in_part = episodes.progress() - episodes.started + int(episodes.playing.sum())
            share, note = (books.finished + in_part) / count, f"{books.finished} of {count} episodes"
            self._job.watcher(Update(self._job.activity("evaluation"), share, note))

    def finish_at_random(self, fault: EntryError | None) -> None:
        """The episodes in play. After a `fault`, they count as forfeited."""
        books, episodes = self._books, self.episodes
        numbers = sorted(episodes.numbers[row] for row in np.flatnonzero(episodes.playing))
        space = batch_space(self._traits.codec.action_space, len(episodes.playing))
        space.seed(self._job.domain.evaluation_secret.number("forfeit", numbers[-1] + 1, bits=64))
        while episodes.playing.any():
            self.step(space.sample())
            self.refill(begin=False)
        if fault is not None:
            books.forfeit(numbers, fault)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.episodes.envs.close()
