"""Finding by trial which of several experts gets through each stage soonest."""

import numpy as np

from orebench.agents.acting.choosers import Route
from orebench.agents.data.arrays import Indices, Mask, Weights
from orebench.agents.data.replay import Replay
from orebench.agents.networks.encoder import Inputs


class Tournament:
    """A route that tries `candidates` experts in each stage, by Thompson sampling.

    Expert c of stage s has the index s * candidates + c. A trial lasts until the meta-policy names another
    stage, or for `patience` decisions. A candidate's merit is the rewards earned for each decision made.
    """

    def __init__(
        self, meta_policy: Route, stages: int, candidates: int, patience: int, rng: np.random.Generator
    ) -> None:
        self._meta_policy, self._patience, self._rng = meta_policy, patience, rng
        self.rewards, self.decisions = np.zeros((2, stages, candidates))
        self._trials: dict[int, tuple[int, int, int]] = {}
        """Each row's stage, candidate, and decisions left."""

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Indices:
        stages, experts = self._meta_policy(inputs, rows, first), []
        for row, stage, is_first in zip(rows.tolist(), stages.tolist(), first.tolist(), strict=True):
            before, candidate, left = self._trials.get(row, (stage, 0, 0))
            if is_first or before != stage or not left:
                candidate, left = self._draw(stage), self._patience
            self._trials[row] = stage, candidate, left - 1
            experts.append(stage * self.rewards.shape[1] + candidate)
        return np.array(experts)

    def watch(self, replay: Replay) -> None:
        """Keep score of the decisions in it, as their outcomes become known."""

        def record(slots: Indices) -> None:
            slots = slots[replay.ready[slots]]
            experts = replay.notes["expert"][slots]
            np.add.at(self.decisions.reshape(-1), experts, 1)
            np.add.at(self.rewards.reshape(-1), experts, replay.rewards[slots] > 0)

        replay.watchers.append(record)

    def _posterior(self) -> tuple[Weights, Weights]:
        """Of each candidate's rate, as a gamma distribution. The prior is one reward at the stage's rate."""
        rates = (self.rewards.sum(1, keepdims=True) + 1) / (self.decisions.sum(1, keepdims=True) + 1)
        return self.rewards + 1, self.decisions + 1 / rates

    def _draw(self, stage: int) -> int:
        rewards, decisions = self._posterior()
        return int((self._rng.gamma(rewards[stage]) / decisions[stage]).argmax())

    def winners(self) -> Indices:
        """For each stage. The first candidate stands unless another is clearly better."""
        rewards, decisions = self._posterior()
        doubts = np.sqrt(rewards) * (np.arange(rewards.shape[1]) > 0)
        winners: Indices = ((rewards - doubts) / decisions).argmax(1)
        return winners
