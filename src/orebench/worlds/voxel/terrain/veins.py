"""Veins of ore and other rock, in the game's numbers, shapes and depths."""

import math
from collections.abc import Sequence

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, rough_sine, uniform
from orebench.worlds.records import Record
from orebench.worlds.voxel.seeds import Purpose, seed_at
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import CHUNK, SECTION_CELLS, Point, Terrain, address, in_section


class Vein(Record):
    block: int
    tries: int  # in each chunk
    size: int
    heights: int  # a vein's height is a draw below this...
    more_heights: int  # ...plus a draw below this


# A cell goes to the first vein that reaches it.
_VEINS: Sequence[Vein] = Vein.rows([
    {"block": Block.DIRT, "tries": 10, "size": 33, "heights": 256},
    {"block": Block.GRAVEL, "tries": 8, "size": 33, "heights": 256},
    {"block": Block.COAL_ORE, "tries": 20, "size": 17, "heights": 128},
    {"block": Block.IRON_ORE, "tries": 20, "size": 9, "heights": 64},
    {"block": Block.GOLD_ORE, "tries": 2, "size": 9, "heights": 32},
    {"block": Block.REDSTONE_ORE, "tries": 8, "size": 8, "heights": 16},
    {"block": Block.DIAMOND_ORE, "tries": 1, "size": 8, "heights": 16},
    {"block": Block.LAPIS_ORE, "tries": 1, "size": 7, "heights": 16, "more_heights": 16},
    {"block": Block.ANDESITE, "tries": 10, "size": 33, "heights": 80},
    {"block": Block.GRANITE, "tries": 10, "size": 33, "heights": 80},
    {"block": Block.DIORITE, "tries": 10, "size": 33, "heights": 80},
])  # fmt: skip


@kernel
def lay_veins(terrain: Terrain, west: int, bottom: int, north: int) -> None:
    """Decide what all the rock of the section with this corner is."""
    for kind in range(len(_VEINS)):
        vein = _VEINS[kind]
        reach = vein.size / 8 + 3
        # A chunk's veins lie around its far corner, so those of four chunks can reach a section.
        for chunk_x in (west - CHUNK, west):
            for chunk_z in (north - CHUNK, north):
                vein_seeds = mix(seed_at(terrain.seed, Purpose.VEINS, chunk_x, chunk_z), kind)
                for attempt in range(vein.tries):
                    seed = mix(vein_seeds, attempt)
                    # Positions from here on are within the section.
                    x = chunk_x - west + CHUNK // 2 + below(seed, 0, CHUNK)
                    y = below(seed, 1, vein.heights) + below(seed, 2, vein.more_heights) - bottom
                    z = chunk_z - north + CHUNK // 2 + below(seed, 3, CHUNK)
                    if -reach < min(x, y, z) and max(x, y, z) < CHUNK + reach:
                        _lay_vein(terrain, address(west, bottom, north), vein, seed, x, y, z)
    section = terrain.cells[address(west, bottom, north) :]
    for cell in range(SECTION_CELLS):
        section[cell] = Block.STONE.value if section[cell] == Block.UNVEINED else section[cell]


@kernel
def _lay_vein(terrain: Terrain, section: int, vein: Vein, seed: int, x: int, y: int, z: int) -> None:
    """As many spheres as the vein's size, along a nearly level line, and fattest in the middle."""
    heading = 180.0 * uniform(seed, 4)
    run_x, run_z = rough_sine(heading) * vein.size / 4, rough_sine(heading + 90.0) * vein.size / 4
    start_y = y + below(seed, 5, 3) - 2
    rise = y + below(seed, 6, 3) - 2 - start_y
    for sphere in range(vein.size):
        along = sphere / vein.size
        radius = (1.0 + uniform(seed, 7 + sphere) * (1.0 + rough_sine(180.0 * along)) * vein.size / 16) / 2
        # Less a half, because it is a cell's middle that must be inside.
        centre = (
            x + run_x * (0.5 - along) - 0.5,
            start_y + rise * along - 0.5,
            z + run_z * (0.5 - along) - 0.5,
        )
        _fill_sphere(terrain, section, vein.block, centre, radius)


@kernel
def _fill_sphere(terrain: Terrain, section: int, block: int, centre: Point, radius: float) -> None:
    centre_x, centre_y, centre_z = centre
    for y in _span(centre_y, radius):
        for z in _span(centre_z, radius):
            left = radius * radius - (y - centre_y) ** 2 - (z - centre_z) ** 2
            if left > 0.0:
                for x in _span(centre_x, math.sqrt(left)):
                    if terrain.cells[section + in_section(x, y, z)] == Block.UNVEINED:
                        terrain.cells[section + in_section(x, y, z)] = block


@kernel
def _span(centre: float, radius: float) -> range:
    return range(max(math.ceil(centre - radius), 0), min(math.floor(centre + radius) + 1, CHUNK))
