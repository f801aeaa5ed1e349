"""The colour of each level of light at each time of day, by Minecraft 1.11's formula at MineRL's gamma."""

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.daylight import BRIGHTEST
from orebench.worlds.voxel.view.atlas import pack_colours

DUSK_STEPS = 64  # from night to day
_GAMMA = 2.0


def _softened(colours: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.clip(0.96 * colours + 0.03, 0.0, 1.0)


def _lightmap() -> NDArray[np.uint32]:
    levels = np.arange(16) / 15
    raw = levels / (4 - 3 * levels)
    sun = 0.2 + 0.8 * np.clip(np.arange(DUSK_STEPS + 1) * BRIGHTEST / DUSK_STEPS - (BRIGHTEST - 1), 0, 1)
    blue = (0.95 * sun + 0.05)[:, None] * raw
    sky = np.stack([blue * (0.65 * sun + 0.35)[:, None]] * 2 + [blue], axis=-1)
    red = 1.5 * raw
    glow = np.stack([red, red * ((0.6 * red + 0.4) * 0.6 + 0.4), red * (0.6 * red * red + 0.4)], axis=-1)
    linear = _softened(sky[:, None] + glow[None, :, None])
    shortfall = (1 - linear) * (1 - linear)
    colours = _softened(_GAMMA * (1 - shortfall * shortfall) + (1 - _GAMMA) * linear)
    return pack_colours((255 * colours).astype(np.int64)).astype(np.uint32).reshape(DUSK_STEPS + 1, -1)


LIGHTMAP = _lightmap()  # [step of dusk, glow and sky light as `light_at` gives them]
