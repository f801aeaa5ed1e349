"""Which of a replay's decisions go into a batch."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from orebench.agents.data.arrays import Indices, Rows, Weights
from orebench.agents.data.pool import Lottery
from orebench.agents.data.replay import Replay
from orebench.agents.data.sumtree import SumTree


class Draw(NamedTuple):
    slots: Indices
    importance: Rows | None = None
    """What to multiply each decision's loss by."""


class Sampler(ABC):
    size = math.inf
    """How many equally weighted decisions make an epoch."""

    def __init__(self, replay: Replay, rng: np.random.Generator) -> None:
        self.replay, self.rng = replay, rng

    @abstractmethod
    def draw(self, count: int, progress: float) -> Draw: ...


class Demonstrated(Sampler):
    """By weight, from one stage if it has any, and otherwise from all."""

    def __init__(self, replay: Replay, rng: np.random.Generator, stage: int | None = None) -> None:
        super().__init__(replay, rng)
        slots = np.arange(replay.demonstrated)
        self._slots = own if len(own := slots[replay.stages[slots] == stage]) else slots
        self._lottery = Lottery(replay.weights[self._slots], rng)
        self.size = self._lottery.size

    def draw(self, count: int, progress: float) -> Draw:
        return Draw(self._slots[self._lottery.draw(count)])

    def best_reward(self) -> float:
        return float(self.replay.rewards[self._slots].max(initial=0))


class Own(Sampler):
    """Evenly from the agent's own decisions, which may give none. It can keep to a stage or an expert."""

    def __init__(
        self,
        replay: Replay,
        rng: np.random.Generator,
        stage: int | None = None,
        expert: int | None = None,
        latest: int | None = None,
    ) -> None:
        super().__init__(replay, rng)
        self._stage, self._expert, self._latest = stage, expert, latest

    def draw(self, count: int, progress: float) -> Draw:
        replay = self.replay
        slots = replay.latest(self._latest) if self._latest else slice(replay.demonstrated, replay.filled)
        fit = replay.ready[slots]
        if self._stage is not None:
            fit = fit & (replay.stages[slots] == self._stage)
        if self._expert is not None and replay.added:
            fit = fit & (replay.notes["expert"][slots] == self._expert)
        found = np.flatnonzero(fit)
        chosen = found[self.rng.integers(len(found), size=count)] if len(found) else found
        return Draw(chosen + slots.start if isinstance(slots, slice) else slots[chosen])


class Halves(Sampler):
    """Half the agent's own and half demonstrated, or all demonstrated while there are no others."""

    def __init__(self, own: Own, demonstrated: Demonstrated) -> None:
        super().__init__(own.replay, own.rng)
        self._own, self._demonstrated = own, demonstrated

    def draw(self, count: int, progress: float) -> Draw:
        own = self._own.draw(count // 2, progress).slots
        return Draw(np.concatenate([own, self._demonstrated.draw(count - len(own), progress).slots]))


class MatchedHalves(Sampler):
    """Half the agent's own, and for each of those a demonstrated decision of the same stage."""

    def __init__(self, replay: Replay, rng: np.random.Generator) -> None:
        super().__init__(replay, rng)
        self._own, self._all = Own(replay, rng), Demonstrated(replay, rng)
        self._stages = [Demonstrated(replay, rng, stage) for stage in range(replay.shape.stages)]

    def draw(self, count: int, progress: float) -> Draw:
        if not len(own := self._own.draw(count // 2, progress).slots):
            return self._all.draw(count, progress)
        counts = np.bincount(self.replay.stages[own]).tolist()
        matches = (self._stages[stage].draw(n, progress).slots for stage, n in enumerate(counts) if n)
        return Draw(np.concatenate([own, *matches]))


@dataclass(frozen=True)
class Priorities:
    exponent: float = 0.5
    correction: float = 0.4
    """The exponent of the importance weights at the start. It rises to 1."""
    bonus: float = 0.001
    demonstration_bonus: float = 1.0
    """These two are added to a decision's error."""


class Prioritized(Sampler):
    """By how wrong the network last was about each decision (Schaul 2016), times its weight."""

    def __init__(self, replay: Replay, rng: np.random.Generator, priorities: Priorities) -> None:
        super().__init__(replay, rng)
        self._priorities, self._tree, self._highest = priorities, SumTree(replay.capacity), 1.0
        self._admit(np.arange(replay.filled))
        replay.watchers.append(self._admit)
        self.size = Demonstrated(replay, rng).size

    def _admit(self, slots: Indices) -> None:
        self._tree[slots] = self._highest * self.replay.weights[slots] * self.replay.ready[slots]

    def draw(self, count: int, progress: float) -> Draw:
        slots = self._tree.find((np.arange(count) + self.rng.random(count)) / count)
        priorities, start = self._tree[slots] / self.replay.weights[slots], self._priorities.correction
        importance = (priorities / priorities.min()) ** -(start + (1 - start) * progress)
        return Draw(slots, importance.astype(np.float32))

    def update(self, slots: Indices, errors: Weights) -> None:
        settings, is_demonstrated = self._priorities, slots < self.replay.demonstrated
        bonuses = np.where(is_demonstrated, settings.demonstration_bonus, settings.bonus)
        priorities = (np.abs(errors) + bonuses) ** settings.exponent
        self._highest = max(self._highest, priorities.max())
        self._tree[slots] = priorities * self.replay.weights[slots]
