"""Decisions in memory, each with its one frame, linked to the decisions before and after it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.agents.data.arrays import Images, Indices, Mask, Rows, Seen, Shape, Weights
from orebench.agents.data.clustering import inclusion_chances
from orebench.agents.data.course import Course

_OWN_MEMORY_SHARE = 0.2


def squashed(rewards: Weights) -> Weights:
    """Rewards may span orders of magnitude, which values and gradients should not (Hester 2018)."""
    return np.copysign(np.log1p(np.abs(rewards)), rewards)


class Ahead(NamedTuple):
    """What followed some decisions: the slots reached, the discounted rewards, and the discount."""

    slots: Indices
    rewards: Rows
    discounts: Rows


class Replay:
    """Demonstrations fill the first slots for good. The agent's own decisions go round the others.

    Stacks of frames, returns over several steps and sequences all come from following the links.
    """

    def __init__(self, shape: Shape, demonstrated: int, own: int) -> None:
        self.shape, self.demonstrated, self.capacity = shape, demonstrated, demonstrated + own
        size = self.capacity
        self.images: Images = np.empty((size, *shape.image), np.uint8)
        self.vectors: Rows = np.empty((size, shape.vector), np.float32)
        self.previous, self.stages, self.actions, self.holds = np.zeros((4, size), np.intp)
        self.rewards: Rows = np.zeros(size, np.float32)
        self.terminated: Mask = np.zeros(size, np.bool)
        self.before, self.after = np.tile(np.arange(size), (2, 1))
        """A slot without a neighbour links to itself."""
        self.ready: Mask = np.zeros(size, np.bool)
        """Whether it is known what the decision led to."""
        self.weights: Weights = np.ones(size)
        self.notes: dict[str, NDArray[Any]] = {}
        """Whatever else the agent noted of its own decisions, by slot."""
        self.added = 0
        self.watchers: list[Callable[[Indices], None]] = []
        """Are told of the slots that have become ready, or have been overwritten."""

    @classmethod
    def of(cls, course: Course, own: int = 0, *, demonstrations: bool = True, extra: int = 0) -> Replay:
        """With as many of the course's decisions, and as much room for `own` ones, as memory allows.

        Each slot is to have `extra` bytes of notes, or of what a lens makes of it.
        """
        data, shape = course.data, course.shape
        own, room = min(own, data.room(extra, _OWN_MEMORY_SHARE)), data.room(extra)
        if not demonstrations:
            return cls(shape, 0, own)
        # An episode that is not kept whole loses its end, where the weights are lowest.
        chances, episodes = (
            inclusion_chances(data.early_weights[course.steps], room),
            course.first.sum(),
        )
        needs = (data.rng.permutation(episodes) / episodes)[course.first.cumsum() - 1]
        kept = np.flatnonzero(chances > needs)[:room]
        steps, count = course.steps[kept], len(kept)

        replay, slots = cls(shape, count, own), np.arange(count)
        data.decode_images(steps, replay.images[:count])
        replay.vectors[:count], replay.stages[:count] = data.vectors(steps), course.stages[kept]
        replay.actions[:count], replay.holds[:count] = course.actions[kept], course.holds[kept]
        replay.rewards[:count] = squashed(np.add.reduceat(data.rewards, course.steps)[kept])
        replay.terminated[:count] = data.terminated[steps + course.holds[kept] - 1]
        follows = ~course.first[kept]
        replay.before[:count], replay.after[:count] = slots - follows, slots + np.roll(follows, -1)
        replay.previous[:count] = np.where(follows, np.roll(course.actions[kept], 1), shape.actions)
        replay.ready[:count] = True
        events = np.where(data.eventful[steps], data.sampling.event_weight, 1.0)
        replay.weights[:count] = events * data.early_weights[steps] / chances[kept]
        return replay

    @property
    def filled(self) -> int:
        return min(self.capacity, self.demonstrated + self.added)

    def latest(self, count: int) -> Indices:
        """The slots of the agent's last decisions."""
        own = self.capacity - self.demonstrated
        return self.demonstrated + np.arange(max(0, self.added - min(count, own)), self.added) % own

    def add(self, seen: Seen, actions: Indices, holds: Indices, notes: Mapping[str, NDArray[Any]]) -> Indices:
        """Decisions whose outcome is not known yet. Returns their slots."""
        self.added += len(actions)
        slots = self.latest(len(actions))
        orphans = self.after[slots]
        self.before[orphans], self.before[slots], self.after[slots] = orphans, slots, slots
        self.images[slots], self.vectors[slots] = seen.images[:, -1], seen.vectors
        self.previous[slots], self.stages[slots] = seen.previous, seen.stages
        self.actions[slots], self.holds[slots], self.ready[slots] = actions, holds, False
        for name, values in notes.items():
            if name not in self.notes:
                self.notes[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self.notes[name][slots] = values
        self._announce(slots)
        return slots

    def close(self, slots: Indices, rewards: Weights, after: Indices) -> None:
        """These decisions earned `rewards`, and led to those `after` them."""
        self.after[slots], self.before[after] = after, slots
        self.end(slots, rewards, terminated=False)

    def end(self, slots: Indices, rewards: Weights, terminated: Mask | bool) -> None:
        """These were their episodes' last. If one was cut short, its own view stands for the next."""
        self.rewards[slots], self.terminated[slots], self.ready[slots] = squashed(rewards), terminated, True
        self._announce(slots)

    def _announce(self, slots: Indices) -> None:
        for watcher in self.watchers:
            watcher(slots)

    def seen(self, slots: Indices) -> Seen:
        frames = self.images.take(_follow(self.before, slots, self.shape.stack - 1)[::-1].T, axis=0)
        return Seen(frames, self.vectors.take(slots, axis=0), self.previous[slots], self.stages[slots])

    def walk(self, slots: Indices, steps: int) -> tuple[Indices, Mask]:
        """The slots from these on, [steps + 1, batch], and which are real: a short way repeats its end."""
        path = _follow(self.after, slots, steps)
        return path, np.diff(path, axis=0, prepend=-1) != 0

    def ahead(self, slots: Indices, steps: int, discount: float, *, within_stage: bool = False) -> Ahead:
        """Up to `steps` decisions on. `within_stage` takes the end of a stage for the end of the episode."""
        path, real = self.walk(slots, steps)
        taken = real[:-1] & self.ready[path[:-1]]
        ends = (taken & self.terminated[path[:-1]]).any(0)
        if within_stage:
            inside = self.stages[path] == self.stages[slots]
            taken, ends = taken & inside[:-1], ends | ~inside[-1]
        powers = (discount ** np.arange(steps + 1)).astype(np.float32)
        return Ahead(path[-1], powers[:-1] @ (self.rewards[path[:-1]] * taken), powers[taken.sum(0)] * ~ends)


def _follow(links: Indices, slots: Indices, steps: int) -> Indices:
    path = np.empty((steps + 1, len(slots)), np.intp)
    path[0] = slots
    for step in range(steps):
        path[step + 1] = links[path[step]]
    return path
