"""Working the controls: aiming, walking to a point and clearing a cell."""

from orebench.kernels import kernel
from orebench.worlds.numerics import bearing, length, wrap_degrees
from orebench.worlds.voxel.controls import PITCH, YAW, Command, Key
from orebench.worlds.voxel.demonstrator.mind import Mind, middle_of
from orebench.worlds.voxel.physics.crosshair import Target
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

AIMED = 3.0  # degrees
_EASING = 0.6  # the share of the error that one tick's turn removes
_ON_COURSE = 6.0
_WALK_WHILE_TURNING = 35.0
_SPRINT_BEYOND = 8.0
_PICKAXES = (
    Item.STONE_PICKAXE.value,
    Item.WOODEN_PICKAXE.value,
    Item.IRON_PICKAXE.value,
)  # best last: it is dear


@kernel
def across_to(player: Player, point: Point) -> float:
    return length(point[X] - player.body.position[X], 0.0, point[Z] - player.body.position[Z])


@kernel
def distance_to(player: Player, point: Point) -> float:
    return length(across_to(player, point), point[Y] - eye_of(player)[Y], 0.0)


@kernel
def yaw_error(player: Player, point: Point) -> float:
    feet = player.body.position
    return wrap_degrees(bearing(feet[X] - point[X], point[Z] - feet[Z]) - player.yaw)


@kernel
def pitch_error(player: Player, point: Point) -> float:
    return bearing(eye_of(player)[Y] - point[Y], across_to(player, point)) - player.pitch


@kernel
def ease(mind: Mind, axis: int, error: float, tolerance: float) -> bool:
    """Turn to lessen an error, unless it is within the tolerance. Returns whether it is."""
    if abs(error) <= tolerance:
        return True
    mind.intent.turn[axis] = min(max(error * _EASING, -mind.style.fastest_turn), mind.style.fastest_turn)
    return False


@kernel
def aim(mind: Mind, player: Player, point: Point, tolerance: float) -> bool:
    """Turn towards a point. Returns whether the crosshair is on it already."""
    if across_to(player, point) < 0.4:  # underfoot or overhead, where yaw makes no difference
        return ease(mind, PITCH, (90.0 if point[Y] < eye_of(player)[Y] else -90.0) - player.pitch, tolerance)
    level = ease(mind, PITCH, pitch_error(player, point), tolerance)
    return ease(mind, YAW, yaw_error(player, point), tolerance) and level


@kernel
def walk_towards(mind: Mind, player: Player, point: Point) -> None:
    error = yaw_error(player, point)
    ease(mind, YAW, error, _ON_COURSE)
    if abs(error) < _WALK_WHILE_TURNING:
        mind.intent.keys[Key.FORWARD] = 1
        mind.intent.keys[Key.SPRINT] = mind.style.sprints and across_to(player, point) > _SPRINT_BEYOND


@kernel
def shuffle_to(mind: Mind, player: Player, point: Point, tolerance: float) -> bool:
    """Edge up to a point close by, without turning. Returns whether the player is there."""
    gap, error = across_to(player, point), yaw_error(player, point)
    if gap <= tolerance:
        return True
    keys = mind.intent.keys
    # With this much speed the player will coast there.
    if length(player.body.velocity[X], 0.0, player.body.velocity[Z]) * 2.2 < gap:
        keys[Key.FORWARD], keys[Key.BACK] = abs(error) < 67.5, abs(error) > 112.5
        keys[Key.RIGHT], keys[Key.LEFT] = 22.5 < error < 157.5, -157.5 < error < -22.5
    return False


@kernel
def command(mind: Mind, which: int, item: int) -> None:
    mind.intent.commands[which], mind.resting = item, mind.style.reaction


@kernel
def swing(mind: Mind, player: Player, block: int) -> None:
    """Attack the block under the crosshair, once the right pickaxe is in hand."""
    inventory = player.inventory
    for pickaxe in _PICKAXES:
        if inventory.held[pickaxe] and (block != Block.DIAMOND_ORE or pickaxe == Item.IRON_PICKAXE):
            if inventory.items[HAND] != pickaxe:
                command(mind, Command.EQUIP, pickaxe)
                return
            break
    mind.intent.keys[Key.ATTACK] = 1


@kernel
def clear(mind: Mind, player: Player, target: Target, cell: Cell) -> bool:
    """Break a cell, and whatever hides it. Returns whether it is seen to be open."""
    was_hitting, mind.hitting = mind.hitting, target.block != Block.AIR and target.cell == cell
    if mind.hitting:
        swing(mind, player, target.block)
        return False
    middle = middle_of(cell)
    if was_hitting and target.distance > distance_to(player, middle) - 0.3:
        return True
    if not aim(mind, player, middle, AIMED):
        return False
    if target.distance < distance_to(player, middle):
        swing(mind, player, target.block)
        return False
    return True
