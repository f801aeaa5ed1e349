"""Turns a tile's hits into colours: texture, light, the shade of faces and corners, fog and sky."""

from typing import Annotated

import numpy as np
from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import multiply_add, narrow, word
from orebench.worlds.records import Record
from orebench.worlds.sifting import Words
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
    Atmosphere,
    clearness,
    cloud_opacity,
    cloud_texel,
    through_fog,
)
from orebench.worlds.voxel.view.camera import Camera, Vector, squared_length
from orebench.worlds.voxel.view.colours import ONE, ZERO, cover, lit_by, packed, unpacked
from orebench.worlds.voxel.view.lightmap import LIGHTMAP
from orebench.worlds.voxel.view.liquids import add_murk, add_water
from orebench.worlds.voxel.view.picture import LOW_BYTES, TOP_BYTE, Picture, pack_offset
from orebench.worlds.voxel.view.rays import (
    TILE_PIXELS,
    Tile,
    beside,
    cell_in,
    cells_along,
    direction_of,
    head_start,
    last_axis,
    offset_of,
    travelled,
)

_CORNER_SHADE = 0.4  # the light lost right beside a wall


class Paint(Record):
    texels: Annotated[NDArray[uint32], TILE_PIXELS]  # each pixel's place in the atlas, then what is there
    fronts: Annotated[NDArray[uint32], TILE_PIXELS]  # the address of the cell in front of its face
    lighting: Annotated[NDArray[uint32], TILE_PIXELS]  # that cell's
    lights: Annotated[NDArray[uint32], TILE_PIXELS]  # the colour of that
    face_light: Annotated[NDArray[float32], TILE_PIXELS]
    shown: Annotated[NDArray[float32], TILE_PIXELS]  # the share that fog leaves
    clearness: Annotated[NDArray[float32], TILE_PIXELS]  # of the sky behind it


@kernel
def _step_back(hit: int, axis: int, moved_along: bool, eye: Cell, direction: Vector) -> int:
    return beside(eye[axis], narrow(cells_along(hit, axis) - moved_along), direction[axis])


@kernel
def _front_of(camera: Camera, hit: int, pixel: int) -> Cell:
    """The cell from which a ray entered the one that it hit."""
    (by_x, by_y), eye, direction = last_axis(hit), camera.cell, direction_of(camera, pixel)
    return (
        _step_back(hit, X, by_x, eye, direction),
        _step_back(hit, Y, by_y, eye, direction),
        _step_back(hit, Z, not (by_x | by_y), eye, direction),
    )


@kernel
def _find_cells(tile: Tile, camera: Camera, paint: Paint, surfaces: Words) -> None:
    for pixel in range(TILE_PIXELS):
        hit = word(tile.hits[pixel])
        (east, up, south), (x, y, z) = offset_of(camera, hit, pixel), _front_of(camera, hit, pixel)
        front, in_sky = narrow(address(x, y, z)), cell_in(hit) == Block.SKY.value
        paint.fronts[pixel] = narrow(CELL_COUNT) if in_sky else front
        surfaces[pixel] = pack_offset(east, up, south)


@kernel
def _locate(
    tile: Tile,
    camera: Camera,
    atmosphere: Atmosphere,
    paint: Paint,
    surfaces: Words,
    depths: NDArray[float32],
) -> None:
    """Work out where the rays met their blocks or the clouds, and what that means for each pixel's colour."""
    inside = camera.inside
    for pixel in range(TILE_PIXELS):
        hit = word(tile.hits[pixel])
        block, (by_x, by_y) = cell_in(hit), last_axis(hit)
        dx, dy, dz = direction_of(camera, pixel)
        rate, start = (
            dx if by_x else dy if by_y else dz,
            inside[X] if by_x else inside[Y] if by_y else inside[Z],
        )
        way = (travelled(hit, X) if by_x else travelled(hit, Y) if by_y else travelled(hit, Z)) - head_start(
            rate, start
        )
        in_sky, stride = block == Block.SKY, np.sqrt(squared_length(dx, dy, dz))
        time = (atmosphere.cloud_height if in_sky else way) / (
            max(dy, float32(1e-3)) if in_sky else abs(rate)
        )

        x, y, z = (
            multiply_add(dx, time, inside[X]),
            multiply_add(dy, time, inside[Y]),
            multiply_add(dz, time, inside[Z]),
        )
        down, across = texel_at(by_x, by_y, x, y, z)
        blur = time * (camera.pixel_width * float32(TEXELS))
        texel = (block * FACES + face_seen(by_y, dy)) * FACE_TEXELS + texel_index(down, across, blur)
        cloud = cloud_texel(atmosphere, dx, dz, time)
        paint.texels[pixel] = cloud if in_sky else texel

        cloudy, unfogged, light = (
            cloud_opacity(time * stride),
            through_fog(time * stride),
            face_light(by_x, by_y, dy),
        )
        paint.face_light[pixel], paint.shown[pixel] = ONE if in_sky else light, cloudy if in_sky else unfogged
        paint.clearness[pixel] = clearness(dy / stride)
        surfaces[pixel] |= (down * TEXELS + across) << TOP_BYTE
        depths[pixel] = float32(2 * VIEW_DISTANCE) if in_sky else time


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
def _shade_between(wall_before: bool, wall_after: bool, texel: int) -> float32:
    """The light left at a texel by the walls, if any, at the two ends of its row or column."""
    along = float32(narrow(texel)) * float32(_CORNER_SHADE / (TEXELS - 1))
    return ONE - (float32(_CORNER_SHADE) - along if wall_before else ZERO) - (along if wall_after else ZERO)


@kernel
def _colour_in(tile: Tile, atmosphere: Atmosphere, paint: Paint, surfaces: Words, colours: Words) -> None:
    for pixel in range(TILE_PIXELS):
        hit, walls = word(tile.hits[pixel]), word(paint.lighting[pixel]) >> WALLS_SHIFT
        texel, spot = word(paint.texels[pixel]), word(surfaces[pixel]) >> TOP_BYTE
        by_x, by_y = last_axis(hit)
        across, down = narrow(walls >> 4 if by_x else walls), narrow(walls >> 4 if by_y else walls >> 2)
        share = paint.face_light[pixel] * _shade_between(across & 1 != 0, across & 2 != 0, spot & TEXELS - 1)
        share *= _shade_between(down & 1 != 0, down & 2 != 0, spot >> 4)
        colour = lit_by(unpacked(texel), unpacked(word(paint.lights[pixel])), share)
        air, shown = cover(atmosphere.haze, atmosphere.sky, paint.clearness[pixel]), paint.shown[pixel]
        gap_in_clouds = texel == Block.SKY.value << TOP_BYTE
        colours[pixel] = packed(cover(air, colour, ZERO if gap_in_clouds else shown)) | texel & ~LOW_BYTES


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
    _find_cells(tile, camera, paint, surfaces)
    _locate(tile, camera, atmosphere, paint, surfaces, depths)
    _fetch_lighting(tile, camera, paint, terrain, draft)
    lightmap = LIGHTMAP[atmosphere.dusk]
    for pixel in range(TILE_PIXELS):
        paint.texels[pixel] = atlas.texels[paint.texels[pixel]]
        paint.lights[pixel] = lightmap[np.uint8(paint.lighting[pixel])]
    _colour_in(tile, atmosphere, paint, surfaces, colours)
    if is_liquid(atmosphere.medium):
        add_murk(camera, atmosphere, depths, colours)
    else:
        add_water(tile, camera, atmosphere, paint.lights, colours)
