"""What to do next, from the first log to the diamond."""

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, sine, uniform
from orebench.worlds.voxel.controls import PITCH, YAW, Command, Key
from orebench.worlds.voxel.demonstrator.errands import run_errand, start_errand
from orebench.worlds.voxel.demonstrator.hands import AIMED, aim, command, distance_to, ease
from orebench.worlds.voxel.demonstrator.mind import Errand, Mind, Place, point_of
from orebench.worlds.voxel.demonstrator.reflexes import react
from orebench.worlds.voxel.demonstrator.strides import DOWN, LEVEL, UP, continue_stride, start_stride
from orebench.worlds.voxel.physics.crafting import can_afford
from orebench.worlds.voxel.physics.crosshair import REACH, Target
from orebench.worlds.voxel.physics.inventory import HAND, Inventory
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.tables.recipes import RECIPES
from orebench.worlds.voxel.terrain.window import X, Y, Z

_SHOPPING_LIST = (
    Item.PLANKS.value,
    Item.STICK.value,
    Item.CRAFTING_TABLE.value,
    Item.IRON_INGOT.value,
    Item.IRON_PICKAXE.value,
    Item.STONE_PICKAXE.value,
    Item.FURNACE.value,
    Item.WOODEN_PICKAXE.value,
)
_LOGS = (Block.OAK_LOG.value, Block.BIRCH_LOG.value, Block.SPRUCE_LOG.value)
_IRON_NEEDED = 3
_NEARLY_WORN = 6
_FACING = 30.0
_ROAMING_DISTANCE, _WADING_DISTANCE, _COMPASS_LEG = 40.0, 8.0, 10.0
_STRAYING = 40.0
_SHORT_OF_AIR = 150


@kernel
def update_wishes(mind: Mind, inventory: Inventory) -> None:
    held = inventory.held
    wood = 4 * (held[Item.LOG] + held[Item.CRAFTING_TABLE]) + held[Item.PLANKS] + held[Item.STICK] // 2
    mind.has_wood |= mind.crafts and wood >= mind.style.planks_wanted
    needs_iron = not held[Item.IRON_PICKAXE] and held[Item.IRON_ORE] + held[Item.IRON_INGOT] < _IRON_NEEDED
    for log in _LOGS:
        mind.wanted_blocks[log] = not (mind.has_wood or mind.navigates)
    mind.wanted_blocks[Block.LAVA] = mind.wanted_blocks[Block.DIAMOND_BLOCK] = True
    mind.wanted_blocks[Block.IRON_ORE] = needs_iron and held[Item.STONE_PICKAXE] > 0
    mind.wanted_blocks[Block.DIAMOND_ORE] = mind.has_wood
    mind.wanted_items[Item.LOG], mind.wanted_items[Item.IRON_ORE] = (
        not (mind.has_wood or mind.navigates),
        needs_iron,
    )
    mind.wanted_items[Item.CRAFTING_TABLE] = mind.wanted_items[Item.DIAMOND] = True


@kernel
def _needs(mind: Mind, inventory: Inventory, item: int) -> bool:
    held = inventory.held
    has_iron_pickaxe = held[Item.IRON_PICKAXE] > 0
    has_iron = not has_iron_pickaxe and held[Item.IRON_ORE] + held[Item.IRON_INGOT] >= _IRON_NEEDED
    if item == Item.PLANKS:
        return True
    if item == Item.STICK:
        return bool(held[item] < 2)
    if item == Item.CRAFTING_TABLE:
        return not (held[item] or mind.table.known)
    if item == Item.WOODEN_PICKAXE:
        return mind.has_wood and not (held[item] or held[Item.STONE_PICKAXE] or held[Item.COBBLESTONE] >= 3)
    if item == Item.STONE_PICKAXE:
        worn = (
            inventory.items[HAND] == item and inventory.damage[HAND] > ITEMS[item].max_damage - _NEARLY_WORN
        )
        # Sticks are kept for the iron pickaxe, and a spare is made only while the table is out anyway.
        spare = mind.table.known and held[Item.PLANKS] > (0 if has_iron_pickaxe else 8)
        return bool(held[item] - worn < 1 + spare)
    if item == Item.FURNACE:
        return not (held[item] or mind.furnace.known or has_iron_pickaxe) and (has_iron or mind.table.known)
    if item == Item.IRON_INGOT:
        return has_iron and held[item] < _IRON_NEEDED and (mind.furnace.known or held[Item.FURNACE] > 0)
    return not has_iron_pickaxe


