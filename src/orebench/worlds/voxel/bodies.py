"""Boxes that move among blocks."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.records import Record
from orebench.worlds.voxel.window import Point, Terrain, X, Y, Z, is_solid

SKIN = 1e-7  # boxes that overlap by less are only touching


class Body(Record):
    position: Annotated[NDArray[np.float64], 3]  # of the middle of its base
    velocity: Annotated[NDArray[np.float64], 3]
    half_width: float
    height: float
    on_ground: bool
    bumped: bool  # whether its last move met a wall


@kernel
def launch(body: Body, position: Point, velocity: Point, width: float, height: float) -> None:
    for axis in range(3):
        body.position[axis], body.velocity[axis] = position[axis], velocity[axis]
    body.half_width, body.height, body.on_ground, body.bumped = width / 2, height, False, False


@kernel
def extent(body: Body, axis: int) -> tuple[float, float]:
    middle = body.position[axis]
    return (
        (middle, middle + body.height) if axis == Y else (middle - body.half_width, middle + body.half_width)
    )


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
def _slide(terrain: Terrain, body: Body, axis: int, distance: float) -> bool:
    """Move along one axis, up to the first block in the way. Returns whether there was one."""
    low, high = extent(body, axis)
    sign = 1.0 if distance > 0.0 else -1.0
    gap = math.ceil(high - SKIN) - high if distance > 0.0 else low - math.floor(low + SKIN)
    while gap < abs(distance):
        probe = sign * (gap + 2 * SKIN)
        if collides(terrain, body, (probe * (axis == X), probe * (axis == Y), probe * (axis == Z))):
            body.position[axis] += sign * gap
            body.velocity[axis] = 0.0
            return True
        gap += 1.0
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
