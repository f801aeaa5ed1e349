"""The window: the part of the endless world that is in memory, wrapping around as the player moves.

A cell is a byte: a block, or for air and water, how far a ray may skip from there (see `clearance`).
Beside it lies a word of lighting: sky light, glow, which of its six neighbours are walls, and two flags.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow, word
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.biomes import MOST_TREE_TRIES
from orebench.worlds.voxel.tables.blocks import Block

CHUNK = 16  # the side of a chunk, and of the cubic sections that it is made in
COLUMNS = CHUNK**2
SECTION_CELLS = CHUNK**3
HEIGHT = 128
BUILD_LIMIT = HEIGHT - 4  # keeps the eyes of a player who jumps from the top block inside the window
SEA_LEVEL = 63  # the lowest layer above the water
LAVA_LEVEL = 10  # the highest layer of the lava in caves
VIEW_DISTANCE = 64
RINGS = VIEW_DISTANCE // CHUNK + 1  # of chunks around the player's. Light comes in from beyond the view
ACTIVE_WITHIN = 40.0  # things further from the player stand still, lest their terrain leave the window
PLAN_SLOTS = 16  # along each side
_ACROSS = 2 * RINGS + 1
STACK_SLOTS = 128  # a power of two, and at least `_ACROSS` squared
CELL_COUNT = STACK_SLOTS * COLUMNS * HEIGHT
MAX_EDITS = 2**16
CAVE_SLOTS = 32  # along each side
MAX_HOLLOWS = 2**14

OPEN, WET = 0x80, 0x40  # in a cell: rays pass through it; it is water
FULL_LIGHT, GLOW_SHIFT, WALLS_SHIFT = 15, 4, 8
HOLDS_TORCH, SETTLED = 1 << 14, 1 << 15  # in a word of lighting. Its levels are unknown until it is settled

X, Y, Z = range(3)
# In the order of their bits among the walls. Opposite sides differ in the lowest bit of their index.
SIDES = ((-1, 0, 0), (1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -1), (0, 0, 1))

type Cell = tuple[int, int, int]
type Point = tuple[float, float, float]


class Tree(Record):
    x: int
    y: int
    z: int
    species: int
    trunk: int


class Chunk(Record):
    """The plan from which a chunk's sections are made."""

    planned: bool
    x: int
    z: int
    top: int  # the lowest layer above its ground, water, trees and placed blocks
    ground: Annotated[NDArray[np.uint8], CHUNK, CHUNK]  # [z, x]: the layer of the surface
    biomes: Annotated[NDArray[np.uint8], CHUNK, CHUNK]
    tree_count: int
    trees: Annotated[Sequence[Tree], MOST_TREE_TRIES]


class Stack(Record):
    """How far the work on a chunk's cells has come."""

    claimed: bool
    x: int
    z: int
    made: int  # these three have a bit for each section
    veined: int
    settled: int
    surveyed: bool  # whether `floor`, and the sunlight above it, are up to date
    lowest_floor: int
    floor: Annotated[NDArray[np.uint8], COLUMNS]  # the lowest layer with no roof over it


class Hollow(Record):
    """One of the ellipsoids that a cave is carved with. Its middle is relative to some corner."""

    x: np.float32
    y: np.float32
    z: np.float32
    radius: np.float32
    half_height: np.float32


class Caves(Record):
    """The caves that start in one chunk."""

    traced: bool
    x: int
    z: int
    first: int  # among all the hollows traced so far, of which only the latest are kept
    count: int
    bounds: Annotated[NDArray[np.float32], 2, 3]


class Edit(Record):
    """What a cell has been changed to."""

    x: np.int32
    z: np.int32
    y: np.uint8
    block: np.uint8
    flow: np.uint8  # the strength of a liquid that has flowed here
    ever_filled: bool
    earlier: np.int32  # the one before it in its list


class Terrain(Record):
    seed: int
    land: int
    centre_x: int  # the player's chunk
    centre_z: int
    changes: int
    has_torches: bool
    edit_count: int
    latest_edits: Annotated[NDArray[np.int32], PLAN_SLOTS, PLAN_SLOTS]  # the head of each plan slot's list
    edits: Annotated[Sequence[Edit], MAX_EDITS]
    # All the rest follows from the above.
    ring_tops: Annotated[NDArray[np.int64], RINGS + 1]  # the highest `top` in each ring of chunks
    hollows_traced: int
    caves: Annotated[Sequence[Sequence[Caves]], CAVE_SLOTS, CAVE_SLOTS]
    hollows: Annotated[Sequence[Hollow], MAX_HOLLOWS]
    chunks: Annotated[Sequence[Sequence[Chunk]], PLAN_SLOTS, PLAN_SLOTS]
    stacks: Annotated[Sequence[Stack], STACK_SLOTS]
    cells: Annotated[NDArray[np.uint8], CELL_COUNT + 1]  # the last is the sky, where spent rays land
    lighting: Annotated[NDArray[np.uint16], CELL_COUNT + 1]


@kernel
def in_section(x: int, y: int, z: int) -> int:
    """A section is one run of cells, ordered by y, then z, then x."""
    return narrow(narrow(y & 0xF) << 8) | narrow(narrow(z & 0xF) << 4) | narrow(x & 0xF)


@kernel
def address(x: int, y: int, z: int) -> int:
    """Where a cell is stored. Rows of chunks follow one another round a ring of slots.

    Sections at one height lie side by side. A stack apart, they would compete for the same cache lines.
    """
    slot = narrow(narrow(narrow(x & 0x7F0) * _ACROSS) + narrow(z & 0x7F0) & 0x7F0)
    return narrow(narrow(y & 0x70) << 15 | slot << 8 | in_section(x, y, z))


@kernel
def chunk_at(terrain: Terrain, x: int, z: int) -> Chunk:
    """The slot for the plan of the chunk that holds this column."""
    return terrain.chunks[(x >> 4) % PLAN_SLOTS][(z >> 4) % PLAN_SLOTS]


@kernel
def stack_at(terrain: Terrain, x: int, z: int) -> Stack:
    return terrain.stacks[address(x, 0, z) // SECTION_CELLS]


@kernel
def block_at(terrain: Terrain, x: int, y: int, z: int) -> int:
    """The block in a cell that `sections.prepare` has reached."""
    if y >= HEIGHT:
        return Block.AIR.value
    place = address(x, max(y, 0), z)
    cell = word(terrain.cells[place])
    if cell < OPEN:
        return cell
    if cell & WET:
        return Block.WATER.value
    return (
        Block.TORCH.value
        if terrain.has_torches and terrain.lighting[place] & HOLDS_TORCH
        else Block.AIR.value
    )


@kernel
def is_solid(terrain: Terrain, x: int, y: int, z: int) -> bool:
    cell = word(terrain.cells[address(x, max(y, 0), z)])
    return y < HEIGHT and cell < OPEN and cell != Block.LAVA


@kernel
def is_liquid(block: int) -> bool:
    return Block.WATER <= block <= Block.LAVA
