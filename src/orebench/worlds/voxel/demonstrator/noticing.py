"""What the demonstrator wants, and which of the things in view are worth its attention."""

import math

from orebench.kernels import kernel
from orebench.worlds.voxel.demonstrator.hands import across_to, distance_to
from orebench.worlds.voxel.demonstrator.lapses import overlooks
from orebench.worlds.voxel.demonstrator.memory import above, is_open, is_shunned, recall, shun
from orebench.worlds.voxel.demonstrator.mind import HEADINGS, Mind, Place, cell_of, middle_of, note, point_of
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import BLOCKS, FIRST_LEAVES, LAST_LEAVES, Block
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.terrain.window import LAVA_LEVEL, VIEW_DISTANCE, Cell, Point, X, Y, Z

IRON_PER_PICKAXE = 3
PLANKS_KEPT = 4  # for one more iron pickaxe: its handle, and fuel
_TREES_WITHIN = 48.0  # where the fog starts
_FOLIAGE_BEYOND = 16.0
_DIAMONDS_WITHIN = 20.0
_FIRST_IRON_WITHIN, _IRON_WITHIN, _FIRST_COAL_WITHIN, _COAL_WITHIN = 7.0, 3.5, 5.0, 2.2
_DROPS_WITHIN, _DEEPEST_ORE = 5.0, 2.0
_HIGHEST_LOG, _SLOPE = 4.0, 0.3  # above the feet on level ground, and more for each block further off
_UNDER_A_TREE = 3.0
_CLEARLY_NEARER = 0.6
_TORCHES_WANTED = 28
_NEARLY_WORN = 8
_LEAST_PLANKS, _LATE = 20, 4_000  # with night coming, less wood will do
_MONSTER_KEPT_FOR = 15  # ticks


@kernel
def hand_is_worn(player: Player) -> bool:
    most = ITEMS[player.inventory.items[HAND]].max_damage
    return bool(most > 0 and player.inventory.damage[HAND] > most - _NEARLY_WORN)


@kernel
def take_stock(mind: Mind, player: Player) -> None:
    """Work out from the inventory what is wanted, and drop from mind what is gone."""
    _choose_pickaxe(mind, player)
    mind.filler = Item.AIR
    for item in (Item.DIRT.value, Item.COBBLESTONE.value):
        mind.filler = item if player.inventory.held[item] else mind.filler
    _update_wishes(mind, player)
    held = player.inventory.held[mind.loot.what]
    mind.owed -= max(held - mind.loot_held, 0)
    mind.loot_held = held
    mind.loot.known &= mind.owed > 0 and mind.wanted_items[mind.loot.what] != 0
    for place in (mind.quarry, mind.diamond, mind.table):
        if place.known and is_open(recall(mind.memory, cell_of(place))):
            place.known = False
            if place.spent:
                _expect(mind, player, BLOCKS[place.what].drop, point_of(place), 1)
    quarry = mind.quarry
    if quarry.known and _effort(mind, player, quarry.what, point_of(quarry)) == math.inf:
        if mind.has_wood:
            quarry.known = False
        elif (
            across_to(player, point_of(quarry)) < _UNDER_A_TREE
        ):  # it looked lower from afar, and would again
            quarry.known = False
            shun(mind.memory, cell_of(quarry))
    mind.monster.known &= mind.tick - mind.monster_seen_at < _MONSTER_KEPT_FOR


@kernel
def _choose_pickaxe(mind: Mind, player: Player) -> None:
    """The best, except that the last blows of the last iron one are kept for a diamond."""
    held = player.inventory.held
    if player.inventory.items[HAND] == Item.IRON_PICKAXE:
        mind.iron_is_worn = hand_is_worn(player)
    mind.can_mine_diamond = held[Item.IRON_PICKAXE] > 0
    mind.iron_is_worn &= mind.can_mine_diamond
    mind.pickaxe = Item.AIR
    for pickaxe in (Item.WOODEN_PICKAXE.value, Item.STONE_PICKAXE.value, Item.IRON_PICKAXE.value):
        if held[pickaxe] > (pickaxe == Item.IRON_PICKAXE and mind.iron_is_worn):
            mind.pickaxe = pickaxe


