"""The leaves of a space as the scalars that the kernels encode."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from numpy.typing import NDArray

from orebench.demos.spaces import Leaf
from orebench.disguise.elements import CHOICE, INTEGER, REAL, UNBOUNDED, Scalar

_NO_BOUND = 1e30  # Environments write the largest float32 when they mean infinity.
_INTEGER_BITS = 12  # One float32 coordinate shows a step of 1 plainly over a range this wide.
_CHOICE_BITS = 3


class TooWideError(ValueError):
    """A space does not fit in the vector. The `remedy` is for callers who choose the arguments."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem, self.remedy = problem, remedy

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy}"


def bounds(space: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """The lowest and highest value of each element."""
    if isinstance(space, Box):
        return space.low, space.high
    if isinstance(space, Discrete):
        return np.asarray(space.start), np.asarray(space.start + (space.n - 1))
    if isinstance(space, MultiDiscrete):
        return space.start, space.start + (space.nvec - 1)
    return np.zeros(space.shape, space.dtype), np.ones(space.shape, space.dtype)


class Field:
    """A leaf of a family's space, with the task's own version of it if the task has one.

    Integers too wide for one coordinate are written as digits, and so are long choices when `compact`.
    """

    def __init__(self, leaf: Leaf, own: Leaf | None, *, compact: bool) -> None:
        self.leaf, self.is_own = own or leaf, own is not None
        self.is_discrete = isinstance(self.leaf.space, Discrete)
        self.names: tuple[str, ...] = tuple(getattr(self.leaf.space, "names", ()))
        self._low, self._high = bounds(leaf.space)
        own_low, self._allowed = bounds(self.leaf.space)
        self._kind = (
            CHOICE if not isinstance(leaf.space, Box) else REAL if leaf.dtype.kind == "f" else INTEGER
        )
        fits = self._allowed <= self._high if self._kind == CHOICE else self._allowed == self._high
        if self.leaf.shape != leaf.shape or not (fits & (own_low == self._low)).all():
            raise ValueError(f"field {leaf.name!r} is {self.leaf.space} here but {leaf.space} in its family")
        self.zero = np.clip(np.zeros_like(self._low), self._low, self._high)
        self.digit_bits = 0
        if self._kind != REAL:
            bits = _CHOICE_BITS if self._kind == CHOICE else _INTEGER_BITS
            needed = int(self._above_low(self._high).max(initial=0)).bit_length()
            too_wide = needed > bits and (compact or self._kind == INTEGER)
            if too_wide or (
                self._kind == INTEGER and max(-int(self._low.min()), int(self._high.max())) > 2**53
            ):
                self.digit_bits = bits
                self._shifts = np.arange(0, max(needed, 1), bits, dtype=np.uint64)
        self.scalars = self._digit_scalars() if self.digit_bits else self._plain_scalars()
        self.width = sum(scalar.width for scalar in self.scalars)

    def __str__(self) -> str:
        notes = [
            f"{self.width} coordinate{'s' * (self.width != 1)}",
            f"as digits in base {2**self.digit_bits}" * bool(self.digit_bits),
            "unbounded, so less precise as it grows" * any(each.kind == UNBOUNDED for each in self.scalars),
        ]
        return ", ".join(filter(None, notes))

    def _plain_scalars(self) -> list[Scalar]:
        columns = (np.ravel(each).astype(float).tolist() for each in (self._low, self._high, self._allowed))
        return [
            Scalar(UNBOUNDED if max(-low, high) > _NO_BOUND else self._kind, low, high, allowed)
            for low, high, allowed in zip(*columns, strict=True)
        ]

    def _digit_scalars(self) -> list[Scalar]:
        highest = np.minimum(self._above_low(self._high)[..., None] >> self._shifts, 2**self.digit_bits - 1)
        return [Scalar(self._kind, 0.0, high, high) for high in highest.ravel().astype(float).tolist()]

    def _above_low(self, values: Any) -> NDArray[np.uint64]:
        # Unsigned arithmetic wraps to the right answer even for the whole range of int64.
        return np.asarray(np.subtract(values, self._low, dtype=np.uint64, casting="unsafe"))

    def numbers(self, value: Any) -> NDArray[Any]:
        """`value` as an array, with names replaced by their indices."""
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return array
        items = array.ravel().tolist()
        if unknown := [item for item in items if item not in self.names and not isinstance(item, int)]:
            expected = f"one of {', '.join(self.names)}" if self.names else "a number"
            raise ValueError(f"field {self.leaf.name!r} must be {expected}, not {unknown[0]!r}")
        indices = [item if isinstance(item, int) else self._low + self.names.index(item) for item in items]
        return np.reshape(indices, array.shape)

    def to_digits(self, values: NDArray[Any]) -> NDArray[np.uint64]:
        inside = np.clip(values, self._low, self._allowed)
        if np.isnan(values).any() or (self._kind == CHOICE and (inside != values).any()):
            raise self.bad_value()
        above = self._above_low(inside.astype(self.leaf.dtype))
        return np.asarray((above[..., None] >> self._shifts) % 2**self.digit_bits)

    def from_digits(self, digits: NDArray[np.float64], batch: tuple[int, ...]) -> NDArray[Any]:
        places = digits.astype(np.uint64).reshape(*batch, *self.leaf.shape, len(self._shifts)) << self._shifts
        above = places.sum(-1)
        above = np.where(above <= self._above_low(self._allowed), above, self._above_low(self.zero))
        return np.asarray(np.add(above, self._low, dtype=np.uint64, casting="unsafe")).astype(self.leaf.dtype)

    def bad_value(self) -> ValueError:
        cause = f"a value outside {self.leaf.space}" if self._kind == CHOICE else "NaN"
        return ValueError(f"field {self.leaf.name!r} holds {cause}")
