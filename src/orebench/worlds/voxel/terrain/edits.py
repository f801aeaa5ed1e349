"""The cells that differ from what the seed made, each listed once, by chunk."""

from numpy import int32, uint8

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.clearance import make_way_for
from orebench.worlds.voxel.terrain.window import (
    CHUNK,
    FULL_LIGHT,
    HEIGHT,
    HOLDS_TORCH,
    MAX_EDITS,
    OPEN,
    PLAN_SLOTS,
    SECTION_CELLS,
    SETTLED,
    SIDES,
    WALLS_SHIFT,
    WET,
    Cell,
    Edit,
    Terrain,
    X,
    Y,
    Z,
    address,
    chunk_at,
    stack_at,
)

NO_EDIT = -1


@kernel
def latest_edit(terrain: Terrain, x: int, z: int) -> int:
    """The head of the list that holds the edits of this column's chunk, among some of distant ones."""
    return word(terrain.latest_edits[(x >> 4) % PLAN_SLOTS, (z >> 4) % PLAN_SLOTS])


@kernel
def cell_of(edit: Edit) -> Cell:
    return word(edit.x), word(edit.y), word(edit.z)


@kernel
def find_edit(terrain: Terrain, x: int, y: int, z: int) -> int:
    index = latest_edit(terrain, x, z)
    while index != NO_EDIT and cell_of(terrain.edits[index]) != (x, y, z):
        index = word(terrain.edits[index].earlier)
    return index


@kernel
def set_block(terrain: Terrain, x: int, y: int, z: int, block: int, flow: int) -> None:
    """Change a prepared cell, for the rest of the episode."""
    index = find_edit(terrain, x, y, z)
    if index == NO_EDIT:
        if terrain.edit_count == MAX_EDITS:
            return  # the episode is truncated at this tick
        index = terrain.edit_count
        terrain.edit_count += 1
        edit = terrain.edits[index]
        edit.x, edit.y, edit.z = int32(x), uint8(y), int32(z)
        edit.ever_filled, edit.earlier = False, int32(latest_edit(terrain, x, z))
        terrain.latest_edits[(x >> 4) % PLAN_SLOTS, (z >> 4) % PLAN_SLOTS] = index
    edit = terrain.edits[index]
    edit.block, edit.flow = uint8(block), uint8(flow)
    terrain.has_torches |= block == Block.TORCH
    terrain.changes += 1
    if block > Block.TORCH:
        edit.ever_filled = True
        chunk = chunk_at(terrain, x, z)
        ring = max(abs(chunk.x - terrain.centre_x), abs(chunk.z - terrain.centre_z))
        chunk.top, terrain.ring_tops[ring] = max(chunk.top, y + 1), max(terrain.ring_tops[ring], y + 1)
    _apply(terrain, edit, (x - CHUNK, 0, z - CHUNK), (x + CHUNK, HEIGHT - 1, z + CHUNK))
    _unsettle(terrain, x, y, z)


@kernel
def replay_edits(terrain: Terrain, corner: Cell) -> None:
    """Bring a section that has just been made up to date."""
    far_corner = (corner[X] + CHUNK - 1, corner[Y] + CHUNK - 1, corner[Z] + CHUNK - 1)
    for x in range(corner[X] - CHUNK, corner[X] + 2 * CHUNK, CHUNK):
        for z in range(corner[Z] - CHUNK, corner[Z] + 2 * CHUNK, CHUNK):
            index = latest_edit(terrain, x, z)
            while index != NO_EDIT:
                _apply(terrain, terrain.edits[index], corner, far_corner)
                index = word(terrain.edits[index].earlier)


@kernel
def _is_within(cell: Cell, low: Cell, high: Cell) -> bool:
    return low[X] <= cell[X] <= high[X] and low[Y] <= cell[Y] <= high[Y] and low[Z] <= cell[Z] <= high[Z]


@kernel
def _apply(terrain: Terrain, edit: Edit, low: Cell, high: Cell) -> None:
    """Carry out as much of an edit as concerns the cells from `low` to `high`."""
    (x, y, z), block = cell_of(edit), word(edit.block)
    is_wall = block > Block.WATER
    if _is_within((x, y, z), low, high):
        terrain.cells[address(x, y, z)] = block if is_wall else OPEN | WET * (block == Block.WATER)
        _set_flag(terrain, address(x, y, z), HOLDS_TORCH, block == Block.TORCH)
    for side, (east, up, south) in enumerate(SIDES):
        if _is_within((x - east, y - up, z - south), low, high):
            _set_flag(terrain, address(x - east, y - up, z - south), 1 << WALLS_SHIFT + side, is_wall)
    # Even once the cell is empty again, so that a section comes out the same whenever it is made.
    if edit.ever_filled:
        make_way_for(terrain, (x, y, z), low, high)


@kernel
def _set_flag(terrain: Terrain, place: int, flag: int, on: bool) -> None:
    terrain.lighting[place] = terrain.lighting[place] & ~flag | flag * on


@kernel
def _unsettle(terrain: Terrain, x: int, y: int, z: int) -> None:
    """Forget all the light that a change to a cell can alter. Sunlight may now reach any depth."""
    stack_at(terrain, x, z).surveyed = False
    for west in range(x - FULL_LIGHT & -CHUNK, x + FULL_LIGHT + 1, CHUNK):
        for north in range(z - FULL_LIGHT & -CHUNK, z + FULL_LIGHT + 1, CHUNK):
            stack = stack_at(terrain, west, north)
            for section in range(min(y + FULL_LIGHT, HEIGHT - 1) // CHUNK + 1):
                if stack.settled >> section & 1:
                    stack.settled ^= 1 << section
                    lighting = terrain.lighting[address(west, section * CHUNK, north) :]
                    for cell in range(SECTION_CELLS):
                        lighting[cell] &= SETTLED - 1
