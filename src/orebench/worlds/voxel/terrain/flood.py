"""Spreads levels of light through the open cells in and around one section."""

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import FLOOD_SIDE, Draft, Marks
from orebench.worlds.voxel.terrain.sections import reveal
from orebench.worlds.voxel.terrain.sunlight import WATER_OPACITY
from orebench.worlds.voxel.terrain.window import (
    CHUNK,
    FULL_LIGHT,
    GLOW_SHIFT,
    HEIGHT,
    OPEN,
    SIDES,
    WET,
    Cell,
    Terrain,
    X,
    Y,
    Z,
    address,
    in_section,
    stack_at,
)


@kernel
def spot_of(corner: Cell, x: int, y: int, z: int) -> int:
    """A cell's index in `Marks`."""
    return ((y - corner[Y] + CHUNK) * FLOOD_SIDE + z - corner[Z] + CHUNK) * FLOOD_SIDE + x - corner[X] + CHUNK


@kernel
def cell_at(corner: Cell, spot: int) -> Cell:
    x, y, z = spot % FLOOD_SIDE, spot // FLOOD_SIDE**2, spot // FLOOD_SIDE % FLOOD_SIDE
    return corner[X] - CHUNK + x, corner[Y] - CHUNK + y, corner[Z] - CHUNK + z


@kernel
def distance_outside(corner: Cell, x: int, y: int, z: int) -> int:
    """The steps from a cell to the section."""
    return _outside(x - corner[X]) + _outside(y - corner[Y]) + _outside(z - corner[Z])


@kernel
def _outside(offset: int) -> int:
    return max(-offset, offset - CHUNK + 1, 0)


@kernel
def mark(marks: Marks, spot: int, value: int) -> None:
    """Raise a cell's number to this."""
    if value > marks.values[spot]:
        if not marks.values[spot]:
            marks.spots[marks.count] = spot
            marks.count += 1
        marks.values[spot] = value


@kernel
def unmark(marks: Marks) -> None:
    for index in range(marks.count):
        marks.values[marks.spots[index]] = 0
    marks.count = 0


@kernel
def open_cell(terrain: Terrain, draft: Draft, x: int, y: int, z: int) -> int:
    """A cell's byte if light can enter it, or else zero."""
    if not 0 <= y < HEIGHT:
        return 0
    if terrain.cells[address(x, y, z)] == Block.UNMADE:
        reveal(terrain, draft, x, y, z, False)
    cell = word(terrain.cells[address(x, y, z)])
    return cell if cell >= OPEN else 0


@kernel
def is_roofed(terrain: Terrain, x: int, y: int, z: int) -> bool:
    return y < word(stack_at(terrain, x, z).floor[in_section(x, 0, z)])


@kernel
def spread(terrain: Terrain, draft: Draft, corner: Cell, from_sky: bool) -> None:
    """Spread the light marked in the draft, brightest first, and keep what falls in the section."""
    light = draft.light
    for level in range(FULL_LIGHT, 0, -1):
        for index in range(light.count):
            if light.values[light.spots[index]] != level:
                continue
            x, y, z = cell_at(corner, word(light.spots[index]))
            if not distance_outside(corner, x, y, z):
                terrain.lighting[address(x, y, z)] |= level if from_sky else level << GLOW_SHIFT
            for east, up, south in SIDES:
                _pass_on(terrain, draft, corner, (x + east, y + up, z + south), level, from_sky)
    unmark(light)


@kernel
def _pass_on(terrain: Terrain, draft: Draft, corner: Cell, to: Cell, level: int, from_sky: bool) -> None:
    x, y, z = to
    spot = spot_of(corner, x, y, z)
    if draft.light.values[spot] >= level - 1 or distance_outside(corner, x, y, z) >= level - 1:
        return
    if from_sky and not is_roofed(terrain, x, y, z):
        return
    cell = open_cell(terrain, draft, x, y, z)
    if cell:
        mark(draft.light, spot, level - (WATER_OPACITY if cell & WET else 1))
