"""Getting somewhere: straight across open country, and by a planned route where that fails or underground."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import clamp, cosine, sine, wrap_degrees
from orebench.worlds.records import blank
from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.demonstrator.digging import follow_route
from orebench.worlds.voxel.demonstrator.hands import across_to, look, pitch_to, steer, yaw_to
from orebench.worlds.voxel.demonstrator.lapses import Lapse, suffers
from orebench.worlds.voxel.demonstrator.memory import above, is_solid, recall
from orebench.worlds.voxel.demonstrator.mind import HEADINGS, Mind, cell_at, mark
from orebench.worlds.voxel.demonstrator.routes import find_route, gap_from
from orebench.worlds.voxel.demonstrator.strides import SAFE_DROP, landing
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

_PROBE, _SHOULDER = 0.8, 0.31  # how far ahead and aside a walker minds its step
_STUCK_AFTER = 16  # ticks without getting closer
_WALK_WHILE_TURNING = 60.0
_WRONG_BY = 50.0
_CLOSE, _SPRINT_BEYOND = 5.0, 8.0
_PUZZLED_FOR = 10  # ticks


@kernel
def box_round(cell: Cell, across: int, down: int, up: int) -> tuple[Cell, Cell]:
    x, y, z = cell
    return (x - across, y - down, z - across), (x + across, y + up, z + across)


@kernel
def is_within(mind: Mind, low: Cell, high: Cell) -> bool:
    x, y, z = cell_at(mind.footing)
    return low[X] <= x <= high[X] and low[Y] <= y <= high[Y] and low[Z] <= z <= high[Z]


@kernel
def _set_goal(mind: Mind, low: Cell, high: Cell) -> None:
    route = mind.route
    if cell_at(route.low) != low or cell_at(route.high) != high:
        mark(route.low, low)
        mark(route.high, high)
        route.left, route.closest = 0, math.inf
    if route.pursued_at != mind.tick - 1:  # the time spent on something else does not count
        away = mind.tick - 1 - route.pursued_at
        route.moved_at, route.closest_at = route.moved_at + away, route.closest_at + away
    route.pursued_at, gap = mind.tick, gap_from(route, cell_at(mind.footing))
    if gap < route.closest:
        route.closest, route.closest_at, route.moved_at = gap, mind.tick, mind.tick


@kernel
def _plan(mind: Mind, player: Player) -> None:
    if not (player.body.on_ground or mind.swimming):
        return
    mind.route.moved_at = mind.tick
    if find_route(mind, round(player.yaw / 90.0) % len(HEADINGS)):
        follow_route(mind, player)
    else:  # boxed in, by its own account, so it looks at everything afresh
        blank(mind.memory)
        mind.hands.idle_until = mind.tick + _PUZZLED_FOR


@kernel
def dig_to(mind: Mind, player: Player, low: Cell, high: Cell) -> None:
    """Make for a box of cells."""
    _set_goal(mind, low, high)
    if not follow_route(mind, player):
        _plan(mind, player)


@kernel
def walk_to(mind: Mind, player: Player, point: Point, low: Cell, high: Cell) -> None:
    """Make for a point, or when that gets nowhere, for a box of cells round it."""
    _set_goal(mind, low, high)
    route = mind.route
    was_on_route = route.left > 0
    if follow_route(mind, player):
        return
    is_stuck = mind.tick - route.moved_at > _STUCK_AFTER * (1 + mind.swimming)
    if is_stuck or (was_on_route and route.closest_at < mind.tick - _STUCK_AFTER):
        mind.side = -mind.side
        _plan(mind, player)
    else:
        _hike(mind, player, point)


@kernel
def _hike(mind: Mind, player: Player, point: Point) -> None:
    style, across = mind.style, across_to(player, point)
    course = yaw_to(player, point) + mind.side * _WRONG_BY * suffers(mind, Lapse.WRONG_WAY)
    gaze = clamp(pitch_to(player, point), 0.0, 40.0) if across < _CLOSE else style.walking_gaze
    look(mind, player, course, gaze, style.straying)
    error = wrap_degrees(course - player.yaw)
    if abs(error) > _WALK_WHILE_TURNING:
        mind.route.moved_at += mind.tick % 2
        return
    # The keys give eight directions. Whatever is in the way is sidestepped.
    nearest = player.yaw + 45.0 * round(error / 45.0)
    for aside in (0.0, 45.0 * mind.side, -45.0 * mind.side, 90.0 * mind.side):
        if try_step(mind, player, nearest + aside):
            mind.intent.keys[Key.SPRINT] = style.sprints and (mind.navigates or across > _SPRINT_BEYOND)
            return


@kernel
def _cell_towards(player: Player, yaw: float, rightward: float) -> Cell:
    feet, east, south = player.body.position, -sine(yaw), cosine(yaw)
    return cell_holding(
        (feet[X] + _PROBE * east - rightward * south, feet[Y], feet[Z] + _PROBE * south + rightward * east)
    )


@kernel
def try_step(mind: Mind, player: Player, yaw: float) -> bool:
    """Walk this way, jumping if need be, if there is room and ground is seen. Returns whether there is."""
    memory, must_jump = mind.memory, False
    for rightward in (-_SHOULDER, 0.0, _SHOULDER):
        cell = _cell_towards(player, yaw, rightward)
        is_step = is_solid(recall(memory, cell))
        if is_solid(recall(memory, above(cell, 1))) or (is_step and is_solid(recall(memory, above(cell, 2)))):
            return False
        must_jump |= is_step
    cell, lowest = _cell_towards(player, yaw, 0.0), mind.footing.y - SAFE_DROP
    end = landing(mind, cell, lowest)
    is_held_up = is_solid(recall(memory, cell)) or recall(memory, end) == Block.WATER
    if not (is_held_up or (end[Y] >= lowest and is_solid(recall(memory, above(end, -1))))):
        return False
    steer(mind, player, yaw)
    mind.intent.keys[Key.JUMP] = must_jump and player.body.on_ground
    return True
