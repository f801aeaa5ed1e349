"""Nested values of one space to keyed vectors and back."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orebench.demos.spaces import Leaf
from orebench.disguise import latent
from orebench.disguise.elements import ACTIONS, OBSERVATIONS, UNBOUNDED, place
from orebench.disguise.fields import Field, TooWideError
from orebench.disguise.flow import make_flow

__all__ = ["Codec", "TooWideError"]

_TILE = 64  # Rows mapped at once: their coordinates stay in the first-level cache.


class Codec:
    """Encodes the `own` leaves of a task at the places that they have among the leaves of its `family`."""

    def __init__(
        self, purpose: str, own: Sequence[Leaf], family: Sequence[Leaf], key: int, size: int
    ) -> None:
        self._purpose, self._size = purpose, size
        fields = _fit(purpose, own, family, size)
        scalars = [scalar for field in fields for scalar in field.scalars]
        self._owners = [field for field in fields for _ in field.scalars]
        self._table = place(scalars, ACTIONS if purpose == "action" else OBSERVATIONS)
        self._flow = make_flow(key, purpose, size)
        edges = itertools.pairwise(itertools.accumulate((len(field.scalars) for field in fields), initial=0))
        slots = {field.leaf.keys: (field, slice(*edge)) for field, edge in zip(fields, edges, strict=True)}
        self._slots = [slots[leaf.keys] for leaf in own]
        self.fields = [field for field, _ in self._slots]
        self._zeros = np.empty((len(scalars), 1))
        for field, rows in slots.values():
            self._zeros[rows, 0] = np.ravel(field.to_digits(field.zero) if field.digit_bits else field.zero)

    def encode(self, leaves: Sequence[Any], batch: tuple[int, ...] | None = None) -> NDArray[np.float32]:
        """The vectors of leaves that share any leading axes, `batch`. A leaf that is None counts as zero."""
        values = None
        for (field, rows), leaf in zip(self._slots, leaves, strict=True):
            if leaf is None:
                continue
            array, shape = field.numbers(leaf), field.leaf.shape
            if batch is None:
                batch = array.shape[: max(array.ndim - len(shape), 0)]
            if array.shape != batch + shape:
                raise ValueError(f"field {field.leaf.name!r} has shape {array.shape}, not {batch + shape}")
            if values is None:
                values = self._zeros.repeat(math.prod(batch), axis=1)
            if field.digit_bits or shape or len(batch) > 1:
                array = field.to_digits(array) if field.digit_bits else array
                array = array.reshape(values.shape[1], len(field.scalars)).T
            values[rows] = array
        batch = batch or ()
        if values is None:
            values = self._zeros.repeat(math.prod(batch), axis=1)
        vectors = np.empty((values.shape[1], self._size), np.float32)
        bad = latent.encode(self._table, self._flow, values, self._scratch(len(vectors)), vectors)
        if bad >= 0:
            raise self._owners[bad].bad_value()
        return vectors.reshape(*batch, self._size)

    def decode(self, vectors: ArrayLike) -> list[Any]:
        """The leaves that vectors stand for. Coordinates outside [-1, 1] are clipped."""
        try:
            array = np.array(vectors, np.float64, order="C")
        except (ValueError, TypeError) as error:
            raise ValueError(f"an {self._purpose} vector must be an array of numbers: {error}") from None
        if array.shape[-1:] != (self._size,):
            raise ValueError(f"an {self._purpose} vector has {self._size} numbers, not shape {array.shape}")
        batch, array = array.shape[:-1], array.reshape(-1, self._size)
        values = np.empty((len(self._table), len(array)))
        bad = latent.decode(self._table, self._flow, array, self._scratch(len(array)), values)
        if bad >= 0:
            raise ValueError(f"the {self._purpose} vector{f' in row {bad}' if batch else ''} holds NaN")
        leaves = []
        for field, rows in self._slots:
            if field.digit_bits:
                leaf = field.from_digits(values[rows].T, batch)
            else:
                leaf = values[rows].T.astype(field.leaf.dtype, order="C").reshape(batch + field.leaf.shape)
            leaves.append(leaf if batch else field.as_sample(leaf))
        return leaves

    def _scratch(self, rows: int) -> NDArray[np.float64]:
        return np.empty((self._size, max(1, min(rows, _TILE))))


def _fit(purpose: str, own: Sequence[Leaf], family: Sequence[Leaf], size: int) -> list[Field]:
    """The family's fields, written compactly only if they must be to fit in `size` coordinates."""
    own_by_keys = {leaf.keys: leaf for leaf in own}
    if strays := own_by_keys.keys() - {leaf.keys for leaf in family}:
        raise ValueError(f"{purpose} field {own_by_keys[strays.pop()].name!r} is not in its family's space")
    for leaf in family:  # Before any work in proportion to a huge field.
        if (count := math.prod(leaf.shape)) > 64 * size:
            raise _too_wide(purpose, {leaf.name: count}, size)
    for compact in (False, True):
        fields = [Field(leaf, own_by_keys.get(leaf.keys), compact=compact) for leaf in family]
        widths = {field.leaf.name: field.width for field in fields}
        if sum(widths.values()) <= size:
            break
    else:
        raise _too_wide(purpose, widths, size)
    for field in fields:
        if purpose == "action" and any(scalar.kind == UNBOUNDED for scalar in field.scalars):
            raise ValueError(f"action field {field.leaf.name!r} has no bounds, so it cannot be obfuscated")
    return fields


def _too_wide(purpose: str, widths: dict[str, int], size: int) -> TooWideError:
    widest = max(widths, key=widths.__getitem__)
    return TooWideError(
        f"the {purpose} needs {sum(widths.values())} coordinates, {widths[widest]} of them for field "
        f"{widest!r}, and size is {size}",
        "raise size=" + (" or leave fields out with fields=" if purpose == "observation" else ""),
    )
