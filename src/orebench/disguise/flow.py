"""The keyed half of the obfuscator: an invertible, volume-preserving map of latent points to vectors.

Each layer is a dense rotation, built from plane rotations of random pairs of coordinates, and then an
additive coupling. Only + - * / and square roots are used, which round the same way on every processor.
Points are columns, so that each operation is one vectorised loop over a batch.
"""

import hashlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel

LATENT_RADIUS = 0.79
"""Points this near the origin map into the unit ball: rotations keep lengths, and couplings add _BEND."""

_BEND = 0.2
_LAYERS = 4

# A rotation turns coordinates a and b by (cosine, sine) = (p, q). A coupling adds r * softsign(p b + q) to a.
_OPERATION = np.dtype([("a", "u4"), ("b", "u4"), ("p", "f8"), ("q", "f8"), ("r", "f8")], align=True)
NO_FLOW = np.zeros((0, 0), _OPERATION)


def make_flow(key: int, purpose: str, size: int) -> NDArray[Any]:
    """The operations that a key stands for: a row for each stage, in order."""
    pairs, stages = size // 2, size.bit_length() + 1
    # SHAKE is a standard, unlike NumPy's distributions, and every bit of the key reaches it.
    stream = hashlib.shake_256(f"orebench flow 1 {purpose} {size} {key:x}".encode())
    words = np.frombuffer(stream.digest(8 * 3 * _LAYERS * stages * size), "<u8")
    order, first, second = words.reshape(3, _LAYERS, stages, size)
    shuffled = np.argsort(order, kind="stable")
    fraction = (first[..., :pairs] >> 11) / 2**53
    signs = [1.0 - 2.0 * (second[..., :pairs] >> bit & 1) for bit in (0, 1)]

    flow = np.zeros((_LAYERS, stages, pairs), _OPERATION)
    flow["a"], flow["b"] = shuffled[..., :pairs], shuffled[..., pairs : 2 * pairs]
    tangent = 0.25 + 0.35 * fraction  # Of half the angle: 28 to 62 degrees, so that every turn mixes.
    flow["p"] = signs[0] * (1 - tangent * tangent) / (1 + tangent * tangent)
    flow["q"] = signs[1] * 2 * tangent / (1 + tangent * tangent)
    couplings = flow[:, -1]
    couplings["p"] = signs[0][:, -1] * 2 * math.sqrt(size)
    couplings["q"] = 2 * fraction[:, -1] - 1
    couplings["r"] = _BEND / _LAYERS / math.sqrt(pairs)
    return flow.reshape(-1, pairs)


@kernel
def _rotate(operation: Any, sign: float, a: float, b: float) -> tuple[float, float]:
    cosine, sine = operation["p"], sign * operation["q"]
    return cosine * a - sine * b, sine * a + cosine * b


@kernel
def _couple(operation: Any, sign: float, a: float, b: float) -> float:
    x = operation["p"] * b + operation["q"]
    return float(a + sign * operation["r"] * x / (1 + abs(x)))


@kernel
def run_flow(flow: NDArray[Any], points: NDArray[np.float64], count: int, backwards: bool) -> None:
    """Map the first `count` columns of `points` in place."""
    sign = -1.0 if backwards else 1.0
    for number in range(len(flow)):
        # The operations of a stage touch different coordinates, so they may run in any order.
        stage = flow[len(flow) - 1 - number if backwards else number]
        is_coupling = stage[0]["r"] != 0
        if points.shape[1] == 1:  # Setting up a loop over one point would take longer than the sums.
            point = points.reshape(-1)
            for operation in stage:
                j, k = operation["a"], operation["b"]
                if is_coupling:
                    point[j] = _couple(operation, sign, point[j], point[k])
                else:
                    point[j], point[k] = _rotate(operation, sign, point[j], point[k])
            continue
        for operation in stage:
            a, b = points[operation["a"]], points[operation["b"]]
            for i in range(count):
                if is_coupling:
                    a[i] = _couple(operation, sign, a[i], b[i])
                else:
                    a[i], b[i] = _rotate(operation, sign, a[i], b[i])
