"""Items lying in the world."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import uniform
from orebench.worlds.voxel.physics.bodies import Body, apart, collides, extent, launch, move, touches
from orebench.worlds.voxel.physics.inventory import give
from orebench.worlds.voxel.state import MAX_DROPS, World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.sections import prepare
from orebench.worlds.voxel.terrain.window import ACTIVE_WITHIN, Cell, Terrain, X, Y, Z, is_solid

_SIZE = 0.25
_GRAVITY, _DRAG, _GROUND_DRAG = 0.04, 0.98, 0.6 * 0.98
_PICKUP_DELAY, _LIFETIME = 10, 6_000
_PICKUP_RANGE = (1.0, 0.5, 1.0)
_FASTEST_STEP = 3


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
        age, burnt = world.tick - drop.born, False
        if apart(drop.body, player.body) < ACTIVE_WITHIN:
            tumble(world.terrain, draft, drop.body)
            burnt = touches(world.terrain, drop.body, Block.LAVA, 0.0, 0.0)
        within_reach = age >= _PICKUP_DELAY and _touches(player.body, drop.body)
        if burnt or age >= _LIFETIME or (within_reach and give(player.inventory, drop.item)):
            _remove(world, index)
        else:
            index += 1


@kernel
def tumble(terrain: Terrain, draft: Draft, body: Body) -> None:
    """A tick of falling and sliding, for an item or a loose block. Neither floats."""
    prepare(terrain, draft, body.position[X], body.position[Y], body.position[Z], _FASTEST_STEP, False)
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
    """Move a body that a block was placed on into a neighbouring cell that is free."""
    x, y, z = math.floor(body.position[X]), math.floor(body.position[Y]), math.floor(body.position[Z])
    for east, up, south in ((0, 0, 0), (0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)):
        if not is_solid(terrain, x + east, y + up, z + south):
            launch(
                body,
                (x + east + 0.5, y + up + 0.0, z + south + 0.5),
                (0.0, 0.0, 0.0),
                2 * body.half_width,
                body.height,
            )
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
