"""A short table of demonstrated actions that stands for all of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.agents.features import Rows, join, leaf_rows
from orebench.agents.kmeans import Weights, kmeans, nearest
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


def cluster_actions(
    actions: ActionTable, count: int, rng: np.random.Generator, eventful: NDArray[np.bool]
) -> tuple[ActionTable, NDArray[np.intp]]:
    """At most `count` of the `actions`, and which of those stands for each action.

    The table holds real actions, never averages: a mean of "keep still" and a few small turns would drift.
    Steps that are `eventful` weigh more, so that rare actions which matter keep centres of their own.
    """
    examples, which = _distinct(actions.leaves)
    distinct = actions.take(examples)
    repeats = np.bincount(which).astype(float)
    weights = np.bincount(which, np.where(eventful, _EVENT_WEIGHT, 1.0))
    points = _standardised(distinct, repeats)

    chances = inclusion_chances(weights, _MOST_POINTS)
    sample = np.flatnonzero(rng.random(len(points)) < chances)
    labels = nearest(points, kmeans(points[sample], weights[sample] / chances[sample], count, rng))
    used, labels = np.unique(labels, return_inverse=True)
    members = (np.flatnonzero(labels == label) for label in range(len(used)))
    chosen = [rows[_typical(points[rows], repeats[rows])] for rows in members]
    return distinct.take(np.array(chosen)), labels[which]


def inclusion_chances(weights: Weights, count: int) -> Weights:
    """Chances, in proportion to positive `weights` but at most 1, that sum to `count`."""
    if len(weights) <= count:
        return np.ones(len(weights))
    falling = np.sort(weights)[::-1]
    # If the first i are certain, the others share count - i by weight.
    scales = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    chances: Weights = np.minimum(1, weights * scales[np.argmax(scales * falling[:count] <= 1)])
    return chances


def _distinct(leaves: Sequence[NDArray[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """One step for each distinct action, and each step's place among those."""
    parts = [np.ascontiguousarray(leaf).reshape(len(leaf), -1).view(np.uint8) for leaf in leaves]
    rows = np.concatenate(parts, axis=1)
    _, examples, which = np.unique(
        rows.view(f"V{rows.shape[1]}")[:, 0], return_index=True, return_inverse=True
    )
    return examples, which


def _standardised(actions: ActionTable, repeats: Weights) -> Rows:
    """Each field scaled as a whole to unit variance: its geometry stays, and a rarely used one stands out."""
    parts = []
    for leaf, values in zip(actions.layout.leaves, actions.leaves, strict=True):
        rows = leaf_rows(leaf, values)
        centred = rows - np.average(rows, 0, repeats).astype(np.float32)
        spread = float(np.sqrt(np.average(np.square(centred).sum(1), weights=repeats)))
        parts.append(centred / (spread or 1.0))
    return join(parts, len(actions))


def _typical(points: Rows, repeats: Weights) -> int:
    """The member that makes up most of its cluster, or else the one nearest to the mean."""
    if 2 * repeats.max() >= repeats.sum():
        return int(repeats.argmax())
    return int(np.square(points - np.average(points, 0, repeats)).sum(1).argmin())
