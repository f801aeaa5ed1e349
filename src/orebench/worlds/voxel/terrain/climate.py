"""The lie of the land and its biomes, as smooth functions of seed and position."""

import math
from typing import NamedTuple

from orebench.kernels import kernel
from orebench.worlds.numerics import blend, clamp, mix, uniform
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.tables.biomes import Biome, Land
from orebench.worlds.voxel.terrain.window import SEA_LEVEL

_SWELLS = ((96, 5.5), (36, 4.0), (11, 2.8))  # (wavelength, height)
# Each other field of noise is known by its wavelength, in blocks.
_HILLS, _RANGES, _CLIFFS, _CRAGS = 110, 260, 44, 14
_OCEANS, _RIVERS, _PONDS = 520, 300, 22
_WARMTH, _MOISTURE = 340, 190
_OCEAN_BED, _RIVER_BED, _POND_BED = 40.0, 58.0, 59.5
_TREE_LINE = 96


class Climate(NamedTuple):
    elevation: float
    warmth: float  # these run from 0 to 1
    moisture: float
    ruggedness: float
    sandiness: float  # of any shore


@kernel
def _ramp(value: float, start: float, end: float) -> float:
    """Eases from 0 to 1 between two values."""
    return _eased(clamp((value - start) / (end - start), 0.0, 1.0))


@kernel
def _eased(share: float) -> float:
    return share * share * (3.0 - 2.0 * share)


@kernel
def _noise(seed: int, wavelength: int, x: int, z: int) -> float:
    """Smooth value noise in [0, 1)."""
    seed = mix(seed, wavelength)
    # Shifted, or every field would have a peak or a trough where the player starts.
    east, south = (x + (seed & 0xFFF)) / wavelength, (z + (seed >> 12 & 0xFFF)) / wavelength
    west, north = math.floor(east), math.floor(south)
    across, down = _eased(east - west), _eased(south - north)
    west_seed, east_seed = mix(seed, west), mix(seed, west + 1)
    near = blend(uniform(west_seed, north), uniform(east_seed, north), across)
    far = blend(uniform(west_seed, north + 1), uniform(east_seed, north + 1), across)
    return blend(near, far, down)


@kernel
def climate_at(world_seed: int, land: int, x: int, z: int) -> Climate:
    seed, swell = mix(world_seed, Purpose.CLIMATE), 0.0
    for wavelength, height in _SWELLS:
        swell += height * _noise(seed, wavelength, x, z)
    relief = 24.0 * _ramp(_noise(seed, _HILLS, x, z), 0.62, 1.0)
    if land == Land.ALL_FOREST:
        return Climate(SEA_LEVEL + swell + relief, 0.5, 1.0, 0.0, 0.0)
    ruggedness = 1.0 if land == Land.ALL_HILLS else _ramp(_noise(seed, _RANGES, x, z), 0.7, 0.84)
    if ruggedness:
        cliffs, crags = _ramp(_noise(seed, _CLIFFS, x, z), 0.25, 0.8), _noise(seed, _CRAGS, x, z)
        relief = blend(relief, 24.0 * cliffs + (4.0 + 8.0 * cliffs) * crags, ruggedness)
    elevation = SEA_LEVEL - 1.0 + swell + relief
    if land == Land.ALL_HILLS:
        return Climate(elevation, 0.5, 0.5, 1.0, 0.0)

    pond = _ramp(_noise(seed, _PONDS, x, z), 0.8, 0.93) * _ramp(elevation, SEA_LEVEL + 8.0, SEA_LEVEL + 4.0)
    river = _ramp(abs(_noise(seed, _RIVERS, x, z) - 0.5), 0.045, 0.004)
    ocean = _ramp(_noise(seed, _OCEANS, x, z), 0.66, 0.8)
    elevation = blend(blend(blend(elevation, _POND_BED, pond), _RIVER_BED, river), _OCEAN_BED + swell, ocean)
    warmth, moisture = _noise(seed, _WARMTH, x, z), _noise(seed, _MOISTURE, x, z)
    return Climate(elevation, warmth, moisture, ruggedness, 8.0 * ocean + river * (1.4 - moisture))


@kernel
def between(start: Climate, end: Climate, share: float) -> Climate:
    return Climate(
        blend(start.elevation, end.elevation, share),
        blend(start.warmth, end.warmth, share),
        blend(start.moisture, end.moisture, share),
        blend(start.ruggedness, end.ruggedness, share),
        blend(start.sandiness, end.sandiness, share),
    )


@kernel
def biome_of(climate: Climate) -> int:
    if climate.elevation < SEA_LEVEL - 7:
        return Biome.OCEAN.value
    if climate.elevation < SEA_LEVEL + 1 and climate.sandiness > 0.5:
        return Biome.BEACH.value
    if climate.elevation < SEA_LEVEL - 1:
        return Biome.SHALLOWS.value
    if climate.ruggedness > 0.5:
        return Biome.PEAKS.value if climate.elevation > _TREE_LINE else Biome.EXTREME_HILLS.value
    if climate.warmth > 0.72:
        return Biome.DESERT.value
    if climate.warmth < 0.28:
        return Biome.TAIGA.value
    return Biome.FOREST.value if climate.moisture > 0.42 else Biome.PLAINS.value
