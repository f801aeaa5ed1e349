"""How far a ray may skip from an open cell.

An open cell's byte holds two radii, of three bits each. Within the *level* one, the cell's own layer is
empty: a falling ray may cross that square. Within the *rising* one, so are as many layers above: a rising
ray may cross that box. Most long rays skim the ground, where a cube around the cell would be tiny.
"""

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.blocks import Block
from orebench.worlds.voxel.draft import LAYER_CELLS, LAYERS, MARGIN, SIDE, Draft
from orebench.worlds.voxel.window import CHUNK, HOLDS_TORCH, OPEN, Cell, Edit, Terrain, address

RADIUS_BITS = 3
MAX_RADIUS = 2**RADIUS_BITS - 1
_FAR = MAX_RADIUS + 1


@kernel
def _spread(draft: Draft, source: NDArray[np.uint8], target: NDArray[np.uint8]) -> None:
    """Lower each of `target`'s distances to one more than the least in `source` within a cell of it."""
    # The outermost rows and columns come out wrong, but are further than `_FAR` from the section.
    for cell in range(SIDE, LAYER_CELLS - SIDE):
        draft.along_rows[cell] = min(source[cell - 1], source[cell], source[cell + 1])
    for cell in range(SIDE, LAYER_CELLS - SIDE):
        nearest = min(draft.along_rows[cell - SIDE], draft.along_rows[cell], draft.along_rows[cell + SIDE])
        target[cell] = min(target[cell], np.uint8(nearest + 1))


@kernel
def store_with_clearance(terrain: Terrain, draft: Draft) -> None:
    """Copy a drafted section into the window, with the radii of its open cells."""
    # Chessboard distances to the nearest block: `level` in the same layer, `rising` in it or above.
    draft.above[:] = _FAR
    for layer in range(LAYERS - 1, -1, -1):
        blocks = draft.blocks[layer]
        any_open = any_solid = False
        for cell in range(LAYER_CELLS):
            draft.level[cell] = _FAR if blocks[cell] == Block.AIR else 0
            any_open |= blocks[cell] == Block.AIR
            any_solid |= blocks[cell] != Block.AIR
        for _ in range(MAX_RADIUS if any_open and any_solid else 0):
            _spread(draft, draft.level, draft.level)
        for cell in range(LAYER_CELLS):
            draft.rising[cell] = draft.level[cell]
        _spread(draft, draft.above, draft.rising)
        for cell in range(LAYER_CELLS):
            draft.above[cell] = draft.rising[cell]
            radii = (draft.rising[cell] - 1) << RADIUS_BITS | draft.level[cell] - 1
            blocks[cell] = OPEN | radii if blocks[cell] == Block.AIR else blocks[cell]
    section = terrain.cells[address(draft.x + MARGIN, draft.y, draft.z + MARGIN) :]
    for y in range(CHUNK):
        for z in range(CHUNK):
            for x in range(CHUNK):
                section[address(x, y, z)] = draft.blocks[y, (z + MARGIN) * SIDE + x + MARGIN]


@kernel
def make_way_for(terrain: Terrain, edit: Edit, low: Cell, high: Cell) -> None:
    """Shrink the radii that would skip a placed block, in the cells from `low` to `high`."""
    for y in range(max(edit.y - MAX_RADIUS, low[1]), min(edit.y, high[1]) + 1):
        for z in range(max(edit.z - MAX_RADIUS, low[2]), min(edit.z + MAX_RADIUS, high[2]) + 1):
            for x in range(max(edit.x - MAX_RADIUS, low[0]), min(edit.x + MAX_RADIUS, high[0]) + 1):
                cell = word(terrain.cells[address(x, y, z)])
                if cell & OPEN:
                    limit = max(abs(x - edit.x), edit.y - y, abs(z - edit.z)) - 1
                    rising = min(cell >> RADIUS_BITS & MAX_RADIUS, limit)
                    level = min(cell & MAX_RADIUS, limit if y == edit.y else MAX_RADIUS)
                    terrain.cells[address(x, y, z)] = (
                        cell & (OPEN | HOLDS_TORCH) | rising << RADIUS_BITS | level
                    )