@kernel
def decide(mind: Mind, player: Player, target: Target) -> None:
    """Set `mind.intent`."""
    if mind.resting:
        mind.resting -= 1
    elif not react(mind, player, target):
        _carry_on(mind, player, target)
    # Digging afloat is too slow, so a player in shallow water stands in it.
    if mind.swimming and (player.vitals.air < _SHORT_OF_AIR or not mind.intent.keys[Key.ATTACK]):
        mind.intent.keys[Key.JUMP] = 1


@kernel
def _carry_on(mind: Mind, player: Player, target: Target) -> None:
    # Tunnelling gives way to anything worth having that comes into view.
    if mind.errand == Errand.NONE and (mind.nearest_block.known or mind.nearest_drop.known):
        mind.stride.under_way = False
    if mind.errand == Errand.NONE and not mind.stride.under_way:
        _choose_errand(mind, player)
    if mind.stride.under_way:
        continue_stride(mind, player, target)
    elif mind.errand != Errand.NONE:
        run_errand(mind, player, target)


@kernel
def _choose_errand(mind: Mind, player: Player) -> None:
    for station in (mind.table, mind.furnace):
        station.known &= distance_to(player, point_of(station)) < REACH
    if mind.navigates:
        _follow_compass(mind, player)
    elif mind.swimming and mind.has_wood:
        _roam(mind, player, _WADING_DISTANCE)
    elif mind.nearest_drop.known:
        _take_up(mind, player, Errand.FETCH, mind.nearest_drop)
    elif _craft_something(mind, player):
        return
    elif mind.table.known:
        _take_up(mind, player, Errand.BREAK, mind.table)
    elif mind.diamond.known and player.inventory.held[Item.IRON_PICKAXE]:
        _take_up(mind, player, Errand.BREAK, mind.diamond)
    elif mind.nearest_block.known:
        mind.searched = 0.0
        _take_up(mind, player, Errand.BREAK, mind.nearest_block)
    elif mind.has_wood:
        depth = mind.style.mining_level - player.body.position[Y]
        if player.body.on_ground:
            start_stride(mind, player, mind.heading, DOWN if depth < 0 else UP if depth > 0 else LEVEL)
    else:
        _search_for_trees(mind, player)


@kernel
def _take_up(mind: Mind, player: Player, errand: int, place: Place) -> None:
    start_errand(mind, player, errand, place.what, point_of(place))
    place.known = False


@kernel
def _craft_something(mind: Mind, player: Player) -> bool:
    """Work towards the first thing on the list that is needed and affordable, if there is one."""
    for item in _SHOPPING_LIST:
        if not (mind.crafts and _needs(mind, player.inventory, item) and can_afford(player.inventory, item)):
            continue
        if RECIPES[item].station == Block.AIR:
            command(mind, Command.CRAFT, item)
            return True
        smelting = RECIPES[item].station == Block.FURNACE
        station, carried = (mind.furnace, Item.FURNACE) if smelting else (mind.table, Item.CRAFTING_TABLE)
        if station.known:
            if aim(mind, player, point_of(station), _FACING):
                command(mind, Command.NEARBY_SMELT if smelting else Command.NEARBY_CRAFT, item)
            return True
        if player.inventory.held[carried]:
            start_errand(mind, player, Errand.PLACE, carried, point_of(station))
            return True
    return False


@kernel
def _search_for_trees(mind: Mind, player: Player) -> None:
    """Look all round, then walk on, roughly the same way each time."""
    if mind.searched < 360.0:
        ease(mind, PITCH, -player.pitch, 2 * AIMED)
        mind.intent.turn[YAW] = mind.style.fastest_turn
        mind.searched += mind.style.fastest_turn
        return
    mind.searched = 0.0
    _roam(mind, player, _ROAMING_DISTANCE)


@kernel
def _roam(mind: Mind, player: Player, distance: float) -> None:
    _head_for(mind, player, 90.0 * mind.heading + 90.0 * (uniform(mind.seed, mind.tick) - 0.5), distance)


@kernel
def _head_for(mind: Mind, player: Player, yaw: float, distance: float) -> None:
    feet = player.body.position
    # Set high, so that a wall in the way is climbed as well as tunnelled.
    goal = (feet[X] - distance * sine(yaw), feet[Y] + 2.5, feet[Z] + distance * cosine(yaw))
    start_errand(mind, player, Errand.ROAM, Block.AIR, goal)


@kernel
def _follow_compass(mind: Mind, player: Player) -> None:
    """The compass is some blocks out, so overshooting and straying a little is also how to search."""
    if mind.nearest_block.known:
        _take_up(mind, player, Errand.ROAM, mind.nearest_block)
    else:
        stray = _STRAYING * (uniform(mind.seed, mind.tick) - 0.5)
        _head_for(mind, player, player.yaw + mind.needle + stray, _COMPASS_LEG)
