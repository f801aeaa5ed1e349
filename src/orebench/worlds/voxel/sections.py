"""Fills the window lazily: chunks are planned as they come into range, and sections made when looked at.

A section is a pure function of the seed, its position and the log of edits, so it does not matter when
or how often it is made.
"""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import below
from orebench.worlds.voxel.blocks import Block
from orebench.worlds.voxel.clearance import make_way_for, store_with_clearance
from orebench.worlds.voxel.draft import LAYER_CELLS, LAYERS, MARGIN, SIDE, Draft
from orebench.worlds.voxel.landscape import Purpose, plan_chunk, seed_at
from orebench.worlds.voxel.trees import grow
from orebench.worlds.voxel.veins import lay_veins
from orebench.worlds.voxel.window import (
    CHUNK,
    HEIGHT,
    HOLDS_TORCH,
    OPEN,
    SECTION_CELLS,
    VIEW_DISTANCE,
    WINDOW_CHUNKS,
    Cell,
    Edit,
    Terrain,
    address,
    chunk_at,
)

_PLANNED_RANGE = VIEW_DISTANCE // CHUNK + 1  # making a section takes the plans of its neighbours
_SOIL = 3
_BEDROCK_LAYERS = 5
_VEINED = 1 << HEIGHT // CHUNK  # a chunk's `sections` has a bit for each that is made, then each veined


@kernel
def start_terrain(terrain: Terrain, seed: int, all_forest: bool) -> None:
    terrain.seed, terrain.all_forest = seed, all_forest
    terrain.edit_count = terrain.torches_placed = terrain.built_top = 0
    terrain.cells[-1] = Block.SKY
    for row in range(WINDOW_CHUNKS):
        for column in range(WINDOW_CHUNKS):
            terrain.chunks[row][column].planned = False
    centre_on(terrain, 0, 0)


@kernel
def centre_on(terrain: Terrain, centre_x: int, centre_z: int) -> None:
    """Plan every chunk that can be seen from this one, in the slots of chunks left behind."""
    terrain.centre_x, terrain.centre_z = centre_x, centre_z
    terrain.top = terrain.built_top
    for x in range(centre_x - _PLANNED_RANGE, centre_x + _PLANNED_RANGE + 1):
        for z in range(centre_z - _PLANNED_RANGE, centre_z + _PLANNED_RANGE + 1):
            chunk = chunk_at(terrain, x * CHUNK, z * CHUNK)
            if not (chunk.planned and chunk.x == x and chunk.z == z):
                for section in range(HEIGHT // CHUNK):
                    if chunk.sections >> section & 1:
                        start = address(x * CHUNK, section * CHUNK, z * CHUNK)
                        terrain.cells[start : start + SECTION_CELLS] = Block.UNMADE.value
                chunk.sections = 0
                plan_chunk(terrain, chunk, x, z)
            terrain.top = max(terrain.top, chunk.top)


@kernel
def reveal(terrain: Terrain, draft: Draft, x: int, y: int, z: int, veins: bool) -> None:
    """Make the section that holds a cell, and if asked its veins, unless that is done."""
    chunk, made = chunk_at(terrain, x, z), 1 << y // CHUNK
    corner = (x & -CHUNK, y & -CHUNK, z & -CHUNK)
    if not chunk.sections & made:
        chunk.sections |= made
        _make_section(terrain, draft, corner)
    if veins and not chunk.sections & made * _VEINED:
        chunk.sections |= made * _VEINED
        lay_veins(terrain, *corner)


@kernel
def prepare(terrain: Terrain, draft: Draft, x: float, y: float, z: float) -> None:
    """Finish every cell within seven of a point, so that rules can read them."""
    for section_x in (math.floor(x) - CHUNK // 2, math.floor(x) + CHUNK // 2):
        for section_y in (max(math.floor(y) - CHUNK // 2, 0), min(math.floor(y) + CHUNK // 2, HEIGHT - 1)):
            for section_z in (math.floor(z) - CHUNK // 2, math.floor(z) + CHUNK // 2):
                reveal(terrain, draft, section_x, section_y, section_z, True)


@kernel
def set_block(terrain: Terrain, x: int, y: int, z: int, block: int) -> None:
    """Change a prepared cell, for the rest of the episode."""
    edit = terrain.edits[terrain.edit_count]
    terrain.edit_count += 1
    edit.x, edit.y, edit.z, edit.block = x, y, z, block
    terrain.torches_placed += block == Block.TORCH
    terrain.built_top = max(terrain.built_top, y + 1)
    terrain.top = max(terrain.top, y + 1)
    _apply(terrain, edit, (x - CHUNK, 0, z - CHUNK), (x + CHUNK, HEIGHT - 1, z + CHUNK))


@kernel
def _apply(terrain: Terrain, edit: Edit, low: Cell, high: Cell) -> None:
    """Carry out as much of an edit as concerns the cells from `low` to `high`."""
    solid = edit.block != Block.AIR and edit.block != Block.TORCH
    if low[0] <= edit.x <= high[0] and low[1] <= edit.y <= high[1] and low[2] <= edit.z <= high[2]:
        opened = OPEN | HOLDS_TORCH if edit.block == Block.TORCH else OPEN
        terrain.cells[address(edit.x, edit.y, edit.z)] = edit.block if solid else opened
    if solid:
        make_way_for(terrain, edit, low, high)


@kernel
def _make_section(terrain: Terrain, draft: Draft, corner: Cell) -> None:
    west, bottom, north = corner
    draft.x, draft.y, draft.z = west - MARGIN, bottom, north - MARGIN
    _draft_ground(terrain, draft)
    for x in (west - CHUNK, west, west + CHUNK):
        for z in (north - CHUNK, north, north + CHUNK):
            chunk = chunk_at(terrain, x, z)
            for index in range(chunk.tree_count):
                tree = chunk.trees[index]
                grow(draft, tree, seed_at(terrain.seed, Purpose.LEAVES, tree.x, tree.z))
    store_with_clearance(terrain, draft)
    far_corner = (west + CHUNK - 1, bottom + CHUNK - 1, north + CHUNK - 1)
    for index in range(terrain.edit_count):
        _apply(terrain, terrain.edits[index], corner, far_corner)


@kernel
def _draft_ground(terrain: Terrain, draft: Draft) -> None:
    for row in range(SIDE):
        for run in range(0, SIDE, MARGIN):
            x, z = draft.x + run, draft.z + row
            heights = chunk_at(terrain, x, z).ground[z % CHUNK, x % CHUNK :]
            for column in range(MARGIN):
                draft.ground[row * SIDE + run + column] = heights[column]
    for layer in range(LAYERS):
        y = draft.y + layer
        for cell in range(LAYER_CELLS):
            depth = draft.ground[cell] - y
            buried = Block.DIRT if depth <= _SOIL else Block.UNVEINED
            draft.blocks[layer, cell] = Block.AIR if depth < 0 else Block.GRASS if depth == 0 else buried
        for cell in range(LAYER_CELLS if y < _BEDROCK_LAYERS else 0):
            seed = seed_at(terrain.seed, Purpose.BEDROCK, draft.x + cell % SIDE, draft.z + cell // SIDE)
            if y <= below(seed, y, _BEDROCK_LAYERS):
                draft.blocks[layer, cell] = Block.BEDROCK
