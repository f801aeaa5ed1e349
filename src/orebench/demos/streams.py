"""How the fields of two spaces are laid out as streams of fixed-size records."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box
from numpy.typing import NDArray

from orebench.demos.spaces import Layout, Leaf

type Bytes = NDArray[np.uint8]
"""Records of one stream, with each one's bytes along the last axis."""

FRAME_BYTES = 1024
"""A field with at least this many bytes a step counts as frames, and gets a stream to itself."""

# Steps in a block: enough to share most of their bytes, and few enough to decode a short stretch cheaply.
_FRAMES_RUN, _FIELDS_RUN, _REWARDS_RUN = 16, 128, 1024


class Stream:
    """One record a step, of the `leaves` at these places in their layout."""

    def __init__(self, name: str, leaves: dict[int, Leaf], run: int, extra: int) -> None:
        self.name, self.leaves, self.run = name, leaves, run
        self.extra = extra
        """Records beyond the episode's number of actions."""
        self.is_frames = run == _FRAMES_RUN
        self._names = [str(place) for place in leaves]
        formats = [(leaf.dtype.newbyteorder("<"), leaf.shape) for leaf in leaves.values()]
        self.size = max(1, sum(map(_size, leaves.values())))
        self._record = np.dtype({"names": self._names, "formats": formats, "itemsize": self.size})

    def block_count(self, steps: int) -> int:
        return -(-(steps + self.extra) // self.run)

    def pack(self, arrays: Sequence[NDArray[Any]], count: int) -> Bytes:
        """`arrays` has `count` values of every leaf of the layout."""
        if self.is_frames:
            (place,) = self.leaves
            records = np.ascontiguousarray(arrays[place], self._record[0].base)
        else:
            records = np.zeros(count, self._record)
            for name, place in zip(self._names, self.leaves, strict=True):
                records[name] = arrays[place]
        return records.reshape(-1).view(np.uint8).reshape(count, self.size)

    def unpack(self, data: Bytes) -> list[NDArray[Any]]:
        """A contiguous array for each leaf."""
        records = data.view(self._record)[..., 0]
        if len(self._names) == 1:
            return [records[self._names[0]]]
        return [records[name].copy() for name in self._names]

    def describe(self) -> dict[str, Any]:
        fields = [
            {"keys": list(leaf.keys), "dtype": leaf.dtype.name, "shape": list(leaf.shape)}
            for leaf in self.leaves.values()
        ]
        return {"name": self.name, "run": self.run, "size": self.size, "fields": fields}


def _size(leaf: Leaf) -> int:
    return math.prod(leaf.shape) * leaf.dtype.itemsize


class Group:
    """The streams of one space. Its small fields share one, so that a step costs few reads."""

    def __init__(self, name: str, space: Space[Any], extra: int) -> None:
        self.layout = Layout(space)
        small = {place: leaf for place, leaf in enumerate(self.layout.leaves) if _size(leaf) < FRAME_BYTES}
        self.streams = [
            Stream(f"{name}/{leaf.name}", {place: leaf}, _FRAMES_RUN, extra)
            for place, leaf in enumerate(self.layout.leaves)
            if place not in small
        ]
        if small:
            self.streams.append(Stream(name, small, _FIELDS_RUN, extra))
        self.size = sum(stream.size for stream in self.streams)

    def pack(self, value: Any, batch: tuple[int, ...]) -> list[Bytes]:
        arrays = self.layout.arrays(value, batch)
        return [stream.pack(arrays, math.prod(batch)) for stream in self.streams]

    def nest(self, fields: Sequence[Sequence[Any]]) -> Any:
        """The nested value, from the fields of each stream."""
        leaves: list[Any] = [None] * len(self.layout.leaves)
        for stream, values in zip(self.streams, fields, strict=True):
            for place, value in zip(stream.leaves, values, strict=True):
                leaves[place] = value
        return self.layout.unflatten(leaves)

    def unpack(self, data: Sequence[Bytes]) -> Any:
        return self.nest([stream.unpack(each) for stream, each in zip(self.streams, data, strict=True)])


REWARDS = Stream("rewards", {0: Layout(Box(-np.inf, np.inf, (), np.float64)).leaves[0]}, _REWARDS_RUN, 0)


class Schema:
    def __init__(self, observation_space: Space[Any], action_space: Space[Any]) -> None:
        self.observations = Group("observations", observation_space, extra=1)
        self.actions = Group("actions", action_space, extra=0)
        self.streams = [*self.observations.streams, *self.actions.streams, REWARDS]
