"""Actions on their way to a simulator: the entry's side casts them, and the referee's checks a copy."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from orebench.demos.spaces import Layout, Leaf
from orebench.kit.shared import Buffers


class ActionError(ValueError):
    """An action that cannot be played."""


def _bounds(leaf: Leaf) -> tuple[Any, Any]:
    space = leaf.space
    if isinstance(space, spaces.Box):
        uniform = (
            space.low.size and (space.low == space.low.min()).all() and (space.high == space.high.max()).all()
        )
        return (space.low.min(), space.high.max()) if uniform else (space.low, space.high)
    if isinstance(space, spaces.MultiBinary):
        return np.int8(0), np.int8(1)
    return space.start, space.start + (space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1


def _collect(space: Space[Any], action: Any, leaves: list[Any]) -> None:
    """Append the leaves of `action`, with None for each that is left out."""
    if isinstance(space, spaces.Dict):
        if not isinstance(action, Mapping):
            keys = ", ".join(map(repr, space))
            raise ActionError(f"The action must be a dict with the keys {keys}, not {type(action).__name__}.")
        for key in action.keys() - space.spaces.keys():
            choices = difflib.get_close_matches(str(key), space.spaces, n=1) or space.spaces
            raise ActionError(
                f"The action has no key {key!r}. Did you mean {' or '.join(map(repr, choices))}?"
            )
        for key, child in space.spaces.items():
            if key in action:
                _collect(child, action[key], leaves)
            elif len(space) > 1 and not isinstance(child, spaces.Dict | spaces.Tuple):
                leaves.append(None)
            else:
                raise ActionError(f"The action lacks the key {key!r}.")
    elif isinstance(space, spaces.Tuple):
        if not isinstance(action, Sequence) or len(action) != len(space):
            raise ActionError(f"The action must be a tuple of {len(space)} parts.")
        for child, part in zip(space, action, strict=True):
            _collect(child, part, leaves)
    elif action is None:
        raise ActionError("The action is None.")
    else:
        leaves.append(action)


def _numbers(leaf: Leaf, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ActionError(f"The action's {leaf.name!r} is not an array: {error}") from None
    if array.dtype.kind == "U" and (names := getattr(leaf.space, "names", None)):
        for unknown in set(array.ravel().tolist()) - set(names):
            raise ActionError(f"The action's {leaf.name!r} cannot be {unknown!r}, only {', '.join(names)}.")
        return np.asarray(np.equal.outer(array, names).argmax(-1) + leaf.space.start)
    if array.dtype.kind not in "biuf":
        raise ActionError(f"The action's {leaf.name!r} must hold numbers, not {array.dtype}.")
    return array


def exact_leaves(layout: Layout, action: Any) -> list[NDArray[Any]]:
    """One action, with zero for the keys left out. Real numbers are clipped, and whole ones must be valid."""
    values: list[Any] = []
    _collect(layout.space, action, values)
    arrays = []
    for leaf, value in zip(layout.leaves, values, strict=True):
        given = np.zeros(leaf.shape) if value is None else _numbers(leaf, value)
        if given.shape != leaf.shape:
            raise ActionError(f"The action's {leaf.name!r} has the shape {given.shape}, not {leaf.shape}.")
        array = _finite(leaf, np.clip(given.astype(np.float64), *_bounds(leaf)), None).astype(leaf.dtype)
        if value is not None and leaf.dtype.kind != "f" and (array != given).any():
            raise ActionError(f"The action's {leaf.name!r} is {value}, which is not in {leaf.space}.")
        arrays.append(array)
    return arrays


class ActionPort:
    """Either end of the action arrays in `buffers`."""

    def __init__(self, buffers: Buffers) -> None:
        self._layout = buffers.action_layout
        self._fields = [
            (leaf, buffer, *_bounds(leaf))
            for leaf, buffer in zip(self._layout.leaves, buffers.actions, strict=True)
        ]

    def write(self, actions: Any, *, batched: bool = True, playing: NDArray[Any] | None = None) -> None:
        """Cast `actions` into the buffers. Of a dict with several keys, those left out are zero."""
        values: list[Any] = []
        _collect(self._layout.space, actions, values)
        for (leaf, buffer, low, high), value in zip(self._fields, values, strict=True):
            if value is None:
                buffer[...] = 0
                continue
            array, shape = _numbers(leaf, value), buffer.shape if batched else leaf.shape
            if array.shape != shape:
                raise ActionError(f"The action's {leaf.name!r} has the shape {array.shape}, not {shape}.")
            if array.dtype != leaf.dtype:
                # A cast would wrap large numbers around, and hide a NaN in an integer.
                array = np.clip(array.astype(np.float64).reshape(buffer.shape), low, high)
                if leaf.dtype.kind != "f":
                    array = _finite(leaf, array, playing)
            buffer[...] = array

    def read(self, playing: NDArray[Any] | None = None) -> Any:
        """A clipped copy, which the entry cannot change. Only rows that are `playing` must be valid."""
        arrays = []
        for leaf, buffer, low, high in self._fields:
            array = np.minimum(np.maximum(buffer, low), high)
            if leaf.dtype.kind == "f" and not np.isfinite(array).all():
                array = np.clip(_finite(leaf, array, playing), low, high)
            arrays.append(array)
        return self._layout.unflatten(arrays)


def _finite(leaf: Leaf, array: NDArray[Any], playing: NDArray[Any] | None) -> NDArray[Any]:
    finite = np.isfinite(array)
    if not (finite if playing is None else finite[playing != 0]).all():
        raise ActionError(f"The action's {leaf.name!r} holds NaN, or an infinity that no bound clips.")
    return np.where(finite, array, 0)
