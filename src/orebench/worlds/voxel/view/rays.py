"""Casts a tile of rays in step.

Each round moves every live ray to the edge of the empty box around it, in a branch-free loop that compiles
to vector instructions, then fetches the cells that they entered and drops the rays that hit something.

A ray is one word: how many cells it has travelled along each axis, the axis that it last moved along, whether
it has been in water, and the byte of the cell that it is in. Its direction is worked out again from its
pixel, which is cheaper than moving it about.
"""

from typing import Annotated

from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import multiply_add, narrow, word
from orebench.worlds.records import Record
from orebench.worlds.sifting import LANES, sift
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.clearance import MAX_RADIUS, RADIUS_BITS
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.sections import reveal
from orebench.worlds.voxel.terrain.window import (
    CELL_COUNT,
    HEIGHT,
    OPEN,
    WET,
    Cell,
    Terrain,
    X,
    Y,
    Z,
    address,
)
from orebench.worlds.voxel.view.camera import Camera, Vector, ray_through, squared_length
from orebench.worlds.voxel.view.colours import ONE, ZERO
from orebench.worlds.voxel.view.horizon import Horizon
from orebench.worlds.voxel.view.picture import SIZE

TILE_ROWS = 16  # of a picture: few enough that the rays stay in the fastest cache
TILE_PIXELS = TILE_ROWS * SIZE
_COUNT_BITS = 7
BY_X, BY_Y = 1 << 3 * _COUNT_BITS, 2 << 3 * _COUNT_BITS
WETTED = 4 << 3 * _COUNT_BITS
CELL_SHIFT = 24
_ROOM = TILE_PIXELS + LANES


class Tile(Record):
    rays: Annotated[NDArray[uint32], _ROOM]  # the live ones
    pixels: Annotated[NDArray[uint32], _ROOM]
    spent_rays: Annotated[NDArray[uint32], _ROOM]
    spent_pixels: Annotated[NDArray[uint32], _ROOM]
    addresses: Annotated[
        NDArray[uint32], TILE_PIXELS
    ]  # of the cells that they are entering, then those cells
    hits: Annotated[NDArray[uint32], TILE_PIXELS]  # by pixel, each ray as it ended


