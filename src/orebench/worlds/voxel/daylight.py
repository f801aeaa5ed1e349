"""The time of day. Every episode starts at noon."""

from orebench.kernels import kernel
from orebench.worlds.numerics import clamp, cosine

DAY = 24_000
BRIGHTEST = 1.3
_NIGHT_DIMMING = 11  # levels of sky light


@kernel
def brightness_at(ticks_after_noon: int) -> float:
    """From 0 at night up to `BRIGHTEST`. The sky has its full colour from 1."""
    share = ticks_after_noon % DAY / DAY
    # The game's sun lingers around noon, which makes days longer than nights.
    turns = share + ((1.0 - cosine(180.0 * share)) / 2 - share) / 3
    return clamp(2.0 * cosine(360.0 * turns) + 0.5, 0.0, BRIGHTEST)


@kernel
def dimming_at(ticks_after_noon: int) -> int:
    """The levels by which creatures find the sky's light lessened."""
    return int((1.0 - min(brightness_at(ticks_after_noon), 1.0)) * _NIGHT_DIMMING)
