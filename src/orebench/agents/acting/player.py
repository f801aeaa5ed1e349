"""Turning an agent's decisions, which may last several steps, into an action at every step."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from orebench.agents.agent import Agent
from orebench.agents.data.arrays import NO_IMAGE, Indices, Mask, Seen
from orebench.agents.data.features import Observations
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.lenses import Lens


class Choice(NamedTuple):
    actions: Indices
    holds: Indices | None = None
    """For how many steps. Without them, all rows decide together once in every `skip` steps."""
    notes: Mapping[str, NDArray[Any]] = MappingProxyType({})


type Chooser = Callable[[Inputs, Indices, Mask], Choice]
"""From what some rows know, which rows those are, and whether each has just begun an episode."""


class Turn(NamedTuple):
    rows: Indices
    seen: Seen
    actions: Indices
    holds: Indices
    notes: Mapping[str, NDArray[Any]]


class Player:
    """A `kit.Policy`. A reward, or a change in the observation's vector, ends a decision early."""

    def __init__(self, agent: Agent[Any], chooser: Chooser, lens: Lens | None = None) -> None:
        self.agent, self.chooser, self._lens = agent, chooser, lens
        self._observations = Observations(agent.task.observation_space)
        self._begin(0)

    def _begin(self, rows: int) -> None:
        shape = self.agent.shape
        self._clock, self._earned = 0, np.zeros(rows)
        self._actions, self._steps_left = np.full(rows, shape.actions), np.zeros(rows, np.intp)
        self._vectors = np.zeros((rows, shape.vector), np.float32)
        self._frames = np.zeros(
            (rows, shape.stack, *(self._lens.shape if self._lens else shape).image), np.uint8
        )

    def __call__(self, observations: Any, rewards: NDArray[Any], first: Mask) -> Any:
        self.decide(observations, rewards, first)
        return self.actions()

    def actions(self) -> Any:
        return self.agent.table[self._actions]

    def decide(self, observations: Any, rewards: NDArray[Any], first: Mask) -> Turn | None:
        """Call it once a step. Returns the decisions that were due, if any."""
        if len(first) != len(self._actions):
            self._begin(len(first))
        shape, vectors = self.agent.shape, self._observations.vectors(observations)
        self._earned += np.maximum(rewards, 0)
        self._earned[first], self._actions[first] = 0, shape.actions
        events = (rewards > 0) | (vectors != self._vectors).any(1)
        rows, turn = np.flatnonzero(first | events | (self._steps_left == 0)), None
        self._vectors = vectors
        if len(rows):
            seen = self._look(observations, rows, first[rows])
            with torch.no_grad():
                actions, holds, notes = self.chooser(
                    Inputs.of(seen, self.agent.task.device), rows, first[rows]
                )
            if holds is None:
                holds = np.full(len(rows), shape.skip - self._clock % shape.skip)
            self._actions[rows], self._steps_left[rows] = actions, holds
            turn = Turn(rows, seen, actions, holds, notes)
        self._steps_left -= 1
        self._clock += 1
        return turn

    def _look(self, observations: Any, rows: Indices, first: Mask) -> Seen:
        shape, vectors = self.agent.shape, self._vectors[rows]
        images = np.empty((len(rows), *NO_IMAGE), np.uint8)
        if shape.has_image:
            images = self._observations.images(observations, rows)
        if self._lens:
            images, vectors = self._lens.through(images, vectors, self.agent.task.device)
        frames = images[:, None]
        if shape.stack > 1:
            self._frames[rows[first]] = frames[first]
            self._frames[rows] = frames = np.concatenate([self._frames[rows, 1:], frames], axis=1)
        return Seen(frames, vectors, self._actions[rows], shape.stage_at(self._earned[rows]))
