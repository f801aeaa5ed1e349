"""The window: the part of the endless world that is in memory, one byte a cell, wrapping around.

A byte holds a block, or for an open cell, how far a ray may skip from there (see `clearance`).
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.records import Record
from orebench.worlds.voxel.blocks import Block

CHUNK = 16  # the side of a chunk, and of the cubic sections that it is made in
SECTION_CELLS = CHUNK**3
HEIGHT = 128
BUILD_LIMIT = HEIGHT - 4  # keeps the eyes of a player who jumps from the top block inside the window
WINDOW_CHUNKS = 16
CELL_COUNT = (WINDOW_CHUNKS * CHUNK) ** 2 * HEIGHT
VIEW_DISTANCE = 64
MAX_TREES = 11
MAX_EDITS = 2**16

OPEN = 0x80  # rays pass through this cell
HOLDS_TORCH = 0x40

X, Y, Z = range(3)

type Cell = tuple[int, int, int]
type Point = tuple[float, float, float]


class Tree(Record):
    x: int
    y: int
    z: int
    species: int
    trunk: int


class Chunk(Record):
    """The plan of a column of sections, from which they are made when something first looks at them."""

    planned: bool
    sections: int  # which of them are made
    x: int
    z: int
    top: int  # the lowest layer above its ground and trees
    ground: Annotated[NDArray[np.uint8], CHUNK, CHUNK]  # [z, x]: the layer of the grass
    tree_count: int
    trees: Annotated[Sequence[Tree], MAX_TREES]


class Edit(Record):
    x: int
    y: int
    z: int
    block: int


class Terrain(Record):
    seed: int
    all_forest: bool
    centre_x: int  # the chunk around which the others are planned
    centre_z: int
    top: int  # no block in view is at this layer or above
    built_top: int  # nor is any placed block
    edit_count: int
    torches_placed: int
    chunks: Annotated[Sequence[Sequence[Chunk]], WINDOW_CHUNKS, WINDOW_CHUNKS]
    edits: Annotated[Sequence[Edit], MAX_EDITS]
    cells: Annotated[NDArray[np.uint8], CELL_COUNT + 1]  # the last is the sky, where spent rays land


@kernel
def address(x: int, y: int, z: int) -> int:
    """Where a cell is stored. A section is one run of bytes, ordered by y, then z, then x."""
    return (x & 0xF0) << 15 | (z & 0xF0) << 11 | (y & 0x7F) << 8 | (z & 0xF) << 4 | x & 0xF


@kernel
def chunk_at(terrain: Terrain, x: int, z: int) -> Chunk:
    """The slot of the chunk that holds this column."""
    return terrain.chunks[(x >> 4) % WINDOW_CHUNKS][(z >> 4) % WINDOW_CHUNKS]


@kernel
def block_at(terrain: Terrain, x: int, y: int, z: int) -> int:
    """The block in a cell that `sections.prepare` has reached."""
    if y >= HEIGHT:
        return Block.AIR.value
    cell = word(terrain.cells[address(x, max(y, 0), z)])
    if cell < OPEN:
        return cell
    return Block.TORCH.value if cell & HOLDS_TORCH else Block.AIR.value


@kernel
def is_solid(terrain: Terrain, x: int, y: int, z: int) -> bool:
    return y < HEIGHT and terrain.cells[address(x, max(y, 0), z)] < OPEN
