"""One recorded episode, decoded only as far as it is read."""

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from orebench.demos.reading import Files, Summary
from orebench.demos.streams import Stream


class Frames:
    """A large field of an episode, still on disk. Index it like an array, or pass it to `np.asarray`."""

    def __init__(self, files: Files, episode: Summary, stream: Stream) -> None:
        self._files, self._episode, self._stream = files, episode, stream
        (leaf,) = stream.leaves.values()
        self.shape = (episode.steps + stream.extra, *leaf.shape)
        self.dtype = leaf.dtype
        self.ndim = len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"Frames(shape={self.shape}, dtype={self.dtype})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        run = self._stream.run
        for start in range(0, len(self), run):
            yield from self[start : start + run]

    def __getitem__(self, key: Any) -> NDArray[Any]:
        if isinstance(key, slice):
            return self._read(range(len(self))[key])
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"frame {key} is out of range for {len(self)} frames")
            step = operator.index(key) % len(self)
            return np.asarray(self[step : step + 1][0])
        first, *rest = key if isinstance(key, tuple) else (key,)
        if first is Ellipsis or first is None:
            return np.asarray(self[:][key])
        if isinstance(first, slice):
            return np.asarray(self[first][:, *rest])
        steps = np.arange(len(self))[first]
        wanted, places = np.unique(steps, return_inverse=True)
        frames = self._gather(wanted)
        return frames if not rest and np.array_equal(wanted, steps) else np.asarray(frames[places, *rest])

    def _gather(self, ascending: NDArray[np.int64]) -> NDArray[Any]:
        records = np.empty((len(ascending), self._stream.size), np.uint8)
        blocks, within = np.divmod(ascending, self._stream.run)
        with self._files.open(self._episode) as reader:
            for number, start, count in zip(
                *np.unique(blocks, return_index=True, return_counts=True), strict=True
            ):
                part = slice(start, start + count)
                records[part] = reader.block(self._stream, int(number))[within[part]]
        return self._stream.unpack(records)[0]

    def _read(self, steps: range) -> NDArray[Any]:
        if steps.step < 0:
            return self._read(steps[::-1])[::-1].copy()
        return self._stream.unpack(self._files.read(self._episode, self._stream, steps))[0]


class Episode:
    """T steps of play. Action t and reward t lead from observation t to observation t + 1."""

    def __init__(self, files: Files, number: int) -> None:
        self._files = files
        self._summary, self.metadata = files.summary(number)
        self.index = number
        self.terminated = self._summary.terminated
        self.truncated = not self.terminated

    def __len__(self) -> int:
        return self._summary.steps

    def __repr__(self) -> str:
        return f"Episode(index={self.index}, steps={len(self)}, terminated={self.terminated})"

    @cached_property
    def observations(self) -> Any:
        """T + 1 observations, nested like their space. Images are `Frames`; the rest are arrays."""
        group = self._files.schema.observations
        return group.nest(
            [
                [Frames(self._files, self._summary, stream)] if stream.is_frames else self._read(stream)
                for stream in group.streams
            ]
        )

    @cached_property
    def actions(self) -> Any:
        """T actions, nested like their space."""
        group = self._files.schema.actions
        return group.nest([self._read(stream) for stream in group.streams])

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        return self._files.rewards(self._summary)

    def _read(self, stream: Stream) -> list[NDArray[Any]]:
        return stream.unpack(self._files.read(self._summary, stream, range(len(self) + stream.extra)))
