"""Cloning with a memory that is carried from each sequence to the next."""

import numpy as np
import torch

from orebench.agents import runtime
from orebench.agents.data.augment import Augmentation, augmented
from orebench.agents.data.pool import Lottery
from orebench.agents.data.replay import Replay
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses.imitation import cloning_loss
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.sequence import SequencePolicy


class SequenceCloning:
    """Each row plays an episode from its start. The lower its later weights, the sooner it is left."""

    def __init__(
        self,
        policy: SequencePolicy,
        replay: Replay,
        length: int,
        rng: np.random.Generator,
        augmentations: tuple[Augmentation, ...],
    ) -> None:
        self._policy, self._replay, self._length = policy, replay, length
        self._rng, self._augmentations, self._device = rng, augmentations, str(policy.action.weight.device)
        slots = np.arange(replay.demonstrated)
        self._starts = slots[replay.before[slots] == slots]
        episodes = np.split(replay.weights[slots], self._starts[1:])
        self._survival = np.concatenate([np.minimum.accumulate(weights) for weights in episodes])
        self._lottery = Lottery(self._survival[self._starts], rng)
        self.size = Lottery(self._survival, rng).size / length
        self._next, self._stamina = np.empty(0, np.intp), np.empty(0)
        self._finished, self._memory = np.empty(0, np.bool), torch.empty(0)

    def __call__(self, count: int, progress: float) -> Terms:
        replay, policy = self._replay, self._policy
        self._restart(count)
        path, real = replay.walk(self._next, self._length)
        self._next, self._finished = path[-1], ~real[-1] | (self._survival[path[-1]] < self._stamina)
        real = real[: min(self._length, real.sum(0).max())]
        slots = path[: len(real)][real]
        emphasis = (replay.weights[slots] / self._survival[slots]).astype(np.float32)
        mask, actions, holds, weights = runtime.tensors(
            self._device, real, replay.actions[slots], replay.holds[slots], emphasis
        )
        inputs = Inputs.of(augmented(replay.seen(slots), self._augmentations, self._rng), self._device)
        hidden, memory = policy.core(inputs, mask, self._memory)
        self._memory = memory.detach().clone()
        terms = {"action_loss": weights * cloning_loss(policy.action(hidden), actions)}
        if policy.chosen_skip:
            terms["skip_loss"] = cloning_loss(policy.hold_logits(hidden, actions), holds - 1)
        return terms

    def _restart(self, count: int) -> None:
        if len(self._next) != count:
            self._next, self._stamina = np.zeros(count, np.intp), np.zeros(count)
            self._finished = np.ones(count, np.bool)
            self._memory = torch.zeros((count, 2, self._policy.core.size), device=self._device)
        rows = np.flatnonzero(self._finished)
        self._next[rows], self._memory[rows] = self._starts[self._lottery.draw(len(rows))], 0
        self._stamina[rows] = self._survival[self._next[rows]] * self._rng.random(len(rows))
