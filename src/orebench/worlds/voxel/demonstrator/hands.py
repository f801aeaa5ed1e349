"""Working the mouse and keys as a person does.

The mouse has inertia. It lies still until the aim is off by more than the job allows, and then moves until
the aim is right, so turns swell and fade.
"""

from orebench.kernels import kernel
from orebench.worlds.numerics import bearing, clamp, length, uniform, wrap_degrees
from orebench.worlds.voxel.controls import COMMAND_COUNT, KEY_COUNT, NOTHING, PITCH, YAW, Command, Key
from orebench.worlds.voxel.demonstrator.mind import Mind, cell_at, luck_of, middle_of
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import BLOCKS, LAST_LEAVES, Block
from orebench.worlds.voxel.tables.items import Item, Tool
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

AIMED = 3.0  # degrees
CENTRED = 0.19  # close enough to a cell's middle that the player's box is inside it
_SETTLED = 0.4  # of the tolerance
_MOUSE_STEP = 0.15  # the game's, at its usual sensitivity
_SLOWEST = 0.4  # degrees a tick, below which the mouse sticks
_WOBBLE = 0.3  # of a turn's size, across its direction
_BRAKING = 0.4  # the share of its speed that the mouse keeps when it has nowhere to go
_JUMP_PRESS, _SNEAK_PRESS = 3, 6  # ticks
_COASTING = 2.2  # ticks' worth of its speed that a body travels after the keys are let go


@kernel
def across_to(player: Player, point: Point) -> float:
    return length(point[X] - player.body.position[X], 0.0, point[Z] - player.body.position[Z])


@kernel
def distance_to(player: Player, point: Point) -> float:
    return length(across_to(player, point), point[Y] - eye_of(player)[Y], 0.0)


@kernel
def yaw_to(player: Player, point: Point) -> float:
    feet = player.body.position
    return bearing(feet[X] - point[X], point[Z] - feet[Z])


@kernel
def pitch_to(player: Player, point: Point) -> float:
    return bearing(eye_of(player)[Y] - point[Y], across_to(player, point))


@kernel
def let_go(mind: Mind) -> None:
    for key in range(KEY_COUNT):
        mind.intent.keys[key] = 0
    for which in range(COMMAND_COUNT):
        mind.intent.commands[which] = NOTHING
    mind.hands.error[:] = 0.0


@kernel
def look(mind: Mind, player: Player, yaw: float, pitch: float, tolerance: float) -> bool:
    """Returns whether the view is within the tolerance already."""
    hands, down, right = mind.hands, pitch - player.pitch, wrap_degrees(yaw - player.yaw)
    error = length(down, right, 0.0)
    if error > tolerance or (hands.turning and error > _SETTLED * min(tolerance, 2 * AIMED)):
        hands.error[PITCH], hands.error[YAW] = down, right
    return error <= tolerance


@kernel
def aim(mind: Mind, player: Player, point: Point, tolerance: float) -> bool:
    if across_to(player, point) < 0.25:  # underfoot or overhead, where yaw makes no difference
        return look(mind, player, player.yaw, 90.0 if point[Y] < eye_of(player)[Y] else -90.0, tolerance)
    return look(mind, player, yaw_to(player, point), pitch_to(player, point), tolerance)


