"""Settles a section's light when something first needs it. Light spreads through open cells, a level a block.

Sky light spreads only under roofs, from where the sun falls. Glow spreads from torches and lava. Both are
pure functions of the blocks within reach, so it never matters when they are worked out.
"""

import math

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import NO_EDIT, cell_of, latest_edit
from orebench.worlds.voxel.terrain.flood import (
    cell_at,
    distance_outside,
    is_roofed,
    mark,
    open_cell,
    spot_of,
    spread,
    unmark,
)
from orebench.worlds.voxel.terrain.sections import reveal
from orebench.worlds.voxel.terrain.sunlight import survey
from orebench.worlds.voxel.terrain.window import (
    CHUNK,
    COLUMNS,
    FULL_LIGHT,
    GLOW_SHIFT,
    HEIGHT,
    LAVA_LEVEL,
    OPEN,
    SETTLED,
    SIDES,
    Cell,
    Point,
    Stack,
    Terrain,
    X,
    Y,
    Z,
    address,
)

_TORCH_GLOW, _LAVA_GLOW = 14, 15
_LEVELS = 2**8 - 1  # the part of a word of lighting that holds them


@kernel
def light_at(terrain: Terrain, draft: Draft, point: Point) -> int:
    """The sky light at a point, with the glow in the four bits above."""
    x, y, z = math.floor(point[X]), min(max(math.floor(point[Y]), 0), HEIGHT - 1), math.floor(point[Z])
    if not terrain.lighting[address(x, y, z)] & SETTLED:
        settle(terrain, draft, x, y, z)
    return word(terrain.lighting[address(x, y, z)]) & _LEVELS


@kernel
def settle(terrain: Terrain, draft: Draft, x: int, y: int, z: int) -> None:
    """Light the section that holds a cell."""
    corner = (x & -CHUNK, y & -CHUNK, z & -CHUNK)
    reveal(terrain, draft, x, y, z, False)
    stack = survey(terrain, draft, corner[X], corner[Z])
    stack.settled |= 1 << y // CHUNK
    if _darken(terrain, stack, corner) and _sky_is_within_reach(terrain, draft, corner):
        _find_sky(terrain, draft, stack, corner)
        spread(terrain, draft, corner, True)
    _find_glow(terrain, draft, corner)
    spread(terrain, draft, corner, False)


@kernel
def _darken(terrain: Terrain, stack: Stack, corner: Cell) -> bool:
    """Leave only the sun's own light, and call it settled. Returns whether any open cell has a roof."""
    any_roofed = False
    for y in range(corner[Y], corner[Y] + CHUNK):
        start, layer = address(corner[X], y, corner[Z]), np.uint8(y)
        cells, lighting = terrain.cells[start:], terrain.lighting[start:]
        for column in range(COLUMNS):
            gone = _LEVELS if layer < stack.floor[column] else FULL_LIGHT << GLOW_SHIFT
            lighting[column] = lighting[column] & ~gone | SETTLED
        for column in range(COLUMNS):
            any_roofed |= (layer < stack.floor[column]) & (cells[column] >= OPEN)
    return any_roofed


@kernel
def _sky_is_within_reach(terrain: Terrain, draft: Draft, corner: Cell) -> bool:
    lowest_floor = HEIGHT
    for east in (-CHUNK, 0, CHUNK):
        for south in (-CHUNK, 0, CHUNK):
            lowest_floor = min(
                lowest_floor, survey(terrain, draft, corner[X] + east, corner[Z] + south).lowest_floor
            )
    return lowest_floor < corner[Y] + CHUNK + FULL_LIGHT


@kernel
def _find_sky(terrain: Terrain, draft: Draft, stack: Stack, corner: Cell) -> None:
    """Walk out from the section's roofed cells, and mark the sunlit ones near enough to light them."""
    steps, (west, bottom, north) = draft.steps, corner
    for y in range(bottom, bottom + CHUNK):
        cells = terrain.cells[address(west, y, north) :]
        for column in range(COLUMNS):
            if cells[column] >= OPEN and y < stack.floor[column]:
                mark(steps, spot_of(corner, west + column % CHUNK, y, north + column // CHUNK), 1)
    walked = 0
    while walked < steps.count:
        x, y, z = cell_at(corner, word(steps.spots[walked]))
        taken = word(steps.values[steps.spots[walked]])
        walked += 1
        for east, up, south in SIDES:
            spot = spot_of(corner, x + east, y + up, z + south)
            if steps.values[spot] or not open_cell(terrain, draft, x + east, y + up, z + south):
                continue
            if not is_roofed(terrain, x + east, y + up, z + south):
                mark(draft.light, spot, terrain.lighting[address(x + east, y + up, z + south)] & FULL_LIGHT)
            elif taken < FULL_LIGHT - 1:
                mark(steps, spot, taken + 1)
    unmark(steps)


@kernel
def _find_glow(terrain: Terrain, draft: Draft, corner: Cell) -> None:
    for west in range(corner[X] - CHUNK, corner[X] + 2 * CHUNK, CHUNK):
        for north in range(corner[Z] - CHUNK, corner[Z] + 2 * CHUNK, CHUNK):
            index = latest_edit(terrain, west, north)
            while index != NO_EDIT:
                edit = terrain.edits[index]
                if edit.block == Block.TORCH or edit.block == Block.LAVA:
                    _kindle(
                        draft, corner, cell_of(edit), _LAVA_GLOW if edit.block == Block.LAVA else _TORCH_GLOW
                    )
                elif edit.block <= Block.WATER and edit.y <= LAVA_LEVEL:
                    _kindle_bared_lava(terrain, draft, corner, cell_of(edit))
                index = word(edit.earlier)
            if corner[Y] < LAVA_LEVEL + _LAVA_GLOW:
                reveal(terrain, draft, west, LAVA_LEVEL, north, False)
                cells = terrain.cells[address(west, LAVA_LEVEL, north) :]
                for column in range(COLUMNS):
                    if cells[column] == Block.LAVA:
                        _kindle(
                            draft,
                            corner,
                            (west + column % CHUNK, LAVA_LEVEL, north + column // CHUNK),
                            _LAVA_GLOW,
                        )


@kernel
def _kindle_bared_lava(terrain: Terrain, draft: Draft, corner: Cell, opened: Cell) -> None:
    """Lava under its level shines only where something has been dug away from it."""
    for east, up, south in SIDES:
        x, y, z = opened[X] + east, max(opened[Y] + up, 0), opened[Z] + south
        if distance_outside(corner, x, y, z) < _LAVA_GLOW:
            reveal(terrain, draft, x, y, z, False)
            if terrain.cells[address(x, y, z)] == Block.LAVA:
                _kindle(draft, corner, (x, y, z), _LAVA_GLOW)


@kernel
def _kindle(draft: Draft, corner: Cell, source: Cell, glow: int) -> None:
    x, y, z = source
    if distance_outside(corner, x, y, z) < glow:
        mark(draft.light, spot_of(corner, x, y, z), glow)
