"""Gymnasium spaces as JSON data, and their nested values as flat lists of arrays."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from numpy.typing import NDArray

type Keys = tuple[str | int, ...]
type _Template = int | dict[str, _Template] | tuple[_Template, ...]


class Enumeration(Discrete[np.int64]):
    """A restored `Discrete` whose values have names."""

    def __init__(self, names: Sequence[str], start: int = 0, dtype: Any = np.int64) -> None:
        super().__init__(len(names), start=start, dtype=dtype)
        self.names = tuple(names)


def describe(space: Space[Any]) -> dict[str, Any]:
    """`space` as data that strict JSON can hold. `restore` gives it back."""
    Layout(space)  # Names the field that cannot be described, if there is one.
    return _describe(space)


def _describe(space: Any) -> dict[str, Any]:
    if isinstance(space, Dict):
        return {"type": "Dict", "spaces": [[key, _describe(child)] for key, child in space.items()]}
    if isinstance(space, Tuple):
        return {"type": "Tuple", "spaces": [_describe(child) for child in space]}
    data = {"shape": [int(size) for size in space.shape], "dtype": space.dtype.name}
    if isinstance(space, Box):
        return {"type": "Box", **data, "low": _bound(space.low), "high": _bound(space.high)}
    if isinstance(space, Discrete):
        names = {"names": list(space.names)} if hasattr(space, "names") else {}
        return {"type": "Discrete", **data, "n": int(space.n), "start": int(space.start), **names}
    if isinstance(space, MultiDiscrete):
        return {"type": "MultiDiscrete", **data, "nvec": space.nvec.tolist(), "start": space.start.tolist()}
    return {"type": "MultiBinary", **data, "n": np.asarray(space.n).tolist()}


def _bound(values: NDArray[Any]) -> list[float | str]:
    """One value if all are equal, or else all in C order. JSON has no infinity, so that is a string."""
    flat = values.ravel()
    kept = flat[:1] if (flat == flat[:1]).all() else flat
    return [str(value) if abs(value) == np.inf else value for value in kept.tolist()]


def restore(data: dict[str, Any]) -> Space[Any]:
    """The space that `describe` turned into `data`."""
    match data["type"]:
        case "Dict":
            return Dict([(key, restore(child)) for key, child in data["spaces"]])
        case "Tuple":
            return Tuple(restore(child) for child in data["spaces"])
        case "Box":
            dtype, shape = np.dtype(data["dtype"]), tuple(data["shape"])
            low, high = (np.array(data[end], object).astype(dtype) for end in ("low", "high"))
            low, high = (np.full(shape, v[0]) if len(v) == 1 else v.reshape(shape) for v in (low, high))
            return Box(low, high, shape, dtype.type)
        case "Discrete" if "names" in data:
            return Enumeration(data["names"], data["start"], data["dtype"])
        case "Discrete":
            return Discrete(data["n"], start=data["start"], dtype=data["dtype"])
        case "MultiDiscrete":
            return MultiDiscrete(data["nvec"], data["dtype"], start=data["start"])
        case "MultiBinary":
            return MultiBinary(data["n"])
    raise ValueError(f"unknown kind of space: {data['type']!r}")


class Leaf(NamedTuple):
    """One array of a nested value."""

    keys: Keys
    space: Any
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def name(self) -> str:
        """The keys joined by slashes, such as "inventory/log". A bare space's only leaf is "value"."""
        return _name(self.keys)


def _name(keys: Keys) -> str:
    return "/".join(map(str, keys)) or "value"


class Layout:
    """The leaves of a space in a fixed order, worked out once so that flattening is cheap.

    Values may be single or batched: the structure is the same.
    """

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self.leaves: list[Leaf] = []
        self._lookups: list[tuple[int, str | int]] = []  # Node i + 1 is nodes[parent][key].
        self._leaf_nodes: list[int] = []
        self._template = self._visit(space, ())

    def _visit(self, space: Space[Any], keys: Keys) -> _Template:
        node = len(self._lookups)

        def child(key: str | int, subspace: Space[Any]) -> _Template:
            self._lookups.append((node, key))
            return self._visit(subspace, (*keys, key))

        if isinstance(space, Dict):
            return {key: child(key, subspace) for key, subspace in space.items()}
        if isinstance(space, Tuple):
            return tuple(child(key, subspace) for key, subspace in enumerate(space))
        if not isinstance(space, Box | Discrete | MultiDiscrete | MultiBinary):
            raise TypeError(
                f"field {_name(keys)!r} is a {type(space).__name__} space; only Box, Discrete, "
                "MultiDiscrete, MultiBinary, Dict and Tuple are supported"
            )
        self._leaf_nodes.append(node)
        self.leaves.append(Leaf(keys, space, tuple(map(int, space.shape or ())), np.dtype(space.dtype)))
        return len(self.leaves) - 1

    def flatten(self, value: Any) -> list[Any]:
        """The leaves of `value`, neither copied nor checked."""
        nodes = [value]
        try:
            for parent, key in self._lookups:
                nodes.append(nodes[parent][key])
        except KeyError, IndexError, TypeError:
            lacking = next(
                (leaf.name for leaf, n in zip(self.leaves, self._leaf_nodes, strict=True) if n >= len(nodes)),
                key,
            )
            raise ValueError(f"field {lacking!r} is missing") from None
        return [nodes[node] for node in self._leaf_nodes]

    def arrays(self, value: Any, batch: tuple[int, ...] = ()) -> list[NDArray[Any]]:
        """The leaves of `value`, cast to their spaces' dtypes, with shapes checked."""
        arrays = []
        for leaf, item in zip(self.leaves, self.flatten(value), strict=True):
            try:
                array = np.asarray(item, leaf.dtype)
            except (ValueError, TypeError, OverflowError) as error:
                raise ValueError(f"field {leaf.name!r} must hold {leaf.dtype} values: {error}") from None
            if array.shape != batch + leaf.shape:
                raise ValueError(f"field {leaf.name!r} has shape {array.shape}, not {batch + leaf.shape}")
            if array is not item and leaf.dtype.kind != "f" and not np.array_equal(array, item):
                raise ValueError(f"field {leaf.name!r} has values that {leaf.dtype} cannot hold")
            arrays.append(array)
        return arrays

    def unflatten(self, leaves: Sequence[Any]) -> Any:
        """The nested value whose leaves these are."""
        return _fill(self._template, leaves)

    def map(self, function: Callable[[Any], Any], value: Any) -> Any:
        """`value` with `function` applied to each leaf."""
        return self.unflatten([function(leaf) for leaf in self.flatten(value)])


def _fill(template: _Template, leaves: Sequence[Any]) -> Any:
    if isinstance(template, dict):
        return {key: leaves[t] if isinstance(t, int) else _fill(t, leaves) for key, t in template.items()}
    if isinstance(template, tuple):
        return tuple(_fill(child, leaves) for child in template)
    return leaves[template]
