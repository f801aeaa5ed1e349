"""A dataset as the page wants it: a page of episodes or a run of steps at a time, whatever its size."""

import json
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from orebench import demos
from orebench.demos.spaces import Layout, Leaf

RUN, PAGE = 64, 100
_MOST_NUMBERS, _LONGEST_SIDE = 256, 256

ORDERS: dict[str, Callable[[demos.Dataset], NDArray[Any]]] = {
    "recorded": lambda dataset: dataset.indices,
    "best": lambda dataset: -dataset.returns,
    "worst": lambda dataset: dataset.returns,
    "longest": lambda dataset: -dataset.lengths,
    "shortest": lambda dataset: dataset.lengths,
}


class Reel:
    def __init__(self, dataset: demos.Dataset) -> None:
        self._dataset = dataset
        self._seen, self._done = Layout(dataset.observation_space), Layout(dataset.action_space)
        self._open = lru_cache(4)(lambda position: dataset[position])  # An episode keeps its small fields.

    def description(self) -> dict[str, Any]:
        dataset = self._dataset
        fields = [_describe(leaf, "observation") for leaf in self._seen.leaves]
        fields += [_describe(leaf, "action") for leaf in self._done.leaves]
        facts = {"env": dataset.env, "source": dataset.source, "notes": _notes(dataset.metadata)}
        return facts | {"episodes": len(dataset), "fields": fields, "run": RUN, "page": PAGE}

    def listing(self, order: str, start: int) -> list[dict[str, Any]]:
        positions = np.argsort(ORDERS[order](self._dataset), stable=True)
        return [*map(self._entry, positions[start : start + PAGE].tolist())]

    def _entry(self, position: int) -> dict[str, Any]:
        try:
            episode = self._dataset[position]
            total = float(episode.rewards.sum())
        except demos.DatasetError:
            return {"position": position}  # Choosing it shows what is wrong.
        return {"position": position, "index": episode.index, "steps": len(episode), "total": total}

    def episode(self, position: int) -> dict[str, Any]:
        episode = self._open(position)
        facts = {"index": episode.index, "terminated": episode.terminated, "notes": _notes(episode.metadata)}
        return facts | {"rewards": episode.rewards.tolist()}

    def steps(self, position: int, start: int) -> bytes:
        """For each field in turn, `RUN` steps: RGBA pictures, or float64 numbers. Zeros follow the end."""
        episode = self._open(position)
        arrays = self._seen.flatten(episode.observations) + self._done.flatten(episode.actions)
        parts = []
        for leaf, array in zip(self._seen.leaves + self._done.leaves, arrays, strict=True):
            shown = _shown(leaf, array[start : start + RUN])
            parts.append(np.pad(shown, [(0, RUN - len(shown))] + [(0, 0)] * (shown.ndim - 1)).tobytes())
        return b"".join(parts)


def _notes(metadata: dict[str, Any]) -> str:
    """As text, since a seed has more bits than a page's numbers."""
    shown = {name: value for name, value in metadata.items() if value not in (None, {})}
    return ", ".join(f"{name} {v if isinstance(v, str) else json.dumps(v)}" for name, v in shown.items())


def _is_picture(leaf: Leaf) -> bool:
    space = leaf.space
    return (
        isinstance(space, Box) and space.is_bounded() and len(leaf.shape) > 1 and math.prod(leaf.shape) > 16
    )


def _describe(leaf: Leaf, group: str) -> dict[str, Any]:
    shape = _shown(leaf, np.zeros((1, *leaf.shape), leaf.dtype)).shape[1:]
    field: dict[str, Any] = {"group": group, "name": leaf.name, "shape": shape}
    if isinstance(leaf.space, Discrete):
        names = getattr(leaf.space, "names", None)
        field |= {"names": names, "start": int(leaf.space.start), "choices": int(leaf.space.n)}
    return field


def _shown(leaf: Leaf, values: NDArray[Any]) -> NDArray[Any]:
    if not _is_picture(leaf):
        return values.reshape(len(values), math.prod(leaf.shape))[:, :_MOST_NUMBERS].astype("<f8")
    low, high = float(leaf.space.low.min()), float(leaf.space.high.max())
    if (low, high) != (0, 255):
        values = np.nan_to_num((values - low) * (255 / (high - low or 1))).clip(0, 255)
    while values.ndim > 4:
        values = values[:, -1]  # the newest of a stack
    if values.ndim == 3:
        values = values[..., None]
    elif values.shape[3] > 4 or (values.shape[1] == 3 and high != 255):
        # Three planes are shown as colours. More are a stack of grey frames.
        values = np.moveaxis(values if values.shape[1] == 3 else values[:, -1:], 1, 3)
    stride = math.ceil(max(values.shape[1:3]) / _LONGEST_SIDE)
    values = values[:, ::stride, ::stride, : 3 if values.shape[3] >= 3 else 1]
    rgba = np.full((*values.shape[:3], 4), 255, np.uint8)
    rgba[..., :3] = values
    return rgba
