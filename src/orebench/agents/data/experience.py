"""Episodes in memory, end to end, with their frames left on disk until they are asked for."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from orebench import kit
from orebench.agents.data.arrays import NO_IMAGE, Images, Indices, Mask, Rows, Weights
from orebench.agents.data.clustering import ActionTable, Labelled
from orebench.agents.data.features import Observations
from orebench.agents.data.sources import Place, Sampling, demonstrations, earned_before, random_play
from orebench.demos.spaces import Layout

# A small share of what a core can decode, so that reading leaves most of the time for training.
_STEPS_READ_PER_SECOND_LEFT = 8_000
_BYTES_A_STEP = 80
_PROGRAM_BYTES = 768 * 2**20  # PyTorch, a network and its activations.
_MOST_LEVELS = 16


class _Steps(NamedTuple):
    """One episode. Vectors and actions repeat a great deal, so each is kept once."""

    vectors: Rows
    changed: Mask
    played: Labelled
    rewards: Weights
    eventful: Mask
    earned: Weights
    rewarded: Indices
    terminated: Mask


class Experience:
    """As many episodes as memory and time allow. Each array has one value for each step."""

    def __init__(
        self, task: kit.Task, sampling: Sampling, rng: np.random.Generator, places: list[Place] | None = None
    ) -> None:
        self.task, self.sampling, self.rng = task, sampling, rng
        self._observations, self._layout = Observations(task.observation_space), Layout(task.action_space)
        self._places: list[Place] = []
        parts = []
        # Joining and clustering copy the actions a few times over.
        bytes_left = task.memory / 16
        steps_left = min(sampling.steps, task.seconds_left * _STEPS_READ_PER_SECOND_LEFT)
        for place in places or demonstrations(task, sampling, rng):
            self._places.append(place)
            parts.append(part := self._read(place))
            tables = part.vectors, *part.played.table.leaves
            bytes_left -= sum(table.nbytes for table in tables) + _BYTES_A_STEP * len(part.rewards)
            steps_left -= len(part.rewards)
            if min(bytes_left, steps_left) <= 0:
                break
        vectors, changed, played, rewards, eventful, earned, rewarded, terminated = zip(*parts, strict=True)
        self._vectors, self._which_vector = np.concatenate(vectors), np.concatenate(changed).cumsum() - 1
        self.rewards: Weights = np.concatenate(rewards)
        self.eventful: Mask = np.concatenate(eventful)
        """Whether the step earned a reward or changed the vector."""
        self.earned: Weights = np.concatenate(earned)
        self.terminated: Mask = np.concatenate(terminated)
        self.first: Mask = np.concatenate([np.arange(len(each)) == 0 for each in rewards])
        # Many rewards mark time and not stages, and would leave all the weight to the first few steps.
        levels = 1.0 + np.concatenate(rewarded)
        self.early_weights: Weights = levels ** -(sampling.early_weight * min(1, _MOST_LEVELS / levels.max()))
        table, merged = ActionTable.joined([each.table for each in played]).distinct()
        offsets = np.cumsum([0, *(len(each.table) for each in played[:-1])])
        labels = [merged[each.labels + offset] for each, offset in zip(played, offsets, strict=True)]
        self.played = Labelled(table, np.concatenate(labels))

    @classmethod
    def survey(cls, task: kit.Task, sampling: Sampling, rng: np.random.Generator) -> Experience:
        """Demonstrations, or else random play, to show which actions and observations there are."""
        return cls(task, sampling, rng, None if task.demos.steps else random_play(task))

    def __len__(self) -> int:
        return len(self.first)

    def _read(self, place: Place) -> _Steps:
        episode = place.open()
        rewards = episode.rewards
        rewarded = ((rewards > 0).cumsum() - (rewards > 0)) * place.has_stages
        count = int(np.sum(rewarded <= self.sampling.early * rewarded[-1]))
        vectors = self._observations.vectors(episode.observations)[: count + 1]
        changed = np.concatenate([[True], (vectors[1:] != vectors[:-1]).any(1)])
        actions = ActionTable(self._layout, [leaf[:count] for leaf in self._layout.flatten(episode.actions)])
        return _Steps(
            vectors=vectors[:-1][changed[:-1]],
            changed=changed[:-1],
            played=actions.distinct(),
            rewards=rewards[:count],
            eventful=(rewards[:count] > 0) | changed[1:],
            earned=earned_before(rewards[:count]) * place.has_stages,
            rewarded=rewarded[:count],
            terminated=(np.arange(count) == len(rewards) - 1) & episode.terminated,
        )

    @property
    def vector_size(self) -> int:
        return int(self._vectors.shape[1])

    @cached_property
    def image_shape(self) -> tuple[int, ...]:
        """Empty if there is no image, or if it never changes, as a black `pov` does not."""
        looks = [
            self._observations.images(each.observations, np.linspace(0, len(each.rewards), 16, dtype=np.intp))
            for each in map(Place.open, self._places[:8])
        ]
        varies = any((images != looks[0][0]).any() for images in looks)
        return self._observations.image_shape if varies else NO_IMAGE

    def room(self, extra: int = 0, share: float | None = None) -> int:
        """How many observations, with `extra` bytes each, fit in their own or another share of memory."""
        size = math.prod(self.image_shape) + self._vectors[0].nbytes + _BYTES_A_STEP + extra
        free = max(self.task.memory - _PROGRAM_BYTES, self.task.memory / 4)
        return max(1, int(free * (share or self.sampling.memory_share) / size))

    def vectors(self, steps: Indices) -> Rows:
        vectors: Rows = self._vectors[self._which_vector[steps]]
        return vectors

    def decode_images(self, steps: Indices, images: Images) -> None:
        """Fill `images` with those of the rising `steps`."""
        starts = np.flatnonzero(self.first)
        edges = [*steps.searchsorted(starts), len(steps)]
        for i, place in enumerate(self._places if images.size else []):
            if len(own := steps[edges[i] : edges[i + 1]] - starts[i]):
                images[edges[i] : edges[i + 1]] = self._observations.images(place.open().observations, own)

    def typical_vectors(self) -> tuple[Rows, Weights]:
        """The distinct vectors, and how much each weighs."""
        return self._vectors, np.bincount(self._which_vector, self.early_weights).astype(float)

    def stage_bounds(self, stages: int) -> tuple[float, ...]:
        """Accumulated rewards that many episodes pass through, evenly chosen to make at most `stages`."""
        arrivals = self.earned[(self.earned != np.roll(self.earned, 1)) & (self.earned > 0)]
        levels, visits = np.unique(arrivals, return_counts=True)
        common = levels[2 * visits >= visits.max(initial=0)]
        chosen = np.unique(np.arange(1, stages) * (len(common) + 1) // stages)
        return tuple(common[chosen[chosen > 0] - 1].tolist())
