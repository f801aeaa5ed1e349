"""Arithmetic on colours that are packed in a word: red, green and blue, from the lowest byte up."""

from numpy import float32, uint32

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow, word

WHOLE = 256  # shares are fixed-point, so that two channels go in one multiplication
ZERO, ONE = float32(0), float32(1)


@kernel
def saturated(value: float32) -> float32:
    return min(max(value, ZERO), ONE)


@kernel
def fixed(share: float32) -> int:
    return narrow(share * float32(WHOLE))


@kernel
def scale(colour: int, share: int) -> int:
    red_and_blue, green = uint32((colour & 0xFF00FF) * share), uint32((colour & 0xFF00) * share)
    return word(uint32(red_and_blue & 0xFF00FF00 | green & 0xFF0000)) >> 8


@kernel
def cover(under: int, over: int, share: int) -> int:
    return scale(under, WHOLE - share) + scale(over, share)


@kernel
def lit_by(colour: int, light: int) -> int:
    red = (colour & 0xFF) * ((light & 0xFF) + 1) >> 8
    green = (colour >> 8 & 0xFF) * ((light >> 8 & 0xFF) + 1) & 0xFF00
    blue = (colour >> 16 & 0xFF) * ((light >> 16 & 0xFF) + 1) & 0xFF00
    return red | green | blue << 8
