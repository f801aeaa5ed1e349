"""What to do next, from the first log to the diamond. It is decided afresh at every tick."""

from orebench.kernels import kernel
from orebench.worlds.numerics import bearing, below, uniform
from orebench.worlds.voxel.demonstrator.errands import fetch, is_handy, mine
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    across_to,
    aim,
    let_go,
    move_hands,
    shuffle_to,
    yaw_to,
)
from orebench.worlds.voxel.demonstrator.lapses import risk_a_lapse
from orebench.worlds.voxel.demonstrator.memory import above, recall
from orebench.worlds.voxel.demonstrator.mind import Mind, cell_at, cell_of, luck_of, middle_of, point_of
from orebench.worlds.voxel.demonstrator.reflexes import react, stay_afloat
from orebench.worlds.voxel.demonstrator.searching import prospect, roam, search_for_trees, set_out
from orebench.worlds.voxel.demonstrator.walking import walk_to
from orebench.worlds.voxel.demonstrator.workshop import craft_something
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import SEA_LEVEL, Y

_COMPASS_LEG, _HOMING, _INLAND = 12.0, 14.0, 10.0
_FOR_A_LEG = 220  # ticks
_LONGEST_DETOUR = 3  # legs
_STRAYING, _CASTING_ABOUT, _ROUND_ABOUT = 16.0, 110.0, 115.0  # degrees
_WATER_BERTH, _SHALLOWS, _DUSK = 2, SEA_LEVEL - 5, 5_500


@kernel
def decide(mind: Mind, player: Player) -> None:
    """Set `mind.intent`."""
    let_go(mind)
    mind.diving = False
    risk_a_lapse(mind)
    if mind.tick >= mind.hands.idle_until and not react(mind, player):
        if mind.navigates:
            _navigate(mind, player)
        else:
            _work(mind, player)
    stay_afloat(mind, player)
    move_hands(mind)


@kernel
def _work(mind: Mind, player: Player) -> None:
    loot, quarry = mind.loot, mind.quarry
    if loot.known and loot.what == Item.DIAMOND:
        fetch(mind, player)
    elif mind.has_wood and _must_go_inland(mind, player):
        roam(mind, player, mind.destination, _FOR_A_LEG)
    elif mind.crafts and craft_something(mind, player):
        return
    elif mind.table.known:
        mine(mind, player, mind.table)
    elif mind.diamond.known and mind.can_mine_diamond:
        mine(mind, player, mind.diamond)
    elif quarry.known and (not loot.known or is_handy(mind, player, quarry)):
        if not mind.has_wood:
            mind.searched, mind.destination.known, mind.foliage.known = 0.0, False, False
        mine(mind, player, quarry)
    elif loot.known:
        fetch(mind, player)
    elif mind.has_wood:
        prospect(mind, player)
    else:
        search_for_trees(mind, player)


@kernel
def _must_go_inland(mind: Mind, player: Player) -> bool:
    """A shaft beside water would flood."""
    x, y, z = cell_at(mind.footing)
    if y < _SHALLOWS or mind.destination.known:
        return mind.destination.known
    if mind.swimming:
        shore = middle_of(cell_at(mind.shore))
        set_out(mind, player, yaw_to(player, shore), across_to(player, shore) + _INLAND / 2)
    elif y >= SEA_LEVEL and mind.tick < _DUSK and not mind.table.known:
        for south in range(-_WATER_BERTH, _WATER_BERTH + 1):
            for east in range(-_WATER_BERTH, _WATER_BERTH + 1):
                if recall(mind.memory, (x + east, SEA_LEVEL - 1, z + south)) == Block.WATER:
                    stray = _CASTING_ABOUT * (uniform(luck_of(mind), 6) - 0.5)
                    set_out(mind, player, bearing(float(east), float(-south)) + stray, _INLAND)
    return mind.destination.known


@kernel
def _navigate(mind: Mind, player: Player) -> None:
    block = mind.quarry
    point, on_top = point_of(block), above(cell_of(block), 1)
    if not block.known or across_to(player, point) > _HOMING or mind.detours:
        if mind.destination.known:
            roam(mind, player, mind.destination, _FOR_A_LEG)
            if not (mind.destination.known or block.known):  # the needle lags, and is given time to settle
                mind.hands.idle_until = mind.tick + below(luck_of(mind), 7, mind.style.deliberation)
        else:
            _choose_leg(mind, player)
            roam(mind, player, mind.destination, _FOR_A_LEG)
        return
    mind.diving = mind.swimming and across_to(player, point) < 1.5 and point[Y] < player.body.position[Y]
    if mind.diving:
        aim(mind, player, point, 10 * AIMED)
        shuffle_to(mind, player, point, 0.3)
    else:
        walk_to(mind, player, point, on_top, on_top)


@kernel
def _choose_leg(mind: Mind, player: Player) -> None:
    """The compass is some blocks out, so overshooting it and straying is also how to search."""
    course, luck = player.yaw + mind.needle, uniform(luck_of(mind), 6) - 0.5
    if mind.destination.spent >= _FOR_A_LEG:  # a cliff or a cave: go round it, always on the same side
        mind.setbacks += 1
        mind.detours = min(mind.setbacks, _LONGEST_DETOUR)
    else:
        mind.detours = max(mind.detours - 1, 0)
    if mind.detours:
        course += (1 - 2 * (mind.heading % 2)) * _ROUND_ABOUT + _CASTING_ABOUT * luck
    elif mind.quarry.known:
        course = yaw_to(player, point_of(mind.quarry))
    else:
        course += luck * (_CASTING_ABOUT if abs(mind.needle) > 90.0 and mind.destination.spent else _STRAYING)
    set_out(mind, player, course, _COMPASS_LEG)
