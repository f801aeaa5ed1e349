"""Items lying in the world."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, uniform
from orebench.worlds.voxel.bodies import Body, collides, extent, launch, move
from orebench.worlds.voxel.draft import Draft
from orebench.worlds.voxel.inventory import give
from orebench.worlds.voxel.sections import prepare
from orebench.worlds.voxel.state import MAX_DROPS, World
from orebench.worlds.voxel.window import Cell, Terrain, X, Y, Z, is_solid

_SIZE = 0.25
_GRAVITY, _DRAG, _GROUND_DRAG = 0.04, 0.98, 0.6 * 0.98
_PICKUP_DELAY, _LIFETIME = 10, 6_000
_PICKUP_RANGE = (1.0, 0.5, 1.0)
_AWAKE_WITHIN = 40.0  # further off, the terrain around a drop may have left the window


@kernel
def spawn_drop(world: World, item: int, cell: Cell, seed: int) -> None:
    if world.drop_count == MAX_DROPS:
        _remove(world, 0)
    drop = world.drops[world.drop_count]
    world.drop_count += 1
    drop.item, drop.born, drop.in_view = item, world.tick, False
    x, y, z = 0.25 + uniform(seed, X) / 2, 0.25 + uniform(seed, Y) / 2, 0.25 + uniform(seed, Z) / 2
    velocity = (0.2 * uniform(seed, 3) - 0.1, 0.2, 0.2 * uniform(seed, 4) - 0.1)
    launch(drop.body, (cell[X] + x, cell[Y] + y, cell[Z] + z), velocity, _SIZE, _SIZE)


@kernel
def update_drops(world: World, draft: Draft) -> None:
    player = world.player
    index = 0
    while index < world.drop_count:
        drop = world.drops[index]
        here, feet = drop.body.position, player.body.position
        if length(here[X] - feet[X], 0.0, here[Z] - feet[Z]) < _AWAKE_WITHIN:
            prepare(world.terrain, draft, here[X], here[Y], here[Z])
            _fall(world.terrain, drop.body)
        age = world.tick - drop.born
        within_reach = age >= _PICKUP_DELAY and _touches(player.body, drop.body)
        if age >= _LIFETIME or (within_reach and give(player.inventory, drop.item)):
            _remove(world, index)
        else:
            index += 1


@kernel
def _fall(terrain: Terrain, body: Body) -> None:
    if collides(terrain, body, (0.0, 0.0, 0.0)):
        _escape(terrain, body)
        return
    body.velocity[Y] -= _GRAVITY
    move(terrain, body, body.velocity[X], body.velocity[Z])
    body.velocity[Y] *= _DRAG
    for axis in (X, Z):
        body.velocity[axis] *= _GROUND_DRAG if body.on_ground else _DRAG


@kernel
def _escape(terrain: Terrain, body: Body) -> None:
    """Move a drop that a block was placed on into a neighbouring cell that is free."""
    x, y, z = math.floor(body.position[X]), math.floor(body.position[Y]), math.floor(body.position[Z])
    for east, up, south in ((0, 0, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)):
        if not is_solid(terrain, x + east, y + up, z + south):
            launch(body, (x + east + 0.5, y + up + 0.0, z + south + 0.5), (0.0, 0.0, 0.0), _SIZE, _SIZE)
            return


@kernel
def _touches(player: Body, drop: Body) -> bool:
    for axis in range(3):
        (low, high), (drop_low, drop_high) = extent(player, axis), extent(drop, axis)
        if drop_high <= low - _PICKUP_RANGE[axis] or drop_low >= high + _PICKUP_RANGE[axis]:
            return False
    return True


@kernel
def _remove(world: World, index: int) -> None:
    world.drop_count -= 1
    for later in range(index, world.drop_count):
        world.drops[later] = world.drops[later + 1]  # type: ignore[index]