@kernel
def move_hands(mind: Mind) -> None:
    """End a tick: turn what was asked of the mouse into a movement, and keep held keys down."""
    hands, style, keys = mind.hands, mind.style, mind.intent.keys
    down, right = hands.error[PITCH], hands.error[YAW]
    hands.turning = down != 0.0 or right != 0.0
    share = min(style.eagerness, style.fastest_turn / max(length(down, right, 0.0), 1.0))
    wobble = _WOBBLE * (uniform(luck_of(mind), 0) - 0.5)
    for axis, wish in ((PITCH, share * (down + wobble * right)), (YAW, share * (right - wobble * down))):
        speed = hands.speed[axis]
        speed = speed + (wish - speed) * style.grip if hands.turning else speed * _BRAKING
        mind.intent.turn[axis] = _MOUSE_STEP * round(speed / _MOUSE_STEP)
        hands.speed[axis] = speed if hands.turning or abs(speed) > _SLOWEST / _BRAKING else 0.0

    if keys[Key.JUMP] and mind.tick >= hands.jump_until:
        hands.jump_until = mind.tick + _JUMP_PRESS
    keys[Key.JUMP] = mind.tick < hands.jump_until
    if keys[Key.SNEAK]:  # until the body has come to rest, lest it slide over the edge
        hands.sneak_until = mind.tick + _SNEAK_PRESS
    keys[Key.SNEAK] = mind.tick < hands.sneak_until
    is_harmless = mind.crosshair.block == Block.AIR or Block.OAK_LOG <= mind.crosshair.block <= LAST_LEAVES
    if mind.tick < hands.attack_until and (is_harmless or hands.turning or keys[Key.FORWARD]):
        keys[Key.ATTACK] = 1


@kernel
def mouse_is_still(mind: Mind) -> bool:
    hands = mind.hands
    return not (hands.error[PITCH] or hands.error[YAW]) and length(hands.speed[0], hands.speed[1], 0.0) < 1.0


@kernel
def steer(mind: Mind, player: Player, yaw: float) -> None:
    """Press the keys that lead most nearly this way."""
    keys, error = mind.intent.keys, wrap_degrees(yaw - player.yaw)
    keys[Key.FORWARD], keys[Key.BACK] = abs(error) < 67.5, abs(error) > 112.5
    keys[Key.RIGHT], keys[Key.LEFT] = 22.5 < error < 157.5, -157.5 < error < -22.5


@kernel
def shuffle_to(mind: Mind, player: Player, point: Point, tolerance: float) -> bool:
    """Edge up to a point close by, without turning. Returns whether the player is there."""
    gap = across_to(player, point)
    if gap > max(tolerance, _COASTING * length(player.body.velocity[X], 0.0, player.body.velocity[Z])):
        steer(mind, player, yaw_to(player, point))
    return gap <= tolerance


@kernel
def command(mind: Mind, which: int, item: int) -> None:
    """Stop to give a command."""
    mind.intent.commands[which] = item
    mind.hands.idle_until, mind.hands.attack_until = mind.tick + 1 + mind.style.reaction, 0


@kernel
def wield(mind: Mind, player: Player, tool: int) -> bool:
    """Returns whether the tool is in hand already, or not to be had."""
    ready = player.inventory.items[HAND] == tool or not player.inventory.held[tool]
    if not ready:
        command(mind, Command.EQUIP, tool)
    return bool(ready)


@kernel
def swing(mind: Mind, player: Player) -> None:
    """Attack the block under the crosshair, once the right tool is in hand."""
    block = mind.crosshair.block
    if block == Block.DIAMOND_ORE:
        tool = Item.IRON_PICKAXE.value
    else:
        tool = Item.STONE_AXE.value if BLOCKS[block].tool == Tool.AXE else mind.pickaxe
    if wield(mind, player, tool):
        mind.intent.keys[Key.ATTACK], mind.hands.swung_at = 1, mind.tick
        mind.hands.attack_until = 0 if mind.has_wood or mind.navigates else mind.tick + mind.style.lingering


@kernel
def is_under_crosshair(mind: Mind, cell: Cell) -> bool:
    return mind.crosshair.block != Block.AIR and cell_at(mind.crosshair.cell) == cell


@kernel
def aim_at_cell(mind: Mind, player: Player, cell: Cell) -> bool:
    """Returns whether the crosshair is on the cell, or on something that hides it."""
    (x, y, z), is_on = middle_of(cell), is_under_crosshair(mind, cell)
    if is_on and not mind.swimming:
        return True
    # A swimmer bobs, and has to keep following the middle.
    point = (x, y if mind.swimming else clamp(eye_of(player)[Y], y - 0.3, y + 0.3), z)
    aimed = aim(mind, player, point, AIMED * (1 + 2 * is_on))
    return is_on or (aimed and mind.crosshair.distance < distance_to(player, point))
