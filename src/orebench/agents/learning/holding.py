"""Cloning actions, and how long each lasts."""

import numpy as np

from orebench.agents import runtime
from orebench.agents.data.arrays import Seen
from orebench.agents.data.augment import Augmentation, augmented
from orebench.agents.data.clustering import Labelled
from orebench.agents.data.experience import Experience
from orebench.agents.data.pool import Lottery, Pool, hold_lengths
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses.imitation import cloning_loss, hold_loss
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.holding import HoldingNetwork


class HoldCloning:
    def __init__(
        self,
        network: HoldingNetwork,
        data: Experience,
        clusters: Labelled,
        pool: Pool,
        augmentations: tuple[Augmentation, ...],
    ) -> None:
        self._network, self._pool, self._augmentations = network, pool, augmentations
        self._device, self._rng, self._lottery = data.task.device, data.rng, Lottery(pool.weights, data.rng)
        table, labels = clusters
        self._actions, self._lengths = labels[pool.steps], hold_lengths(labels, data.first)[pool.steps]
        self._previous = np.where(data.first, len(table), np.roll(labels, 1))[pool.steps]
        self.size = self._lottery.size

    def __call__(self, count: int, progress: float) -> Terms:
        rows, pool = self._lottery.draw(count), self._pool
        images = pool.images.take(rows, axis=0)[:, None]
        seen = Seen(images, pool.vectors[rows], self._previous[rows], np.zeros(count, np.intp))
        logits, hold_logits = self._network(
            Inputs.of(augmented(seen, self._augmentations, self._rng), self._device)
        )
        actions, lengths = runtime.tensors(self._device, self._actions[rows], self._lengths[rows])
        return {
            "action_loss": cloning_loss(logits, actions),
            "hold_loss": hold_loss(hold_logits, actions, lengths, self._network.holds),
        }
