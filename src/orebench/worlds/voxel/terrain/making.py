"""Makes a section: a pure function of the seed, its position and the edits, whenever it is made."""

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.numerics import below
from orebench.worlds.voxel.seeds import Purpose, seed_at
from orebench.worlds.voxel.tables.biomes import BIOMES
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.carving import carve
from orebench.worlds.voxel.terrain.caves import gather_hollows
from orebench.worlds.voxel.terrain.clearance import add_clearance
from orebench.worlds.voxel.terrain.draft import LAYER_CELLS, LAYERS, MARGIN, SIDE, Draft
from orebench.worlds.voxel.terrain.edits import replay_edits
from orebench.worlds.voxel.terrain.landscape import plan_at
from orebench.worlds.voxel.terrain.trees import grow
from orebench.worlds.voxel.terrain.window import (
    CHUNK,
    FULL_LIGHT,
    OPEN,
    SEA_LEVEL,
    WALLS_SHIFT,
    Cell,
    Terrain,
    address,
    chunk_at,
    in_section,
)

_SOIL, _SUBSOIL = 3, 6  # their depths
_BEDROCK_LAYERS = 5
_SURFACES, _SOILS, _SUBSOILS = (np.uint8(np.asarray(BIOMES)[name]) for name in ("surface", "soil", "subsoil"))


@kernel
def top_around(terrain: Terrain, draft: Draft, x: int, z: int) -> int:
    """The lowest layer above all that stands in a chunk or hangs over it from the next."""
    top = 0
    for east in (-CHUNK, 0, CHUNK):
        for south in (-CHUNK, 0, CHUNK):
            top = max(top, plan_at(terrain, draft, x + east, z + south).top)
    return top


@kernel
def make_section(terrain: Terrain, draft: Draft, corner: Cell) -> None:
    west, bottom, north = corner
    top = top_around(terrain, draft, west, north)
    draft.x, draft.y, draft.z = west - MARGIN, bottom - 1, north - MARGIN
    if draft.y >= top:
        draft.blocks[:] = Block.AIR.value
    else:
        _copy_plans(terrain, draft)
        _lay_ground(draft)
        gather_hollows(terrain, draft, (draft.x, draft.y, draft.z), SIDE, LAYERS)
        carve(draft)
        _lay_bedrock(terrain, draft)
        _grow_trees(terrain, draft)
    add_clearance(draft)
    _store(terrain, draft, address(west, bottom, north))
    replay_edits(terrain, corner)


@kernel
def _copy_plans(terrain: Terrain, draft: Draft) -> None:
    for row in range(SIDE):
        for run in range(0, SIDE, MARGIN):
            x, z = draft.x + run, draft.z + row
            chunk = chunk_at(terrain, x, z)
            heights, biomes = chunk.ground[z % CHUNK, x % CHUNK :], chunk.biomes[z % CHUNK, x % CHUNK :]
            for column in range(MARGIN):
                cell, biome = row * SIDE + run + column, biomes[column]
                draft.ground[cell], draft.surface[cell] = heights[column], _SURFACES[biome]
                draft.soil[cell], draft.subsoil[cell] = _SOILS[biome], _SUBSOILS[biome]


@kernel
def _lay_ground(draft: Draft) -> None:
    for layer in range(LAYERS):
        y = np.uint8(max(draft.y + layer, 0))
        under_soil, under_subsoil = np.uint8(y + _SOIL), np.uint8(y + _SUBSOIL)
        overhead, rock = (
            np.uint8(Block.WATER.value if y < SEA_LEVEL else Block.AIR.value),
            np.uint8(Block.UNVEINED.value),
        )
        for cell in range(LAYER_CELLS):
            ground, surface, soil, subsoil = (
                draft.ground[cell],
                draft.surface[cell],
                draft.soil[cell],
                draft.subsoil[cell],
            )
            block = rock if ground > under_subsoil else subsoil
            block = block if ground > under_soil else soil
            block = block if ground > y else surface
            draft.blocks[layer, cell] = block if ground >= y else overhead


@kernel
def _lay_bedrock(terrain: Terrain, draft: Draft) -> None:
    for cell in range(LAYER_CELLS if draft.y < _BEDROCK_LAYERS else 0):
        seed = seed_at(terrain.seed, Purpose.BEDROCK, draft.x + cell % SIDE, draft.z + cell // SIDE)
        for y in range(draft.y, _BEDROCK_LAYERS):
            if y <= below(seed, y, _BEDROCK_LAYERS):
                draft.blocks[y - draft.y, cell] = Block.BEDROCK


@kernel
def _grow_trees(terrain: Terrain, draft: Draft) -> None:
    for x in range(draft.x, draft.x + SIDE + 1, CHUNK):
        for z in range(draft.z, draft.z + SIDE + 1, CHUNK):
            chunk = chunk_at(terrain, x, z)
            for index in range(chunk.tree_count):
                tree = chunk.trees[index]
                grow(draft, tree, seed_at(terrain.seed, Purpose.LEAVES, tree.x, tree.z))


@kernel
def _store(terrain: Terrain, draft: Draft, start: int) -> None:
    """Copy the section into the window, with each cell's walls, in the order of `SIDES`."""
    cells, lighting = terrain.cells[start:], terrain.lighting[start:]
    for y in range(CHUNK):
        under, layer, over = draft.blocks[y], draft.blocks[y + 1], draft.blocks[y + 2]
        for cell in range(MARGIN * SIDE, (MARGIN + CHUNK) * SIDE):
            gaps = layer[cell - 1] // OPEN | layer[cell + 1] // OPEN << 1 | over[cell] // OPEN << 2
            gaps |= (
                under[cell] // OPEN << 3 | layer[cell - SIDE] // OPEN << 4 | layer[cell + SIDE] // OPEN << 5
            )
            draft.walls[cell] = gaps ^ 0x3F
        for z in range(CHUNK):
            source, target = (z + MARGIN) * SIDE + MARGIN, in_section(0, y, z)
            for x in range(CHUNK):
                cells[target + x] = layer[source + x]
            for x in range(CHUNK):
                lighting[target + x] = draft.walls[source + x] << WALLS_SHIFT | FULL_LIGHT
