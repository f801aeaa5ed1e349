"""A `Layout` for the inner loop, which takes or makes all the leaves of a dict in one call."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from gymnasium import Space
from gymnasium.spaces import Dict

from orebench.demos.spaces import Layout
from orebench.disguise.packing import picker


class QuickLayout(Layout):
    def __init__(self, space: Space[Any]) -> None:
        super().__init__(space)
        paths = [(0, *leaf.keys) for leaf in self.leaves]  # From a tuple that holds the value.
        siblings = groupby(paths, lambda path: path[:-1])
        self._runs = [(parent, picker([path[-1] for path in run])) for parent, run in siblings]
        is_flat = isinstance(space, Dict) and [path[1:] for path in paths] == [(key,) for key in space]
        self._flat_keys = [path[1] for path in paths] if is_flat else None

    def flatten(self, value: Any) -> list[Any]:
        leaves: list[Any] = []
        root = (value,)
        try:
            for parent, pick in self._runs:
                node: Any = root
                for key in parent:
                    node = node[key]
                leaves += pick(node)
        except KeyError, IndexError, TypeError:
            return super().flatten(value)  # It names what is missing.
        return leaves

    def unflatten(self, leaves: Sequence[Any]) -> Any:
        if self._flat_keys is None:
            return super().unflatten(leaves)
        return dict(zip(self._flat_keys, leaves))  # noqa: B905
