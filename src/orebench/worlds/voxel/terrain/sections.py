"""Fills the window lazily: chunks are planned as they come into range, and sections made when looked at."""

import math

from orebench.kernels import kernel
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import NO_EDIT
from orebench.worlds.voxel.terrain.landscape import plan_at
from orebench.worlds.voxel.terrain.making import make_section
from orebench.worlds.voxel.terrain.veins import lay_veins
from orebench.worlds.voxel.terrain.window import (
    CAVE_SLOTS,
    CHUNK,
    FULL_LIGHT,
    HEIGHT,
    PLAN_SLOTS,
    RINGS,
    SECTION_CELLS,
    SETTLED,
    STACK_SLOTS,
    Stack,
    Terrain,
    address,
    stack_at,
)


@kernel
def start_terrain(terrain: Terrain, draft: Draft, seed: int, land: int) -> None:
    terrain.seed, terrain.land, terrain.has_torches = seed, land, False
    terrain.edit_count = terrain.changes = terrain.centre_x = terrain.centre_z = 0
    terrain.latest_edits[:] = NO_EDIT
    rebuild(terrain, draft)


@kernel
def rebuild(terrain: Terrain, draft: Draft) -> None:
    """Forget all that follows from the seed and the edits, and start on it again."""
    terrain.cells[-1], terrain.lighting[-1] = Block.SKY, SETTLED | FULL_LIGHT
    for row in range(CAVE_SLOTS):
        for column in range(CAVE_SLOTS):
            terrain.caves[row][column].traced = False
    for row in range(PLAN_SLOTS):
        for column in range(PLAN_SLOTS):
            terrain.chunks[row][column].planned = False
    for slot in range(STACK_SLOTS):
        terrain.stacks[slot].claimed = False
    centre_on(terrain, draft, terrain.centre_x, terrain.centre_z)


@kernel
def centre_on(terrain: Terrain, draft: Draft, centre_x: int, centre_z: int) -> None:
    """Plan the chunks around this one, and give them the slots of chunks left behind."""
    terrain.centre_x, terrain.centre_z = centre_x, centre_z
    terrain.ring_tops[:] = 0
    for x in range(centre_x - RINGS, centre_x + RINGS + 1):
        for z in range(centre_z - RINGS, centre_z + RINGS + 1):
            ring, top = (
                max(abs(x - centre_x), abs(z - centre_z)),
                plan_at(terrain, draft, x * CHUNK, z * CHUNK).top,
            )
            terrain.ring_tops[ring] = max(terrain.ring_tops[ring], top)
            stack = stack_at(terrain, x * CHUNK, z * CHUNK)
            if not (stack.claimed and stack.x == x and stack.z == z):
                _claim(terrain, stack, x, z)


@kernel
def _claim(terrain: Terrain, stack: Stack, chunk_x: int, chunk_z: int) -> None:
    for section in range(HEIGHT // CHUNK):
        start = address(chunk_x * CHUNK, section * CHUNK, chunk_z * CHUNK)
        if stack.made >> section & 1:
            terrain.cells[start : start + SECTION_CELLS] = Block.UNMADE.value
        if stack.settled >> section & 1:
            terrain.lighting[start : start + SECTION_CELLS] = 0
    stack.claimed, stack.x, stack.z, stack.surveyed = True, chunk_x, chunk_z, False
    stack.made = stack.veined = stack.settled = 0


@kernel
def reveal(terrain: Terrain, draft: Draft, x: int, y: int, z: int, veins: bool) -> None:
    """Make the section that holds a cell, and if asked its veins, unless that is done."""
    stack, section = stack_at(terrain, x, z), 1 << y // CHUNK
    if not stack.made & section:
        stack.made |= section
        make_section(terrain, draft, (x & -CHUNK, y & -CHUNK, z & -CHUNK))
    if veins and not stack.veined & section:
        stack.veined |= section
        lay_veins(terrain, x & -CHUNK, y & -CHUNK, z & -CHUNK)


@kernel
def prepare(terrain: Terrain, draft: Draft, x: float, y: float, z: float, reach: int, veins: bool) -> None:
    """Make every cell within a reach of up to eight, so that rules can read them. Bodies need no veins."""
    layer = min(max(math.floor(y), 0), HEIGHT - 1)
    for section_x in (math.floor(x) - reach, math.floor(x) + reach):
        for section_y in (max(layer - reach, 0), min(layer + reach, HEIGHT - 1)):
            for section_z in (math.floor(z) - reach, math.floor(z) + reach):
                reveal(terrain, draft, section_x, section_y, section_z, veins)
