"""MineRL's commands to craft, smelt and place. Each acts at once, or fails and changes nothing."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, length, sine
from orebench.worlds.voxel.physics.bodies import occupies
from orebench.worlds.voxel.physics.crosshair import target_of
from orebench.worlds.voxel.physics.inventory import (
    NO_SLOT,
    SLOTS,
    Inventory,
    first_slot_of,
    give,
    slot_with_room,
    take_from,
)
from orebench.worlds.voxel.physics.stirring import change_block
from orebench.worlds.voxel.state import Player, World
from orebench.worlds.voxel.tables.blocks import PLACED_AS, Block
from orebench.worlds.voxel.tables.items import ITEM_COUNT, ITEMS
from orebench.worlds.voxel.tables.recipes import RECIPES
from orebench.worlds.voxel.terrain.window import BUILD_LIMIT, Point, Terrain, X, Y, Z, block_at, is_liquid
from orebench.worlds.voxel.view.camera import FIELD_OF_VIEW, facing

_NEARBY = 5
_HEAD = 1.6


@kernel
def can_afford(inventory: Inventory, product: int) -> bool:
    recipe = RECIPES[product]
    fuel = inventory.burn_time
    for item in range(ITEM_COUNT):
        if inventory.held[item] < recipe.cost[item]:
            return False
        fuel += (inventory.held[item] - recipe.cost[item]) * ITEMS[item].fuel
    return fuel >= recipe.fuel


@kernel
def craft(player: Player, terrain: Terrain, product: int) -> None:
    inventory, recipe = player.inventory, RECIPES[product]
    if not can_afford(inventory, product) or slot_with_room(inventory, product, recipe.amount) == NO_SLOT:
        return
    if recipe.station != Block.AIR and not _is_nearby(player, terrain, recipe.station):
        return
    for item in range(ITEM_COUNT):
        for _ in range(recipe.cost[item]):
            take_from(inventory, first_slot_of(inventory, item))
    _burn(inventory, recipe.fuel)
    for _ in range(recipe.amount):
        give(inventory, product)


@kernel
def _burn(inventory: Inventory, ticks: int) -> None:
    """Fuel is taken in slot order, be it coal or the only pickaxe."""
    for slot in range(SLOTS):
        while inventory.burn_time < ticks and ITEMS[inventory.items[slot]].fuel:
            inventory.burn_time += ITEMS[inventory.items[slot]].fuel
            take_from(inventory, slot)
    inventory.burn_time -= ticks


@kernel
def _is_nearby(player: Player, terrain: Terrain, station: int) -> bool:
    """Whether such a block is close and in view. Walls do not matter."""
    feet = player.body.position
    for y in _within_range(feet[Y] + _HEAD):
        for z in _within_range(feet[Z]):
            for x in _within_range(feet[X]):
                if block_at(terrain, x, y, z) == station:
                    offset = (x + 0.5 - feet[X], y + 0.5 - feet[Y] - _HEAD, z + 0.5 - feet[Z])
                    if length(*offset) <= _NEARBY and _is_in_view(player, offset):
                        return True
    return False


@kernel
def _within_range(position: float) -> range:
    return range(math.floor(position) - _NEARBY, math.floor(position) + _NEARBY + 1)


@kernel
def _is_in_view(player: Player, offset: Point) -> bool:
    ahead = _along(offset, facing(player.yaw, player.pitch))
    aside = _along(offset, facing(player.yaw + 90.0, 0.0))
    below = _along(offset, facing(player.yaw, player.pitch + 90.0))
    # The region is a pyramid when the player looks level, and narrows to a cone at steep pitch.
    rounding = 1.0 - cosine(player.pitch)
    off_centre = max(length(aside, below * rounding, 0.0), length(below, aside * rounding, 0.0))
    return ahead > 0.0 and off_centre * cosine(FIELD_OF_VIEW / 2) <= ahead * sine(FIELD_OF_VIEW / 2)


@kernel
def _along(offset: Point, direction: Point) -> float:
    return offset[X] * direction[X] + offset[Y] * direction[Y] + offset[Z] * direction[Z]


@kernel
def _is_taken(world: World, x: int, y: int, z: int) -> bool:
    for index in range(world.creature_count):
        if occupies(world.creatures[index].body, x, y, z):
            return True
    return occupies(world.player.body, x, y, z)


@kernel
def place(world: World, item: int) -> None:
    """A block takes the place of air or of a liquid, and a torch only of air."""
    inventory = world.player.inventory
    if not inventory.held[item]:
        return
    target, block = target_of(world.player, world.terrain), PLACED_AS[item]
    x, y, z = target.beside
    if target.block == Block.AIR or y >= BUILD_LIMIT:
        return
    there = block_at(world.terrain, x, y, z)
    if block == Block.TORCH:
        fits = there == Block.AIR
    else:
        fits = (there == Block.AIR or is_liquid(there)) and not _is_taken(world, x, y, z)
    if fits:
        take_from(inventory, first_slot_of(inventory, item))
        change_block(world, (x, y, z), block, 0)
