"""Casts a tile of rays in step.

Each round moves every live ray to the edge of the empty box around it, in branch-free loops that compile
to vector instructions, then fetches the cells that they entered and drops the rays that hit something.

A ray is one word: how many cells it has travelled along each axis, the axis that it last moved along, whether
it has been in water, and the byte of the cell that it is in. Its direction is worked out again from its
pixel, which is cheaper than moving it about.
"""

from typing import Annotated

from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import bit_field, multiply_add, narrow, word
from orebench.worlds.records import Record
from orebench.worlds.sifting import LANES, ROOM, sift
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.clearance import RADIUS_BITS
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
from orebench.worlds.voxel.view.clearing import clearing_towards, clearings_at
from orebench.worlds.voxel.view.colours import ONE, ZERO
from orebench.worlds.voxel.view.horizon import Horizon
from orebench.worlds.voxel.view.picture import SIZE

TILE_ROWS = 32  # of a picture: few enough for the caches, and enough to share the last rounds' cost
TILE_PIXELS = TILE_ROWS * SIZE
_COUNT_BITS = 7
_FIRST_FLAG = 3 * _COUNT_BITS
BY_X, BY_Y, WETTED = 1 << _FIRST_FLAG, 2 << _FIRST_FLAG, 4 << _FIRST_FLAG
CELL_SHIFT = 24
_ROOM = TILE_PIXELS + ROOM


class Tile(Record):
    rays: Annotated[NDArray[uint32], _ROOM]  # the live ones
    pixels: Annotated[NDArray[uint32], _ROOM]
    spent_rays: Annotated[NDArray[uint32], _ROOM]
    spent_pixels: Annotated[NDArray[uint32], _ROOM]
    addresses: Annotated[NDArray[uint32], _ROOM]  # of the cells that they are entering, then those cells
    dx: Annotated[NDArray[float32], _ROOM]  # of the live ones
    dy: Annotated[NDArray[float32], _ROOM]
    dz: Annotated[NDArray[float32], _ROOM]
    widths: Annotated[NDArray[float32], _ROOM]  # of the empty boxes that they cross next
    heights: Annotated[NDArray[float32], _ROOM]
    times: Annotated[NDArray[float32], _ROOM]
    hits: Annotated[NDArray[uint32], TILE_PIXELS]  # by pixel, each ray as it ended


