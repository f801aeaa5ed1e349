"""Breaking blocks, by Minecraft 1.11's rules."""

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import mix, uniform
from orebench.worlds.voxel.blocks import BLOCKS, Block
from orebench.worlds.voxel.crosshair import Target, target_of
from orebench.worlds.voxel.drops import spawn_drop
from orebench.worlds.voxel.inventory import HAND, wear_hand
from orebench.worlds.voxel.items import ITEMS, Item
from orebench.worlds.voxel.landscape import Purpose
from orebench.worlds.voxel.sections import set_block
from orebench.worlds.voxel.state import Dynamics, World
from orebench.worlds.voxel.window import X, Y, Z

_PAUSE, _RECOIL = 5, 10
_AIRBORNE_SLOWDOWN = 5


@kernel
def can_harvest(item: int, block: int) -> bool:
    """Whether a block drops anything when it is broken with this item in hand."""
    rule, tool = BLOCKS[block], ITEMS[item]
    return rule.tier == 0 or (tool.tool == rule.tool and tool.tier >= rule.tier)


@kernel
def _progress_per_tick(item: int, block: int, on_ground: bool, dynamics: Dynamics) -> float32:
    """In single precision, like the game: its rounding adds a tick to some blocks."""
    tool = ITEMS[item]
    speed = float32(tool.speed if tool.tool and tool.tool == BLOCKS[block].tool else 1.0)
    if not on_ground:
        speed /= float32(_AIRBORNE_SLOWDOWN)
    return float32(speed / dynamics.hardness[block] / float32(30 if can_harvest(item, block) else 100))


@kernel
def mine(world: World, attack: bool, dynamics: Dynamics) -> None:
    player, digging = world.player, world.player.digging
    digging.recoil = max(digging.recoil - 1, 0) if attack else 0
    if not attack or digging.recoil:
        digging.progress = float32(0)
        return
    target, item = target_of(player, world.terrain), player.inventory.items[HAND]
    if target.block == Block.AIR:
        digging.progress, digging.recoil = float32(0), _RECOIL
        return
    if digging.pause:
        digging.pause -= 1
        return
    if target.cell != (digging.cell[X], digging.cell[Y], digging.cell[Z]) or item != digging.tool:
        digging.cell[X], digging.cell[Y], digging.cell[Z] = target.cell
        digging.tool, digging.progress = item, float32(0)
    digging.progress += _progress_per_tick(item, target.block, player.body.on_ground, dynamics)
    if digging.progress >= 1.0:
        digging.progress, digging.pause = float32(0), _PAUSE
        _break(world, target, item)


@kernel
def _break(world: World, target: Target, item: int) -> None:
    rule = BLOCKS[target.block]
    x, y, z = target.cell
    set_block(world.terrain, x, y, z, Block.AIR)
    if rule.hardness:
        wear_hand(world.player.inventory)
    if can_harvest(item, target.block):
        seed = mix(mix(world.terrain.seed, Purpose.DROPS), world.tick)
        drop = rule.lucky_drop if uniform(seed, 0) < rule.luck else rule.drop
        if drop != Item.AIR:
            spawn_drop(world, drop, target.cell, mix(seed, 1))
        if uniform(seed, 2) < rule.extra_luck:
            spawn_drop(world, rule.extra_drop, target.cell, mix(seed, 3))
