"""The unkeyed half of the obfuscator: where each scalar of a space lies among the latent coordinates.

Agents cluster and regress these points, so their distances matter. `Geometry` sets them.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.flow import LATENT_RADIUS


class Geometry(NamedTuple):
    """Lengths in latent space, where the two values of a switch lie 1 apart."""

    choice_distance: float  # Between any two values of a choice among three or more.
    number_reach: float  # From the middle of a number's range to either end.
    zero_gap: float  # The share of that reach which decodes to exactly zero.


# A choice made once in a thousand steps is far enough out to be worth a K-means centre. A longer reach
# gives the camera more centres and the keys fewer.
ACTIONS = Geometry(choice_distance=4.0, number_reach=3.5, zero_gap=0.002)
OBSERVATIONS = Geometry(choice_distance=1.0, number_reach=1.0, zero_gap=1e-5)

CHOICE, INTEGER, REAL, UNBOUNDED = range(4)

# Numbers keep their proportions up to about this far from zero, and are compressed beyond it.
_KNEES = {INTEGER: 1.0, REAL: 30.0, UNBOUNDED: 1.0}


class Scalar(NamedTuple):
    """One element of a field."""

    kind: int
    low: float
    high: float
    allowed: float  # The highest choice that this task has, which may be fewer than its family has.

    @property
    def zero(self) -> float:
        return min(max(0.0, self.low), self.high)

    @property
    def width(self) -> int:
        """Latent coordinates: none for a constant, one a value for a choice among three or more, else one."""
        if self.low == self.high:
            return 0
        return int(self.high - self.low) + 1 if self.kind == CHOICE and self.high - self.low > 1 else 1


_REALS = ("low", "high", "allowed", "zero", "scale", "knee", "gain", "gap", "middle", "half")
_ELEMENT = np.dtype([("kind", "i4"), ("at", "i4"), ("width", "i8"), *((name, "f8") for name in _REALS)])


def place(scalars: list[Scalar], geometry: Geometry) -> NDArray[Any]:
    """The table that the kernels read, scaled so that every value lies within LATENT_RADIUS."""
    table = np.zeros(len(scalars), _ELEMENT)
    at, squared_radius = 0, 0.0
    for element, scalar in zip(table, scalars, strict=True):
        for name in ("kind", "width", "low", "high", "allowed", "zero"):
            element[name] = getattr(scalar, name)
        element["at"] = at
        at += scalar.width
        if scalar.width > 1:  # A corner of a simplex about the origin.
            element["scale"] = scale = geometry.choice_distance / math.sqrt(2)
            squared_radius += scale * scale * (1 - 1 / scalar.width)
        elif scalar.width == 1:
            element["scale"] = scale = 0.5 if scalar.kind == CHOICE else geometry.number_reach
            squared_radius += scale * scale
            if scalar.kind != CHOICE:
                _fit_curve(element, scalar, geometry.zero_gap)
    if squared_radius:
        table["scale"] *= LATENT_RADIUS / math.sqrt(squared_radius)
    return table


def _fit_curve(element: Any, scalar: Scalar, gap: float) -> None:
    """Make the curve of `latent.py` span [-1, 1] over the scalar's range."""
    knee = _KNEES[scalar.kind]
    below, above = (
        compress(distance / knee, scalar.kind)
        for distance in (scalar.zero - scalar.low, scalar.high - scalar.zero)
    )
    gain = 1 / max(below, above)
    bottom, top = -(gap + gain * below), gap + gain * above
    element["knee"], element["gain"], element["gap"] = knee, gain, gap
    element["middle"], element["half"] = (top + bottom) / 2, (top - bottom) / 2


def compress(x: float, kind: int) -> float:
    """(1 + x)^(1/4) - 1, in a form that is precise for tiny x, and squashed below 1 if x has no bound."""
    if x == math.inf:
        return 1.0
    root = math.sqrt(1 + x)
    curved = x / ((root + 1) * (math.sqrt(root) + 1))
    return curved / (1 + curved) if kind == UNBOUNDED else curved
