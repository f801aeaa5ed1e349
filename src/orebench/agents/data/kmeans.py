"""Weighted K-means, with greedy k-means++ starts."""

import numpy as np

from orebench.agents.data.arrays import Indices, Rows, Weights

_CHUNK = 16_384  # Points whose distances are in memory at once.
_CANDIDATES = 6
_ROUNDS = 30


def squared_distances(points: Rows, centres: Rows) -> Rows:
    """Shaped (points, centres)."""
    distances: Rows = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    np.maximum(distances, 0, out=distances)
    return distances


def nearest(points: Rows, centres: Rows) -> Indices:
    """The index of each point's nearest centre."""
    chunks = np.array_split(points, len(points) // _CHUNK + 1)
    return np.concatenate([squared_distances(chunk, centres).argmin(1) for chunk in chunks])


def kmeans(points: Rows, weights: Weights, count: int, rng: np.random.Generator, restarts: int = 3) -> Rows:
    """The best of `restarts` sets of at most `count` centres. Pass equal points once, with summed weight."""
    if len(points) <= count:
        return points.copy()
    tries = [_refine(points, weights, _start(points, weights, count, rng)) for _ in range(restarts)]
    return min(tries, key=lambda c: weights @ np.square(points - c[nearest(points, c)]).sum(1))


def _start(points: Rows, weights: Weights, count: int, rng: np.random.Generator) -> Rows:
    chosen = [rng.choice(len(points), p=weights / weights.sum())]
    distances = squared_distances(points, points[chosen])[:, 0]
    while len(chosen) < count and (pull := weights * distances).any():
        candidates = rng.choice(len(points), _CANDIDATES, p=pull / pull.sum())
        after = np.minimum(distances[:, None], squared_distances(points, points[candidates]))
        best = (weights @ after).argmin()
        chosen.append(candidates[best])
        distances = after[:, best]
    return points[chosen]


def _refine(points: Rows, weights: Weights, centres: Rows) -> Rows:
    weighted_axes = np.ascontiguousarray(points.T) * weights
    labels = np.full(len(points), -1)
    for _ in range(_ROUNDS):
        before, labels = labels, nearest(points, centres)
        if np.array_equal(before, labels):
            break
        mass = np.bincount(labels, weights, len(centres))
        sums = np.stack([np.bincount(labels, axis, len(centres)) for axis in weighted_axes], axis=1)
        centres = (sums[mass > 0] / mass[mass > 0, None]).astype(np.float32)
    return centres
