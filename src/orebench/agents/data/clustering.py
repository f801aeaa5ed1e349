"""A short table of demonstrated actions that stands for all of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.agents.data.arrays import Indices, Mask, Rows, Weights
from orebench.agents.data.features import join, leaf_rows
from orebench.agents.data.kmeans import kmeans, nearest
from orebench.demos.spaces import Layout

_MOST_POINTS = 10_000  # K-means sees a weighted sample of this many distinct actions.
_EVENT_WEIGHT = 8.0


class ActionTable:
    """Actions of any space, looked up by index."""

    def __init__(self, layout: Layout, leaves: Sequence[NDArray[Any]]) -> None:
        self.layout, self.leaves = layout, list(leaves)

    def __len__(self) -> int:
        return len(self.leaves[0])

    def __getitem__(self, indices: NDArray[np.integer[Any]]) -> Any:
        return self.layout.unflatten([leaf[indices] for leaf in self.leaves])

    def take(self, indices: NDArray[np.integer[Any]]) -> ActionTable:
        return ActionTable(self.layout, [leaf[indices] for leaf in self.leaves])

    @staticmethod
    def joined(tables: Sequence[ActionTable]) -> ActionTable:
        columns = zip(*(table.leaves for table in tables), strict=True)
        return ActionTable(tables[0].layout, [np.concatenate(column) for column in columns])

    def distinct(self) -> Labelled:
        """Each action once."""
        parts = [np.ascontiguousarray(leaf).reshape(len(leaf), -1).view(np.uint8) for leaf in self.leaves]
        rows = np.concatenate(parts, axis=1)
        whole = rows.view(f"V{rows.shape[1]}")[:, 0]
        _, examples, labels = np.unique(whole, return_index=True, return_inverse=True)
        return Labelled(self.take(examples), labels)

    def points(self, repeats: Weights) -> Rows:
        """Each field scaled as a whole to unit variance: its geometry stays, and a rare one stands out."""
        parts = []
        for leaf, values in zip(self.layout.leaves, self.leaves, strict=True):
            rows, shares = leaf_rows(leaf, values), (repeats / repeats.sum()).astype(np.float32)
            rows -= shares @ rows
            rows /= np.sqrt(shares @ np.einsum("ij,ij->i", rows, rows)) or 1.0
            parts.append(rows)
        return parts[0] if len(parts) == 1 else join(parts, len(self))


class Labelled(NamedTuple):
    """A run of steps' actions, as a table and each step's place in it."""

    table: ActionTable
    labels: Indices

    def of_steps(self, steps: Mask) -> Labelled:
        used, labels = np.unique(self.labels[steps], return_inverse=True)
        return Labelled(self.table.take(used), labels)


def cluster_actions(played: Labelled, count: int, rng: np.random.Generator, eventful: Mask) -> Labelled:
    """At most `count` of the distinct actions that were `played`, and which of those stands for each step's.

    The table holds real actions, never averages: a mean of "keep still" and a few small turns would drift.
    Steps that are `eventful` weigh more, so that rare actions which matter keep centres of their own.
    """
    repeats = np.bincount(played.labels).astype(float)
    weights = np.bincount(played.labels, np.where(eventful, _EVENT_WEIGHT, 1.0))
    points = played.table.points(repeats)

    chances = inclusion_chances(weights, _MOST_POINTS)
    sample = np.flatnonzero(rng.random(len(points)) < chances)
    labels = nearest(points, kmeans(points[sample], weights[sample] / chances[sample], count, rng))
    used, labels = np.unique(labels, return_inverse=True)
    members = (np.flatnonzero(labels == label) for label in range(len(used)))
    chosen = [rows[_typical(points[rows], repeats[rows])] for rows in members]
    return Labelled(played.table.take(np.array(chosen)), labels[played.labels])


def cluster_groups(
    played: Labelled, groups: Indices, counts: Sequence[int], rng: np.random.Generator, eventful: Mask
) -> Labelled:
    """Clusters for each group of steps apart, in one table."""
    tables: list[ActionTable] = []
    labels = np.zeros(len(groups), np.intp)
    for group, count in enumerate(counts):
        if (steps := groups == group).any():
            table, own = cluster_actions(played.of_steps(steps), count, rng, eventful[steps])
            labels[steps] = own + sum(map(len, tables))
            tables.append(table)
    table, merged = ActionTable.joined(tables).distinct()
    return Labelled(table, merged[labels])


def inclusion_chances(weights: Weights, count: int) -> Weights:
    """Chances, in proportion to positive `weights` but at most 1, that sum to `count`."""
    if len(weights) <= count:
        return np.ones(len(weights))
    falling = np.sort(weights)[::-1]
    # If the first i are certain, the others share count - i by weight.
    scales = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    chances: Weights = np.minimum(1, weights * scales[np.argmax(scales * falling[:count] <= 1)])
    return chances


def _typical(points: Rows, repeats: Weights) -> int:
    """The member that makes up most of its cluster, or else the one nearest to the mean."""
    if 2 * repeats.max() >= repeats.sum():
        return int(repeats.argmax())
    return int(np.square(points - np.average(points, 0, repeats)).sum(1).argmin())
