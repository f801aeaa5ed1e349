"""Turning, walking, sprinting, sneaking, jumping and swimming, by Minecraft 1.11's rules."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, wrap_degrees
from orebench.worlds.voxel.controls import PITCH, YAW, Intent, Key
from orebench.worlds.voxel.physics.bodies import Body, collides, raised
from orebench.worlds.voxel.physics.health import land
from orebench.worlds.voxel.physics.travel import (
    ADRIFT,
    STROKE,
    come_to_rest,
    has_footing,
    medium_of,
    push,
    travel,
)
from orebench.worlds.voxel.state import Dynamics, Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import Point, Terrain, X, Y, Z

WIDTH, HEIGHT, SNEAKING_HEIGHT = 0.6, 1.8, 1.65
_EYES, _SNEAKING_EYES = 1.62, 1.54
_INPUT, _SNEAKING_INPUT = 0.98, 0.3
_ACCELERATION, _SPRINTING = 0.1, 1.3
_TOO_HUNGRY_TO_SPRINT = 6
_SWIMMING_TOIL, _SPRINTING_TOIL, _JUMP_TOIL, _SPRINT_JUMP_TOIL = 0.01, 0.1, 0.05, 0.2
_SPRINT_JUMP_PUSH = 0.2
_JUMP_REPEAT, _DOUBLE_TAP = 10, 7
_SPRINTING_ZOOM = 1.15
_STEP_HEIGHT, _EDGE_NUDGE = 0.6, 0.05


@kernel
def eye_of(player: Player) -> Point:
    return raised(player.body, _SNEAKING_EYES if player.sneaking else _EYES)


@kernel
def turn(player: Player, intent: Intent) -> None:
    player.yaw = wrap_degrees(player.yaw + intent.turn[YAW])
    player.pitch = min(max(player.pitch + intent.turn[PITCH], -90.0), 90.0)


@kernel
def walk(player: Player, terrain: Terrain, intent: Intent, dynamics: Dynamics) -> None:
    body, keys = player.body, intent.keys
    ahead = keys[Key.FORWARD] - keys[Key.BACK]
    rightward = keys[Key.RIGHT] - keys[Key.LEFT]
    _set_stance(player, terrain, keys[Key.SNEAK] == 1)
    fit = player.stomach.food > _TOO_HUNGRY_TO_SPRINT
    _set_sprint(player, ahead > 0 and not player.sneaking and fit, keys[Key.SPRINT] == 1)
    come_to_rest(body)
    medium = medium_of(terrain, body)
    _jump(player, keys[Key.JUMP] == 1, medium, dynamics)

    effort = _INPUT * (_SNEAKING_INPUT if player.sneaking else 1.0)
    effort /= max(effort * length(float(ahead), float(rightward), 0.0), 1.0)
    effort *= (_ACCELERATION if has_footing(body, medium) else ADRIFT) * dynamics.pace
    effort *= _SPRINTING if player.sprinting and medium == Block.AIR else 1.0
    push(body, player.yaw, ahead * effort, rightward * effort)

    (x, y, z), along_x, along_z = raised(body, 0.0), body.velocity[X], body.velocity[Z]
    if player.sneaking and body.on_ground:
        along_x, along_z = _short_of_the_edge(terrain, body, along_x, along_z)
    land(player.vitals, travel(terrain, body, medium, along_x, along_z, dynamics.gravity))
    across = length(body.position[X] - x, 0.0, body.position[Z] - z)
    if medium == Block.WATER:
        player.stomach.exhaustion += _SWIMMING_TOIL * length(across, body.position[Y] - y, 0.0)
    elif player.sprinting and body.on_ground:
        player.stomach.exhaustion += _SPRINTING_TOIL * across


@kernel
def _set_stance(player: Player, terrain: Terrain, sneak: bool) -> None:
    """The player stands up only where there is room to."""
    player.sneaking, player.body.height = sneak, HEIGHT
    if sneak or collides(terrain, player.body, (0.0, 0.0, 0.0)):
        player.body.height = SNEAKING_HEIGHT


@kernel
def _set_sprint(player: Player, forward: bool, sprint: bool) -> None:
    player.double_tap = max(player.double_tap - 1, 0)
    if forward and not player.was_forward and player.body.on_ground and not player.sprinting:
        if player.double_tap:
            player.sprinting = True
        else:
            player.double_tap = _DOUBLE_TAP
    player.sprinting = (player.sprinting or sprint) and forward and not player.body.bumped
    player.was_forward = forward
    player.zoom += ((_SPRINTING_ZOOM if player.sprinting else 1.0) - player.zoom) / 2
    if abs(player.zoom - 1.0) < 1e-4:
        player.zoom = 1.0


@kernel
def _jump(player: Player, jump: bool, medium: int, dynamics: Dynamics) -> None:
    player.jump_wait = max(player.jump_wait - 1, 0) if jump else 0
    if jump and medium != Block.AIR:
        player.body.velocity[Y] += STROKE
    elif jump and player.body.on_ground and not player.jump_wait:
        player.jump_wait = _JUMP_REPEAT
        player.body.velocity[Y] = dynamics.jump_speed
        player.stomach.exhaustion += _SPRINT_JUMP_TOIL if player.sprinting else _JUMP_TOIL
        if player.sprinting:
            push(player.body, player.yaw, _SPRINT_JUMP_PUSH, 0.0)


@kernel
def _short_of_the_edge(terrain: Terrain, body: Body, along_x: float, along_z: float) -> tuple[float, float]:
    """Shorten a sneaking step until it leaves some ground underfoot."""
    while along_x and not collides(terrain, body, (along_x, -_STEP_HEIGHT, 0.0)):
        along_x = _nudged_back(along_x)
    while along_z and not collides(terrain, body, (0.0, -_STEP_HEIGHT, along_z)):
        along_z = _nudged_back(along_z)
    while along_x and along_z and not collides(terrain, body, (along_x, -_STEP_HEIGHT, along_z)):
        along_x, along_z = _nudged_back(along_x), _nudged_back(along_z)
    return along_x, along_z


@kernel
def _nudged_back(distance: float) -> float:
    return math.copysign(max(abs(distance) - _EDGE_NUDGE, 0.0), distance)
