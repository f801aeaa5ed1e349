"""What to make, and setting down the table and furnace to make it at."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import wrap_degrees
from orebench.worlds.voxel.controls import Command
from orebench.worlds.voxel.demonstrator.digging import break_through
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    CENTRED,
    aim,
    command,
    distance_to,
    mouse_is_still,
    shuffle_to,
)
from orebench.worlds.voxel.demonstrator.memory import UNKNOWN, above, is_open, is_solid, recall
from orebench.worlds.voxel.demonstrator.mind import (
    HEADINGS,
    Mind,
    Place,
    ahead_of,
    cell_at,
    cell_of,
    middle_of,
    note,
    point_of,
)
from orebench.worlds.voxel.demonstrator.noticing import IRON_PER_PICKAXE, PLANKS_KEPT, hand_is_worn
from orebench.worlds.voxel.demonstrator.searching import prospect
from orebench.worlds.voxel.demonstrator.strides import cost_to_clear
from orebench.worlds.voxel.physics.bodies import occupies
from orebench.worlds.voxel.physics.crafting import can_afford
from orebench.worlds.voxel.physics.crosshair import REACH
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import PLACED_AS, Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.tables.recipes import RECIPES
from orebench.worlds.voxel.terrain.window import Cell

_SHOPPING_LIST = (
    Item.PLANKS.value,
    Item.STICK.value,
    Item.CRAFTING_TABLE.value,
    Item.COAL.value,
    Item.TORCH.value,
    Item.IRON_INGOT.value,
    Item.IRON_PICKAXE.value,
    Item.FURNACE.value,
    Item.STONE_PICKAXE.value,
    Item.STONE_AXE.value,
    Item.WOODEN_PICKAXE.value,
)
_CHARCOAL_LOGS, _PLANKS_FIRST = 3, 24  # logs are kept back for torches once there are this many planks
_COBBLESTONE_FIRST = 6  # for a pickaxe and an axe in one sitting
_TAKEN = (Block.TORCH.value, Block.CRAFTING_TABLE.value, Block.FURNACE.value)
_FACING = 40.0  # degrees
_TICKS_A_DEGREE = 0.06
_PATIENCE, _MOVING_ON = 220, 80  # ticks of trying to set a station down, and then of going elsewhere


@kernel
def _table_is_out(mind: Mind) -> bool:
    """Spares are made only then."""
    return mind.table.known and not mind.table.spent


@kernel
def _needs_iron_pickaxe(mind: Mind, player: Player) -> bool:
    return bool(player.inventory.held[Item.IRON_PICKAXE] - mind.iron_is_worn < 1 + _table_is_out(mind))


@kernel
def _needs_ingots(mind: Mind, player: Player) -> bool:
    held = player.inventory.held
    ingots = held[Item.IRON_INGOT]
    can_spare_wood = not held[Item.IRON_PICKAXE] or held[Item.PLANKS] + ingots >= PLANKS_KEPT
    has_ore = ingots < IRON_PER_PICKAXE <= held[Item.IRON_ORE] + ingots
    return bool(_needs_iron_pickaxe(mind, player) and can_spare_wood and has_ore)


@kernel
def _needs_charcoal(mind: Mind, player: Player) -> bool:
    """Daylight reaches down the shaft. If no coal has turned up by its foot, logs have to do."""
    held, is_dark = player.inventory.held, mind.footing.y <= mind.style.stairs_from
    return bool(held[Item.LOG] and (mind.furnace.known or (is_dark and not held[Item.COAL])))


@kernel
def _needs(mind: Mind, player: Player, item: int) -> bool:
    held = player.inventory.held
    smelts = _needs_ingots(mind, player) or _needs_charcoal(mind, player)
    if item == Item.PLANKS:
        has_planks = held[item] >= (PLANKS_KEPT if mind.has_wood else _PLANKS_FIRST)
        return bool(not has_planks or held[Item.TORCH] or held[Item.LOG] > _CHARCOAL_LOGS)
    if item == Item.STICK:
        return held[item] < 2 and not (smelts and mind.furnace.known)  # the furnace would burn them
    if item == Item.CRAFTING_TABLE:
        return not (held[item] or mind.table.known or (mind.loot.known and mind.loot.what == item))
    if item == Item.COAL:
        return _needs_charcoal(mind, player)
    if item == Item.TORCH:
        return not held[item] and held[Item.PLANKS] > PLANKS_KEPT
    if item == Item.IRON_INGOT:
        return _needs_ingots(mind, player)
    if item == Item.IRON_PICKAXE:
        return _needs_iron_pickaxe(mind, player)
    if item == Item.FURNACE:
        return smelts and not (held[item] or mind.furnace.known)
    if item == Item.STONE_PICKAXE:
        return _needs_stone_pickaxe(mind, player)
    if item == Item.STONE_AXE:
        return _table_is_out(mind) and not held[item] and held[Item.PLANKS] > 2 * PLANKS_KEPT
    return mind.has_wood and mind.pickaxe == Item.AIR


@kernel
def _needs_stone_pickaxe(mind: Mind, player: Player) -> bool:
    held, is_in_hand = player.inventory.held, player.inventory.items[HAND] == Item.STONE_PICKAXE
    if held[Item.STONE_PICKAXE] > (is_in_hand and hand_is_worn(player)):
        return False
    if mind.pickaxe == Item.IRON_PICKAXE:
        return _table_is_out(mind) and _needs_iron_pickaxe(mind, player)
    can_wait = mind.pickaxe == Item.WOODEN_PICKAXE and held[Item.COBBLESTONE] < _COBBLESTONE_FIRST
    return _table_is_out(mind) or not can_wait


@kernel
def craft_something(mind: Mind, player: Player) -> bool:
    """Work towards the first thing on the list that is needed and affordable, if there is one."""
    mind.furnace.known &= distance_to(player, point_of(mind.furnace)) < REACH
    mind.furnace.known &= not is_open(recall(mind.memory, cell_of(mind.furnace)))
    for item in _SHOPPING_LIST:
        if not (_needs(mind, player, item) and can_afford(player.inventory, item)):
            continue
        if RECIPES[item].station == Block.AIR:
            command(mind, Command.CRAFT, item)
            return True
        smelting = RECIPES[item].station == Block.FURNACE
        station, carried = (mind.furnace, Item.FURNACE) if smelting else (mind.table, Item.CRAFTING_TABLE)
        if station.known and distance_to(player, point_of(station)) < REACH:
            if aim(mind, player, point_of(station), _FACING) and mouse_is_still(mind):
                command(mind, Command.NEARBY_SMELT if smelting else Command.NEARBY_CRAFT, item)
                mind.placing = 0
            return True
        if player.inventory.held[carried]:
            _set_down(mind, player, carried, station)
            return True
    return False


@kernel
def _could_hold_a_station(mind: Mind, cell: Cell) -> bool:
    floor, block = recall(mind.memory, above(cell, -1)), recall(mind.memory, cell)
    return block not in _TAKEN and (is_solid(floor) or floor == UNKNOWN)


@kernel
def _choose_niche(mind: Mind, player: Player) -> int:
    """The heading of the cell beside the feet that is quickest to face and to clear, or -1."""
    best, least = -1, math.inf
    for heading in range(len(HEADINGS)):
        cell = ahead_of(cell_at(mind.footing), heading, 1)
        cost = cost_to_clear(mind, cell) + _TICKS_A_DEGREE * abs(wrap_degrees(90.0 * heading - player.yaw))
        if cost < least and _could_hold_a_station(mind, cell):
            best, least = heading, cost
    return best


@kernel
def _set_down(mind: Mind, player: Player, item: int, station: Place) -> None:
    footing, crosshair, heading = cell_at(mind.footing), mind.crosshair, _choose_niche(mind, player)
    mind.placing = (mind.placing + 1) % (_PATIENCE + _MOVING_ON)
    if heading < 0 or mind.placing > _PATIENCE:
        prospect(mind, player)
        return
    niche = ahead_of(footing, heading, 1)
    x, y, z = middle_of(niche)
    is_on_spot = crosshair.block != Block.AIR and cell_at(crosshair.beside) == niche
    if not shuffle_to(mind, player, middle_of(footing), CENTRED) and occupies(player.body, *niche):
        return
    if not is_open(recall(mind.memory, niche)):
        break_through(mind, player, niche)
    elif not is_on_spot:
        aim(mind, player, (x, y - 0.5, z), AIMED / 2)
        if crosshair.block == Block.TORCH:
            break_through(mind, player, cell_at(crosshair.cell))
    elif mouse_is_still(mind):
        command(mind, Command.PLACE, item)
        station.known = False
        note(station, PLACED_AS[item], (x, y, z))
