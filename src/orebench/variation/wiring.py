"""A one-to-one map of an array's space onto itself, which gives its controls other effects."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from numpy.typing import NDArray

from orebench.variation.dice import Dice

type ArraySpace = Box | Discrete[Any] | MultiDiscrete | MultiBinary

_LONGEST_SHUFFLE = 2**16  # A longer choice is mirrored, which needs no table.


@dataclass(frozen=True)
class Wiring:
    """Element i of an effect is element `sources[i]` of the control, mirrored, stretched or looked up.

    Only elements with the same bounds trade places. Arrays are flat, with one entry an element.
    """

    space: ArraySpace
    low: NDArray[Any]
    high: NDArray[Any]
    sources: NDArray[np.intp]
    mirrored: NDArray[np.bool]
    gains: NDArray[np.float64]
    """An axis with one end has no mirror image, so it is stretched from that end."""
    tables: tuple[tuple[NDArray[np.intp], NDArray[np.intp]], ...]
    """Some elements, and the shuffle of their choices."""

    @classmethod
    def drawn(cls, space: ArraySpace, dice: Dice, name: str) -> Self:
        low, high = _bounds(space)
        count, free = len(low), np.flatnonzero(low < high)
        alike: dict[tuple[Any, Any], list[int]] = defaultdict(list)
        for element in free[dice.chosen(f"elements of {name}", len(free))].tolist():
            alike[low.item(element), high.item(element)].append(element)
        sources, mirrored, gains, tables = np.arange(count), np.zeros(count, np.bool), np.ones(count), []
        heads = dice.shares(f"coins of {name}", count) < 0.5
        for (least, most), elements in alike.items():
            sources[elements] = np.roll(elements, 1)
            if not isinstance(space, Box) and 2 < (choices := most - least + 1) <= _LONGEST_SHUFFLE:
                shuffle = dice.shuffled(f"{choices} choices of {name}", range(choices))
                tables.append((np.array(elements), np.array(shuffle)))
            elif (least == -np.inf) != (most == np.inf):
                gains[elements] = np.where(heads[elements], 2.0, 0.5)
            else:
                mirrored[elements] = heads[elements] if len(elements) > 1 else True
        return cls(space, low, high, sources, mirrored, gains, tuple(tables))

    @property
    def changes_anything(self) -> bool:
        moved = self.sources != np.arange(len(self.sources))
        return bool(self.tables or (moved | self.mirrored | (self.gains != 1)).any())

    def inverse(self) -> Self:
        back = np.argsort(self.sources)
        tables = tuple((elements, np.argsort(shuffle)) for elements, shuffle in self.tables)
        return replace(
            self, sources=back, mirrored=self.mirrored[back], gains=1 / self.gains[back], tables=tables
        )

    def __call__(self, value: Any) -> Any:
        """For one value or any batch of them. Numbers outside a `Box` are clipped."""
        if isinstance(value, int | np.integer) and (answer := self._answers.get(value)) is not None:
            return answer
        return self._wired(np.asarray(value))

    @cached_property
    def _answers(self) -> dict[Any, Any]:
        """For one choice, array arithmetic would take longer than a small environment's step."""
        if not isinstance(self.space, Discrete) or self.space.n > _LONGEST_SHUFFLE:
            return {}
        choices = self.low + np.arange(self.space.n, dtype=self.low.dtype)
        return dict(zip(choices.tolist(), self._wired(choices), strict=True))

    def _wired(self, given: NDArray[Any]) -> Any:
        shape = self.space.shape or ()
        batch = given.shape[: max(given.ndim - len(shape), 0)]
        if given.dtype.kind not in "biuf" or given.shape != batch + shape:
            raise ValueError(f"must hold numbers in the shape {shape}, not {given.dtype} in {given.shape}")
        flat = given.reshape(*batch, len(self.sources)).take(self.sources, axis=-1)
        factors, offsets = self._line
        if self.low.dtype.kind == "f":
            wired = self._clipped(flat * factors + offsets)
        else:
            # Whole numbers wrap round to the right answer, even where the sum of the bounds overflows.
            wired = self._whole(flat) * factors + offsets
            for elements, shuffle in self.tables:
                least = self.low[elements[0]]
                wired[..., elements] = shuffle.astype(wired.dtype)[wired[..., elements] - least] + least
        result = wired.astype(self.space.dtype).reshape(given.shape)
        return result[()] if isinstance(self.space, Discrete) else result

    @cached_property
    def _line(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Mirroring and stretching, as a factor and an offset."""
        low, high = (np.where(np.isinf(end), 0, end) for end in (self.low, self.high))
        if self.low.dtype.kind == "f":
            shares = np.where(self.mirrored, 1, 1 - self.gains)
            return np.where(self.mirrored, -1, self.gains), (low + high) * shares
        return np.where(self.mirrored, -1, 1).astype(low.dtype), (low + high) * self.mirrored

    def _clipped(self, values: NDArray[Any]) -> Any:
        return np.minimum(np.maximum(values, self.low), self.high)

    def _whole(self, values: NDArray[Any]) -> Any:
        inside = self._clipped(values)
        if values.dtype.kind == "f":
            inside = np.rint(inside)
        if (np.isnan(inside) if isinstance(self.space, Box) else inside != values).any():
            raise ValueError(f"holds a value outside {self.space}")
        return inside.astype(self.low.dtype, copy=False)


def _bounds(space: ArraySpace) -> tuple[NDArray[Any], NDArray[Any]]:
    """Flat, and in the widest type of their kind."""
    wide = {"f": np.float64, "u": np.uint64 if space.dtype == np.uint64 else np.int64}
    dtype = wide.get(np.dtype(space.dtype).kind, np.int64)
    if isinstance(space, Box):
        return space.low.ravel().astype(dtype), space.high.ravel().astype(dtype)
    if isinstance(space, MultiBinary):
        return np.zeros(space.shape, dtype).ravel(), np.ones(space.shape, dtype).ravel()
    low = np.ravel(space.start).astype(dtype)
    return low, low + (np.ravel(space.n if isinstance(space, Discrete) else space.nvec).astype(dtype) - 1)
