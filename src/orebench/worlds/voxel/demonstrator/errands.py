"""Getting what has been seen. Each function plays one tick."""

from orebench.kernels import kernel
from orebench.worlds.numerics import length
from orebench.worlds.voxel.demonstrator.digging import break_through
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    across_to,
    aim,
    distance_to,
    is_under_crosshair,
    shuffle_to,
    swing,
)
from orebench.worlds.voxel.demonstrator.memory import above, shun
from orebench.worlds.voxel.demonstrator.mind import (
    Mind,
    Place,
    cell_at,
    cell_of,
    middle_of,
    point_of,
)
from orebench.worlds.voxel.demonstrator.walking import box_round, dig_to, is_within, walk_to
from orebench.worlds.voxel.physics.crosshair import REACH
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import LAVA_LEVEL, Cell, X, Y, Z

MINING_LEVEL = LAVA_LEVEL + 1  # no lava can flow into a tunnel here
_ORE_HANDY_WITHIN = 2.6
_PICKUP_ACROSS, _PICKUP_BELOW, _PICKUP_ABOVE = 1.35, 0.7, 2.2
_FOR_A_LOG, _FOR_ORE, _FOR_A_DIAMOND, _FOR_LOOT, _FOR_A_PICKUP = 700, 250, 2500, 120, 14  # ticks of patience


@kernel
def _give_up_after(mind: Mind, place: Place, patience: int) -> None:
    place.spent += 1
    if place.spent > patience:
        place.known = False
        shun(mind.memory, cell_of(place))


@kernel
def _standing_room(mind: Mind, place: Place) -> tuple[Cell, Cell]:
    """From where a block can be broken, and its drop will likely be picked up."""
    low, high = box_round(cell_of(place), 1, 2 if mind.has_wood else 3, 1)
    return (low[X], max(low[Y], min(high[Y], MINING_LEVEL)), low[Z]), high


@kernel
def is_handy(mind: Mind, player: Player, place: Place) -> bool:
    """Whether a block can be broken from here."""
    point, (low, high) = point_of(place), _standing_room(mind, place)
    if not mind.has_wood:
        is_close = across_to(player, point) < mind.style.chopping_distance
        return distance_to(player, point) < REACH and (
            is_close or (mind.route.left > 0 and across_to(player, point) < _ORE_HANDY_WITHIN)
        )
    x, y, z = middle_of(above(cell_at(mind.footing), 1))  # not the eye, which a jump would bring closer
    is_close = length(point[X] - x, point[Y] - y, point[Z] - z) < _ORE_HANDY_WITHIN
    return (is_close and place.what != Block.DIAMOND_ORE) or is_within(mind, low, high)


@kernel
def mine(mind: Mind, player: Player, place: Place) -> None:
    low, high = _standing_room(mind, place)
    if is_handy(mind, player, place):
        break_through(mind, player, cell_of(place))
    elif mind.has_wood:
        dig_to(mind, player, low, high)
    else:
        walk_to(mind, player, point_of(place), low, high)
        if is_under_crosshair(mind, cell_of(place)):
            swing(mind, player)
    is_diamond = place.what == Block.DIAMOND_ORE
    _give_up_after(mind, place, _FOR_A_DIAMOND if is_diamond else _FOR_ORE if mind.has_wood else _FOR_A_LOG)


@kernel
def fetch(mind: Mind, player: Player) -> None:
    """Go close enough to a drop. If nothing comes of that, go right up to it."""
    loot, feet = mind.loot, player.body.position
    point, is_diamond = point_of(loot), loot.what == Item.DIAMOND
    is_overdue = mind.waited > _FOR_A_PICKUP
    across = max(abs(point[X] - feet[X]), abs(point[Z] - feet[Z]))
    low, high = box_round(cell_of(loot), int(not is_overdue), 2, 0)
    is_level = -_PICKUP_BELOW < point[Y] - feet[Y] < _PICKUP_ABOVE
    if is_level and (across < (0.5 if is_overdue else _PICKUP_ACROSS) or is_within(mind, low, high)):
        mind.waited += 1
        aim(mind, player, point, 15 * AIMED)
        if across > _PICKUP_ACROSS:
            shuffle_to(mind, player, point, _PICKUP_ACROSS)
    elif mind.has_wood:
        safe = low[Y] if is_diamond else max(low[Y], MINING_LEVEL)
        dig_to(mind, player, (low[X], safe, low[Z]), (high[X], max(high[Y], safe), high[Z]))
    else:
        walk_to(mind, player, point, low, high)
    is_gone = mind.waited > (2 if mind.has_wood else 1) * _FOR_A_PICKUP
    is_the_only_one = is_diamond and not mind.diamond.known
    _give_up_after(mind, loot, 0 if is_gone else _FOR_A_DIAMOND if is_the_only_one else _FOR_LOOT)