@kernel
def direction_of(camera: Camera, pixel: int) -> Vector:
    return ray_through(camera, float32(narrow(pixel // SIZE)), float32(narrow(pixel % SIZE)))


@kernel
def cells_along(ray: int, axis: int) -> int:
    return narrow(ray >> axis * _COUNT_BITS & (1 << _COUNT_BITS) - 1)


@kernel
def last_axis(ray: int) -> tuple[bool, bool]:
    """Whether a ray last moved along x, and whether along y."""
    return narrow(ray & BY_X) != 0, narrow(ray & BY_Y) != 0


@kernel
def travelled(ray: int, axis: int) -> float32:
    return float32(cells_along(ray, axis))


@kernel
def head_start(direction: float32, inside: float32) -> float32:
    """How much of the eye's cell is behind a ray when it sets out."""
    return inside if direction >= ZERO else ONE - inside


@kernel
def signed(cells: int, direction: float32) -> int:
    return narrow(cells) if direction >= ZERO else narrow(-cells)


@kernel
def _moved(
    cells: float32, edge: float32, leaves: bool, speed: float32, time: float32, start: float32
) -> float32:
    """The cells travelled along one axis, with a fraction to be dropped.

    Exactly one axis leaves the box, whatever the rounding, so no ray slips between two blocks.
    """
    return edge + ONE if leaves else max(cells, min(multiply_add(speed, time, start), edge))


@kernel
def _advance(tile: Tile, camera: Camera, horizon: Horizon, live: int) -> None:
    """Move each live ray into the first cell outside its empty box, and note that cell's address."""
    eye, inside = camera.cell, camera.inside
    for index in range(-(-live // LANES) * LANES):
        ray = word(tile.rays[index])
        dx, dy, dz = direction_of(camera, word(tile.pixels[index]))
        rising = dy >= ZERO
        radius = float32(
            narrow((ray >> CELL_SHIFT + RADIUS_BITS if rising else ray >> CELL_SHIFT) & MAX_RADIUS)
        )
        x, y, z = travelled(ray, X), travelled(ray, Y), travelled(ray, Z)
        edge_x, edge_y, edge_z = x + radius, y + radius if rising else y, z + radius
        start_x, start_y, start_z = (
            head_start(dx, inside[X]),
            head_start(dy, inside[Y]),
            head_start(dz, inside[Z]),
        )

        exit_x = (edge_x + ONE - start_x) / abs(dx)
        exit_y = (edge_y + ONE - start_y) / abs(dy)
        exit_z = (edge_z + ONE - start_z) / abs(dz)
        time = min(exit_x, exit_y, exit_z)
        by_x = exit_x == time
        by_y = (exit_y == time) & ~by_x
        y = _moved(y, edge_y, by_y, abs(dy), time, start_y)
        east, up = narrow(_moved(x, edge_x, by_x, abs(dx), time, start_x)), narrow(y)
        south = narrow(_moved(z, edge_z, ~(by_x | by_y), abs(dz), time, start_z))
        wetted = ray & (WETTED | WET << CELL_SHIFT) != 0
        flags = (BY_X if by_x else 0) | (BY_Y if by_y else 0) | (WETTED if wetted else 0)
        tile.rays[index] = east | up << _COUNT_BITS | south << 2 * _COUNT_BITS | flags

        stride_squared = squared_length(dx, dy, dz)
        too_far = stride_squared * time * time > horizon.range_squared
        headroom = horizon.near_headroom if dy * dy > horizon.steep * stride_squared else horizon.headroom
        legroom = horizon.wet_legroom if wetted else float32(HEIGHT)
        beyond = y >= (headroom if rising else legroom)
        cell = address(eye[X] + signed(east, dx), eye[Y] + signed(up, dy), eye[Z] + signed(south, dz))
        tile.addresses[index] = CELL_COUNT if too_far | beyond else cell


@kernel
def _fetch(tile: Tile, terrain: Terrain, live: int, spent: int) -> int:
    """Read each live ray's cell, and add the rays that it stops to those spent. Returns how many go on."""
    # In a loop of their own, these reads wait for memory side by side.
    for index in range(live):
        tile.addresses[index] = terrain.cells[tile.addresses[index]]
    for index in range(-(-live // LANES) * LANES):
        tile.rays[index] |= tile.addresses[index] << CELL_SHIFT
    return sift(tile.rays, tile.pixels, live, tile.spent_rays[spent:], tile.spent_pixels[spent:])


@kernel
def offset_of(camera: Camera, ray: int, pixel: int) -> Cell:
    """The cell that a pixel's ray is in, from the eye's."""
    dx, dy, dz = direction_of(camera, pixel)
    return signed(cells_along(ray, X), dx), signed(cells_along(ray, Y), dy), signed(cells_along(ray, Z), dz)


@kernel
def _revive_at_markers(tile: Tile, camera: Camera, terrain: Terrain, draft: Draft) -> int:
    """Make the terrain that rays stopped at for want of it, and put those rays back. Returns how many."""
    lowest = uint32(2**32 - 1)
    for pixel in range(TILE_PIXELS):
        lowest = min(lowest, tile.hits[pixel])
    live = 0
    for pixel in range(TILE_PIXELS if word(lowest) >> CELL_SHIFT <= Block.UNVEINED else 0):
        marker = word(tile.hits[pixel]) >> CELL_SHIFT
        if marker <= Block.UNVEINED:
            east, up, south = offset_of(camera, word(tile.hits[pixel]), pixel)
            x, y, z = camera.cell[X] + east, camera.cell[Y] + up, camera.cell[Z] + south
            reveal(terrain, draft, x, y, z, marker == Block.UNVEINED)
            tile.rays[live] = tile.hits[pixel] & 2**CELL_SHIFT - 1
            tile.pixels[live], tile.addresses[live] = pixel, address(x, y, z)
            live += 1
    return live


@kernel
def cast(tile: Tile, camera: Camera, horizon: Horizon, terrain: Terrain, draft: Draft) -> None:
    """Fill `tile.hits`."""
    eye = camera.cell
    start = max(word(terrain.cells[address(eye[X], eye[Y], eye[Z])]), OPEN) << CELL_SHIFT
    for pixel in range(TILE_PIXELS):
        tile.rays[pixel], tile.pixels[pixel] = start, pixel
    _advance(tile, camera, horizon, TILE_PIXELS)
    launched = TILE_PIXELS
    while launched:
        live = _fetch(tile, terrain, launched, 0)
        while live:
            _advance(tile, camera, horizon, live)
            live = _fetch(tile, terrain, live, launched - live)
        for index in range(launched):
            tile.hits[tile.spent_pixels[index]] = tile.spent_rays[index]
        launched = _revive_at_markers(tile, camera, terrain, draft)
