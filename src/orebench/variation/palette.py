"""A recolouring of bytes that can be undone exactly, and that keeps unlike colours apart."""

import itertools
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from orebench.variation.dice import Dice

type Image = NDArray[np.uint8]

_NEGATIVE = 0xFF
_SHADES = 15  # Flipping higher bits could bring the levels of a thing and its background together.
# The ways to reorder and negate three channels, but for the one that changes nothing.
_SYMMETRIES = list(
    itertools.product(itertools.permutations(range(3)), itertools.product((0, _NEGATIVE), repeat=3))
)[1:]


@dataclass(frozen=True)
class Palette:
    """Channel i is the plain channel `sources[i]` with the bits of `flips[i]` flipped."""

    sources: tuple[int, ...] = (0, 1, 2)
    flips: tuple[int, ...] = (0, 0, 0)
    grey_flip: int = 0

    @classmethod
    def drawn(cls, dice: Dice) -> Self:
        if not dice.strength:
            return cls()
        grey, *shades = (
            1 + int(share * math.ceil(dice.strength * _SHADES)) for share in dice.shares("shades", 4)
        )
        if dice.strength < 0.5:
            return cls(flips=tuple(shades), grey_flip=grey)
        sources, negated = _SYMMETRIES[int(dice.shares("channels")[0] * len(_SYMMETRIES))]
        flips = tuple(shade ^ negation for shade, negation in zip(shades, negated, strict=True))
        return cls(sources, flips, grey ^ _NEGATIVE)

    def inverse(self) -> Self:
        sources = tuple(self.sources.index(channel) for channel in range(3))
        return type(self)(sources, tuple(self.flips[source] for source in sources), self.grey_flip)

    def grey(self, image: Image) -> Image:
        return image ^ np.uint8(self.grey_flip)

    def rgb(self, image: Image, axis: int = -1) -> Image:
        recoloured = np.empty_like(image)
        plain, channels = np.moveaxis(image, axis, 0), np.moveaxis(recoloured, axis, 0)
        for channel, source, flip in zip(channels, self.sources, self.flips, strict=True):
            np.bitwise_xor(plain[source], np.uint8(flip), out=channel)
        return recoloured
