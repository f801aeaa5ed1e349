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

_SHOPPING_LIST = tuple(
    Item[name].value
    for name in (
        *("PLANKS", "STICK", "CRAFTING_TABLE", "TORCH", "IRON_INGOT", "IRON_PICKAXE", "FURNACE"),
        *("STONE_PICKAXE", "STONE_AXE", "WOODEN_PICKAXE"),
    )
)
_TAKEN = (Block.TORCH.value, Block.CRAFTING_TABLE.value, Block.FURNACE.value)
_FACING = 40.0  # degrees
_TICKS_A_DEGREE = 0.06
_PATIENCE, _MOVING_ON = 220, 80  # ticks of trying to set a station down, and then of going elsewhere


@kernel
def _needs(mind: Mind, player: Player, item: int) -> bool:
    """Spares are made only while the table is out anyway."""
    held, table_is_out = player.inventory.held, mind.table.known and not mind.table.spent
    ingots, pickaxes = held[Item.IRON_INGOT], held[Item.IRON_PICKAXE]
    can_spare_wood = held[Item.PLANKS] + ingots >= PLANKS_KEPT
    is_short = pickaxes - mind.iron_is_worn < 1 + table_is_out
    wants_iron_pickaxe = not pickaxes or (is_short and can_spare_wood)
    smelts = wants_iron_pickaxe and ingots < IRON_PER_PICKAXE <= held[Item.IRON_ORE] + ingots
    if item == Item.STICK:
        return bool(held[item] < 2) and not (smelts and mind.furnace.known)  # the furnace would burn them
    if item == Item.CRAFTING_TABLE:
        return not (held[item] or mind.table.known or (mind.loot.known and mind.loot.what == item))
    if item == Item.TORCH:
        return not held[item] and held[Item.PLANKS] > PLANKS_KEPT
    if item == Item.IRON_INGOT:
        return smelts and (mind.furnace.known or held[Item.FURNACE] > 0)
    if item == Item.IRON_PICKAXE:
        return bool(is_short)
    if item == Item.FURNACE:
        return smelts and not (held[item] or mind.furnace.known)
    if item == Item.STONE_PICKAXE:
        sound = held[item] - (player.inventory.items[HAND] == item and hand_is_worn(player))
        can_wait = mind.pickaxe == Item.WOODEN_PICKAXE and held[Item.COBBLESTONE] < 6 and not table_is_out
        return not (
            sound or can_wait or (mind.pickaxe == Item.IRON_PICKAXE and not (table_is_out and is_short))
        )
    if item == Item.STONE_AXE:
        return table_is_out and not held[item] and held[Item.PLANKS] > 2 * PLANKS_KEPT
    if item == Item.WOODEN_PICKAXE:
        return mind.has_wood and mind.pickaxe == Item.AIR
    return True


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
