"""Demonstrations as an agent that skips frames meets them: a table of actions, stages, and decisions."""

from dataclasses import dataclass

import numpy as np

from orebench.agents.data.arrays import Indices, Mask, Shape, run_positions
from orebench.agents.data.clustering import Labelled, cluster_groups
from orebench.agents.data.experience import Experience
from orebench.agents.data.kmeans import squared_distances
from orebench.agents.data.pool import hold_lengths


@dataclass(frozen=True)
class Framing:
    """How a task's steps and actions become an agent's decisions."""

    clusters: int = 64
    """At most this many distinct actions."""
    event_clusters: int = 0
    """Further ones, fitted only to the steps that earn a reward or change the observation's vector."""
    stages: int = 1
    """At most this many, by accumulated reward."""
    per_stage: bool = False
    """Each stage has its own `clusters`."""
    skip: int = 4
    """Steps that a decision lasts, unless a reward or a change in the vector ends it.

    It is 1 where demonstrated actions do not usually last twice as long, as in a maze.
    """
    chosen_skip: bool = False
    """The agent chooses how long each decision lasts, up to `skip`."""
    stack: int = 1
    """The number of decisions whose frames the agent sees."""


class Course:
    def __init__(self, data: Experience, framing: Framing) -> None:
        self.data, bounds = data, data.stage_bounds(framing.stages)
        stages = np.searchsorted(bounds, data.earned, "right")
        if framing.per_stage:
            groups, counts = stages, [framing.clusters] * (len(bounds) + 1)
        else:
            groups = (data.eventful & bool(framing.event_clusters)).astype(np.intp)
            counts = [framing.clusters, framing.event_clusters]
        self.table, labels = clusters = cluster_groups(data.played, groups, counts, data.rng, data.eventful)
        self._labels, self._stages = labels, stages

        is_held = np.median(hold_lengths(labels, data.first)) >= framing.skip
        skip = framing.skip if framing.chosen_skip or is_held else 1
        self.shape = Shape(data.image_shape, data.vector_size, len(self.table), bounds, skip, framing.stack)
        switches = labels != np.roll(labels, 1)
        # An action that brings about an event at once is a decision of its own, or skipping would lose it.
        cuts = data.first | np.roll(data.eventful, 1) | (switches & (framing.chosen_skip | data.eventful))
        starts = run_positions(cuts) % skip == 0
        self.steps: Indices = np.flatnonzero(starts)
        """At which each decision is made. The other arrays too have a value for each decision."""
        self.holds: Indices = np.diff(self.steps, append=len(data))
        self.actions = _middle_actions(clusters, self.steps, self.holds)
        self.stages: Indices = stages[self.steps]
        self.first: Mask = data.first[self.steps]

    def actions_of(self, stage: int) -> Mask:
        """Which of the table's actions the stage's demonstrations take."""
        return np.bincount(self._labels[self._stages == stage], minlength=len(self.table)) > 0

    def necessary_in(self, stage: int, most_repeats: float, least_share: float) -> Indices:
        """The actions that most episodes take in the stage, though each only a few times."""
        steps, count = self._stages == stage, len(self.table)
        episodes, labels = self.data.first.cumsum()[steps], self._labels[steps]
        users = np.bincount(np.unique(episodes * count + labels) % count, minlength=count)
        is_widespread = users >= least_share * len(np.unique(episodes))
        return np.flatnonzero(is_widespread & (np.bincount(labels, minlength=count) <= most_repeats * users))


def _middle_actions(clusters: Labelled, steps: Indices, holds: Indices) -> Indices:
    """Of the actions that each decision spans, the one nearest to all the others."""
    points = clusters.table.points(np.bincount(clusters.labels).astype(float))
    distances, actions = squared_distances(points, points), clusters.labels[steps]
    mixed = np.flatnonzero(
        np.maximum.reduceat(clusters.labels, steps) > np.minimum.reduceat(clusters.labels, steps)
    )
    offsets = np.arange(holds[mixed].max(initial=1))
    spanned = clusters.labels[steps[mixed, None] + np.minimum(offsets, holds[mixed, None] - 1)]
    costs = np.sum([distances[spanned, spanned[:, [i]]] * (i < holds[mixed, None]) for i in offsets], axis=0)
    actions[mixed] = spanned[np.arange(len(mixed)), costs.argmin(1)]
    return actions
