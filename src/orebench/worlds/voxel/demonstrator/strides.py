"""Moving through solid ground, a cell at a time."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length
from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    across_to,
    aim,
    clear,
    distance_to,
    shuffle_to,
    walk_towards,
)
from orebench.worlds.voxel.demonstrator.mind import HEADINGS, Errand, Mind, Stride, middle_of
from orebench.worlds.voxel.physics.crosshair import Target
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

DOWN, LEVEL, UP = -1, 0, 1
CENTRED = 0.19  # close enough to a cell's middle that the player's box is inside it
_PATIENCE = 700  # enough to dig three cells of stone by hand
_WALKING_PATIENCE = 30
_LAVA_BERTH = 3.0


@kernel
def cell_of(player: Player) -> Cell:
    feet = player.body.position
    return math.floor(feet[X]), math.floor(feet[Y]), math.floor(feet[Z])


@kernel
def heading_towards(player: Player, point: Point) -> int:
    x, _, z = middle_of(cell_of(player))
    if abs(point[X] - x) > abs(point[Z] - z):
        return 3 if point[X] > x else 1
    return 0 if point[Z] > z else 2


@kernel
def start_stride(mind: Mind, player: Player, heading: int, rise: int) -> None:
    stride = mind.stride
    stride.origin[X], stride.origin[Y], stride.origin[Z] = cell_of(player)
    stride.under_way, stride.heading, stride.rise = True, heading, rise
    stride.cleared, stride.started = 0, mind.tick


@kernel
def _obstacle(stride: Stride, index: int) -> Cell:
    """The cells to clear, in order. The last is where the feet go."""
    x, y, z = stride.origin[X], stride.origin[Y], stride.origin[Z]
    east, south = HEADINGS[stride.heading]
    if stride.rise == DOWN:
        return x, y - 1, z
    if stride.rise == LEVEL:
        return x + east, y + 1 - index, z + south
    return (x, y + 2, z) if index == 0 else (x + east, y + 3 - index, z + south)


@kernel
def continue_stride(mind: Mind, player: Player, target: Target) -> None:
    stride = mind.stride
    obstacles = 2 + stride.rise
    if stride.cleared >= obstacles:
        destination = _obstacle(stride, obstacles - 1)
        if stride.cleared > obstacles or stride.rise == DOWN or not mind.has_wood:
            _move_in(mind, player, destination)
        else:
            _test_the_floor(mind, player, target, destination)
        return
    origin = middle_of((stride.origin[X], stride.origin[Y], stride.origin[Z]))
    if stride.cleared == 0 and not mind.hitting and not shuffle_to(mind, player, origin, 2 * CENTRED):
        if mind.tick - stride.started > _WALKING_PATIENCE:
            stride.under_way = False
    elif clear(mind, player, target, _obstacle(stride, stride.cleared)):
        stride.cleared, stride.started = stride.cleared + 1, mind.tick
    elif mind.tick - stride.started > _PATIENCE or (
        mind.intent.keys[Key.ATTACK] and _must_spare(player, target)
    ):
        _turn_aside(mind, player)


@kernel
def _turn_aside(mind: Mind, player: Player) -> None:
    """Try the next way round, and give up whatever led here."""
    mind.intent.keys[Key.ATTACK], mind.hitting, mind.errand = 0, False, Errand.NONE
    mind.balked, mind.drops_since = mind.balked + 1, mind.tick
    start_stride(mind, player, (mind.stride.heading + 1) % len(HEADINGS), LEVEL)
    mind.heading = mind.stride.heading


@kernel
def _test_the_floor(mind: Mind, player: Player, target: Target, cell: Cell) -> None:
    """Step only where there is seen to be ground, and no lava."""
    x, y, z = cell
    floor, lava = (x + 0.5, y + 0.0, z + 0.5), mind.lava.point
    on_floor = target.block != Block.AIR and target.cell == (x, y - 1, z)
    if not (on_floor or aim(mind, player, floor, 2 * AIMED)):
        return
    lava_is_near = mind.lava.known and length(lava[X] - floor[X], 0.0, lava[Z] - floor[Z]) < _LAVA_BERTH
    if on_floor or (
        not lava_is_near and (target.distance < distance_to(player, floor) + 2.0 or mind.balked > 3)
    ):
        mind.stride.cleared, mind.stride.started, mind.balked = mind.stride.cleared + 1, mind.tick, 0
    else:
        _turn_aside(mind, player)


@kernel
def _must_spare(player: Player, target: Target) -> bool:
    wasted = target.block == Block.DIAMOND_ORE and not player.inventory.held[Item.IRON_PICKAXE]
    return wasted or target.block == Block.BEDROCK


@kernel
def _move_in(mind: Mind, player: Player, cell: Cell) -> None:
    stride, middle = mind.stride, middle_of(cell)
    if stride.rise == DOWN:
        shuffle_to(mind, player, middle, CENTRED)
        arrived = player.body.position[Y] < stride.origin[Y]
    else:
        arrived = across_to(player, middle) < 2 * CENTRED
        if not arrived:
            walk_towards(mind, player, middle)
            mind.intent.keys[Key.JUMP] = player.body.position[Y] < cell[Y]
    if (arrived and player.body.on_ground) or mind.tick - stride.started > _WALKING_PATIENCE:
        stride.under_way = False
