"""Boxes that move among blocks."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import length
from orebench.worlds.records import Record
from orebench.worlds.voxel.terrain.window import Cell, Point, Terrain, X, Y, Z, block_at, is_solid

SKIN = 1e-7  # boxes that overlap by less are only touching


class Body(Record):
    position: Annotated[NDArray[np.float64], 3]  # of the middle of its base
    velocity: Annotated[NDArray[np.float64], 3]
    half_width: float
    height: float
    on_ground: bool
    bumped: bool  # whether its last move met a wall
    fallen: float  # blocks, since it last stood or swam


@kernel
def launch(body: Body, position: Point, velocity: Point, width: float, height: float) -> None:
    for axis in range(3):
        body.position[axis], body.velocity[axis] = position[axis], velocity[axis]
    body.half_width, body.height, body.on_ground, body.bumped = width / 2, height, False, False
    body.fallen = 0.0


@kernel
def extent(body: Body, axis: int) -> tuple[float, float]:
    middle = body.position[axis]
    return (
        (middle, middle + body.height) if axis == Y else (middle - body.half_width, middle + body.half_width)
    )


@kernel
def raised(body: Body, height: float) -> Point:
    """The point this far above a body's feet."""
    return body.position[X], body.position[Y] + height, body.position[Z]


@kernel
def cell_holding(point: Point) -> Cell:
    return math.floor(point[X]), math.floor(point[Y]), math.floor(point[Z])


@kernel
def apart(body: Body, other: Body) -> float:
    here, there = body.position, other.position
    return length(here[X] - there[X], here[Y] - there[Y], here[Z] - there[Z])


@kernel
def box_of(body: Body) -> tuple[Point, Point]:
    (west, east), (bottom, top), (north, south) = extent(body, X), extent(body, Y), extent(body, Z)
    return (west, bottom, north), (east, top, south)


@kernel
def cells_spanned(body: Body, axis: int, shift: float) -> range:
    low, high = extent(body, axis)
    return range(math.floor(low + shift + SKIN), math.floor(high + shift - SKIN) + 1)


@kernel
def collides(terrain: Terrain, body: Body, shift: Point) -> bool:
    """Whether the body would overlap a block if it were shifted by this much."""
    for y in cells_spanned(body, Y, shift[Y]):
        for z in cells_spanned(body, Z, shift[Z]):
            for x in cells_spanned(body, X, shift[X]):
                if is_solid(terrain, x, y, z):
                    return True
    return False


@kernel
def occupies(body: Body, x: int, y: int, z: int) -> bool:
    return (
        x in cells_spanned(body, X, 0.0)
        and y in cells_spanned(body, Y, 0.0)
        and z in cells_spanned(body, Z, 0.0)
    )


@kernel
def touches(terrain: Terrain, body: Body, block: int, sideways: float, upright: float) -> bool:
    """Whether the body's box, grown or shrunk by these margins, overlaps a block of this kind."""
    low, high = box_of(body)
    for y in range(math.floor(low[Y] - upright), math.floor(high[Y] + upright) + 1):
        for z in range(math.floor(low[Z] - sideways), math.floor(high[Z] + sideways) + 1):
            for x in range(math.floor(low[X] - sideways), math.floor(high[X] + sideways) + 1):
                if block_at(terrain, x, y, z) == block:
                    return True
    return False


@kernel
def _is_barred(terrain: Terrain, body: Body, axis: int, layer: int) -> bool:
    """Whether any block of one layer across an axis is in line with the body."""
    only = range(layer, layer + 1)
    for y in only if axis == Y else cells_spanned(body, Y, 0.0):
        for z in only if axis == Z else cells_spanned(body, Z, 0.0):
            for x in only if axis == X else cells_spanned(body, X, 0.0):
                if is_solid(terrain, x, y, z):
                    return True
    return False


@kernel
def _slide(terrain: Terrain, body: Body, axis: int, distance: float) -> bool:
    """Move along one axis, up to the first block in the way. Returns whether there was one.

    A block that the body is already in, such as fallen gravel, is not in the way.
    """
    low, high = extent(body, axis)
    sign = 1 if distance > 0.0 else -1
    layer = math.ceil(high - SKIN) if distance > 0.0 else math.floor(low + SKIN) - 1
    gap = layer - high if distance > 0.0 else low - (layer + 1)
    while gap < abs(distance):
        if _is_barred(terrain, body, axis, layer):
            body.position[axis] += sign * gap
            body.velocity[axis] = 0.0
            return True
        layer, gap = layer + sign, gap + 1.0
    body.position[axis] += distance
    return False


@kernel
def move(terrain: Terrain, body: Body, along_x: float, along_z: float) -> None:
    """Move by the body's vertical velocity, then this far along x, then z."""
    falling = body.velocity[Y] < 0.0
    body.on_ground = body.velocity[Y] != 0.0 and _slide(terrain, body, Y, body.velocity[Y]) and falling
    if body.on_ground:
        body.position[Y] = np.rint(body.position[Y])
    body.bumped = along_x != 0.0 and _slide(terrain, body, X, along_x)
    body.bumped |= along_z != 0.0 and _slide(terrain, body, Z, along_z)
