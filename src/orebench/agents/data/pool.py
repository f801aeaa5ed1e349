"""Single demonstrated steps with their frames decoded, to be drawn by weight."""

from dataclasses import dataclass

import numpy as np

from orebench.agents.data.arrays import Images, Indices, Mask, Rows, Weights, run_positions
from orebench.agents.data.clustering import inclusion_chances
from orebench.agents.data.experience import Experience


class Lottery:
    """Draws indices in proportion to fixed weights."""

    def __init__(self, weights: Weights, rng: np.random.Generator) -> None:
        self._cumulative, self._rng = weights.cumsum(), rng
        self.size = float(weights.sum() ** 2 / np.square(weights).sum()) if len(weights) else 0.0
        """How many equally weighted items these are worth."""

    def draw(self, count: int) -> Indices:
        drawn: Indices = self._cumulative.searchsorted(self._rng.random(count) * self._cumulative[-1])
        return drawn


@dataclass
class Pool:
    images: Images
    vectors: Rows
    steps: Indices
    weights: Weights

    @classmethod
    def of(cls, data: Experience, weights: Weights, most: float = np.inf) -> Pool:
        """If not all steps fit, the heavier ones are likelier to be kept."""
        chances = inclusion_chances(weights, max(1, int(min(most, data.room()))))
        # Evenly spaced draws keep exactly as many steps as there is room for.
        steps = np.flatnonzero(np.diff(np.floor(chances.cumsum() + data.rng.random()), prepend=0))
        images = np.empty((len(steps), *data.image_shape), np.uint8)
        data.decode_images(steps, images)
        return cls(images, data.vectors(steps), steps, (weights / chances)[steps])


def holding_weights(data: Experience, labels: Indices, longest_hold: int) -> Weights:
    """Weighs steps as a policy that holds its actions meets them."""
    decides = data.first | (labels != np.roll(labels, 1)) | np.roll(data.eventful, 1)
    weights: Weights = np.where(decides, 1.0, 1 / longest_hold) * data.early_weights
    return weights * np.where(data.eventful, data.sampling.event_weight, 1.0)


def hold_lengths(labels: Indices, first: Mask) -> Indices:
    """For each step, how many steps from it on have the same action, within its episode."""
    ends = np.roll(first | (labels != np.roll(labels, 1)), -1)
    return run_positions(ends[::-1])[::-1] + 1