@kernel
def _update_wishes(mind: Mind, player: Player) -> None:
    held, ranges = player.inventory.held, mind.ranges
    wood = 4 * (held[Item.LOG] + held[Item.CRAFTING_TABLE]) + held[Item.PLANKS] + held[Item.STICK] // 2
    enough = mind.style.planks_wanted if mind.tick < _LATE else _LEAST_PLANKS
    mind.has_wood |= mind.crafts and (wood >= enough or mind.pickaxe != Item.AIR)
    wants_logs = not (mind.has_wood or mind.navigates)
    ranges[Block.OAK_LOG : LAST_LEAVES + 1] = _TREES_WITHIN * wants_logs
    if mind.quarry.known:
        ranges[FIRST_LEAVES : LAST_LEAVES + 1] = 0.0
    ranges[Block.DIAMOND_BLOCK] = VIEW_DISTANCE * mind.navigates
    ranges[Block.DIAMOND_ORE] = _DIAMONDS_WITHIN * mind.has_wood

    tier, pickaxes = ITEMS[mind.pickaxe].tier, held[Item.IRON_PICKAXE]
    iron_wanted = IRON_PER_PICKAXE * (
        2 if pickaxes < 2 and held[Item.PLANKS] >= PLANKS_KEPT else pickaxes == 0
    )
    wants_iron = held[Item.IRON_ORE] + held[Item.IRON_INGOT] < iron_wanted
    can_mine_iron = tier >= BLOCKS[Block.IRON_ORE].tier
    ranges[Block.IRON_ORE] = (_IRON_WITHIN if pickaxes else _FIRST_IRON_WITHIN) * (
        wants_iron and can_mine_iron
    )
    torches = 4 * held[Item.COAL] + held[Item.TORCH]
    wants_coal = torches < _TORCHES_WANTED and tier > 0 and held[Item.PLANKS] > PLANKS_KEPT
    ranges[Block.COAL_ORE] = (_COAL_WITHIN if torches else _FIRST_COAL_WITHIN) * wants_coal
    mind.wanted_items[Item.COAL] = wants_coal and not torches
    mind.wanted_items[Item.LOG], mind.wanted_items[Item.IRON_ORE] = wants_logs, wants_iron
    mind.wanted_items[Item.CRAFTING_TABLE] = mind.wanted_items[Item.DIAMOND] = True


@kernel
def _effort(mind: Mind, player: Player, block: int, point: Point) -> float:
    """Roughly how far off a block is, or infinity if it is not worth going for."""
    across, up = across_to(player, point), point[Y] - player.body.position[Y]
    if block == Block.COAL_ORE or block == Block.IRON_ORE:
        is_underfoot = up < 0.0 and across < 1.0  # and perhaps over a drop
        worthwhile = point[Y] > LAVA_LEVEL + 1 and -_DEEPEST_ORE < up < _HIGHEST_LOG and not is_underfoot
    else:
        worthwhile = BLOCKS[block].drop != Item.LOG or up < _HIGHEST_LOG + _SLOPE * max(
            across - _UNDER_A_TREE, 0.0
        )
    return across + abs(up - 1.4) / 2 if worthwhile and across < mind.ranges[block] else math.inf


@kernel
def notice_block(mind: Mind, player: Player, block: int, cell: Cell) -> None:
    point = middle_of(cell)
    if FIRST_LEAVES <= block <= LAST_LEAVES:
        # Only what lies ahead, or it would go to and fro between the trees that it has stripped.
        east, south = HEADINGS[mind.heading]
        ahead = (cell[X] - mind.footing.x) * east + (cell[Z] - mind.footing.z) * south
        if not mind.foliage.known and ahead > _FOLIAGE_BEYOND:
            note(mind.foliage, block, point)
    elif not overlooks(mind, cell):
        _prefer_nearer(mind, player, mind.diamond if block == Block.DIAMOND_ORE else mind.quarry, block, cell)


@kernel
def _prefer_nearer(mind: Mind, player: Player, place: Place, block: int, cell: Cell) -> None:
    to_beat = _effort(mind, player, place.what, point_of(place)) if place.known else math.inf
    in_hand = place.known and place.spent > 0 and mind.crosshair.block == place.what
    if _effort(mind, player, block, middle_of(cell)) < to_beat - _CLEARLY_NEARER and not (
        in_hand or is_shunned(mind.memory, cell)
    ):
        place.known = False
        note(place, block, middle_of(cell))


@kernel
def notice_drop(mind: Mind, player: Player, item: int, point: Point) -> None:
    loot = mind.loot
    if not mind.wanted_items[item] or distance_to(player, point) > _DROPS_WITHIN:
        return
    nearer = across_to(player, point) < across_to(player, point_of(loot)) + 1.0
    if not loot.known or (item == loot.what and (nearer or mind.owed == 1)):
        _expect(mind, player, item, point, 0)


@kernel
def _expect(mind: Mind, player: Player, item: int, point: Point, more: int) -> None:
    """Note a drop where it will come to rest."""
    cell = cell_holding(point)
    while is_open(recall(mind.memory, above(cell, -1))):
        cell = above(cell, -1)
    if not mind.wanted_items[item] or (is_shunned(mind.memory, cell) and not more):
        return
    if more or not mind.loot.known:
        mind.owed = more + mind.owed if mind.loot.known and mind.loot.what == item else 1
        mind.loot.known, mind.waited = False, 0
    note(mind.loot, item, (point[X], cell[Y] + 0.1, point[Z]))
    mind.loot_held = player.inventory.held[item]


@kernel
def notice_monster(mind: Mind, player: Player, breed: int, point: Point) -> None:
    is_first = mind.monster_seen_at != mind.tick or not mind.monster.known
    if is_first or distance_to(player, point) < distance_to(player, point_of(mind.monster)):
        note(mind.monster, breed, point)
        mind.monster_seen_at = mind.tick
