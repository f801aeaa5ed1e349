"""Hashing and trigonometry that give the same bits on every processor, as the platform's do not."""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from orebench.kernels import kernel

# Taylor coefficients, highest power first.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(10)))
_ARCTANGENT = tuple((-1) ** n / (2 * n + 1) for n in reversed(range(12)))
_RADIANS_PER_DEGREE = math.pi / 180


@kernel
def mix(seed: int, value: int) -> int:
    """A new 64-bit seed from a seed and a value, through SplitMix64's finaliser."""
    bits = np.uint64(seed) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def uniform(seed: int, draw: int) -> float:
    """The seed's draw of that number, in [0, 1)."""
    return (mix(seed, draw) & (2**53 - 1)) / 2**53


@kernel
def below(seed: int, draw: int, bound: int) -> int:
    """The seed's draw of that number, in 0 to bound - 1."""
    return ((mix(seed, draw) & (2**32 - 1)) * bound) >> 32


@kernel
def clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@kernel
def blend(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@kernel
def wrap_degrees(angle: float) -> float:
    """The same direction, in [-180, 180)."""
    return angle - 360.0 * math.floor(angle / 360.0 + 0.5)


@kernel
def sine(degrees: float) -> float:
    angle = wrap_degrees(degrees)
    if abs(angle) > 90.0:
        angle = math.copysign(180.0, angle) - angle
    radians = angle * _RADIANS_PER_DEGREE
    series = 0.0
    for coefficient in _SINE:
        series = series * radians * radians + coefficient
    return series * radians


@kernel
def cosine(degrees: float) -> float:
    return sine(degrees + 90.0)


@kernel
def rough_sine(degrees: float) -> float:
    """Within 0.002, and several times quicker, for the shapes of caves and veins."""
    turns = degrees * (1 / 360)
    half_turns = 2.0 * (turns - np.floor(turns + 0.5))
    parabola = 4.0 * half_turns * (1.0 - abs(half_turns))
    return float(parabola * (0.775 + 0.225 * abs(parabola)))


@kernel
def length(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@kernel
def bearing(rise: float, run: float) -> float:
    """`atan2(rise, run)` in degrees."""
    # Halving the angle twice brings its tangent to where the series converges.
    along = abs(run) + length(rise, run, 0.0)
    tangent = rise / max(along + length(rise, along, 0.0), 1e-300)
    series = 0.0
    for coefficient in _ARCTANGENT:
        series = series * tangent * tangent + coefficient
    angle = 4.0 * series * tangent / _RADIANS_PER_DEGREE
    return angle if run >= 0.0 else math.copysign(180.0, rise) - angle


@intrinsic
def _fused(_typing_context: Any, _factor: Any, _other: Any, _term: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float32(types.float32, types.float32, types.float32), generate


@kernel
def multiply_add(factor: np.float32, other: np.float32, term: np.float32) -> np.float32:
    """Rounded once. Being asked for by name, that is done in software where no instruction does it."""
    return _fused(factor, other, term)  # type: ignore[call-arg]


@intrinsic
def _bit_field(_typing_context: Any, _bits: Any, _lowest: Any, _mask: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.and_(builder.lshr(*arguments[:2]), arguments[2])

    return types.int32(types.int32, types.int32, types.int32), generate


@kernel
def bit_field(bits: int, lowest: int, count: int) -> int:
    """Some bits of a 32-bit word. Numba's own operators would widen it, and halve a vector loop's speed."""
    return _bit_field(narrow(bits), narrow(lowest), narrow((1 << count) - 1))  # type: ignore[call-arg]


@kernel
def word(bits: Any) -> int:
    """An array's unsigned element as an ordinary integer, lest Numba mix it with one as a float."""
    return np.int64(bits)  # type: ignore[return-value]


@kernel
def narrow(number: Any) -> int:
    """A number cut to a 32-bit integer. Vector instructions handle twice as many of those at once."""
    return np.int32(number)  # type: ignore[return-value]
