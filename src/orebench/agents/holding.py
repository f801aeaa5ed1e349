"""Committing to an action for several steps.

Sampling anew at every step breaks long holds: an action kept with chance 0.97 lasts 60 steps one time in six.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from orebench import kit
from orebench.agents import runtime
from orebench.agents.clustering import ActionTable
from orebench.agents.features import Observations, Rows
from orebench.agents.networks import HoldingNetwork


def hold_lengths(labels: NDArray[np.intp], first: NDArray[np.bool]) -> NDArray[np.intp]:
    """For each step, how many steps from it on have the same action, within its episode."""
    starts = first | (labels != np.roll(labels, 1))
    ends = np.append(np.flatnonzero(starts)[1:], len(labels))
    lengths: NDArray[np.intp] = ends[starts.cumsum() - 1] - np.arange(len(labels))
    return lengths


class HoldingPolicy:
    """Samples an action and holds it for as long as the network is confident that it would last.

    A reward, or a change in the observation's vector, ends a hold early.
    """

    def __init__(
        self,
        task: kit.Task,
        network: HoldingNetwork,
        table: ActionTable,
        temperature: float,
        confidence: float,
    ) -> None:
        self._network, self._table, self._device = network.eval(), table, task.device
        self._temperature, self._confidence = temperature, confidence
        self._observations = Observations(task.observation_space)
        self._rng = np.random.default_rng(task.seed)
        self._actions = self._steps_left = np.empty(0, np.intp)
        self._vectors: Rows = np.empty(0, np.float32)

    def __call__(self, observations: Any, rewards: NDArray[Any], first: NDArray[np.bool]) -> Any:
        vectors = self._observations.vectors(observations)
        if len(first) != len(self._actions):
            self._actions = np.full(len(first), len(self._table))
            self._steps_left, self._vectors = np.zeros(len(first), np.intp), vectors
        self._actions[first] = len(self._table)
        events = (rewards > 0) | (vectors != self._vectors).any(1)
        rows = np.flatnonzero(first | events | (self._steps_left == 0))
        if len(rows):
            self._decide(rows, self._observations.images(observations, rows), vectors[rows])
        self._steps_left -= 1
        self._vectors = vectors
        return self._table[self._actions]

    @torch.inference_mode()
    def _decide(self, rows: NDArray[np.intp], images: NDArray[np.uint8], vectors: Rows) -> None:
        logits, hold_logits = self._network(
            *runtime.tensors(self._device, images, vectors, self._actions[rows])
        )
        noise = self._rng.gumbel(size=logits.shape)
        actions = (logits.cpu().numpy() + self._temperature * noise).argmax(1)
        lasts = hold_logits.sigmoid().cpu().numpy()[np.arange(len(rows)), actions] >= self._confidence
        self._actions[rows] = actions
        self._steps_left[rows] = np.max(lasts.cumprod(1) * self._network.shape.holds, axis=1, initial=1)
