"""What is drawn over the blocks: cracks, dropped items and torches."""

import math
from typing import Annotated

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import length, word
from orebench.worlds.records import Record
from orebench.worlds.voxel.atlas import FACE_TEXELS, FACES, TEXELS, Atlas, texel_index
from orebench.worlds.voxel.blocks import BLOCK_COUNT, Block
from orebench.worlds.voxel.bodies import extent
from orebench.worlds.voxel.camera import Camera, Vector, ray_through
from orebench.worlds.voxel.crosshair import enter_box, torch_box
from orebench.worlds.voxel.draft import Draft
from orebench.worlds.voxel.picture import LOW_BYTES, PIXELS, SIZE, TOP_BYTE, Picture, pack_offset
from orebench.worlds.voxel.sections import reveal
from orebench.worlds.voxel.shading import face_light, face_seen, lit, texel_at
from orebench.worlds.voxel.state import Digging, Drop, World
from orebench.worlds.voxel.window import Point, Terrain, X, Y, Z, block_at

_CRACK_LIGHT = float32(0.35)
_DRAWN_WITHIN = 32.0  # further off, these boxes are smaller than a pixel
_HOVER = 0.1  # a dropped item floats this far above where it lies
_NEAREST = 0.01


class Canvas(Record):
    colour: Annotated[NDArray[np.uint32], PIXELS]
    depth: Annotated[NDArray[float32], PIXELS]


@kernel
def compose(
    canvas: Canvas, picture: Picture, world: World, camera: Camera, atlas: Atlas, draft: Draft, observed: bool
) -> None:
    """Draw a picture and all that goes over it. Only an observation decides which drops count as seen."""
    for pixel in range(PIXELS):
        canvas.colour[pixel] = picture.colour[pixel]
    if world.player.digging.progress > 0.0:
        _draw_cracks(canvas, picture, world.player.digging, camera, atlas)
    if not world.drop_count and not world.terrain.torches_placed:
        return
    for pixel in range(PIXELS):
        canvas.depth[pixel] = picture.depth[pixel]
    for index in range(world.drop_count):
        drop = world.drops[index]
        drawn = _draw_drop(canvas, drop, camera, atlas)
        drop.in_view = drawn if observed else drop.in_view
    if world.terrain.torches_placed:
        _draw_torches(canvas, world.terrain, draft, camera, atlas)


@kernel
def _draw_torches(canvas: Canvas, terrain: Terrain, draft: Draft, camera: Camera, atlas: Atlas) -> None:
    for index in range(terrain.edit_count):
        edit, eye = terrain.edits[index], camera.cell
        if edit.block == Block.TORCH and max(abs(edit.x - eye[X]), abs(edit.z - eye[Z])) <= _DRAWN_WITHIN:
            # Rays can skip a torch's section without making it.
            reveal(terrain, draft, edit.x, edit.y, edit.z, False)
            if block_at(terrain, edit.x, edit.y, edit.z) == Block.TORCH:
                low, high = torch_box(edit.x, edit.y, edit.z)
                _draw_box(canvas, low, high, Block.TORCH, camera, atlas)


@kernel
def _draw_cracks(canvas: Canvas, picture: Picture, digging: Digging, camera: Camera, atlas: Atlas) -> None:
    cell, eye = digging.cell, camera.cell
    target = pack_offset(cell[X] - eye[X], cell[Y] - eye[Y], cell[Z] - eye[Z])
    tenths = int(digging.progress * 10)
    for first in range(0, PIXELS, SIZE):
        surfaces, colours = picture.surface[first:], canvas.colour[first:]
        on_target = False
        for pixel in range(SIZE):
            on_target |= surfaces[pixel] & LOW_BYTES == target
        for pixel in range(SIZE if on_target else 0):
            surface, colour = word(surfaces[pixel]), word(colours[pixel])
            cracked = (surface & LOW_BYTES == target) & (atlas.cracks[surface >> TOP_BYTE] <= tenths)
            colours[pixel] = lit(colour, _CRACK_LIGHT) if cracked else colour


@kernel
def _draw_drop(canvas: Canvas, drop: Drop, camera: Camera, atlas: Atlas) -> bool:
    (west, east), (bottom, top), (north, south) = (
        extent(drop.body, X),
        extent(drop.body, Y),
        extent(drop.body, Z),
    )
    low, high = (west, bottom + _HOVER, north), (east, top + _HOVER, south)
    return _draw_box(canvas, low, high, BLOCK_COUNT + drop.item, camera, atlas)


@kernel
def _draw_box(canvas: Canvas, low: Point, high: Point, look: int, camera: Camera, atlas: Atlas) -> bool:
    """Draw a small box, with a whole texture on each face. Returns whether any of it shows."""
    cell, inside = camera.cell, camera.inside
    eye = (cell[X] + np.float64(inside[X]), cell[Y] + np.float64(inside[Y]), cell[Z] + np.float64(inside[Z]))
    size = (high[X] - low[X], high[Y] - low[Y], high[Z] - low[Z])
    middle = (low[X] + size[X] / 2 - eye[X], low[Y] + size[Y] / 2 - eye[Y], low[Z] + size[Z] / 2 - eye[Z])
    radius, shown = length(*size) / 2, False
    if length(*middle) > _DRAWN_WITHIN:
        return False
    for row in _pixels_covered(camera, camera.down, middle, radius):
        for column in _pixels_covered(camera, camera.right, middle, radius):
            dx, dy, dz = ray_through(camera, float32(row), float32(column))
            time, axis = enter_box(eye, (np.float64(dx), np.float64(dy), np.float64(dz)), low, high)
            if time < canvas.depth[row * SIZE + column]:
                x = float32((eye[X] + dx * time - low[X]) / size[X])
                y = float32((eye[Y] + dy * time - low[Y]) / size[Y])
                z = float32((eye[Z] + dz * time - low[Z]) / size[Z])
                down, across = texel_at(axis == X, axis == Y, x, y, z)
                blur = float32(time * camera.pixel_width * TEXELS / size[Y])
                face = (look * FACES + face_seen(axis == Y, dy)) * FACE_TEXELS
                texel = word(atlas.texels[face + texel_index(down, across, blur)])
                canvas.colour[row * SIZE + column] = lit(texel, face_light(axis == X, axis == Y, dy))
                canvas.depth[row * SIZE + column], shown = time, True
    return shown


@kernel
def _pixels_covered(camera: Camera, step: Vector, middle: Point, radius: float) -> range:
    """The rows or columns, by the step between two of them, in which a sphere could show."""
    width, ahead, aside, first = np.float64(camera.pixel_width), np.float64(0), np.float64(0), np.float64(0)
    for axis in range(3):
        ahead += middle[axis] * camera.forward[axis]
        aside += middle[axis] * step[axis] / width
        first += camera.first[axis] * step[axis] / width
    near, far = max(ahead - radius, _NEAREST), ahead + radius
    if far <= _NEAREST:
        return range(0)
    least = (aside - radius) / (far if aside > radius else near)
    most = (aside + radius) / (far if aside < -radius else near)
    return range(
        max(math.floor((least - first) / width), 0), min(math.ceil((most - first) / width) + 1, SIZE)
    )
