"""Following a route. Nothing is stepped on until it has been seen, except at the foot of a shaft."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import wrap_degrees
from orebench.worlds.voxel.controls import Command, Key
from orebench.worlds.voxel.demonstrator.hands import (
    CENTRED,
    across_to,
    aim_at_cell,
    command,
    is_under_crosshair,
    look,
    mouse_is_still,
    shuffle_to,
    steer,
    swing,
)
from orebench.worlds.voxel.demonstrator.memory import UNKNOWN, above, is_open, is_solid, recall, shun
from orebench.worlds.voxel.demonstrator.mind import (
    HEADINGS,
    Mind,
    Waypoint,
    ahead_of,
    cell_at,
    mark,
    middle_of,
)
from orebench.worlds.voxel.demonstrator.strides import (
    OBSTACLES,
    Slope,
    cost_to_clear,
    obstacle,
    weigh_stride,
)
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import SEA_LEVEL, Cell, X, Y, Z

# From against a wall, one steady gaze cuts the two cells of a tunnel, or at this pitch the three of a stair.
_STAIR_GAZE = 57.0
_BRIDGING_GAZE, _SHAFT_GAZE = 81.8, 88.0
_STEADY, _ROUGHLY, _FACING = 4.0, 24.0, 50.0  # degrees
_CLEARANCE = 0.2001  # to either side of the player, in a tunnel
_PATIENCE = 70  # ticks of neither digging nor arriving
_SETTLING = 5  # ticks in which a floor of gravel would give way, once disturbed
_SURPRISE = 60.0  # ticks by which a route may turn out dearer before it is thought over
_UNDERGROUND = SEA_LEVEL - 5


@kernel
def follow_route(mind: Mind, player: Player) -> bool:
    """Play one tick of the route. Returns False, having played none, if it is over or no longer holds."""
    route, footing = mind.route, cell_at(mind.footing)
    if route.left and footing == cell_at(route.waypoints[route.way[route.left - 1]].cell):
        route.left, route.moved_at = route.left - 1, mind.tick
    if not route.left:
        return False
    stride = route.waypoints[route.way[route.left - 1]]
    before, end = route.waypoints[stride.previous], cell_at(stride.cell)
    origin = cell_at(before.cell)
    if mind.tick - route.moved_at > _PATIENCE:
        shun(mind.memory, end)
    ends_at, cost = weigh_stride(mind, origin, stride.heading, stride.slope)
    on_the_way = across_to(player, middle_of(origin)) < 1.6 and abs(footing[Y] - origin[Y]) <= mind.swimming
    if ends_at != end or cost > stride.cost - before.cost + _SURPRISE or not on_the_way:
        route.left = 0
        return False
    floor = recall(mind.memory, above(end, -1))
    if _dig(mind, player, origin, stride):
        route.moved_at = mind.tick if mind.intent.keys[Key.ATTACK] else route.moved_at
    elif stride.slope == Slope.SHAFT:
        shuffle_to(mind, player, middle_of(end), CENTRED)
        mind.intent.keys[Key.ATTACK] = is_under_crosshair(mind, above(end, -1)) and not player.body.on_ground
    elif stride.slope == Slope.PILLAR:
        _pillar_up(mind, player, origin)
    elif stride.slope == Slope.BRIDGE and not is_solid(floor):
        _lay_floor(mind, player, origin, stride.heading)
    elif floor == UNKNOWN and recall(mind.memory, end) != Block.WATER:
        _peer_over(mind, player, origin, stride)
    elif not BLOCKS[floor].falls or mind.tick - mind.hands.swung_at > _SETTLING:
        _step_in(mind, player, origin, stride)
    return True


@kernel
def break_through(mind: Mind, player: Player, cell: Cell) -> None:
    """Break a cell and what hides it, but not the ground underfoot or anything else to be spared."""
    if aim_at_cell(mind, player, cell):
        hit = cell_at(mind.crosshair.cell)
        if hit == cell or (hit != above(cell_at(mind.footing), -1) and cost_to_clear(mind, hit) < math.inf):
            swing(mind, player)


@kernel
def _gaze_for(mind: Mind, slope: int) -> float:
    return _STAIR_GAZE if slope == Slope.STAIR else mind.style.tunnelling_gaze


@kernel
def _dig(mind: Mind, player: Player, origin: Cell, stride: Waypoint) -> bool:
    """Work on the cells in the way. Returns whether there are any."""
    heading, slope, first, is_on_one = stride.heading, stride.slope, -1, False
    for index in range(OBSTACLES[slope] - 1, -1, -1):
        cell = obstacle(origin, heading, slope, index)
        if not is_open(recall(mind.memory, cell)):
            first, is_on_one = index, is_on_one or is_under_crosshair(mind, cell)
    if first < 0:
        return False
    wall = recall(mind.memory, ahead_of(origin, heading, 1))
    if slope == Slope.SHAFT:
        look(mind, player, player.yaw, _SHAFT_GAZE, _STEADY)
        if shuffle_to(mind, player, middle_of(origin), CENTRED) and is_on_one:
            swing(mind, player)
    elif (
        slope != Slope.UP
        and slope != Slope.PILLAR
        and is_solid(wall)
        and not mind.swimming
        and mind.crosshair.block != Block.TORCH
    ):
        look(mind, player, 90.0 * heading, _gaze_for(mind, slope), _STEADY)
        _press_on(mind, player, origin, heading)
        if is_on_one:
            swing(mind, player)
    elif is_on_one and not mind.swimming:
        break_through(mind, player, cell_at(mind.crosshair.cell))
    else:
        shuffle_to(mind, player, middle_of(origin), 2 * CENTRED)
        break_through(mind, player, obstacle(origin, heading, slope, first))
    return True


@kernel
def _press_on(mind: Mind, player: Player, origin: Cell, heading: int) -> None:
    """Walk along a heading, forwards or when sneaking any way, and keep to the middle of the row of cells."""
    (east, south), (x, _, z), feet = HEADINGS[heading], middle_of(origin), player.body.position
    rightward = (feet[Z] - z) * east - (feet[X] - x) * south
    if mind.intent.keys[Key.SNEAK] or abs(wrap_degrees(90.0 * heading - player.yaw)) < _FACING:
        correction = math.copysign(_FACING, rightward) if abs(rightward) > _CLEARANCE else 0.0
        steer(mind, player, 90.0 * heading - correction)


@kernel
def _creep_to_the_edge(mind: Mind, player: Player, origin: Cell, heading: int) -> None:
    if player.body.on_ground:
        mind.intent.keys[Key.SNEAK] = 1
        _press_on(mind, player, origin, heading)


@kernel
def _peer_over(mind: Mind, player: Player, origin: Cell, stride: Waypoint) -> None:
    """Look for the floor, from the edge if that hides it."""
    is_below = stride.cell.y < origin[Y]
    if look(mind, player, 90.0 * stride.heading, _STAIR_GAZE, _ROUGHLY) and is_below:
        _creep_to_the_edge(mind, player, origin, stride.heading)


@kernel
def _lay_floor(mind: Mind, player: Player, origin: Cell, heading: int) -> None:
    """Back out over the edge, and put a block against the side of the one underfoot."""
    gap = ahead_of(above(origin, -1), heading, 1)
    if look(mind, player, 90.0 * heading + 180.0, _BRIDGING_GAZE, _STEADY / 3):
        _creep_to_the_edge(mind, player, origin, heading)
    if is_solid(mind.crosshair.block) and cell_at(mind.crosshair.beside) == gap and mouse_is_still(mind):
        command(mind, Command.PLACE, mind.filler)
    elif mind.crosshair.block == Block.TORCH:
        swing(mind, player)


@kernel
def _pillar_up(mind: Mind, player: Player, origin: Cell) -> None:
    is_aimed = look(mind, player, player.yaw, _SHAFT_GAZE, _STEADY)
    if shuffle_to(mind, player, middle_of(origin), CENTRED) and is_aimed:
        mind.intent.keys[Key.JUMP] = player.body.on_ground
    if player.body.position[Y] > origin[Y] + 1.0 and cell_at(mind.crosshair.beside) == origin:
        command(mind, Command.PLACE, mind.filler)


@kernel
def _step_in(mind: Mind, player: Player, origin: Cell, stride: Waypoint) -> None:
    end, crosshair = cell_at(stride.cell), mind.crosshair
    look(mind, player, 90.0 * stride.heading, _gaze_for(mind, stride.slope), _ROUGHLY)
    (east, south), (x, _, z), feet = HEADINGS[stride.heading], middle_of(end), player.body.position
    to_go = (x - feet[X]) * east + (z - feet[Z]) * south
    if to_go > CENTRED:
        _press_on(mind, player, origin, stride.heading)
        mind.intent.keys[Key.JUMP] = feet[Y] < end[Y] and mind.intent.keys[Key.FORWARD]
    else:
        shuffle_to(mind, player, middle_of(end), CENTRED)
    # The pause after a block passes only while attacking, so attack stays down on the way to the next.
    is_next = is_solid(crosshair.block) and cell_at(crosshair.beside) == end and crosshair.cell.y == end[Y]
    if is_next and mind.has_wood and cost_to_clear(mind, cell_at(crosshair.cell)) < math.inf:
        mind.intent.keys[Key.ATTACK] = 1
    _light_the_way(mind, player)


@kernel
def _light_the_way(mind: Mind, player: Player) -> None:
    """Stand a torch on the floor ahead when the last one's light grows dim."""
    spot, last = mind.crosshair.beside, mind.torch
    is_dim = abs(spot.x - last.x) + abs(spot.y - last.y) + abs(spot.z - last.z) >= mind.style.torch_spacing
    has_floor = is_solid(mind.crosshair.block) and is_solid(recall(mind.memory, above(cell_at(spot), -1)))
    can_place = has_floor and player.inventory.held[Item.TORCH] and mouse_is_still(mind)
    if spot.y < _UNDERGROUND and is_dim and can_place:
        mind.intent.commands[Command.PLACE], mind.intent.keys[Key.ATTACK] = Item.TORCH, 0
        mark(last, cell_at(spot))
