"""A stride is a move to a neighbouring cell, digging the way. What one takes is judged from memory."""

import math
from enum import IntEnum, auto

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.voxel.demonstrator.memory import UNKNOWN, above, is_open, is_shunned, is_solid, recall
from orebench.worlds.voxel.demonstrator.mind import HEADINGS, Mind, ahead_of
from orebench.worlds.voxel.physics.mining import can_harvest
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.tables.items import ITEMS, Item, Tool
from orebench.worlds.voxel.terrain.window import LAVA_LEVEL, SIDES, Cell, X, Y, Z, is_liquid


class Slope(IntEnum):
    LEVEL = 0
    UP = auto()
    BRIDGE = auto()  # level, over a floor that has to be laid first
    STAIR = auto()
    SHAFT = auto()  # straight down
    PILLAR = auto()  # straight up, putting a block underfoot in mid-jump


# For each slope, the cells in the way, as (ahead, up). The last is where the feet go.
_WAYS = (
    ((1, 1), (1, 0)),
    ((0, 2), (1, 2), (1, 1)),
    ((1, 1), (1, 0)),
    ((1, 1), (1, 0), (1, -1)),
    ((0, -1),),
    ((0, 2), (0, 1)),
)
OBSTACLES = tuple(map(len, _WAYS))
_OFFSETS = np.array([way + way[-1:] * (max(OBSTACLES) - len(way)) for way in _WAYS])
SAFE_DROP = 3
_SPARED = (Block.LAVA.value, Block.OBSIDIAN.value, Block.DIAMOND_BLOCK.value)
# Costs, in ticks or what they are worth.
_STEP, _CLIMB, _PAUSE, _WADING, _MOST_FOR_UNKNOWN = 5.0, 6.0, 5.0, 8.0, 30.0
_PILLARING, _DOUBT, _BRIDGING, _DUCKING, _LEAK = 25.0, 50.0, 110.0, 150.0, 400.0
_AFLOAT = 5.0  # multiplies the time to dig


@kernel
def obstacle(origin: Cell, heading: int, slope: int, index: int) -> Cell:
    return above(ahead_of(origin, heading, _OFFSETS[slope, index, 0]), _OFFSETS[slope, index, 1])


@kernel
def landing(mind: Mind, cell: Cell, lowest: int) -> Cell:
    """Where someone who enters a cell comes to rest, or a cell below `lowest` if that is further down."""
    while (
        cell[Y] >= lowest
        and recall(mind.memory, cell) != Block.WATER
        and is_open(recall(mind.memory, above(cell, -1)))
    ):
        cell = above(cell, -1)
    return cell


@kernel
def _time_to_break(mind: Mind, block: int) -> float:
    speed = max(ITEMS[mind.pickaxe].speed, 1.0) if BLOCKS[block].tool == Tool.PICKAXE else 1.0
    return _PAUSE + BLOCKS[block].hardness * (30 if can_harvest(mind.pickaxe, block) else 100) / speed


@kernel
def cost_of_unknown(mind: Mind) -> float:
    """It is taken for stone, but is worth a look if stone would be slow."""
    return min(_time_to_break(mind, Block.STONE), _MOST_FOR_UNKNOWN)


@kernel
def cost_to_clear(mind: Mind, cell: Cell) -> float:
    """Infinite for what cannot or must not be broken."""
    block = recall(mind.memory, cell)
    if is_open(block):
        return 0.0
    if block in _SPARED or (block == Block.DIAMOND_ORE and not mind.can_mine_diamond):
        return math.inf
    leaks = 0
    for east, up, south in SIDES:
        neighbour = recall(mind.memory, (cell[X] + east, cell[Y] + up, cell[Z] + south))
        leaks += up >= 0 and is_liquid(neighbour)
        if block == UNKNOWN and up >= 0 and neighbour == Block.STONE:  # so it is no hollow, and no soil
            block = neighbour
    return _LEAK * leaks + (cost_of_unknown(mind) if block == UNKNOWN else _time_to_break(mind, block))


@kernel
def weigh_stride(mind: Mind, origin: Cell, heading: int, slope: int) -> tuple[Cell, float]:
    """Where a stride ends, and its cost, which is infinite if it is unsafe or cannot be done."""
    memory, end = mind.memory, obstacle(origin, heading, slope, OBSTACLES[slope] - 1)
    is_wet = recall(memory, origin) == Block.WATER
    if slope == Slope.BRIDGE:
        cost = _BRIDGING if mind.filler != Item.AIR and end[Y] > LAVA_LEVEL else math.inf
    elif slope == Slope.PILLAR:
        cost = _PILLARING if mind.filler != Item.AIR or is_solid(recall(memory, origin)) else math.inf
    else:
        lowest = end[Y] if slope == Slope.UP else origin[Y] - SAFE_DROP
        end = landing(mind, end, lowest)
        cost = _doubt_in(mind, above(end, -1)) if end[Y] >= lowest else math.inf
    if cost == math.inf or (is_wet and slope >= Slope.BRIDGE) or is_shunned(memory, end):
        return end, math.inf
    is_afloat = is_wet and is_open(recall(memory, above(origin, -1)))
    for index in range(OBSTACLES[slope]):
        cost += cost_to_clear(mind, obstacle(origin, heading, slope, index)) * (_AFLOAT if is_afloat else 1.0)
    cost += _WADING * (recall(memory, end) == Block.WATER)
    cost += _DUCKING * (recall(memory, above(end, 1)) == Block.WATER)
    return end, cost + _STEP + _CLIMB * abs(end[Y] - origin[Y])


@kernel
def _doubt_in(mind: Mind, floor: Cell) -> float:
    """An unknown floor beside a hollow or lava is likely to be more of the same."""
    block = recall(mind.memory, floor)
    if block != UNKNOWN:
        return math.inf if block == Block.LAVA else 0.0
    for heading in range(len(HEADINGS)):
        if Block.AIR <= recall(mind.memory, ahead_of(floor, heading, 1)) <= Block.LAVA:
            return _DOUBT
    return 0.0
