"""Navigate's diamond block, and the compass that points near it."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import bearing, cosine, length, mix, sine, uniform, wrap_degrees
from orebench.worlds.voxel.physics.bodies import touches
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES, Block
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import set_block
from orebench.worlds.voxel.terrain.making import top_around
from orebench.worlds.voxel.terrain.sections import reveal
from orebench.worlds.voxel.terrain.window import X, Y, Z, block_at

_DISTANCE, _COMPASS_ERROR = 64.0, 8.0
_PULL, _DAMPING = 0.1, 0.8
_CONTACT = 0.001


@kernel
def hide_destination(world: World, draft: Draft) -> None:
    """The block takes the place of the topmost one in its column that is not leaves."""
    terrain, compass, feet = world.terrain, world.compass, world.player.body.position
    seed = mix(terrain.seed, Purpose.DESTINATION)
    heading = 360.0 * uniform(seed, 0)
    x, z = math.floor(feet[X] + _DISTANCE * sine(heading)), math.floor(feet[Z] + _DISTANCE * cosine(heading))
    y, block = top_around(terrain, draft, x, z), Block.AIR.value
    while block == Block.AIR or FIRST_LEAVES <= block <= LAST_LEAVES:
        y -= 1
        reveal(terrain, draft, x, y, z, False)
        block = block_at(terrain, x, y, z)
    set_block(terrain, x, y, z, Block.DIAMOND_BLOCK, 0)
    heading, error = 360.0 * uniform(seed, 1), _COMPASS_ERROR * uniform(seed, 2)
    compass.target[X], compass.target[Z] = x + 0.5 + error * sine(heading), z + 0.5 + error * cosine(heading)
    compass.target[Y] = y + 1.0
    compass.distance, compass.needle, compass.swing = _distance_left(world), _true_angle(world), 0.0


@kernel
def _distance_left(world: World) -> float:
    target, feet = world.compass.target, world.player.body.position
    return length(target[X] - feet[X], target[Y] - feet[Y], target[Z] - feet[Z])


@kernel
def _true_angle(world: World) -> float:
    target, feet = world.compass.target, world.player.body.position
    return wrap_degrees(bearing(feet[X] - target[X], target[Z] - feet[Z]) - world.player.yaw)


@kernel
def navigate(world: World) -> float:
    """Swing the needle, and return how much nearer the player has come to where it points."""
    compass, before = world.compass, world.compass.distance
    compass.swing = (compass.swing + _PULL * wrap_degrees(_true_angle(world) - compass.needle)) * _DAMPING
    compass.needle, compass.distance = wrap_degrees(compass.needle + compass.swing), _distance_left(world)
    if touches(world.terrain, world.player.body, Block.DIAMOND_BLOCK, _CONTACT, _CONTACT):
        # So that it pays and ends like any milestone.
        world.player.inventory.most_held[Item.DIAMOND_BLOCK] = 1
    return before - compass.distance
