"""Water and lava, laid over a tile's colours."""

import numpy as np
from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.sifting import Words
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.view.atmosphere import UNDERWATER_RANGE, Atmosphere, through_fog
from orebench.worlds.voxel.view.camera import Camera, squared_length
from orebench.worlds.voxel.view.colours import BLACK, ONE, ZERO, cover, lit_by, packed, saturated, unpacked
from orebench.worlds.voxel.view.picture import LOW_BYTES, TOP_BYTE
from orebench.worlds.voxel.view.rays import CELL_SHIFT, TILE_PIXELS, WETTED, Tile, direction_of

_WATER_OPACITY = float32(0.67)
_LEAST_MURK, _MURK_OVERHEAD = 0.3, 0.6


@kernel
def add_water(tile: Tile, camera: Camera, atmosphere: Atmosphere, lights: Words, colours: Words) -> None:
    """Seen from the air. The sea is lit and fogged where its surface is, and other water like its bed."""
    any_wet = uint32(0)
    for pixel in range(TILE_PIXELS):
        any_wet = uint32(any_wet | tile.hits[pixel])
    for pixel in range(TILE_PIXELS if any_wet & WETTED else 0):
        hit, colour, light = word(tile.hits[pixel]), word(colours[pixel]), word(lights[pixel])
        dx, dy, dz = direction_of(camera, pixel)
        at_sea = (dy < ZERO) & (atmosphere.sea_height < ZERO)
        shown = through_fog(
            atmosphere.sea_height / dy * np.sqrt(squared_length(dx, dy, dz)) if at_sea else ZERO
        )
        bed = cover(unpacked(colour), BLACK, ONE if hit >> CELL_SHIFT == Block.SKY else ZERO)
        water = lit_by(atmosphere.water, unpacked(atmosphere.daylight if at_sea else light), ONE)
        flooded = (
            packed(cover(atmosphere.haze, cover(bed, water, _WATER_OPACITY), shown)) | colour & ~LOW_BYTES
        )
        colours[pixel] = flooded if hit & WETTED else colour


@kernel
def add_murk(camera: Camera, atmosphere: Atmosphere, depths: NDArray[float32], colours: Words) -> None:
    """With the eye in a liquid. Whatever the murk hides altogether counts as sky."""
    for pixel in range(TILE_PIXELS):
        colour, (dx, dy, dz) = word(colours[pixel]), direction_of(camera, pixel)
        distance = depths[pixel] * np.sqrt(squared_length(dx, dy, dz))
        murk = saturated(float32(_LEAST_MURK) + distance * float32((1 - _LEAST_MURK) / UNDERWATER_RANGE))
        murk = min(murk, ONE - saturated(dy) * float32(1 - _MURK_OVERHEAD))
        murk = ONE if atmosphere.medium == Block.LAVA else murk
        owner = Block.SKY.value << TOP_BYTE if murk == ONE else colour & ~LOW_BYTES
        colours[pixel] = packed(cover(unpacked(colour), atmosphere.murk, murk)) | owner
