"""Decoded windows of play, from which the rows of batches are taken."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.demos.planning import Stretch, Window, check_whole
from orebench.demos.reading import Files, Reader
from orebench.demos.streams import REWARDS

_FIRST, _TERMINATED, _TRUNCATED = 1, 2, 4

type Rows = list[NDArray[Any]]
"""Undivided records, shaped (rows, length, ...): marks, rewards, then the streams of actions, of
observations and, for transitions, of next observations."""


class Batch(NamedTuple):
    """Arrays shaped (batch, length, ...). Each observation is the one that its action was chosen from."""

    observations: Any
    actions: Any
    rewards: NDArray[np.float32]
    first: NDArray[np.bool]
    terminated: NDArray[np.bool]
    truncated: NDArray[np.bool]


class Transitions(NamedTuple):
    """Arrays shaped (batch, ...)."""

    observations: Any
    actions: Any
    rewards: NDArray[np.float32]
    next_observations: Any
    first: NDArray[np.bool]
    terminated: NDArray[np.bool]
    truncated: NDArray[np.bool]


@dataclass(frozen=True)
class Form:
    """What a row of a batch holds."""

    files: Files
    length: int
    skip: int
    stack: int | None
    with_next: bool

    def __post_init__(self) -> None:
        check_whole(1, length=self.length, skip=self.skip, stack=1 if self.stack is None else self.stack)

    @property
    def history(self) -> int:
        return (self.stack or 1) - 1

    def window_bytes(self, width: int) -> int:
        schema, bookkeeping = self.files.schema, 32
        observed = (self.history + width + self.with_next) * schema.observations.size
        return observed + width * (schema.actions.size + bookkeeping)

    def batch(self, rows: Rows) -> Batch:
        observations, actions, rewards, _, *flags = self._unpack(rows)
        return Batch(observations, actions, rewards, *flags)

    def transitions(self, rows: Rows) -> Transitions:
        return Transitions(*self._unpack([array[:, 0] for array in rows]))

    def _unpack(self, rows: Rows) -> list[Any]:
        observed, acted = self.files.schema.observations, self.files.schema.actions
        marks, rewards, *streams = rows
        actions, seen = streams[: len(acted.streams)], streams[len(acted.streams) :]
        return [
            observed.unpack(seen[: len(observed.streams)]),
            acted.unpack(actions),
            rewards.astype(np.float32),
            observed.unpack(seen[len(observed.streams) :]) if self.with_next else None,
            *(marks & mark != 0 for mark in (_FIRST, _TERMINATED, _TRUNCATED)),
        ]


class Shelf:
    """Each slot holds a window of up to `width` steps. Stacks are made only when rows are taken."""

    def __init__(self, form: Form, slots: int, width: int) -> None:
        self.form, self.slots, self.width = form, slots, width
        schema, self._depth = form.files.schema, form.history + width + form.with_next
        self._seen = [np.empty((slots, self._depth, s.size), np.uint8) for s in schema.observations.streams]
        self._actions = [np.empty((slots, width, s.size), np.uint8) for s in schema.actions.streams]
        self._rewards = np.empty((slots, width), "<f8")
        self._marks = np.empty((slots, width), np.uint8)
        self._oldest = np.empty((slots, width), np.intp)  # The earliest place that a step's stack may show.

    def load(self, slot: int, window: Window) -> int:
        """Returns the number of steps."""
        self._marks[slot], at = 0, 0
        for stretch in window:
            span, start, size = stretch
            with self.form.files.open(span.episode) as reader:
                self._load_observations(reader, slot, at, stretch)
                self._load_steps(reader, slot, at, stretch)
            if start == span.start:
                self._marks[slot, at] = _FIRST
            at += size
            if start + size == span.stop:
                ends = span.episode.terminated and span.stop * self.form.skip >= span.episode.steps
                self._marks[slot, at - 1] |= _TERMINATED if ends else _TRUNCATED
        return at

    def _load_observations(self, reader: Reader, slot: int, at: int, stretch: Stretch) -> None:
        form, (span, start, size) = self.form, stretch
        earlier, last = min(form.history, start - span.start), span.episode.steps
        self._oldest[slot, at : at + size] = oldest = form.history + at - earlier
        steps = range((start - earlier) * form.skip, (start + size + form.with_next) * form.skip, form.skip)
        for stream, seen in zip(form.files.schema.observations.streams, self._seen, strict=True):
            if steps[-1] <= last:
                reader.read_into(seen[slot, oldest:], stream, steps)
            else:  # The episode ended during its last skip.
                reader.read_into(seen[slot, oldest:], stream, steps[:-1])
                reader.read_into(seen[slot, oldest + len(steps) - 1 :], stream, range(last, last + 1))

    def _load_steps(self, reader: Reader, slot: int, at: int, stretch: Stretch) -> None:
        skip, (span, start, size) = self.form.skip, stretch
        steps = range(start * skip, min((start + size) * skip, span.episode.steps))
        for stream, actions in zip(self.form.files.schema.actions.streams, self._actions, strict=True):
            reader.read_into(actions[slot, at:], stream, steps[::skip])
        rewards = np.empty((len(steps), 1), "<f8")
        reader.read_into(rewards.view(np.uint8), REWARDS, steps)
        sums = rewards if skip == 1 else np.add.reduceat(rewards, np.arange(0, len(steps), skip))
        self._rewards[slot, at : at + size] = sums[:, 0]

    def take(self, slots: NDArray[np.intp], starts: NDArray[np.intp] | int) -> Rows:
        """A copy of one row from each of `slots`."""
        form, slots = self.form, slots[:, None]
        steps = np.reshape(starts, (-1, 1)) + np.arange(form.length)
        flat = slots * self.width + steps
        rows = [_pick(array, flat) for array in (self._marks, self._rewards, *self._actions)]
        for ahead in range(1 + form.with_next):
            places = slots * self._depth + steps + ahead
            if form.stack:
                oldest = slots * self._depth + _pick(self._oldest, flat)
                places = np.maximum(places[..., None] + np.arange(form.stack), oldest[..., None])
            rows += [_pick(seen, places) for seen in self._seen]
        return rows

    def give_up(self) -> Rows:
        """Each slot as a row, without a copy where none is needed. The shelf must not be loaded again."""
        if self.form.stack or self.form.with_next:
            return self.take(np.arange(self.slots), 0)
        return [self._marks, self._rewards, *self._actions, *self._seen]


def _pick(array: NDArray[Any], places: NDArray[np.intp]) -> NDArray[Any]:
    """`places` count along the first two axes together."""
    return array.reshape(-1, *array.shape[2:]).take(places, axis=0)
