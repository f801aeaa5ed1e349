"""Casts a tile of rays in step.

Each round moves every live ray to the edge of the empty box around it, in a branch-free loop that compiles
to vector instructions, then fetches the cells that they entered and drops the rays that hit something.

A ray is one word: how many cells it has travelled along each axis, the axis that it last moved along, whether
it has been in water, and the byte of the cell that it is in. Its direction is worked out again from its
pixel, which is cheaper than moving it about.
"""

from typing import Annotated

import numpy as np
from numpy import float32, uint32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow, word
from orebench.worlds.records import Record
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
from orebench.worlds.voxel.view.camera import Camera, Vector, ray_through
from orebench.worlds.voxel.view.colours import ONE, ZERO
from orebench.worlds.voxel.view.horizon import Horizon
from orebench.worlds.voxel.view.picture import SIZE

TILE_ROWS = 16  # of a picture: few enough that the rays stay in the fastest cache
TILE_PIXELS = TILE_ROWS * SIZE
_COUNT_BITS = 7
BY_X, BY_Y = 1 << 3 * _COUNT_BITS, 2 << 3 * _COUNT_BITS
WETTED = 4 << 3 * _COUNT_BITS
CELL_SHIFT = 24
_LANES = 16


class Tile(Record):
    rays: Annotated[NDArray[uint32], TILE_PIXELS]  # the live ones come first
    pixels: Annotated[NDArray[uint32], TILE_PIXELS]
    addresses: Annotated[
        NDArray[uint32], TILE_PIXELS
    ]  # of the cells that they are entering, then those cells
    hits: Annotated[NDArray[uint32], TILE_PIXELS]  # by pixel, each ray as it ended


@kernel
def direction_of(camera: Camera, pixel: int) -> Vector:
    return ray_through(camera, float32(narrow(pixel // SIZE)), float32(narrow(pixel % SIZE)))


@kernel
def travelled(ray: int, axis: int) -> float32:
    return float32(narrow(ray >> axis * _COUNT_BITS & 2**_COUNT_BITS - 1))


@kernel
def head_start(direction: float32, inside: float32) -> float32:
    """How much of the eye's cell is behind a ray when it sets out."""
    return inside if direction >= ZERO else ONE - inside


@kernel
def signed(cells: float32, direction: float32) -> int:
    return narrow(cells if direction >= ZERO else -cells)


@kernel
def _advance(tile: Tile, camera: Camera, horizon: Horizon, live: int) -> None:
    """Move each live ray into the first cell outside its empty box, and note that cell's address."""
    for index in range(-(-live // _LANES) * _LANES):
        ray = word(tile.rays[index])
        dx, dy, dz = direction_of(camera, word(tile.pixels[index]))
        rising = dy >= ZERO
        radius = float32(
            narrow((ray >> CELL_SHIFT + RADIUS_BITS if rising else ray >> CELL_SHIFT) & MAX_RADIUS)
        )
        x, y, z = travelled(ray, X), travelled(ray, Y), travelled(ray, Z)
        edge_x, edge_y, edge_z = x + radius, y + radius if rising else y, z + radius
        start_x = head_start(dx, camera.inside[X])
        start_y = head_start(dy, camera.inside[Y])
        start_z = head_start(dz, camera.inside[Z])

        exit_x = (edge_x + ONE - start_x) / abs(dx)
        exit_y = (edge_y + ONE - start_y) / abs(dy)
        exit_z = (edge_z + ONE - start_z) / abs(dz)
        time = min(exit_x, exit_y, exit_z)
        by_x = exit_x == time
        by_y = (exit_y == time) & ~by_x
        by_z = ~(by_x | by_y)

        # Exactly one axis leaves the box, whatever the rounding, so no ray slips between two blocks.
        x = edge_x + ONE if by_x else max(x, min(np.floor(start_x + abs(dx) * time), edge_x))
        y = edge_y + ONE if by_y else max(y, min(np.floor(start_y + abs(dy) * time), edge_y))
        z = edge_z + ONE if by_z else max(z, min(np.floor(start_z + abs(dz) * time), edge_z))
        wetted = ray & (WETTED | WET << CELL_SHIFT) != 0
        flags = (BY_X if by_x else 0) | (BY_Y if by_y else 0) | (WETTED if wetted else 0)
        tile.rays[index] = narrow(x) | narrow(y) << _COUNT_BITS | narrow(z) << 2 * _COUNT_BITS | flags

        stride_squared = dx * dx + dy * dy + dz * dz
        too_far = stride_squared * time * time > horizon.range_squared
        headroom = horizon.near_headroom if dy * dy > horizon.steep * stride_squared else horizon.headroom
        legroom = horizon.wet_legroom if wetted else float32(HEIGHT)
        beyond = y >= (headroom if rising else legroom)
        cell = address(
            camera.cell[X] + signed(x, dx), camera.cell[Y] + signed(y, dy), camera.cell[Z] + signed(z, dz)
        )
        tile.addresses[index] = CELL_COUNT if too_far | beyond else cell


@kernel
def _fetch(tile: Tile, terrain: Terrain, live: int) -> int:
    """Read each live ray's cell and close up the rays that go on. Returns how many do."""
    # In a loop of their own, these reads wait for memory side by side.
    for index in range(live):
        tile.addresses[index] = terrain.cells[tile.addresses[index]]
    kept = uint32(0)
    for index in range(live):
        cell = tile.addresses[index]
        ray, pixel = tile.rays[index] | cell << CELL_SHIFT, tile.pixels[index]
        tile.hits[pixel] = tile.rays[kept] = ray
        tile.pixels[kept] = pixel
        kept = uint32(kept + (cell >> 7))
    return word(kept)


@kernel
def _cell_hit(tile: Tile, camera: Camera, pixel: int) -> Cell:
    ray, eye = word(tile.hits[pixel]), camera.cell
    dx, dy, dz = direction_of(camera, pixel)
    return (
        eye[X] + signed(travelled(ray, X), dx),
        eye[Y] + signed(travelled(ray, Y), dy),
        eye[Z] + signed(travelled(ray, Z), dz),
    )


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
            x, y, z = _cell_hit(tile, camera, pixel)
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
    live = TILE_PIXELS
    _advance(tile, camera, horizon, live)
    while live:
        live = _fetch(tile, terrain, live)
        if live:
            _advance(tile, camera, horizon, live)
        else:
            live = _revive_at_markers(tile, camera, terrain, draft)
