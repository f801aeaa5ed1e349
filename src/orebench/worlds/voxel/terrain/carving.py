"""Cuts the hollows of caves out of a draft."""

import math

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import LAYER_CELLS, LAYERS, SIDE, Draft
from orebench.worlds.voxel.terrain.window import HEIGHT, LAVA_LEVEL, SEA_LEVEL, Hollow

_FLOOR = -0.7  # a hollow is flat below this share of its half height


@kernel
def _half_width(hollow: Hollow, y: int, z: int) -> float:
    """How far a hollow reaches along a row of cells' middles, or -1 if it misses them."""
    up, aside = (y + 0.5 - hollow.y) / hollow.half_height, (z + 0.5 - hollow.z) / hollow.radius
    left = 1.0 - up * up - aside * aside
    return float(hollow.radius * math.sqrt(left)) if left > 0.0 and up > _FLOOR else -1.0


@kernel
def is_carved(draft: Draft, x: int, y: int, z: int) -> bool:
    """Whether a cell, relative to the corner for which they were gathered, is in any of the hollows."""
    for index in range(draft.hollow_count):
        if abs(x + 0.5 - draft.hollows[index].x) <= _half_width(draft.hollows[index], y, z):
            return True
    return False


@kernel
def _span(middle: float32, reach: float | float32, limit: int) -> range:
    return range(max(math.ceil(middle - 0.5 - reach), 0), min(math.floor(middle - 0.5 + reach) + 1, limit))


@kernel
def _keep_water_out(draft: Draft) -> None:
    """No cave comes within a block of the water that lies on the ground."""
    for cell in range(SIDE, LAYER_CELLS - SIDE):
        lowest = draft.ground[cell]
        for neighbour in (cell - SIDE, cell - 1, cell + 1, cell + SIDE):
            lowest = min(lowest, draft.ground[neighbour])
        draft.cave_ceiling[cell] = lowest - 2 if lowest < SEA_LEVEL - 1 else HEIGHT


@kernel
def carve(draft: Draft) -> None:
    if draft.hollow_count:
        _keep_water_out(draft)
    for index in range(draft.hollow_count):
        hollow = draft.hollows[index]
        for layer in _span(hollow.y, hollow.half_height, LAYERS):
            y, blocks = draft.y + layer, draft.blocks[layer]
            filling = Block.LAVA.value if y <= LAVA_LEVEL else Block.AIR.value
            for row in _span(hollow.z, hollow.radius, SIDE):
                for column in _span(hollow.x, _half_width(hollow, layer, row), SIDE):
                    if y <= draft.cave_ceiling[row * SIDE + column]:
                        blocks[row * SIDE + column] = filling
