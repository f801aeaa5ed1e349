"""A dataset in figures. No frame is decoded."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from orebench.demos.dataset import Dataset
from orebench.demos.spaces import Layout, Leaf

SAMPLED_STEPS, SAMPLED_EPISODES = 500_000, 1000
"""Beyond about so many, actions and items are counted in a random sample of the episodes."""

_MOST_CHOICES = 64


def summarise(dataset: Dataset) -> dict[str, Any]:
    """As data that strict JSON can hold."""
    lengths = dataset.lengths
    sample = _sample(lengths)
    seen, done = Layout(dataset.observation_space), Layout(dataset.action_space)
    actions = [done.flatten(dataset[position].actions) for position in sample]
    return {
        "env": dataset.env,
        "versions": dataset.versions,
        "source": dataset.source,
        "metadata": dataset.metadata,
        "episodes": len(dataset),
        "steps": int(lengths.sum()),
        "terminated": sum(episode.terminated for episode in dataset),
        "bytes": sum(file.stat().st_size for file in dataset.path.iterdir() if file.is_file()),
        "length": _spread(lengths),
        "return": _spread(dataset.returns),
        "observations": {leaf.name: _form(leaf) for leaf in seen.leaves},
        "sampled_episodes": len(sample),
        "actions": {
            leaf.name: _form(leaf) | _use(leaf, [each[place] for each in actions])
            for place, leaf in enumerate(done.leaves)
        },
        "items": _items(dataset, sample, seen),
    }


def _sample(lengths: NDArray[np.int64]) -> list[int]:
    wanted = math.ceil(len(lengths) * SAMPLED_STEPS / max(int(lengths.sum()), 1))
    return sorted(
        np.random.default_rng(0).permutation(len(lengths))[: min(wanted, SAMPLED_EPISODES)].tolist()
    )


def _spread(values: NDArray[Any]) -> dict[str, float] | None:
    if not (values := values[np.isfinite(values)].astype(np.float64)).size:
        return None
    names = "mean", "std", "min", "lower_quartile", "median", "upper_quartile", "max"
    figures = values.mean(), values.std(), *np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    return dict(zip(names, map(float, figures), strict=True))


def _form(leaf: Leaf) -> dict[str, Any]:
    return {"shape": list(leaf.shape), "dtype": leaf.dtype.name}


def _use(leaf: Leaf, parts: Sequence[NDArray[Any]]) -> dict[str, Any]:
    """A choice's share of the steps for each value. For numbers, their range and how often all are zero."""
    if not sum(part.size for part in parts):
        return {}
    values, space = np.concatenate(parts), leaf.space
    if isinstance(space, Discrete) and space.n <= _MOST_CHOICES:
        choices = range(int(space.start), int(space.start + space.n))
        names = getattr(space, "names", map(str, choices))
        return {"shares": {name: float(np.mean(values == n)) for name, n in zip(names, choices, strict=True)}}
    use = {"zero": float(np.mean(~values.reshape(len(values), -1).any(axis=1)))}
    if (finite := values[np.isfinite(values)]).size:
        use |= {"min": float(finite.min()), "max": float(finite.max()), "std": float(finite.std(dtype=float))}
    return use


def _items(dataset: Dataset, sample: list[int], seen: Layout) -> dict[str, float]:
    """For each item of an inventory, the share of episodes that ever held it."""
    places = {leaf.keys[1]: at for at, leaf in enumerate(seen.leaves) if leaf.keys[:-1] == ("inventory",)}
    if not (places and sample):
        return {}
    each_leaves = (seen.flatten(dataset[position].observations) for position in sample)
    shares = np.mean([[np.any(leaves[at]) for at in places.values()] for leaves in each_leaves], axis=0)
    return dict(sorted(zip(map(str, places), shares.tolist(), strict=True), key=lambda pair: -pair[1]))
