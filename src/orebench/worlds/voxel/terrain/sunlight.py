"""The light that falls straight down a chunk, dimmed by leaves and water, until it meets a roof."""

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.making import top_around
from orebench.worlds.voxel.terrain.sections import reveal
from orebench.worlds.voxel.terrain.window import (
    COLUMNS,
    FULL_LIGHT,
    OPEN,
    WET,
    Stack,
    Terrain,
    address,
    stack_at,
)

WATER_OPACITY = 3


@kernel
def survey(terrain: Terrain, draft: Draft, west: int, north: int) -> Stack:
    """Find the floor of each of a chunk's columns, and light the cells above it, unless that is done."""
    stack = stack_at(terrain, west, north)
    if stack.surveyed:
        return stack
    stack.surveyed, stack.lowest_floor = True, top_around(terrain, draft, west, north)
    stack.floor[:], draft.sunlight[:] = 0, FULL_LIGHT
    # Bedrock ends this at the latest.
    while True:
        y = stack.lowest_floor - 1
        reveal(terrain, draft, west, y, north, False)
        if not _shine_through(terrain, draft, stack, address(west, y, north), np.uint8(y + 1)):
            return stack
        stack.lowest_floor = y


@kernel
def _shine_through(terrain: Terrain, draft: Draft, stack: Stack, start: int, layer_above: np.uint8) -> bool:
    """Carry the light down one layer. Returns whether any column is still without a roof."""
    cells, lighting = terrain.cells[start:], terrain.lighting[start:]
    any_unroofed = False
    for column in range(COLUMNS):
        cell = cells[column]
        leafy = (cell >= FIRST_LEAVES) & (cell <= LAST_LEAVES)
        stack.floor[column] = max(stack.floor[column], np.uint8(0) if leafy | (cell >= OPEN) else layer_above)
        opacity = np.uint8(WATER_OPACITY if cell >= OPEN | WET else leafy)
        draft.sunlight[column] = max(draft.sunlight[column], opacity) - opacity
        any_unroofed |= stack.floor[column] == 0
    for column in range(COLUMNS):
        lit = np.uint16(lighting[column] & ~FULL_LIGHT | draft.sunlight[column])
        lighting[column] = lit if stack.floor[column] == 0 else lighting[column]
    return any_unroofed
