"""Nested values of one space to keyed vectors and back."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orebench.demos.spaces import Leaf
from orebench.disguise.elements import ACTIONS, OBSERVATIONS, UNBOUNDED, place
from orebench.disguise.fields import Field, TooWideError
from orebench.disguise.flow import make_flow
from orebench.disguise.latent import FlowMap, Reals
from orebench.disguise.packing import Packer, Shape

_MOST_REMEMBERED_ROWS = 1024


class Map(Protocol):
    """Between scalars, shaped (elements, rows), and vectors, shaped (rows, size)."""

    def encode(self, values: Reals, vectors: NDArray[np.float32]) -> int:
        """Fill `vectors`. Returns the first element with a bad value, or -1."""

    def decode(self, vectors: NDArray[Any], values: Reals) -> int:
        """Fill `values`. Returns the first row with a NaN, or -1."""


class Codec:
    """Encodes the `own` leaves of a task at the places that they have among the leaves of its `family`."""

    def __init__(
        self, purpose: str, own: Sequence[Leaf], family: Sequence[Leaf], key: int, size: int
    ) -> None:
        self.purpose, self.size = purpose, size
        fields = _fit(purpose, own, family, size)
        self.fields = [field for field in fields if field.is_own]
        self._packer = Packer(own, fields)
        table = place(
            [each for field in fields for each in field.scalars],
            ACTIONS if purpose == "action" else OBSERVATIONS,
        )
        elements = iter(range(len(table)))
        numbers = {field: [next(elements) for _ in field.scalars] for field in fields}
        self.table = table[[number for field in self._packer.fields for number in numbers[field]]]
        self._owners = [field for field in self._packer.fields for _ in field.scalars]
        self.map: Map = FlowMap(self.table, size, make_flow(key, purpose, size))
        self._latest: tuple[Any, Any] = None, None

    def encode(self, leaves: Sequence[Any], batch: Shape | None = None) -> NDArray[np.float32]:
        """The vectors of leaves that share any leading axes, `batch`. A leaf that is None counts as zero."""
        values, batch = self._packer.pack(leaves, batch)
        # Most steps change only the picture.
        question, (asked, answer) = (batch, values.tobytes()), self._latest
        if question != asked:
            answer = np.empty((values.shape[1], self.size), np.float32)
            if (bad := self.map.encode(values, answer)) >= 0:
                raise self._owners[bad].bad_value()
            answer = answer.reshape(*batch, self.size)
            if values.shape[1] > _MOST_REMEMBERED_ROWS:
                return answer
            self._latest = question, answer
        vectors: NDArray[np.float32] = answer.copy()
        return vectors

    def decode(self, vectors: ArrayLike) -> Sequence[Any]:
        """The leaves that vectors stand for. Coordinates outside [-1, 1] are clipped."""
        try:
            array = np.array(vectors, np.float64, order="C")
        except (ValueError, TypeError) as error:
            raise ValueError(f"an {self.purpose} vector must be an array of numbers: {error}") from None
        shape = array.shape
        if not shape or shape[-1] != self.size:
            raise ValueError(f"an {self.purpose} vector has {self.size} numbers, not shape {shape}")
        batch, array = shape[:-1], array.reshape(-1, self.size)
        values = np.empty((len(self._owners), len(array)))
        if (bad := self.map.decode(array, values)) >= 0:
            raise ValueError(f"the {self.purpose} vector{f' in row {bad}' if batch else ''} holds NaN")
        return self._packer.unpack(values, batch)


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
