"""Training an autoencoder on the paper's loss, for a fixed number of steps.

    loss = d(decode(encode(x)), x) + hinge(encode(x), cube) + hinge(decode(z), bounds)

for x drawn from the space and z from the cube. `d` is the squared error of a number and the cross entropy of
a choice. The weights depend only on the seed and the space, so everyone with a key trains the same ones.
"""

import hashlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.autoencoder.algebra import product, rough_exp, solve
from orebench.disguise.autoencoder.network import HIDDEN, Autoencoder, NetworkMap, shapes
from orebench.disguise.elements import CHOICE, INTEGER, UNBOUNDED
from orebench.disguise.latent import FlowMap, Reals

STEPS = 2_000
_BATCH = 128
_RATE = 3e-3
_POLISH_EVERY = 100  # Steps. Descent then makes room in the cube for what polishing moves.
_SHARPNESS = 16  # Logits are this multiple of the decoder's outputs.
_CHECKED_ROWS = 20_000


def sample(table: NDArray[Any], count: int, rng: np.random.Generator) -> Reals:
    """Uniform scalars. In half the rows each is at zero or a bound instead, as real inventories are."""
    low, high, zero, kind = (table[name][:, None] for name in ("low", "high", "zero", "kind"))
    shape, is_whole = (len(table), count), (kind == CHOICE) | (kind == INTEGER)
    low, high = (np.where(kind == UNBOUNDED, end.clip(zero - 10, zero + 10), end) for end in (low, high))
    values = low + (high + is_whole - low) * rng.random(shape)
    values = np.where(is_whole, np.floor(values), values).clip(low, high)
    return np.where(np.arange(count) % 2, np.choose(rng.integers(3, size=shape), [low, zero, high]), values)


class _Problem:
    """Latent points, scaled so that a number spans [-1, 1] and a choice is positive where it is made."""

    def __init__(self, table: NDArray[Any], size: int) -> None:
        self._table, self._size, self._places = table, size, FlowMap(table, size)
        owners = np.repeat(np.arange(len(table)), table["width"])
        self.units, self.is_number = table["scale"][owners], table["kind"][owners] != CHOICE
        self._rivals = 1.0 * (owners[:, None] == owners)
        self._is_switch = table["width"][owners] == 1

    def points(self, count: int, rng: np.random.Generator) -> Reals:
        points = np.empty((count, self._size))
        self._places.encode(sample(self._table, count, rng), points)
        return np.asarray(points[:, : len(self.units)] / self.units)

    def reconstruction_slope(self, outputs: Reals, points: Reals) -> Reals:
        odds = rough_exp((_SHARPNESS * outputs).clip(-30, 30))
        chances = odds / (product(odds, self._rivals) + self._is_switch)
        return np.asarray(
            np.where(self.is_number, 2 * (outputs - points), _SHARPNESS * (chances - (points > 0)))
        )


def _in_cube(shape: tuple[int, int], rng: np.random.Generator) -> Reals:
    return 2 * rng.random(shape) - 1


def _hinge_slope(values: Reals) -> Reals:
    return np.asarray(np.sign(values) * (np.abs(values) > 1))


def _with_ones(rows: Reals) -> Reals:
    return np.hstack([np.ones((len(rows), 1), rows.dtype), rows])


def _slopes(problem: _Problem, autoencoder: Autoencoder, points: Reals, anywhere: Reals) -> Autoencoder:
    """Of the loss, in each matrix."""
    hidden, encoder, decoder = autoencoder
    inputs, anywhere = _with_ones(points), _with_ones(anywhere)
    activations = np.maximum(product(inputs, hidden), 0)
    units = np.hstack([inputs, activations])
    vectors = _with_ones(product(units, encoder))
    in_outputs = problem.reconstruction_slope(product(vectors, decoder), points)
    # A softmax is always a valid mixture of choices, so only numbers can leave their bounds.
    in_escapes = _hinge_slope(product(anywhere, decoder)) * problem.is_number
    in_vectors = product(in_outputs, decoder[1:].T) + _hinge_slope(vectors[:, 1:])
    in_activations = product(in_vectors, encoder[-HIDDEN:].T) * (activations > 0)
    in_decoder = product(vectors.T, in_outputs) + product(anywhere.T, in_escapes)
    return Autoencoder(product(inputs.T, in_activations), product(units.T, in_vectors), in_decoder)


def _polish(autoencoder: Autoencoder) -> None:
    """Change the encoder's last layer, by least squares, so that the decoder undoes it exactly."""
    _, encoder, decoder = autoencoder
    wanted = np.eye(len(encoder), decoder.shape[1], -1)
    wanted[0] = -decoder[0]
    slopes = decoder[1:]
    encoder += product(wanted - product(encoder, slopes), solve(product(slopes.T, slopes), slopes.T))


def _descend(
    problem: _Problem, size: int, rng: np.random.Generator, on_step: Callable[[], None]
) -> Autoencoder:
    """Adam, from random weights."""
    sizes = shapes(len(problem.units), size)
    autoencoder = Autoencoder(*(_in_cube(shape, rng) * math.sqrt(3 / shape[0]) for shape in sizes))
    means, squares = ([np.zeros(shape) for shape in sizes] for _ in range(2))
    mean_bias = square_bias = 1.0
    for step in range(1, STEPS + 1):
        slopes = _slopes(problem, autoencoder, problem.points(_BATCH, rng), _in_cube((_BATCH, size), rng))
        mean_bias, square_bias = 0.9 * mean_bias, 0.99 * square_bias
        rate = _RATE * (1 - step / STEPS) * math.sqrt(1 - square_bias) / (1 - mean_bias)
        for matrix, slope, mean, square in zip(autoencoder, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            matrix -= rate * mean / (np.sqrt(square) + 1e-6)
        if step % _POLISH_EVERY == 0 and step > STEPS // 2:
            _polish(autoencoder)
        on_step()
    return autoencoder


def train(table: NDArray[Any], size: int, seed: str, on_step: Callable[[], None]) -> Autoencoder:
    """For the elements in `table`, which are in the order of their coordinates."""
    rng = np.random.default_rng(int.from_bytes(hashlib.sha256(seed.encode()).digest()))
    problem = _Problem(table, size)
    hidden, encoder, decoder = autoencoder = _descend(problem, size, rng, on_step)
    for matrix in hidden, encoder:
        matrix[1 : 1 + len(problem.units)] /= problem.units[:, None]
    # Latent points are clipped to [-1, 1], which must not make two choices tie.
    decoder *= np.where(problem.is_number, problem.units, 1e-3)

    values, vectors = sample(table, _CHECKED_ROWS, rng), np.empty((_CHECKED_ROWS, size), np.float32)
    trained, returned = NetworkMap(table, size, autoencoder), np.empty_like(values)
    trained.encode(values, vectors)
    trained.decode(vectors.astype(np.float64), returned)
    if (values != returned)[np.isin(table["kind"], (CHOICE, INTEGER))].any():
        raise ValueError("the autoencoder did not learn every discrete value; raise size= or use the flow")
    return autoencoder
