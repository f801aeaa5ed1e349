"""Turns a tile's hits into colours: texture, light, the shade of faces and corners, water, fog and sky."""

from typing import Annotated

import numpy as np
from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow, word
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.light import settle
from orebench.worlds.voxel.terrain.window import (
    CELL_COUNT,
    SETTLED,
    VIEW_DISTANCE,
    WALLS_SHIFT,
    Cell,
    Terrain,
    X,
    Y,
    Z,
    address,
    is_liquid,
)
from orebench.worlds.voxel.view.atlas import (
    FACE_TEXELS,
    FACES,
    TEXELS,
    Atlas,
    face_light,
    face_seen,
    texel_at,
    texel_index,
)
from orebench.worlds.voxel.view.atmosphere import (
    UNDERWATER_RANGE,
    Atmosphere,
    clearness,
    cloud_opacity,
    cloud_texel,
    through_fog,
)
from orebench.worlds.voxel.view.camera import Camera
from orebench.worlds.voxel.view.colours import ONE, WHOLE, ZERO, cover, fixed, lit_by, saturated, scale
from orebench.worlds.voxel.view.lightmap import LIGHTMAP
from orebench.worlds.voxel.view.picture import LOW_BYTES, TOP_BYTE, Picture, pack_offset
from orebench.worlds.voxel.view.rays import (
    BY_X,
    BY_Y,
    CELL_SHIFT,
    TILE_PIXELS,
    WETTED,
    Tile,
    direction_of,
    head_start,
    signed,
    travelled,
)

_CORNER_SHADE = 0.4  # the light lost right beside a wall
_WATER_OPACITY = 172
_LEAST_MURK, _MURK_UPWARDS = 0.3, 0.6
_FIELD, _SHOWN, _CLEAR = 2**10 - 1, 10, 20  # see `Paint.weights`

type Words = NDArray[uint32]


class Paint(Record):
    texels: Annotated[NDArray[uint32], TILE_PIXELS]  # each pixel's place in the atlas, then what is there
    fronts: Annotated[NDArray[uint32], TILE_PIXELS]  # the address of the cell in front of its face
    lighting: Annotated[NDArray[uint32], TILE_PIXELS]  # that cell's
    lights: Annotated[NDArray[uint32], TILE_PIXELS]  # the colour of that
    weights: Annotated[NDArray[uint32], TILE_PIXELS]  # its face's light, what fog leaves, the sky's clearness


@kernel
def _front_of(camera: Camera, hit: int, pixel: int) -> Cell:
    by_x, by_y = hit & BY_X != 0, hit & BY_Y != 0
    dx, dy, dz = direction_of(camera, pixel)
    x = travelled(hit, X) - (ONE if by_x else ZERO)
    y = travelled(hit, Y) - (ONE if by_y else ZERO)
    z = travelled(hit, Z) - (ZERO if by_x | by_y else ONE)
    return camera.cell[X] + signed(x, dx), camera.cell[Y] + signed(y, dy), camera.cell[Z] + signed(z, dz)


