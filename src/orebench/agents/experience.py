"""Demonstrations in memory, and how often to train on each of their steps."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orebench import kit
from orebench.agents.clustering import ActionTable, inclusion_chances
from orebench.agents.features import Observations, Rows
from orebench.demos.spaces import Layout

# A small share of what a core can decode, so that reading leaves most of the time for training.
_STEPS_READ_PER_SECOND_LEFT = 8_000


@dataclass(frozen=True)
class Sampling:
    """Which steps to train on. A step where the demonstrator changed its action has weight 1."""

    event_weight: float = 3.0
    """Multiplies the weight of steps that earn a reward or change the observation's vector."""
    early_weight: float = 1.0
    """Weights fall as (1 + rewards earned) to minus this power, since late stages need the early ones."""
    memory_share: float = 0.5
    """Of `task.memory`, for frames. If they do not all fit, the heavier steps are likelier to be kept."""


class Pool:
    """Steps with their observations decoded, to be drawn by weight."""

    def __init__(
        self, images: NDArray[np.uint8], vectors: Rows, steps: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> None:
        self.images, self.vectors, self.steps, self.weights = images, vectors, steps, weights
        self._cumulative = weights.cumsum()
        self.effective_size = float(weights.sum() ** 2 / np.square(weights).sum())
        """How many equally weighted steps these are worth."""

    def sample(
        self, count: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.uint8], Rows, NDArray[np.intp]]:
        """Images, vectors, and the steps that they are."""
        rows = self._cumulative.searchsorted(rng.random(count) * self._cumulative[-1])
        return self.images.take(rows, axis=0), self.vectors[rows], self.steps[rows]


class Experience:
    """As many episodes as memory and time allow, end to end, without their frames."""

    def __init__(self, task: kit.Task, sampling: Sampling, rng: np.random.Generator) -> None:
        self._task, self._sampling, self._rng = task, sampling, rng
        self._observations, layout = Observations(task.observation_space), Layout(task.action_space)
        self._episodes: list[int] = []
        vectors, actions, rewards, eventful = [], [], [], []
        # Joining and clustering copy these arrays a few times over.
        bytes_left, steps_left = task.memory / 32, task.seconds_left * _STEPS_READ_PER_SECOND_LEFT
        for position in rng.permutation(len(task.demos)).tolist():
            if not len(episode := task.demos[position]):
                continue
            self._episodes.append(position)
            seen = self._observations.vectors(episode.observations)
            vectors.append(seen[:-1])
            actions.append(layout.flatten(episode.actions))
            rewards.append(episode.rewards)
            eventful.append((episode.rewards > 0) | (seen[1:] != seen[:-1]).any(1))
            bytes_left -= seen.nbytes + sum(leaf.nbytes for leaf in actions[-1])
            steps_left -= len(episode)
            if min(bytes_left, steps_left) <= 0:
                break
        if not self._episodes:
            raise ValueError("This entry learns from demonstrations, and the round has none.")
        self.vectors, self.eventful = np.concatenate(vectors), np.concatenate(eventful)
        self.actions = ActionTable(layout, [np.concatenate(parts) for parts in zip(*actions, strict=True)])
        self.first = np.concatenate([np.arange(len(each)) == 0 for each in rewards])
        self._rewards_before = np.concatenate([np.cumsum(each > 0) - (each > 0) for each in rewards])

    def pool(self, labels: NDArray[np.intp], longest_hold: int) -> Pool:
        """Weigh steps as a policy that holds its actions meets them, and decode those that fit in memory."""
        decides = self.first | (labels != np.roll(labels, 1)) | np.roll(self.eventful, 1)
        weights = np.where(decides, 1.0, 1 / longest_hold)
        weights *= np.where(self.eventful, self._sampling.event_weight, 1.0)
        weights *= (1.0 + self._rewards_before) ** -self._sampling.early_weight

        shape = self._useful_image_shape()
        room = self._task.memory * self._sampling.memory_share / (math.prod(shape) + self.vectors[0].nbytes)
        chances = inclusion_chances(weights, max(1, int(room)))
        # Evenly spaced draws keep exactly as many steps as there is room for.
        steps = np.flatnonzero(np.diff(np.floor(chances.cumsum() + self._rng.random()), prepend=0))
        return Pool(self._images(steps, shape), self.vectors[steps], steps, (weights / chances)[steps])

    def _useful_image_shape(self) -> tuple[int, ...]:
        """Empty if there is no image, or if it never changes, as a black `pov` does not."""
        if shape := self._observations.image_shape:
            episodes = (self._task.demos[position] for position in self._episodes[:8])
            looks = [
                self._observations.images(e.observations, np.linspace(0, len(e), 16, dtype=np.intp))
                for e in episodes
            ]
            if any((images != looks[0][0]).any() for images in looks):
                return shape
        return 0, 0, 0

    def _images(self, steps: NDArray[np.intp], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        images = np.empty((len(steps), *shape), np.uint8)
        starts = np.flatnonzero(self.first)
        edges = [*steps.searchsorted(starts), len(steps)]
        for i, position in enumerate(self._episodes if images.size else []):
            rows, observations = slice(edges[i], edges[i + 1]), self._task.demos[position].observations
            images[rows] = self._observations.images(observations, steps[rows] - starts[i])
        return images
