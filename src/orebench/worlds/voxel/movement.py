"""Turning, walking, sprinting, sneaking and jumping, by Minecraft 1.11's rules."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, length, sine, wrap_degrees
from orebench.worlds.voxel.bodies import Body, collides, move
from orebench.worlds.voxel.controls import PITCH, YAW, Intent, Key
from orebench.worlds.voxel.state import Dynamics, Player
from orebench.worlds.voxel.window import Point, Terrain, X, Y, Z

WIDTH, HEIGHT, SNEAKING_HEIGHT = 0.6, 1.8, 1.65
JUMP_SPEED, GRAVITY = 0.42, 0.08
_EYES, _SNEAKING_EYES = 1.62, 1.54
_STANDSTILL = 0.003
_INPUT, _SNEAKING_INPUT = 0.98, 0.3
_GROUND_ACCELERATION, _AIR_ACCELERATION, _SPRINTING = 0.1, 0.02, 1.3
_GROUND_DRAG, _AIR_DRAG, _VERTICAL_DRAG = 0.546, 0.91, 0.98
_SPRINT_JUMP_PUSH = 0.2
_JUMP_REPEAT, _DOUBLE_TAP = 10, 7
_SPRINTING_ZOOM = 1.15
_STEP_HEIGHT, _EDGE_NUDGE = 0.6, 0.05


@kernel
def eye_of(player: Player) -> Point:
    feet = player.body.position
    return feet[X], feet[Y] + (_SNEAKING_EYES if player.sneaking else _EYES), feet[Z]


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
    _set_sprint(player, ahead > 0 and not player.sneaking, keys[Key.SPRINT] == 1)
    for axis in range(3):
        if abs(body.velocity[axis]) < _STANDSTILL:
            body.velocity[axis] = 0.0
    _jump(player, keys[Key.JUMP] == 1, dynamics)

    effort = _INPUT * (_SNEAKING_INPUT if player.sneaking else 1.0)
    effort /= max(effort * length(float(ahead), float(rightward), 0.0), 1.0)
    effort *= (_GROUND_ACCELERATION if body.on_ground else _AIR_ACCELERATION) * dynamics.pace
    effort *= _SPRINTING if player.sprinting else 1.0
    _push(player, ahead * effort, rightward * effort)

    drag = _GROUND_DRAG if body.on_ground else _AIR_DRAG
    along_x, along_z = body.velocity[X], body.velocity[Z]
    if player.sneaking and body.on_ground:
        along_x, along_z = _short_of_the_edge(terrain, body, along_x, along_z)
    move(terrain, body, along_x, along_z)
    body.velocity[X] *= drag
    body.velocity[Y] = (body.velocity[Y] - dynamics.gravity) * _VERTICAL_DRAG
    body.velocity[Z] *= drag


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
def _jump(player: Player, jump: bool, dynamics: Dynamics) -> None:
    player.jump_wait = max(player.jump_wait - 1, 0) if jump else 0
    if jump and player.body.on_ground and not player.jump_wait:
        player.jump_wait = _JUMP_REPEAT
        player.body.velocity[Y] = dynamics.jump_speed
        if player.sprinting:
            _push(player, _SPRINT_JUMP_PUSH, 0.0)


@kernel
def _push(player: Player, ahead: float, rightward: float) -> None:
    player.body.velocity[X] -= ahead * sine(player.yaw) + rightward * cosine(player.yaw)
    player.body.velocity[Z] += ahead * cosine(player.yaw) - rightward * sine(player.yaw)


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
