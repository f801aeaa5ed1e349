"""Arithmetic that gives the same bits on every processor, as BLAS and the platform's `exp` do not."""

import numpy as np

from orebench.disguise.latent import Reals
from orebench.kernels import kernel


@kernel
def multiply(inputs: Reals, matrix: Reals, outputs: Reals) -> None:
    """A row times a matrix, summed in a fixed order."""
    outputs.fill(0.0)
    for row in range(len(matrix)):
        value, weights = inputs[row], matrix[row]
        if value != 0:
            for column in range(len(weights)):
                outputs[column] += value * weights[column]


@kernel
def _multiply_rows(left: Reals, right: Reals, outputs: Reals) -> None:
    for row in range(len(left)):
        multiply(left[row], right, outputs[row])


def product(left: Reals, right: Reals) -> Reals:
    outputs = np.empty((len(left), right.shape[1]))
    _multiply_rows(np.ascontiguousarray(left), np.ascontiguousarray(right), outputs)
    return outputs


def solve(positive_definite: Reals, wanted: Reals) -> Reals:
    """By Gauss-Jordan elimination, which needs no pivoting for such a matrix."""
    system = np.hstack([positive_definite, wanted])
    for axis in range(len(system)):
        pivot = system[axis] / system[axis, axis]
        system -= system[:, axis, None] * pivot
        system[axis] = pivot
    return system[:, len(system) :]


def rough_exp(values: Reals) -> Reals:
    """(1 + x / 1024) ** 1024."""
    powers = 1 + values / 1024
    for _ in range(10):
        powers *= powers
    return powers
