"""Changing a block stirs it and its neighbours: a few ticks later, liquids flow and loose blocks fall."""

from orebench.kernels import kernel
from orebench.worlds.voxel.state import MAX_STIRRED, World
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.terrain.edits import set_block
from orebench.worlds.voxel.terrain.window import BUILD_LIMIT, SIDES, Cell, block_at

_FALL_DELAY, _WATER_DELAY, _LAVA_DELAY = 2, 5, 30


@kernel
def change_block(world: World, cell: Cell, block: int, flow: int) -> None:
    """Change a cell whose surroundings are prepared."""
    x, y, z = cell
    set_block(world.terrain, x, y, z, block, flow)
    _stir(world, x, y, z)
    for east, up, south in SIDES:
        _stir(world, x + east, y + up, z + south)


@kernel
def _stir(world: World, x: int, y: int, z: int) -> None:
    delay = _delay(world, x, y, z) if 0 < y < BUILD_LIMIT else 0
    if not delay or world.stirred_count == MAX_STIRRED:
        return
    for index in range(world.stirred_count):
        stirred = world.stirred[index]
        if stirred.x == x and stirred.y == y and stirred.z == z:
            stirred.due = min(stirred.due, world.tick + delay)
            return
    stirred = world.stirred[world.stirred_count]
    stirred.x, stirred.y, stirred.z, stirred.due = x, y, z, world.tick + delay
    world.stirred_count += 1


@kernel
def _delay(world: World, x: int, y: int, z: int) -> int:
    """The ticks until something may happen to a cell, or zero if nothing can."""
    block = block_at(world.terrain, x, y, z)
    if block > Block.LAVA:
        return _FALL_DELAY * BLOCKS[block].falls
    wet, hot = block == Block.WATER, block == Block.LAVA
    for east, up, south in SIDES:
        neighbour = block_at(world.terrain, x + east, y + up, z + south)
        wet, hot = wet or neighbour == Block.WATER, hot or neighbour == Block.LAVA
    return _WATER_DELAY if wet else _LAVA_DELAY * hot