@kernel
def direction_of(camera: Camera, pixel: int) -> Vector:
    return ray_through(camera, float32(narrow(pixel // SIZE)), float32(narrow(pixel % SIZE)))


@kernel
def cells_along(ray: int, axis: int) -> int:
    return bit_field(ray, axis * _COUNT_BITS, _COUNT_BITS)


@kernel
def last_axis(ray: int) -> tuple[bool, bool]:
    """Whether a ray last moved along x, and whether along y."""
    return bit_field(ray, _FIRST_FLAG, 1) != 0, bit_field(ray, _FIRST_FLAG + 1, 1) != 0


@kernel
def is_wetted(ray: int) -> bool:
    return bit_field(ray, _FIRST_FLAG + 2, 1) != 0


@kernel
def cell_in(ray: int) -> int:
    return bit_field(ray, CELL_SHIFT, 8)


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
def beside(eye: int, cells: int, direction: float32) -> int:
    return narrow(narrow(eye) + signed(cells, direction))


@kernel
def _moved(
    cells: float32, edge: float32, leaves: bool, speed: float32, time: float32, start: float32
) -> float32:
    """The cells travelled along one axis, with a fraction to be dropped.

    Exactly one axis leaves the box, whatever the rounding, so no ray slips between two blocks.
    """
    return edge + ONE if leaves else max(cells, min(multiply_add(speed, time, start), edge))


@kernel
def _cross_boxes(tile: Tile, inside: Vector, count: int) -> None:
    """Move each ray into the first cell outside its empty box."""
    for index in range(count):
        ray, dx, dy, dz = word(tile.rays[index]), tile.dx[index], tile.dy[index], tile.dz[index]
        x, y, z = travelled(ray, X), travelled(ray, Y), travelled(ray, Z)
        edge_x, edge_y, edge_z = x + tile.widths[index], y + tile.heights[index], z + tile.widths[index]
        start_x, start_y = head_start(dx, inside[X]), head_start(dy, inside[Y])
        start_z = head_start(dz, inside[Z])

        exit_x = (edge_x + ONE - start_x) / abs(dx)
        exit_y = (edge_y + ONE - start_y) / abs(dy)
        exit_z = (edge_z + ONE - start_z) / abs(dz)
        time = tile.times[index] = min(exit_x, exit_y, exit_z)
        by_x = exit_x == time
        by_y = (exit_y == time) & ~by_x
        east = narrow(_moved(x, edge_x, by_x, abs(dx), time, start_x))
        up = narrow(_moved(y, edge_y, by_y, abs(dy), time, start_y))
        south = narrow(_moved(z, edge_z, ~(by_x | by_y), abs(dz), time, start_z))
        wetted = ray & (WETTED | WET << CELL_SHIFT) != 0
        flags = (BY_X if by_x else 0) | (BY_Y if by_y else 0) | (WETTED if wetted else 0)
        tile.rays[index] = east | up << _COUNT_BITS | south << 2 * _COUNT_BITS | flags


@kernel
def _note_addresses(tile: Tile, eye: Cell, horizon: Horizon, count: int) -> None:
    """Of the cells that the rays are in, or of the sky for those that can meet nothing more."""
    for index in range(count):
        ray, dx, dy, dz = word(tile.rays[index]), tile.dx[index], tile.dy[index], tile.dz[index]
        stride_squared, time = squared_length(dx, dy, dz), tile.times[index]
        too_far = stride_squared * time * time > horizon.range_squared
        headroom = horizon.near_headroom if dy * dy > horizon.steep * stride_squared else horizon.headroom
        legroom = horizon.wet_legroom if is_wetted(ray) else float32(HEIGHT)
        beyond = travelled(ray, Y) >= (headroom if dy >= ZERO else legroom)
        east, up, south = cells_along(ray, X), cells_along(ray, Y), cells_along(ray, Z)
        cell = address(beside(eye[X], east, dx), beside(eye[Y], up, dy), beside(eye[Z], south, dz))
        tile.addresses[index] = CELL_COUNT if too_far | beyond else cell


@kernel
def _launch(tile: Tile, camera: Camera, horizon: Horizon, terrain: Terrain) -> None:
    eye = camera.cell
    start = max(word(terrain.cells[address(eye[X], eye[Y], eye[Z])]), OPEN) << CELL_SHIFT
    clearings = clearings_at(terrain, eye)
    for pixel in range(TILE_PIXELS):
        tile.rays[pixel], tile.pixels[pixel] = start, pixel
    for pixel in range(TILE_PIXELS):
        dx, dy, dz = direction_of(camera, word(tile.pixels[pixel]))
        width, height = clearing_towards(clearings, (dx, dy, dz))
        tile.dx[pixel], tile.dy[pixel], tile.dz[pixel] = dx, dy, dz
        tile.widths[pixel], tile.heights[pixel] = float32(width), float32(height)
    _cross_boxes(tile, camera.inside, TILE_PIXELS)
    _note_addresses(tile, eye, horizon, TILE_PIXELS)


@kernel
def _advance(tile: Tile, camera: Camera, horizon: Horizon, live: int) -> None:
    """In three loops, as a processor overlaps the turns of a short one better."""
    count = -(-live // LANES) * LANES
    for index in range(count):
        dx, dy, dz = direction_of(camera, word(tile.pixels[index]))
        lowest = CELL_SHIFT + RADIUS_BITS if dy >= ZERO else CELL_SHIFT
        radius = float32(bit_field(word(tile.rays[index]), lowest, RADIUS_BITS))
        tile.dx[index], tile.dy[index], tile.dz[index] = dx, dy, dz
        tile.widths[index], tile.heights[index] = radius, radius if dy >= ZERO else ZERO
    _cross_boxes(tile, camera.inside, count)
    _note_addresses(tile, camera.cell, horizon, count)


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
    _launch(tile, camera, horizon, terrain)
    launched = TILE_PIXELS
    while launched:
        live = _fetch(tile, terrain, launched, 0)
        while live:
            _advance(tile, camera, horizon, live)
            live = _fetch(tile, terrain, live, launched - live)
        for index in range(launched):
            tile.hits[tile.spent_pixels[index]] = tile.spent_rays[index]
        launched = _revive_at_markers(tile, camera, terrain, draft)
