"""Turns a tile's hits into colours: texture, the game's shading of faces, fog and sky."""

from typing import Annotated

import numpy as np
from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow, word
from orebench.worlds.records import Record
from orebench.worlds.voxel.atlas import BOTTOM, FACE_TEXELS, FACES, SIDE, TEXELS, TOP, Atlas, texel_index
from orebench.worlds.voxel.blocks import Block
from orebench.worlds.voxel.camera import Camera
from orebench.worlds.voxel.picture import LOW_BYTES, TOP_BYTE, Picture, pack_offset
from orebench.worlds.voxel.rays import (
    BY_X,
    BY_Y,
    CELL_SHIFT,
    ONE,
    TILE_PIXELS,
    ZERO,
    Tile,
    direction_of,
    head_start,
    signed,
    travelled,
)
from orebench.worlds.voxel.window import VIEW_DISTANCE, X, Y, Z

_FOG_START = 0.75 * VIEW_DISTANCE
_HAZE_HEIGHT = 0.3  # the sine of the elevation at which the horizon's haze has cleared
_WHOLE = 256  # shares of light and sky are fixed-point, so that two channels go in one multiplication


class Paint(Record):
    texels: Annotated[NDArray[uint32], TILE_PIXELS]  # each pixel's place in the atlas, then what is there
    weights: Annotated[NDArray[uint32], TILE_PIXELS]  # its share of light, fog and clear sky: ten bits each


@kernel
def face_seen(by_y: bool, dy: float32) -> int:
    return (BOTTOM if dy >= ZERO else TOP) if by_y else SIDE


@kernel
def face_light(by_x: bool, by_y: bool, dy: float32) -> float32:
    """The brightness of the face that a ray enters along x, y or else z."""
    lying = float32(0.5) if dy >= ZERO else ONE
    return lying if by_y else float32(0.6) if by_x else float32(0.8)


@kernel
def texel_at(by_x: bool, by_y: bool, x: float32, y: float32, z: float32) -> tuple[int, int]:
    """The row and column of the texel at a point on a face, which is measured in blocks."""
    down, across = z if by_y else -y, z if by_x else x
    return narrow(np.floor(down * float32(TEXELS))) & TEXELS - 1, narrow(
        np.floor(across * float32(TEXELS))
    ) & TEXELS - 1


@kernel
def scale(colour: int, share: int) -> int:
    red_and_blue, green = uint32((colour & 0xFF00FF) * share), uint32((colour & 0xFF00) * share)
    return word(uint32(red_and_blue & 0xFF00FF00 | green & 0xFF0000)) >> 8


@kernel
def lit(colour: int, light: float32) -> int:
    return scale(colour, narrow(light * float32(_WHOLE)))


@kernel
def _locate(
    tile: Tile, camera: Camera, paint: Paint, surfaces: NDArray[uint32], depths: NDArray[float32]
) -> None:
    """Work out where the rays met their blocks, and what that means for each pixel's colour."""
    inside = camera.inside
    for pixel in range(TILE_PIXELS):
        hit = word(tile.hits[pixel])
        block, by_x, by_y = hit >> CELL_SHIFT, hit & BY_X != 0, hit & BY_Y != 0
        dx, dy, dz = direction_of(camera, pixel)
        x, y, z = travelled(hit, X), travelled(hit, Y), travelled(hit, Z)
        way_x, way_y = x - head_start(dx, inside[X]), y - head_start(dy, inside[Y])
        way = way_x if by_x else way_y if by_y else z - head_start(dz, inside[Z])
        time = way / abs(dx if by_x else dy if by_y else dz)
        time = float32(2 * VIEW_DISTANCE) if block == Block.SKY else time

        down, across = texel_at(
            by_x, by_y, inside[X] + dx * time, inside[Y] + dy * time, inside[Z] + dz * time
        )
        face, light = face_seen(by_y, dy), face_light(by_x, by_y, dy)
        blur = time * camera.pixel_width * float32(TEXELS)
        paint.texels[pixel] = (block * FACES + face) * FACE_TEXELS + texel_index(down, across, blur)

        stride = np.sqrt(dx * dx + dy * dy + dz * dz)
        fog = _share((time * stride - float32(_FOG_START)) * float32(1 / (VIEW_DISTANCE - _FOG_START)))
        clear = fog * _share(dy / stride * float32(1 / _HAZE_HEIGHT))
        paint.weights[pixel] = _fixed(light * (ONE - fog)) | _fixed(fog - clear) << 10 | _fixed(clear) << 20
        offset = pack_offset(signed(x, dx), signed(y, dy), signed(z, dz))
        surfaces[pixel] = offset | (down * TEXELS + across) << TOP_BYTE
        depths[pixel] = time


@kernel
def _share(value: float32) -> float32:
    return min(max(value, ZERO), ONE)


@kernel
def _fixed(share: float32) -> int:
    return narrow(share * float32(_WHOLE))


@kernel
def shade(tile: Tile, camera: Camera, paint: Paint, atlas: Atlas, picture: Picture, first_pixel: int) -> None:
    """Fill the tile's part of the picture."""
    _locate(tile, camera, paint, picture.surface[first_pixel:], picture.depth[first_pixel:])
    for pixel in range(TILE_PIXELS):
        paint.texels[pixel] = atlas.texels[paint.texels[pixel]]
    haze, sky, colours = word(atlas.haze), word(atlas.sky), picture.colour[first_pixel:]
    for pixel in range(TILE_PIXELS):
        texel, weights = word(paint.texels[pixel]), word(paint.weights[pixel])
        air = scale(haze, weights >> 10 & 0x3FF) + scale(sky, weights >> 20)
        colours[pixel] = scale(texel, weights & 0x3FF) + air | texel & ~LOW_BYTES
