"""Running a trained autoencoder."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.autoencoder.algebra import multiply
from orebench.disguise.latent import FlowMap, Reals
from orebench.kernels import kernel

HIDDEN = 128
_KNEE = 0.9  # Coordinates beyond this are eased into the cube, as a hinge loss promises nothing.


class Autoencoder(NamedTuple):
    """A point x encodes to z = [1, x, relu([1, x] @ hidden)] @ encoder, which decodes to [1, z] @ decoder.

    With a hidden layer in the decoder too, some values unlike those of training come back wrong.
    """

    hidden: Reals
    encoder: Reals
    decoder: Reals


def shapes(width: int, size: int) -> list[tuple[int, int]]:
    """Of the matrices of an `Autoencoder` between `width` latent coordinates and vectors of `size`."""
    return [(1 + width, HIDDEN), (1 + width + HIDDEN, size), (1 + size, width)]


@kernel
def _encode(hidden: Reals, encoder: Reals, points: Reals, units: Reals, vectors: NDArray[np.float32]) -> None:
    """Writes over `points`."""
    units[0] = 1.0
    for row in range(len(points)):
        point = points[row]
        for axis in range(len(hidden) - 1):
            units[1 + axis] = point[axis]
        multiply(units, hidden, units[len(hidden) :])
        for unit in range(len(hidden), len(units)):
            units[unit] = max(units[unit], 0.0)
        multiply(units, encoder, point)
        for axis in range(len(point)):
            excess = max(abs(point[axis]) - _KNEE, 0.0)
            eased = min(abs(point[axis]), _KNEE) + (1 - _KNEE) * excess / (1 - _KNEE + excess)
            vectors[row, axis] = np.copysign(eased, point[axis])


@kernel
def _decode(decoder: Reals, vectors: Reals, units: Reals, points: Reals) -> int:
    """Returns the first row with a NaN, or -1."""
    units[0] = 1.0
    for row in range(len(vectors)):
        for axis in range(vectors.shape[1]):
            eased = vectors[row, axis]
            if np.isnan(eased):
                return row
            share = min(max(abs(eased) - _KNEE, 0.0) / (1 - _KNEE), 0.99)
            units[1 + axis] = np.copysign(min(abs(eased), _KNEE) + (1 - _KNEE) * share / (1 - share), eased)
        multiply(units, decoder, points[row])
    return -1


class NetworkMap:
    """Places scalars as `table` says, and sends the points through an autoencoder."""

    def __init__(self, table: NDArray[Any], size: int, autoencoder: Autoencoder) -> None:
        self._places, self._autoencoder = FlowMap(table, size), autoencoder

    def encode(self, values: Reals, vectors: NDArray[np.float32]) -> int:
        hidden, encoder, _ = self._autoencoder
        points = np.empty(vectors.shape)
        if (bad := self._places.encode(values, points)) < 0:
            _encode(hidden, encoder, points, np.empty(len(encoder)), vectors)
        return bad

    def decode(self, vectors: Reals, values: Reals) -> int:
        decoder, points = self._autoencoder.decoder, np.zeros(vectors.shape)
        if (bad := _decode(decoder, vectors, np.empty(len(decoder)), points)) < 0:
            self._places.decode(points, values)
        return bad
