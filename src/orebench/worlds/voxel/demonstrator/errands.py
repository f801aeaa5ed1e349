"""Errands that take many ticks. Each function plays one tick, and returns whether its errand is over."""

import math

from orebench.kernels import kernel
from orebench.worlds.voxel.controls import PITCH, Command, Key
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    across_to,
    aim,
    clear,
    command,
    distance_to,
    ease,
    pitch_error,
    shuffle_to,
    swing,
    walk_towards,
)
from orebench.worlds.voxel.demonstrator.mind import HEADINGS, Errand, Mind, middle_of, note, point_of
from orebench.worlds.voxel.demonstrator.strides import (
    CENTRED,
    DOWN,
    LEVEL,
    UP,
    cell_of,
    heading_towards,
    start_stride,
)
from orebench.worlds.voxel.physics.crosshair import REACH, Target
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import BLOCKS, PLACED_AS, Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import Point, X, Y, Z

_STUCK_AFTER = 16  # ticks without getting closer
_GLANCE_EVERY = 8  # ticks, for a nearer tree than the one being walked to
_WALKING_GAZE = 25.0  # the steepest pitch at which the way ahead is still in view
_PICKUP_ACROSS, _PICKUP_BELOW, _PICKUP_ABOVE = 1.3, 0.7, 2.2
_PICKUP_WAIT = 25
_NO_FLOOR_AFTER = 60  # ticks: enough to have looked all round for somewhere to put a station
_KEPT = (Block.CRAFTING_TABLE.value, Block.FURNACE.value, Block.DIAMOND_ORE.value, Block.BEDROCK.value)
# Ticks allowed, by errand: above ground and below.
_PATIENCE = ((0, 0), (600, 3000), (120, 500), (400, 700), (400, 120))


@kernel
def start_errand(mind: Mind, player: Player, errand: int, what: int, point: Point) -> None:
    note(mind.goal, what, point)
    mind.errand, mind.started, mind.closest, mind.closest_at = errand, mind.tick, math.inf, mind.tick
    mind.held_at_start = (
        player.inventory.held[what] if errand in (Errand.FETCH.value, Errand.PLACE.value) else 0
    )


@kernel
def run_errand(mind: Mind, player: Player, target: Target) -> None:
    errand = mind.errand
    if mind.tick - mind.started > _PATIENCE[errand][int(mind.has_wood)]:
        mind.drops_since, mind.hitting, over = mind.tick, False, True
    elif errand == Errand.BREAK:
        over = _break(mind, player, target)
    elif errand == Errand.FETCH:
        over = _fetch(mind, player)
    elif errand == Errand.PLACE:
        over = _place(mind, player, target)
    else:
        over = _roam(mind, player)
    if over and mind.errand == errand:
        mind.errand = Errand.NONE


@kernel
def _roam(mind: Mind, player: Player) -> bool:
    goal, seen = point_of(mind.goal), mind.goal.what != Block.AIR
    if seen and across_to(player, goal) < 1.0 and abs(goal[Y] - player.body.position[Y]) > 1.0:
        _burrow(mind, player, goal)
    else:
        _hike(mind, player, goal)
    return not seen and (mind.nearest_block.known or across_to(player, goal) < 1.0)


@kernel
def _hike(mind: Mind, player: Player, point: Point) -> None:
    """Walk overland, jumping at bumps, and digging through what that does not clear."""
    gaze = min(max(player.pitch + pitch_error(player, point), -_WALKING_GAZE), _WALKING_GAZE)
    ease(mind, PITCH, gaze - player.pitch, 3 * AIMED)
    walk_towards(mind, player, point)
    walking = mind.intent.keys[Key.FORWARD] == 1
    mind.intent.keys[Key.JUMP] = walking and player.body.bumped
    if not walking or across_to(player, point) < mind.closest - 0.2:
        mind.closest, mind.closest_at = across_to(player, point), mind.tick
    elif mind.tick - mind.closest_at > _STUCK_AFTER and player.body.on_ground:
        climb = point[Y] > player.body.position[Y] + 2.0 and (mind.navigates or mind.closest_at % 2 == 0)
        start_stride(mind, player, heading_towards(player, point), UP if climb else LEVEL)
        mind.closest = math.inf


@kernel
def _burrow(mind: Mind, player: Player, point: Point) -> None:
    """Dig one cell nearer to a point."""
    above = point[Y] - player.body.position[Y]
    close_by = across_to(player, point) < _PICKUP_ACROSS
    rise = UP if above > _PICKUP_ABOVE else DOWN if above < -_PICKUP_BELOW and close_by else LEVEL
    if player.body.on_ground:
        start_stride(mind, player, heading_towards(player, point), rise)


@kernel
def _break(mind: Mind, player: Player, target: Target) -> bool:
    goal = point_of(mind.goal)
    if not mind.has_wood and not mind.hitting and across_to(player, goal) > mind.style.chopping_distance:
        other = mind.nearest_block
        nearer = other.known and across_to(player, point_of(other)) < across_to(player, goal) - 1.0
        if nearer and mind.tick % _GLANCE_EVERY == 0:
            start_errand(mind, player, Errand.BREAK, other.what, point_of(other))
        _hike(mind, player, point_of(mind.goal))
        return False
    if distance_to(player, goal) > REACH:
        mind.hitting = False
        if mind.has_wood:
            _burrow(mind, player, goal)
        return not mind.has_wood
    if not clear(mind, player, target, (math.floor(goal[X]), math.floor(goal[Y]), math.floor(goal[Z]))):
        return False
    start_errand(mind, player, Errand.FETCH, BLOCKS[mind.goal.what].drop, goal)
    return True


@kernel
def _fetch(mind: Mind, player: Player) -> bool:
    if player.inventory.held[mind.goal.what] != mind.held_at_start:
        return True
    drop = mind.nearest_drop
    if drop.known and drop.what == mind.goal.what:
        note(mind.goal, drop.what, point_of(drop))
    goal = point_of(mind.goal)
    above = goal[Y] - player.body.position[Y]
    if across_to(player, goal) < _PICKUP_ACROSS and -_PICKUP_BELOW < above < _PICKUP_ABOVE:
        if mind.tick - mind.started < _PICKUP_WAIT or drop.known:
            return False
        # It has fallen out of sight.
        if across_to(player, goal) < 0.7:
            return True
    if mind.has_wood:
        if mind.tick - mind.started >= _PICKUP_WAIT // 2:
            _burrow(mind, player, goal)
    elif across_to(player, goal) > 0.5:
        _hike(mind, player, goal)
    return False


@kernel
def _place(mind: Mind, player: Player, target: Target) -> bool:
    """Set a station down beside the feet, digging a niche if need be."""
    x, y, z = cell_of(player)
    if not (shuffle_to(mind, player, middle_of((x, y, z)), CENTRED) and player.body.on_ground):
        return False
    east, south = HEADINGS[mind.heading]
    niche, item = (x + east, y, z + south), mind.goal.what
    middle = middle_of(niche)
    if not aim(mind, player, (middle[X], y + 0.0, middle[Z]), 2 * AIMED):
        return False
    if target.block != Block.AIR and target.beside == niche:
        command(mind, Command.PLACE, item)
        note(mind.table if item == Item.CRAFTING_TABLE else mind.furnace, PLACED_AS[item], middle)
        return True
    if target.cell == niche and target.block not in _KEPT:
        swing(mind, player, target.block)
    elif mind.tick - mind.started > _NO_FLOOR_AFTER:
        start_stride(mind, player, mind.heading, DOWN)
        return True
    else:
        mind.heading = (mind.heading + 1) % len(HEADINGS)
    return False
