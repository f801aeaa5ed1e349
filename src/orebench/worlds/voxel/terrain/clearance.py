"""How far a ray may skip from an open cell.

An open cell's byte holds two radii, of three bits each. Within the *level* one, the cell's own layer is
empty: a falling ray may cross that square. Within the *rising* one, so are as many layers above: a rising
ray may cross that box. Most long rays skim the ground, where a cube around the cell would be tiny.

Still water counts as empty. It meets air only from above, so no ray enters it in the middle of a skip.
"""

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import LAYER_CELLS, LAYERS, SIDE, Draft, Layer
from orebench.worlds.voxel.terrain.window import OPEN, WET, Cell, Terrain, X, Y, Z, address

RADIUS_BITS = 3
MAX_RADIUS = 2**RADIUS_BITS - 1
_FAR = MAX_RADIUS + 1


@kernel
def _spread(draft: Draft, source: Layer, target: Layer) -> None:
    """Lower each of `target`'s distances to one more than the least in `source` within a cell of it."""
    # The outermost rows and columns come out wrong, but are further than `_FAR` from the section.
    for cell in range(SIDE, LAYER_CELLS - SIDE):
        draft.along_rows[cell] = min(source[cell - 1], source[cell], source[cell + 1])
    for cell in range(SIDE, LAYER_CELLS - SIDE):
        nearest = min(draft.along_rows[cell - SIDE], draft.along_rows[cell], draft.along_rows[cell + SIDE])
        target[cell] = min(target[cell], np.uint8(nearest + 1))


@kernel
def _is_open(block: int) -> bool:
    return (block == Block.AIR) | (block == Block.WATER)


@kernel
def add_clearance(draft: Draft) -> None:
    """Turn a draft's blocks into cells."""
    # Chessboard distances to the nearest block: `level` in the same layer, `rising` in it or above.
    draft.above[:] = _FAR
    for layer in range(LAYERS - 1, -1, -1):
        blocks = draft.blocks[layer]
        any_open = any_solid = False
        for cell in range(LAYER_CELLS):
            draft.level[cell] = _FAR if _is_open(blocks[cell]) else 0
            any_open |= _is_open(blocks[cell])
            any_solid |= not _is_open(blocks[cell])
        for _ in range(MAX_RADIUS if any_open and any_solid else 0):
            _spread(draft, draft.level, draft.level)
        for cell in range(LAYER_CELLS):
            draft.rising[cell] = draft.level[cell]
        _spread(draft, draft.above, draft.rising)
        for cell in range(LAYER_CELLS):
            draft.above[cell] = draft.rising[cell]
            radii = (draft.rising[cell] - 1) << RADIUS_BITS | draft.level[cell] - 1
            medium = OPEN | WET if blocks[cell] == Block.WATER else OPEN
            blocks[cell] = medium | radii if _is_open(blocks[cell]) else blocks[cell]


@kernel
def make_way_for(terrain: Terrain, filled: Cell, low: Cell, high: Cell) -> None:
    """Shrink the radii that would skip a filled cell, in the cells from `low` to `high`."""
    at_x, at_y, at_z = filled
    for y in range(max(at_y - MAX_RADIUS, low[Y]), min(at_y, high[Y]) + 1):
        for z in range(max(at_z - MAX_RADIUS, low[Z]), min(at_z + MAX_RADIUS, high[Z]) + 1):
            for x in range(max(at_x - MAX_RADIUS, low[X]), min(at_x + MAX_RADIUS, high[X]) + 1):
                cell = word(terrain.cells[address(x, y, z)])
                if cell & OPEN:
                    limit = max(abs(x - at_x), at_y - y, abs(z - at_z), 1) - 1
                    rising = min(cell >> RADIUS_BITS & MAX_RADIUS, limit)
                    level = min(cell & MAX_RADIUS, limit if y == at_y else MAX_RADIUS)
                    terrain.cells[address(x, y, z)] = cell & (OPEN | WET) | rising << RADIUS_BITS | level
