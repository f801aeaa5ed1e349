"""Gym's spaces as MineRL had them, and the translation of values to and from ours."""

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from orebench.kit.minerl import log_once

type Shape = tuple[int, ...]


class Box(spaces.Box):
    def __init__(self, low: Any, high: Any, shape: Any = None, dtype: Any = np.float32) -> None:
        shape = np.broadcast_shapes(np.shape(low), np.shape(high)) if shape is None else tuple(shape)
        bounds = [np.broadcast_to(bound, shape) for bound in (low, high)]
        if np.dtype(dtype).kind in "iu":
            # Gym took bounds that the type cannot hold. As floats, the largest integers would overflow.
            least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
            bounds = [
                each if each.dtype == dtype else np.asarray(np.clip(each.astype(object), least, most), object)
                for each in bounds
            ]
        super().__init__(bounds[0].astype(dtype), bounds[1].astype(dtype), shape, dtype)

    @property
    def shape(self) -> Shape:
        return self._shape

    @shape.setter
    def shape(self, shape: Shape) -> None:
        self._shape = tuple(shape)

    def contains(self, x: Any) -> bool:
        array = np.asarray(x)
        return array.shape == self.shape and bool(((self.low <= array) & (array <= self.high)).all())

    def no_op(self, batch_shape: Shape = ()) -> Any:
        return np.zeros((*batch_shape, *self.shape), self.dtype)

    noop = no_op


class Discrete(spaces.Discrete[Any]):
    def __init__(self, n: int, start: int = 0) -> None:
        super().__init__(int(n), start=start)
        self.n = int(n)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return int(super().sample(mask, probability))

    def no_op(self, batch_shape: Shape = ()) -> Any:
        return np.zeros(batch_shape, np.int64) if batch_shape else 0

    noop = no_op


class Enum(Discrete):
    """Its values are strings. An index counts through them in sorted order, so "none" is seldom 0."""

    def __init__(self, *values: str, default: str | None = None) -> None:
        super().__init__(len(values))
        self.default = default or ("none" if "none" in values else values[0])
        self.values = np.array(sorted(values))
        self.value_map = {name: index for index, name in enumerate(sorted(values))}

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return str(self.values[super().sample(mask, probability)])

    def contains(self, x: Any) -> bool:
        return np.ndim(x) == 0 and str(x) in self.value_map

    def no_op(self, batch_shape: Shape = ()) -> Any:
        return np.full(batch_shape, self.default, self.values.dtype) if batch_shape else self.default

    noop = no_op

    def __getitem__(self, value: Any) -> int:
        return self.value_map[value] if isinstance(value, str) else range(self.n)[value]

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enum) and self.value_map == other.value_map

    def __repr__(self) -> str:
        return f"Enum({','.join(self.values)})"


class Dict(spaces.Dict):
    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        return OrderedDict(super().sample(mask, probability))

    def no_op(self, batch_shape: Shape = ()) -> dict[str, Any]:
        children: Mapping[str, Any] = self.spaces
        return OrderedDict((key, child.no_op(batch_shape)) for key, child in children.items())

    noop = no_op


def old_space(space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return Dict({key: old_space(child) for key, child in space.items()})
    if isinstance(space, spaces.Discrete):
        names: Sequence[str] = getattr(space, "names", ())
        return Enum(*names) if names else Discrete(int(space.n), int(space.start))
    return Box(space.low, space.high, space.shape, space.dtype) if isinstance(space, spaces.Box) else space


def translator(space: Space[Any], key: str = "") -> Callable[[Any], Any]:
    """Gives values of `space`, single or batched, the form that they had in MineRL."""
    if isinstance(space, spaces.Dict):
        children = [(name, translator(space[name], name)) for name in sorted(space)]
        return lambda value: OrderedDict([(name, child(value[name])) for name, child in children])
    if isinstance(space, spaces.Discrete) and hasattr(space, "names"):
        names = np.array(space.names)
        return lambda value: names[value - space.start]
    return (lambda value: value.astype(np.float64)) if key == "vector" else (lambda value: value)


def new_action(space: Any, action: Any) -> Any:
    """`space` is an old one. What cannot be translated is passed on, for the environment to refuse."""
    if type(action) is str or (type(action) is int and type(space) is Discrete):
        return action  # Most keys of a plain action, at every step.
    if type(space) is Dict and isinstance(action, Mapping):
        for key in action.keys() - space.spaces.keys():
            log_once(f"The action's key {key!r} is ignored, as the task has none such.")
        return {key: new_action(child, action[key]) for key, child in space.spaces.items() if key in action}
    array = np.asarray(action)
    if space.shape is None or array.size != math.prod(space.shape):
        return action
    array = array.reshape(space.shape)
    return space.values[array] if isinstance(space, Enum) and array.dtype.kind in "iu" else array
