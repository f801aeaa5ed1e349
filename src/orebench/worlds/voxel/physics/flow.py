"""What becomes of a stirred cell: water and lava spread, dry up and harden, and sand and gravel fall."""

from orebench.kernels import kernel
from orebench.worlds.numerics import length, mix, word
from orebench.worlds.voxel.physics.bodies import apart, cell_holding, launch, raised
from orebench.worlds.voxel.physics.drops import spawn_drop, tumble
from orebench.worlds.voxel.physics.stirring import change_block
from orebench.worlds.voxel.state import MAX_FALLING, World
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import NO_EDIT, find_edit
from orebench.worlds.voxel.terrain.sections import prepare
from orebench.worlds.voxel.terrain.window import (
    ACTIVE_WITHIN,
    SIDES,
    Cell,
    Terrain,
    X,
    Z,
    block_at,
    is_liquid,
    is_solid,
)

SOURCE = 0  # the `flow` of a liquid that has not flowed from elsewhere
_FULL = 8  # the strength of a source or a fall. Water loses one a block, and lava two
_AROUND = ((-1, 0), (1, 0), (0, -1), (0, 1))
_LOOSE_SIZE = 0.98


@kernel
def update_stirred(world: World, draft: Draft) -> None:
    feet, index = world.player.body.position, 0
    while index < world.stirred_count:
        stirred = world.stirred[index]
        x, y, z = stirred.x, stirred.y, stirred.z
        if stirred.due > world.tick:
            index += 1
            continue
        world.stirred_count -= 1
        world.stirred[index] = world.stirred[world.stirred_count]  # type: ignore[index]
        if length(x - feet[X], 0.0, z - feet[Z]) < ACTIVE_WITHIN:
            prepare(world.terrain, draft, float(x), float(y), float(z), 2, True)
            block = block_at(world.terrain, x, y, z)
            if BLOCKS[block].falls:
                _loosen(world, (x, y, z), block)
            elif block <= Block.LAVA:
                _flow(world, (x, y, z), block)


@kernel
def _flow_at(terrain: Terrain, x: int, y: int, z: int) -> int:
    index = find_edit(terrain, x, y, z)
    return SOURCE if index == NO_EDIT else word(terrain.edits[index].flow)


@kernel
def _inflow(terrain: Terrain, cell: Cell, liquid: int) -> tuple[int, int]:
    """The strength with which a liquid reaches a cell, and how many of its sources lie around."""
    (x, y, z), strength, sources = cell, 0, 0
    for east, south in _AROUND:
        if block_at(terrain, x + east, y, z + south) == liquid:
            flow = _flow_at(terrain, x + east, y, z + south)
            sources += flow == SOURCE
            if flow == SOURCE or is_solid(terrain, x + east, y - 1, z + south):
                strength = max(strength, (flow or _FULL) - (1 if liquid == Block.WATER else 2))
    return _FULL if block_at(terrain, x, y + 1, z) == liquid else strength, sources


@kernel
def _is_quenched(terrain: Terrain, x: int, y: int, z: int) -> bool:
    for east, up, south in SIDES:
        if up >= 0 and block_at(terrain, x + east, y + up, z + south) == Block.WATER:
            return True
    return False


@kernel
def _flow(world: World, cell: Cell, block: int) -> None:
    terrain, (x, y, z) = world.terrain, cell
    flow = _flow_at(terrain, x, y, z)
    if block == Block.LAVA and _is_quenched(terrain, x, y, z):
        change_block(world, cell, Block.OBSIDIAN.value if flow == SOURCE else Block.COBBLESTONE.value, SOURCE)
        return
    if is_liquid(block) and flow == SOURCE:
        return
    liquid, (strength, sources) = Block.WATER.value, _inflow(terrain, cell, Block.WATER)
    still_below = block_at(terrain, x, y - 1, z) == Block.WATER and _flow_at(terrain, x, y - 1, z) == SOURCE
    if sources >= 2 and (still_below or is_solid(terrain, x, y - 1, z)):
        strength = SOURCE
    elif not strength:
        liquid, (strength, _) = Block.LAVA.value, _inflow(terrain, cell, Block.LAVA)
        if not strength:
            if is_liquid(block):
                change_block(world, cell, Block.AIR, SOURCE)
            return
    if block == Block.TORCH:
        spawn_drop(world, Item.TORCH, cell, mix(terrain.seed, world.tick))
    if liquid != block or strength != flow:
        change_block(world, cell, liquid, strength)


@kernel
def _gives_way(terrain: Terrain, x: int, y: int, z: int) -> bool:
    block = block_at(terrain, x, y, z)
    return block == Block.AIR or is_liquid(block)


@kernel
def _loosen(world: World, cell: Cell, block: int) -> None:
    x, y, z = cell
    if world.falling_count < MAX_FALLING and _gives_way(world.terrain, x, y - 1, z):
        falling = world.falling[world.falling_count]
        world.falling_count += 1
        falling.block = block
        launch(falling.body, (x + 0.5, y + 0.0, z + 0.5), (0.0, 0.0, 0.0), _LOOSE_SIZE, _LOOSE_SIZE)
        change_block(world, cell, Block.AIR, SOURCE)


@kernel
def update_falling(world: World, draft: Draft) -> None:
    """A block lands wherever it comes to rest, on top of the player if need be. On a torch, it breaks."""
    index = 0
    while index < world.falling_count:
        falling = world.falling[index]
        if apart(falling.body, world.player.body) < ACTIVE_WITHIN:
            tumble(world.terrain, draft, falling.body)
        if not falling.body.on_ground:
            index += 1
            continue
        x, y, z = cell_holding(raised(falling.body, 0.5))
        prepare(world.terrain, draft, float(x), float(y), float(z), 2, True)
        if _gives_way(world.terrain, x, y, z):
            change_block(world, (x, y, z), falling.block, SOURCE)
        else:
            spawn_drop(world, BLOCKS[falling.block].drop, (x, y, z), mix(world.terrain.seed, world.tick))
        world.falling_count -= 1
        world.falling[index] = world.falling[world.falling_count]  # type: ignore[index]
