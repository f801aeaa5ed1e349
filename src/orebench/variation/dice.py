"""A variant and its strengths, and the draws from which any environment makes its changes."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

type Kind = Literal["textures", "actions", "dynamics"]
KINDS_OF_CHANGE: tuple[Kind, ...] = get_args(Kind.__value__)

_HUE_TURN = (0.12, 0.88)  # of the way round the colour wheel
_CHANNEL_GAIN = (0.75, 1.25)


def is_between(value: Any, kind: type, least: float, most: float) -> bool:
    is_number = isinstance(value, kind) and not isinstance(value, bool)
    return is_number and bool(least <= value <= most)


@dataclass(frozen=True)
class Variation:
    """The default changes nothing."""

    variant: int | None = None
    strengths: tuple[float, ...] = (0.0,) * len(KINDS_OF_CHANGE)

    @classmethod
    def checked(cls, variant: Any, strengths: Any) -> Self:
        if variant is not None and not is_between(variant, Integral, 0, math.inf):
            raise ValueError(f"variant must be a whole number of at least 0, or None, not {variant!r}.")
        levels = _levels({} if strengths is None else strengths)
        if variant is None and strengths:
            raise ValueError("strengths says how much a variant changes, so it needs a variant too.")
        return cls() if variant is None else cls(int(variant), levels)

    def __repr__(self) -> str:
        # Python refuses to write a very long number in decimal.
        return f"Variation({None if self.variant is None else hex(self.variant)}, {self.strengths})"

    def dice(self, kind: Kind) -> Dice:
        return Dice(self.variant or 0, self.strengths[KINDS_OF_CHANGE.index(kind)])


def _levels(strengths: Any) -> tuple[float, ...]:
    if not isinstance(strengths, Mapping):
        raise ValueError(f"strengths must be a dict such as {{'textures': 0.5}}, not {strengths!r}.")
    for kind, strength in strengths.items():
        if kind not in KINDS_OF_CHANGE:
            raise ValueError(f"strengths has no {kind!r}. It takes {', '.join(KINDS_OF_CHANGE)}.")
        if not is_between(strength, Real, 0, 1):
            raise ValueError(f"The strength of {kind} must be a number from 0 to 1, not {strength!r}.")
    return tuple(float(strengths.get(kind, 1.0)) for kind in KINDS_OF_CHANGE)


@dataclass(frozen=True)
class Dice:
    """Draws that depend on every bit of a variant, and on no library's choice of generator."""

    variant: int
    strength: float

    def shares(self, purpose: str, count: int = 1) -> NDArray[np.float64]:
        digest = hashlib.shake_256(f"{purpose} {self.variant:x}".encode()).digest(4 * count)
        return np.frombuffer(digest, "<u4").astype(np.float64) / 2**32

    def between(self, purpose: str, bounds: tuple[float, float], count: int = 1) -> NDArray[np.float64]:
        return bounds[0] + (bounds[1] - bounds[0]) * self.shares(purpose, count)

    def factors(self, purpose: str, bounds: tuple[float, float], count: int = 1) -> NDArray[np.float64]:
        return 1.0 + self.strength * (self.between(purpose, bounds, count) - 1.0)

    def chosen(self, purpose: str, count: int, least: int = 1) -> NDArray[np.intp]:
        """The strength's share of so many indices, in a random order."""
        share = max(math.ceil(self.strength * count), least) if self.strength else 0
        return np.argsort(self.shares(purpose, count), stable=True)[:share]

    def shuffled[T](self, purpose: str, values: Sequence[T]) -> list[T]:
        """The values, with each of the chosen ones moved."""
        order, cycle = np.arange(len(values)), self.chosen(purpose, len(values), least=2)
        order[cycle] = np.roll(cycle, 1)
        return [values[index] for index in order.tolist()]

    def recoloured(self, colours: NDArray[np.int64]) -> NDArray[np.int64]:
        """Turn all hues by one angle and tint them, which keeps materials as distinct as they were."""
        if not self.strength:
            return colours
        shorter_way = (self.between("hue", _HUE_TURN)[0] + 0.5) % 1 - 0.5
        thirds, part = divmod(3 * self.strength * shorter_way, 1)
        turned = (
            np.roll(colours, int(thirds), axis=-1) * (1 - part)
            + np.roll(colours, int(thirds) + 1, axis=-1) * part
        )
        # Blending two channel orders washes colours out. Stretch them back from grey.
        grey = colours.sum(axis=-1, keepdims=True) / 3
        turned = grey + (turned - grey) / np.sqrt(1 - 3 * part * (1 - part))
        return np.asarray(np.clip(turned * self.factors("tint", _CHANNEL_GAIN, 3), 0, 255), np.int64)
