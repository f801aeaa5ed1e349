"""The leaves of a value as one array of scalars, shaped (elements, rows), and back.

A voxel step has some thirty leaves, and a line of NumPy for each would add half to its time. So the leaves
that are single numbers come first among the elements, and cross together.
"""

import itertools
import math
import struct
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from orebench.demos.spaces import Leaf
from orebench.disguise.fields import Field
from orebench.disguise.latent import Reals

type Shape = tuple[int, ...]

_INDEX, _NUMBER, _OTHER, _ABSENT = range(4)


def picker(keys: Sequence[Any]) -> Callable[[Any], Sequence[Any]]:
    """An `itemgetter` that gives a sequence for any number of keys."""
    if len(keys) > 1:
        return itemgetter(*keys)
    return _PickFew(keys)


class _PickFew(list[Any]):
    def __call__(self, items: Any) -> Sequence[Any]:
        return (items[self[0]],) if self else ()


def _rank(field: Field) -> int:
    if field.digit_bits or field.leaf.shape:
        return _OTHER
    return _INDEX if field.is_discrete and field.leaf.dtype == np.int64 else _NUMBER


class Packer:
    """For the `own` leaves of a task, among the `fields` of its family. The others count as zero."""

    def __init__(self, own: Sequence[Leaf], fields: Sequence[Field]) -> None:
        positions = {leaf.keys: position for position, leaf in enumerate(own)}
        ranks = {field: _rank(field) if field.is_own else _ABSENT for field in fields}
        self.fields = sorted(fields, key=ranks.__getitem__)
        """In the order of their elements."""
        counts = [len(field.scalars) for field in self.fields]
        edges = itertools.pairwise(itertools.accumulate(counts, initial=0))
        slots = [(field, slice(*edge)) for field, edge in zip(self.fields, edges, strict=True)]
        self._zeros = np.empty((sum(counts), 1))
        for field, rows in slots:
            self._zeros[rows, 0] = np.ravel(field.to_digits(field.zero) if field.digit_bits else field.zero)
        self._slots = [(positions[field.leaf.keys], field, rows) for field, rows in slots[: len(own)]]
        self._indices = sum(rank == _INDEX for rank in ranks.values())
        self._numbers = sum(rank <= _NUMBER for rank in ranks.values())
        self._after_indices, self._after_numbers = self._slots[self._indices :], self._slots[self._numbers :]
        order = [position for position, _, _ in self._slots]
        self._pick_numbers, self._format = picker(order[: self._numbers]), f"{self._numbers}d"
        self._in_own_order = picker(np.argsort(order).tolist())

    def pack(self, leaves: Sequence[Any], batch: Shape | None) -> tuple[Reals, Shape]:
        """Also gives the leading axes that the leaves share, if `batch` is None. None counts as zero."""
        if batch is None:
            batch = self._batch_of(leaves)
        values = self._zeros.repeat(math.prod(batch), 1) if batch else self._zeros.copy()
        remaining = self._after_numbers if self._pack_numbers(leaves, batch, values) else self._slots
        for position, field, rows in remaining:
            if (leaf := leaves[position]) is None:
                values[rows] = self._zeros[rows]
                continue
            array, shape = field.numbers(leaf), batch + field.leaf.shape
            if array.shape != shape:
                raise ValueError(f"field {field.leaf.name!r} has shape {array.shape}, not {shape}")
            array = field.to_digits(array) if field.digit_bits else array
            values[rows] = array.reshape(values.shape[1], len(field.scalars)).T
        return values, batch

    def _batch_of(self, leaves: Sequence[Any]) -> Shape:
        for position, field, _ in self._slots:
            if leaves[position] is not None:
                shape: Shape = np.shape(leaves[position])
                return shape[: max(len(shape) - len(field.leaf.shape), 0)]
        return ()

    def _pack_numbers(self, leaves: Sequence[Any], batch: Shape, values: Reals) -> bool:
        """False if any of them needs a closer look, being a name, None or the wrong shape."""
        numbers = self._pick_numbers(leaves)
        try:
            if not batch:
                struct.pack_into(self._format, values, 0, *numbers)
            elif numbers:
                array = np.array(numbers)
                if array.shape[1:] != batch or array.dtype.kind not in "biuf":
                    return False
                values[: self._numbers] = array.reshape(self._numbers, values.shape[1])
        except struct.error, ValueError:
            return False
        return True

    def unpack(self, values: Reals, batch: Shape) -> Sequence[Any]:
        indices = values[: self._indices].astype(np.int64)
        leaves = [*(indices.reshape(self._indices, *batch) if batch else indices.flat)]
        for _, field, rows in self._after_indices:
            if field.digit_bits:
                leaf = field.from_digits(values[rows].T, batch)
            else:
                leaf = values[rows].T.astype(field.leaf.dtype, "C").reshape(batch + field.leaf.shape)
            leaves.append(leaf[()] if field.is_discrete else leaf)
        return self._in_own_order(leaves)
