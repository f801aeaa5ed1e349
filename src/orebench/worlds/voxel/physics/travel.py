"""How the player and creatures move through air, water and lava, by Minecraft 1.11's rules."""

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, sine
from orebench.worlds.voxel.physics.bodies import Body, cell_holding, collides, move, raised, touches
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import Terrain, X, Y, Z, block_at, is_liquid

JUMP_SPEED, GRAVITY = 0.42, 0.08
ADRIFT = 0.02  # the acceleration without a footing
STROKE = 0.04  # what jumping adds to the speed upwards in a liquid
_STANDSTILL = 0.003
_GROUND_DRAG, _AIR_DRAG, _VERTICAL_DRAG, _WATER_DRAG, _LAVA_DRAG = 0.546, 0.91, 0.98, 0.8, 0.5
_SINKING = 0.02
_FALL_KEPT_IN_LAVA = 0.5  # at each tick
_WADING = 0.4  # a liquid takes hold from this far above the feet
_BANK_HEIGHT, _CLAMBER = 0.6, 0.3


@kernel
def medium_of(terrain: Terrain, body: Body) -> int:
    inset = min(_WADING, body.height / 2)
    if touches(terrain, body, Block.WATER, -0.001, -inset):
        return Block.WATER.value
    return Block.LAVA.value if touches(terrain, body, Block.LAVA, -0.1, -inset) else Block.AIR.value


@kernel
def has_footing(body: Body, medium: int) -> bool:
    return body.on_ground and medium == Block.AIR


@kernel
def come_to_rest(body: Body) -> None:
    for axis in range(3):
        if abs(body.velocity[axis]) < _STANDSTILL:
            body.velocity[axis] = 0.0


@kernel
def push(body: Body, yaw: float, ahead: float, rightward: float) -> None:
    body.velocity[X] -= ahead * sine(yaw) + rightward * cosine(yaw)
    body.velocity[Z] += ahead * cosine(yaw) - rightward * sine(yaw)


@kernel
def travel(
    terrain: Terrain, body: Body, medium: int, along_x: float, along_z: float, gravity: float
) -> float:
    """Move, then feel gravity and drag. Returns the height of the fall that this ended, if any."""
    drag, start = _GROUND_DRAG if body.on_ground else _AIR_DRAG, body.position[Y]
    move(terrain, body, along_x, along_z)
    if medium == Block.AIR:
        body.velocity[Y] = (body.velocity[Y] - gravity) * _VERTICAL_DRAG
    else:
        drag = _WATER_DRAG if medium == Block.WATER else _LAVA_DRAG
        body.velocity[Y] = body.velocity[Y] * drag - _SINKING
        if body.bumped and _has_room_above_bank(terrain, body, start):
            body.velocity[Y] = _CLAMBER
    body.velocity[X] *= drag
    body.velocity[Z] *= drag

    body.fallen += max(start - body.position[Y], 0.0)
    ends_in = medium_of(terrain, body) if body.fallen else Block.AIR.value
    if ends_in != Block.AIR:
        body.fallen *= _FALL_KEPT_IN_LAVA if ends_in == Block.LAVA else 0.0
    fall = body.fallen if body.on_ground else 0.0
    body.fallen -= fall
    return fall


@kernel
def _has_room_above_bank(terrain: Terrain, body: Body, start: float) -> bool:
    rise = body.velocity[Y] + _BANK_HEIGHT + start - body.position[Y]
    x, y, z = cell_holding(raised(body, rise))
    return not (is_liquid(block_at(terrain, x, y, z)) or collides(terrain, body, (0.0, rise, 0.0)))
