"""Kernels between scalars and vectors. A batch's scalars are (elements, rows); its vectors (rows, size)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.disguise import elements
from orebench.disguise.elements import CHOICE, INTEGER, UNBOUNDED
from orebench.disguise.flow import NO_FLOW, run_flow
from orebench.kernels import kernel

type Reals = NDArray[np.float64]

_TILE = 64  # Rows mapped at once: their coordinates stay in the first-level cache.
_LEAST_TILE = 8  # Fewer rows are quicker one by one.

_compress = kernel(elements.compress)


@kernel
def _expand(curved: float, kind: int) -> float:
    """The inverse of `elements.compress`."""
    if kind == UNBOUNDED:
        curved = curved / max(1 - curved, 1e-9)
    squared = curved * (curved + 2)
    return squared * (squared + 2)


@kernel
def _embed_number(element: Any, value: float) -> float:
    offset = min(max(value, element["low"]), element["high"]) - element["zero"]
    curved = element["gap"] + element["gain"] * _compress(abs(offset) / element["knee"], element["kind"])
    signed = curved if offset > 0 else -curved if offset < 0 else 0.0
    return float((signed - element["middle"]) / element["half"] * element["scale"])


@kernel
def _extract_number(element: Any, coordinate: float) -> float:
    low, high, position = element["low"], element["high"], coordinate / element["scale"]
    if abs(position) > 1 and element["kind"] != UNBOUNDED:
        # Most of the cube lies beyond the range. Folding it back, evenly, lets random vectors explore.
        turns = (position + 1) / 4
        value = low + (high - low) * (1 - abs(2 * (turns - np.floor(turns)) - 1))
    else:
        signed = position * element["half"] + element["middle"]
        curved = max(abs(signed) - element["gap"], 0.0) / element["gain"]
        offset = element["knee"] * _expand(curved, element["kind"])
        value = element["zero"] + (offset if signed > 0 else -offset)
    return float(min(max(np.rint(value) if element["kind"] == INTEGER else value, low), high))


@kernel
def _embed(element: Any, values: Reals, points: Reals) -> bool:
    """Write one element's coordinates. False if a value is NaN or is not one of its choices."""
    at, width, scale = element["at"], element["width"], element["scale"]
    for i in range(len(values)):
        value = values[i]
        if element["kind"] != CHOICE:
            if np.isnan(value):
                return False
            if width:
                points[at, i] = _embed_number(element, value)
        elif not (element["low"] <= value <= element["allowed"] and value == np.floor(value)):
            return False
        elif width == 1:
            points[at, i] = scale if value > element["low"] else -scale
        elif width > 1:
            for option in range(width):
                points[at + option, i] = -scale / width
            points[at + int(value - element["low"]), i] += scale
    return True


@kernel
def _extract(element: Any, points: Reals, values: Reals) -> None:
    at, width = element["at"], element["width"]
    for i in range(len(values)):
        if width == 0:
            values[i] = element["low"]
        elif element["kind"] != CHOICE:
            values[i] = _extract_number(element, points[at, i])
        else:
            best, highest = int(width == 1 and points[at, i] > 0), points[at, i]
            for option in range(1, width):
                if points[at + option, i] > highest:
                    best, highest = option, points[at + option, i]
            value = element["low"] + best
            values[i] = value if value <= element["allowed"] else element["zero"]


@kernel
def _encode(
    table: NDArray[Any], flow: NDArray[Any], values: Reals, points: Reals, vectors: NDArray[np.float32]
) -> int:
    """Fill `vectors`, using `points` as scratch. Returns the first element with a bad value, or -1."""
    size, tile = points.shape
    for start in range(0, len(vectors), tile):
        count = min(tile, len(vectors) - start)
        points.fill(0.0)
        for number in range(len(table)):
            if not _embed(table[number], values[number, start : start + count], points):
                return number
        run_flow(flow, points, count, False)
        for i in range(count):
            for axis in range(size):
                vectors[start + i, axis] = points[axis, i]
    return -1


@kernel
def _decode(table: NDArray[Any], flow: NDArray[Any], vectors: Reals, points: Reals, values: Reals) -> int:
    """Fill `values`, using `points` as scratch. Returns the first row with a NaN, or -1."""
    size, tile = points.shape
    for start in range(0, len(vectors), tile):
        count = min(tile, len(vectors) - start)
        for i in range(count):
            for axis in range(size):
                if np.isnan(vectors[start + i, axis]):
                    return start + i
                points[axis, i] = min(max(vectors[start + i, axis], -1.0), 1.0)
        run_flow(flow, points, count, True)
        for number in range(len(table)):
            _extract(table[number], points, values[number, start : start + count])
    return -1


class FlowMap:
    """Places scalars as `table` says, and sends the points through `flow`."""

    def __init__(self, table: NDArray[Any], size: int, flow: NDArray[Any] = NO_FLOW) -> None:
        self._table, self._flow, self._size = table, flow, size

    def encode(self, values: Reals, vectors: NDArray[Any]) -> int:
        points = np.empty((self._size, _TILE if len(vectors) >= _LEAST_TILE else 1))
        return _encode(self._table, self._flow, values, points, vectors)

    def decode(self, vectors: Reals, values: Reals) -> int:
        points = np.empty((self._size, _TILE if len(vectors) >= _LEAST_TILE else 1))
        return _decode(self._table, self._flow, vectors, points, values)
