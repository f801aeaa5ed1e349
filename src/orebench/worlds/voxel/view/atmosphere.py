"""What lies between the eye and the blocks, and beyond them: water, fog, sky and clouds."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import blend, multiply_add, narrow, word
from orebench.worlds.voxel.daylight import BRIGHTEST, brightness_at
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import (
    FULL_LIGHT,
    SEA_LEVEL,
    VIEW_DISTANCE,
    Point,
    Terrain,
    X,
    Y,
    Z,
    block_at,
)
from orebench.worlds.voxel.view.atlas import CLOUD_SIDE, FACE_TEXELS, FACES, Atlas
from orebench.worlds.voxel.view.colours import ONE, Colour, dimmed, saturated, unpacked
from orebench.worlds.voxel.view.lightmap import DUSK_STEPS, LIGHTMAP

SKY_MOVES_EVERY = 32  # ticks. In between, a still eye keeps its picture
UNDERWATER_RANGE = 28.0
_FOG_START = 0.75 * VIEW_DISTANCE
_HAZE_HEIGHT = 0.3  # the sine of the elevation at which the horizon's haze has cleared
_NIGHT_HAZE, _GLOOM = 0.07, 1 / 3  # the brightness of haze at night, and of water from within
_CLOUD_HEIGHT, _CLOUD_WIDTH, _CLOUD_DRIFT = 128.0, 12.0, 0.03
_CLOUD_OPACITY, _CLOUD_RANGE = 0.8, 260.0


class Atmosphere(NamedTuple):
    dusk: int  # the row of the lightmap
    daylight: int  # packed
    sky: Colour
    haze: Colour
    water: Colour
    murk: Colour  # of the liquid that the eye is in
    medium: int  # the block that it is in
    sea_height: float32  # these two are above the eye
    cloud_height: float32
    cloud_x: float32  # the eye's place under the clouds, in their widths
    cloud_z: float32


@kernel
def atmosphere_at(terrain: Terrain, atlas: Atlas, eye: Point, tick: int, clock: int) -> Atmosphere:
    brightness = brightness_at(clock - clock % SKY_MOVES_EVERY)
    dusk, day = int(brightness / BRIGHTEST * DUSK_STEPS), min(brightness, 1.0)
    medium, daylight = block_at(terrain, *cell_holding(eye)), word(LIGHTMAP[dusk, FULL_LIGHT])
    drift = (tick - tick % SKY_MOVES_EVERY) * _CLOUD_DRIFT
    return Atmosphere(
        dusk,
        daylight,
        dimmed(unpacked(word(atlas.sky)), float32(day)),
        dimmed(unpacked(word(atlas.haze)), float32(blend(_NIGHT_HAZE, 1.0, day))),
        unpacked(word(atlas.water)),
        unpacked(word(atlas.lava))
        if medium == Block.LAVA
        else dimmed(unpacked(word(atlas.water)), float32(_GLOOM)),
        medium,
        float32(SEA_LEVEL - eye[Y]),
        float32(_CLOUD_HEIGHT - eye[Y]),
        _under_clouds(eye[X] + drift, terrain.seed),
        _under_clouds(eye[Z], terrain.seed >> 8),
    )


@kernel
def _under_clouds(position: float, shift: int) -> float32:
    widths = position / _CLOUD_WIDTH + (shift & 0xFF)
    return float32(widths - CLOUD_SIDE * math.floor(widths / CLOUD_SIDE))


@kernel
def cloud_texel(atmosphere: Atmosphere, dx: float32, dz: float32, time: float32) -> int:
    """The place in the atlas of the cloud, or the gap, that a ray meets at this time."""
    widths = time * float32(1 / _CLOUD_WIDTH)
    column = narrow(np.floor(multiply_add(dx, widths, atmosphere.cloud_x))) & CLOUD_SIDE - 1
    row = narrow(np.floor(multiply_add(dz, widths, atmosphere.cloud_z))) & CLOUD_SIDE - 1
    return Block.SKY.value * FACES * FACE_TEXELS + row * CLOUD_SIDE + column


@kernel
def cloud_opacity(distance: float32) -> float32:
    return min(saturated(float32(2) - distance * float32(2 / _CLOUD_RANGE)), float32(_CLOUD_OPACITY))


@kernel
def through_fog(distance: float32) -> float32:
    """The share of something this far off that shows."""
    return ONE - saturated((distance - float32(_FOG_START)) * float32(1 / (VIEW_DISTANCE - _FOG_START)))


@kernel
def clearness(elevation_sine: float32) -> float32:
    return saturated(elevation_sine * float32(1 / _HAZE_HEIGHT))
