"""The empty boxes that rays cross first. Each has a corner at the eye, so it is larger than the eye's own."""

from orebench.kernels import kernel
from orebench.worlds.numerics import bit_field, narrow, word
from orebench.worlds.voxel.terrain.clearance import MAX_RADIUS, RADIUS_BITS
from orebench.worlds.voxel.terrain.window import HEIGHT, OPEN, WET, Cell, Terrain, X, Y, Z, address
from orebench.worlds.voxel.view.camera import Vector
from orebench.worlds.voxel.view.colours import ZERO

_BITS = 4

type Clearings = tuple[int, int, int, int]
"""For each quarter of the compass: a falling ray's width and depth, then a rising ray's, four bits each."""


@kernel
def _widest(terrain: Terrain, eye: Cell, y: int, east: int, south: int, shift: int) -> tuple[int, int]:
    """Of the boxes on a diagonal that reach back to the eye, the best one's width from there and radius."""
    medium = terrain.cells[address(eye[X], eye[Y], eye[Z])] & WET | OPEN
    width = radius = -1
    for away in range(MAX_RADIUS + 1 if 0 <= y < HEIGHT else 0):
        cell = word(terrain.cells[address(eye[X] + east * away, y, eye[Z] + south * away)])
        own = cell >> shift & MAX_RADIUS
        if cell & (OPEN | WET) != medium or own < away:
            break
        if own >= radius:
            width, radius = away + own, own
    return width, radius


@kernel
def _clearing(terrain: Terrain, eye: Cell, east: int, south: int) -> int:
    level = max(_widest(terrain, eye, eye[Y], east, south, 0)[0], 0)
    below = _widest(terrain, eye, eye[Y] - 1, east, south, 0)[0]
    falling = min(level, below) | 1 << _BITS if below > 0 else level
    width, height = _widest(terrain, eye, eye[Y], east, south, RADIUS_BITS)
    return narrow(falling | (max(width, 0) | max(height, 0) << _BITS) << 2 * _BITS)


@kernel
def clearings_at(terrain: Terrain, eye: Cell) -> Clearings:
    return (
        _clearing(terrain, eye, -1, -1),
        _clearing(terrain, eye, -1, 1),
        _clearing(terrain, eye, 1, -1),
        _clearing(terrain, eye, 1, 1),
    )


@kernel
def clearing_towards(clearings: Clearings, direction: Vector) -> tuple[int, int]:
    """The cells that a ray may cross sideways, and up or down."""
    east, up, south = direction[X] >= ZERO, direction[Y] >= ZERO, direction[Z] >= ZERO
    north_west, south_west, north_east, south_east = clearings
    bits = (south_east if south else north_east) if east else (south_west if south else north_west)
    box = bit_field(bits, 2 * _BITS if up else 0, 2 * _BITS)
    return bit_field(box, 0, _BITS), bit_field(box, _BITS, _BITS)
