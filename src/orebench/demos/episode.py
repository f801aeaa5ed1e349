"""One recorded episode, decoded only as far as it is read."""

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from orebench.demos.format import REWARDS, Column, Index, columns
from orebench.demos.spaces import Layout


def read(index: Index, column: Column, steps: range) -> NDArray[Any]:
    values = np.empty((len(steps), *column.shape), column.dtype)
    out, ascending = (values, steps) if steps.step > 0 else (values[::-1], steps[::-1])
    with index.path.open("rb") as file:
        index.read_into(out, file, column, ascending)
    return values


class Frames:
    """A large field of an episode, still on disk. Index it like an array, or pass it to `np.asarray`."""

    def __init__(self, index: Index, column: Column, count: int) -> None:
        self._index, self._column = index, column
        self.shape = (count, *column.shape)
        self.dtype = column.dtype
        self.ndim = len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"Frames(shape={self.shape}, dtype={self.dtype})"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        run = self._index.runs[self._column.name]
        for start in range(0, len(self), run):
            yield from self[start : start + run]

    def __getitem__(self, key: Any) -> NDArray[Any]:
        if isinstance(key, slice):
            return read(self._index, self._column, range(len(self))[key])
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
        return np.asarray(self._gather(wanted)[places, *rest])

    def _gather(self, ascending: NDArray[np.int64]) -> NDArray[Any]:
        values = np.empty((len(ascending), *self.shape[1:]), self.dtype)
        runs = ascending // self._index.runs[self._column.name]
        for start, count in zip(*np.unique(runs, return_index=True, return_counts=True)[1:], strict=True):
            steps = ascending[start : start + count]
            values[start : start + count] = self[steps[0] : steps[-1] + 1][steps - steps[0]]
        return values


class Episode:
    """T steps of play. Action t and reward t lead from observation t to observation t + 1."""

    def __init__(self, number: int, index: Index, observations: Layout, actions: Layout) -> None:
        self._index, self._observation_layout, self._action_layout = index, observations, actions
        self.index = number
        self.metadata = index.metadata
        self.terminated = index.terminated
        self.truncated = not index.terminated

    def __len__(self) -> int:
        return self._index.steps

    def __repr__(self) -> str:
        return f"Episode(index={self.index}, steps={len(self)}, terminated={self.terminated})"

    @cached_property
    def observations(self) -> Any:
        """T + 1 observations, nested like their space. Images are `Frames`; the rest are arrays."""
        count = len(self) + 1
        return self._observation_layout.unflatten(
            [
                Frames(self._index, column, count) if column.is_frames else self._read(column, count)
                for column in columns("observations", self._observation_layout)
            ]
        )

    @cached_property
    def actions(self) -> Any:
        """T actions, nested like their space."""
        layout = self._action_layout
        return layout.unflatten([self._read(column, len(self)) for column in columns("actions", layout)])

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        return self._read(REWARDS, len(self))

    def _read(self, column: Column, count: int) -> NDArray[Any]:
        return read(self._index, column, range(count))
