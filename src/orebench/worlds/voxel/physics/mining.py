"""Breaking blocks, by Minecraft 1.11's rules."""

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import mix, uniform
from orebench.worlds.voxel.creatures.combat import hit_creature
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.physics.crosshair import Target, target_of
from orebench.worlds.voxel.physics.drops import spawn_drop
from orebench.worlds.voxel.physics.inventory import HAND, wear_hand
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.physics.stirring import change_block
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.state import Dynamics, World
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.terrain.window import X, Y, Z, block_at

_PAUSE, _RECOIL = 5, 10
_HINDRANCE = 5  # of being in the air, and of being under water
_TOIL = 0.005


@kernel
def can_harvest(item: int, block: int) -> bool:
    """Whether a block drops anything when it is broken with this item in hand."""
    rule, tool = BLOCKS[block], ITEMS[item]
    return rule.tier == 0 or (tool.tool == rule.tool and tool.tier >= rule.tier)


@kernel
def _progress_per_tick(world: World, item: int, block: int, dynamics: Dynamics) -> float32:
    """In single precision, like the game: its rounding adds a tick to some blocks."""
    tool, (x, y, z) = ITEMS[item], cell_holding(eye_of(world.player))
    speed = float32(
        (tool.speed if tool.tool and tool.tool == BLOCKS[block].tool else 1.0) * dynamics.break_speed
    )
    if block_at(world.terrain, x, y, z) == Block.WATER:
        speed /= float32(_HINDRANCE)
    if not world.player.body.on_ground:
        speed /= float32(_HINDRANCE)
    return float32(speed / dynamics.hardness[block] / float32(30 if can_harvest(item, block) else 100))


@kernel
def attack(world: World, held_down: bool, dynamics: Dynamics) -> None:
    """Hit the creature under the crosshair, or else dig at the block."""
    player, digging = world.player, world.player.digging
    digging.recoil = max(digging.recoil - 1, 0) if held_down else 0
    if not held_down or digging.recoil:
        digging.progress = float32(0)
        return
    target = target_of(player, world.terrain)
    if hit_creature(world, target.distance):
        digging.progress = float32(0)
    elif target.block == Block.AIR:
        digging.progress, digging.recoil, player.last_swing = float32(0), _RECOIL, world.tick
    else:
        _dig(world, target, dynamics)


@kernel
def _dig(world: World, target: Target, dynamics: Dynamics) -> None:
    digging, item = world.player.digging, world.player.inventory.items[HAND]
    progress = _progress_per_tick(world, item, target.block, dynamics)
    if progress >= 1.0:  # a click breaks it, which neither waits for a pause nor starts one
        digging.progress = float32(0)
        _break(world, target, item)
        return
    if digging.pause:
        digging.pause -= 1
        return
    if target.cell != (digging.cell[X], digging.cell[Y], digging.cell[Z]) or item != digging.tool:
        digging.cell[X], digging.cell[Y], digging.cell[Z] = target.cell
        digging.tool, digging.progress = item, float32(0)
    digging.progress += progress
    if digging.progress >= 1.0:
        digging.progress, digging.pause = float32(0), _PAUSE
        _break(world, target, item)


@kernel
def _break(world: World, target: Target, item: int) -> None:
    rule = BLOCKS[target.block]
    change_block(world, target.cell, Block.AIR, 0)
    world.player.stomach.exhaustion += _TOIL
    if rule.hardness:
        wear_hand(world.player.inventory, 1)
    if can_harvest(item, target.block):
        seed = mix(mix(world.terrain.seed, Purpose.DROPS), world.tick)
        drop = rule.lucky_drop if uniform(seed, 0) < rule.luck else rule.drop
        if drop != Item.AIR:
            spawn_drop(world, drop, target.cell, mix(seed, 1))
        if uniform(seed, 2) < rule.extra_luck:
            spawn_drop(world, rule.extra_drop, target.cell, mix(seed, 3))
