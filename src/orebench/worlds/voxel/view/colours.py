"""Arithmetic on colours. Arrays hold them packed in a word: red, green and blue, from the lowest byte up."""

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import multiply_add, narrow

ZERO, ONE = float32(0), float32(1)
BLACK = (ZERO, ZERO, ZERO)

type Colour = tuple[float32, float32, float32]  # from 0 to 255


@kernel
def saturated(value: float32) -> float32:
    return min(max(value, ZERO), ONE)


@kernel
def unpacked(bits: int) -> Colour:
    return float32(narrow(bits & 0xFF)), float32(narrow(bits >> 8 & 0xFF)), float32(narrow(bits >> 16 & 0xFF))


@kernel
def packed(colour: Colour) -> int:
    return narrow(colour[0]) | narrow(colour[1]) << 8 | narrow(colour[2]) << 16


@kernel
def dimmed(colour: Colour, share: float32) -> Colour:
    return colour[0] * share, colour[1] * share, colour[2] * share


@kernel
def lit_by(colour: Colour, light: Colour, share: float32) -> Colour:
    return dimmed(
        (colour[0] * light[0], colour[1] * light[1], colour[2] * light[2]), share * float32(1 / 255)
    )


@kernel
def cover(under: Colour, over: Colour, share: float32) -> Colour:
    return (
        multiply_add(over[0] - under[0], share, under[0]),
        multiply_add(over[1] - under[1], share, under[1]),
        multiply_add(over[2] - under[2], share, under[2]),
    )