@kernel
def _locate(
    tile: Tile,
    camera: Camera,
    atmosphere: Atmosphere,
    paint: Paint,
    surfaces: Words,
    depths: NDArray[float32],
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
        rate = abs(dx if by_x else dy if by_y else dz)
        in_sky, stride = block == Block.SKY, np.sqrt(dx * dx + dy * dy + dz * dz)
        time = (atmosphere.cloud_height if in_sky else way) / (max(dy, float32(1e-3)) if in_sky else rate)

        down, across = texel_at(
            by_x, by_y, inside[X] + dx * time, inside[Y] + dy * time, inside[Z] + dz * time
        )
        blur = time * camera.pixel_width * float32(TEXELS)
        texel = (block * FACES + face_seen(by_y, dy)) * FACE_TEXELS + texel_index(down, across, blur)
        cloud = cloud_texel(atmosphere, dx, dz, time)
        paint.texels[pixel] = cloud if in_sky else texel

        cloudy, unfogged, light = (
            cloud_opacity(time * stride),
            through_fog(time * stride),
            face_light(by_x, by_y, dy),
        )
        shown, clear = fixed(cloudy if in_sky else unfogged), fixed(clearness(dy / stride))
        paint.weights[pixel] = fixed(ONE if in_sky else light) | shown << _SHOWN | clear << _CLEAR
        offset = pack_offset(signed(x, dx), signed(y, dy), signed(z, dz))
        surfaces[pixel] = offset | (down * TEXELS + across) << TOP_BYTE
        depths[pixel] = float32(2 * VIEW_DISTANCE) if in_sky else time
        front_x, front_y, front_z = _front_of(camera, hit, pixel)
        front = address(front_x, front_y, front_z)
        paint.fronts[pixel] = CELL_COUNT if in_sky else front


@kernel
def _fetch_lighting(tile: Tile, camera: Camera, paint: Paint, terrain: Terrain, draft: Draft) -> None:
    for pixel in range(TILE_PIXELS):
        paint.lighting[pixel] = terrain.lighting[paint.fronts[pixel]]
    least = uint32(SETTLED)
    for pixel in range(TILE_PIXELS):
        least = min(least, paint.lighting[pixel])
    for pixel in range(TILE_PIXELS if least < SETTLED else 0):
        if terrain.lighting[paint.fronts[pixel]] < SETTLED:
            settle(terrain, draft, *_front_of(camera, word(tile.hits[pixel]), pixel))
        paint.lighting[pixel] = terrain.lighting[paint.fronts[pixel]]


@kernel
def _shade_between(walls: int, texel: int) -> float32:
    """The light left at a texel by the walls, if any, at the two ends of its row or column."""
    along = float32(narrow(texel)) * float32(_CORNER_SHADE / (TEXELS - 1))
    return ONE - (float32(_CORNER_SHADE) - along if walls & 1 else ZERO) - (along if walls & 2 else ZERO)


@kernel
def _light(tile: Tile, paint: Paint, surfaces: Words, colours: Words) -> None:
    for pixel in range(TILE_PIXELS):
        hit, walls = word(tile.hits[pixel]), word(paint.lighting[pixel]) >> WALLS_SHIFT
        texel, spot = word(paint.texels[pixel]), word(surfaces[pixel]) >> TOP_BYTE
        corners = _shade_between(walls >> 4 if hit & BY_X else walls, spot & TEXELS - 1)
        corners *= _shade_between(walls >> 4 if hit & BY_Y else walls >> 2, spot >> 4)
        share = narrow(corners * float32(narrow(word(paint.weights[pixel]) & _FIELD)))
        colours[pixel] = scale(lit_by(texel, word(paint.lights[pixel])), share)


@kernel
def _add_water(
    tile: Tile, camera: Camera, atmosphere: Atmosphere, paint: Paint, water: int, colours: Words
) -> None:
    """Seen from the air. The sea is lit and fogged where its surface is, and other water like its bed."""
    any_wet = uint32(0)
    for pixel in range(TILE_PIXELS):
        any_wet |= tile.hits[pixel]
    for pixel in range(TILE_PIXELS if any_wet & WETTED else 0):
        hit, colour, weights = word(tile.hits[pixel]), word(colours[pixel]), word(paint.weights[pixel])
        dx, dy, dz = direction_of(camera, pixel)
        distance = atmosphere.sea_height / dy * np.sqrt(dx * dx + dy * dy + dz * dz)
        at_sea = (dy < ZERO) & (atmosphere.sea_height < ZERO)
        bottomless = hit >> CELL_SHIFT == Block.SKY
        own_light = lit_by(water, word(paint.lights[pixel]))
        flooded = cover(
            0 if bottomless else colour, atmosphere.open_water if at_sea else own_light, _WATER_OPACITY
        )
        shown = max(
            fixed(through_fog(distance if at_sea else ZERO)), 0 if bottomless else weights >> _SHOWN & _FIELD
        )
        colours[pixel] = flooded if hit & WETTED else colour
        paint.weights[pixel] = weights & ~(_FIELD << _SHOWN) | shown << _SHOWN if hit & WETTED else weights


@kernel
def _add_air(atmosphere: Atmosphere, paint: Paint, colours: Words) -> None:
    for pixel in range(TILE_PIXELS):
        colour, weights = word(colours[pixel]), word(paint.weights[pixel])
        air = cover(atmosphere.haze, atmosphere.sky, weights >> _CLEAR)
        owner = word(paint.texels[pixel]) & ~LOW_BYTES
        gap_in_clouds = (owner == Block.SKY.value << TOP_BYTE) & (colour == 0)
        colours[pixel] = cover(air, colour, 0 if gap_in_clouds else weights >> _SHOWN & _FIELD) | owner


@kernel
def _add_murk(camera: Camera, atmosphere: Atmosphere, depths: NDArray[float32], colours: Words) -> None:
    """With the eye in a liquid. Whatever the murk hides altogether counts as sky."""
    for pixel in range(TILE_PIXELS):
        colour, (dx, dy, dz) = word(colours[pixel]), direction_of(camera, pixel)
        distance = depths[pixel] * np.sqrt(dx * dx + dy * dy + dz * dz)
        murk = saturated(float32(_LEAST_MURK) + distance * float32((1 - _LEAST_MURK) / UNDERWATER_RANGE))
        murk = min(murk, ONE - saturated(dy) * float32(1 - _MURK_UPWARDS))
        share = WHOLE if atmosphere.medium == Block.LAVA else fixed(murk)
        owner = Block.SKY.value << TOP_BYTE if share == WHOLE else colour & ~LOW_BYTES
        colours[pixel] = cover(colour, atmosphere.murk, share) | owner


@kernel
def shade(
    tile: Tile,
    camera: Camera,
    atmosphere: Atmosphere,
    paint: Paint,
    atlas: Atlas,
    terrain: Terrain,
    draft: Draft,
    picture: Picture,
    first_pixel: int,
) -> None:
    """Fill the tile's part of the picture."""
    colours, surfaces, depths = (
        picture.colour[first_pixel:],
        picture.surface[first_pixel:],
        picture.depth[first_pixel:],
    )
    _locate(tile, camera, atmosphere, paint, surfaces, depths)
    _fetch_lighting(tile, camera, paint, terrain, draft)
    lightmap = LIGHTMAP[atmosphere.dusk]
    for pixel in range(TILE_PIXELS):
        paint.texels[pixel] = atlas.texels[paint.texels[pixel]]
        paint.lights[pixel] = lightmap[np.uint8(paint.lighting[pixel])]
    _light(tile, paint, surfaces, colours)
    if atmosphere.medium != Block.WATER:
        _add_water(tile, camera, atmosphere, paint, word(atlas.water), colours)
    _add_air(atmosphere, paint, colours)
    if is_liquid(atmosphere.medium):
        _add_murk(camera, atmosphere, depths, colours)
