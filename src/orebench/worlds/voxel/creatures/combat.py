"""Blows, arrows and explosions."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, mix, uniform
from orebench.worlds.voxel.physics.bodies import Body, apart, box_of, cell_holding, launch, raised
from orebench.worlds.voxel.physics.crosshair import enter_box, first_block
from orebench.worlds.voxel.physics.drops import spawn_drop
from orebench.worlds.voxel.physics.health import Harm, hurt
from orebench.worlds.voxel.physics.inventory import HAND, wear_hand
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.physics.stirring import change_block
from orebench.worlds.voxel.state import MAX_ARROWS, Creature, World
from orebench.worlds.voxel.tables.blocks import BLOCKS, Block
from orebench.worlds.voxel.tables.breeds import BREEDS, Breed
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.sections import prepare
from orebench.worlds.voxel.terrain.window import ACTIVE_WITHIN, Cell, Point, Terrain, X, Y, Z, block_at
from orebench.worlds.voxel.view.camera import facing

ROUSED_FOR = 100  # ticks
NOBODY = -1
_REACH = 3.0
_WEAKEST_SWING = 0.2
_KNOCKBACK = 0.4
_TOIL, _WEAR = 0.1, 2
_ARROW_SPEED, _ARROW_GRAVITY, _ARROW_DRAG, _ARROW_SIZE = 1.6, 0.05, 0.99, 0.15
_ARROW_LOFT, _ARROW_SCATTER, _ARROW_GRAZE = 0.2, 0.2, 0.3
_BLAST_RADIUS, _CRATER_RADIUS, _BLOCK_SURVIVAL = 6.0, 3, 1 / 3


@kernel
def _time_to_meet(start: Point, direction: Point, body: Body, margin: float) -> float:
    """When a line meets a body's box, grown by a margin. From inside, it meets it at once."""
    (west, bottom, north), (east, top, south) = box_of(body)
    low, high = (
        (west - margin, bottom - margin, north - margin),
        (east + margin, top + margin, south + margin),
    )
    if low[X] <= start[X] <= high[X] and low[Y] <= start[Y] <= high[Y] and low[Z] <= start[Z] <= high[Z]:
        return 0.0
    return enter_box(start, direction, low, high)[0]


@kernel
def creature_aimed_at(world: World, within: float) -> int:
    eye, look = eye_of(world.player), facing(world.player.yaw, world.player.pitch)
    aimed_at, nearest = NOBODY, min(within, _REACH)
    for index in range(world.creature_count):
        if apart(world.creatures[index].body, world.player.body) < 2 * _REACH:
            distance = _time_to_meet(eye, look, world.creatures[index].body, 0.0)
            if distance < nearest:
                aimed_at, nearest = index, distance
    return aimed_at


@kernel
def hit_creature(world: World, within: float) -> bool:
    """Strike the creature under the crosshair, if there is one. A swing soon after the last is weak."""
    player, index = world.player, creature_aimed_at(world, within)
    if index == NOBODY:
        return False
    creature, weapon = world.creatures[index], ITEMS[player.inventory.items[HAND]]
    charge = min((world.tick - player.last_swing + 0.5) / weapon.recovery, 1.0)
    player.last_swing, creature.roused = world.tick, ROUSED_FOR
    strength = _WEAKEST_SWING + (1.0 - _WEAKEST_SWING) * charge * charge
    if hurt(creature.vitals, weapon.blow * strength, Harm.BLOW):
        _knock_back(creature.body, player.body)
        wear_hand(player.inventory, _WEAR)
        player.stomach.exhaustion += _TOIL
    return True


@kernel
def hit_player(world: World, harm: float, kind: int, source: Body) -> None:
    if hurt(world.player.vitals, harm, kind):
        _knock_back(world.player.body, source)
        world.player.stomach.exhaustion += _TOIL


@kernel
def _knock_back(body: Body, source: Body) -> None:
    east, south = body.position[X] - source.position[X], body.position[Z] - source.position[Z]
    push = _KNOCKBACK / max(length(east, 0.0, south), 0.01)
    body.velocity[X], body.velocity[Z] = (
        body.velocity[X] / 2 + east * push,
        body.velocity[Z] / 2 + south * push,
    )
    if body.on_ground:
        body.velocity[Y] = min(body.velocity[Y] / 2 + _KNOCKBACK, _KNOCKBACK)


@kernel
def can_see(terrain: Terrain, draft: Draft, eye: Point, point: Point) -> bool:
    east, up, south = point[X] - eye[X], point[Y] - eye[Y], point[Z] - eye[Z]
    distance = max(length(east, up, south), 0.01)
    direction = (east / distance, up / distance, south / distance)
    for along in range(0, math.ceil(distance), 4):
        start = (eye[X] + along * direction[X], eye[Y] + along * direction[Y], eye[Z] + along * direction[Z])
        prepare(terrain, draft, *start, 5, False)
        if first_block(terrain, start, direction, min(distance - along, 4.0)).block != Block.AIR:
            return False
    return True


@kernel
def shoot(world: World, start: Point, seed: int) -> None:
    if world.arrow_count == MAX_ARROWS:
        return
    mark = raised(world.player.body, world.player.body.height / 3)
    east, south = mark[X] - start[X], mark[Z] - start[Z]
    up = mark[Y] - start[Y] + _ARROW_LOFT * length(east, 0.0, south)
    speed = _ARROW_SPEED / max(length(east, up, south), 0.01)
    velocity = (
        east * speed + _scatter(seed, X),
        up * speed + _scatter(seed, Y),
        south * speed + _scatter(seed, Z),
    )
    launch(world.arrows[world.arrow_count], start, velocity, _ARROW_SIZE, _ARROW_SIZE)
    world.arrow_count += 1


@kernel
def _scatter(seed: int, axis: int) -> float:
    return _ARROW_SCATTER * (uniform(seed, 10 + axis) - uniform(seed, 20 + axis))


@kernel
def update_arrows(world: World, draft: Draft) -> None:
    for index in range(world.arrow_count - 1, -1, -1):
        if not _fly(world, draft, world.arrows[index]):
            world.arrow_count -= 1
            world.arrows[index] = world.arrows[world.arrow_count]  # type: ignore[index]


@kernel
def _fly(world: World, draft: Draft, arrow: Body) -> bool:
    """Returns whether the arrow is still in flight."""
    start, step = raised(arrow, 0.0), (arrow.velocity[X], arrow.velocity[Y], arrow.velocity[Z])
    time = _time_to_meet(start, step, world.player.body, _ARROW_GRAZE)
    flown = min(time, 1.0)
    end = (start[X] + step[X] * flown, start[Y] + step[Y] * flown, start[Z] + step[Z] * flown)
    if apart(arrow, world.player.body) > ACTIVE_WITHIN or not can_see(world.terrain, draft, start, end):
        return False
    if time <= 1.0:
        hit_player(world, BREEDS[Breed.SKELETON].harm, Harm.ARROW, arrow)
        return False
    for axis in range(3):
        arrow.position[axis] = end[axis]
        arrow.velocity[axis] *= _ARROW_DRAG
    arrow.velocity[Y] -= _ARROW_GRAVITY
    return True


@kernel
def explode(world: World, draft: Draft, creature: Creature, seed: int) -> None:
    """Harm the player, by nearness, and dig a crater unless the blast is in water."""
    terrain, centre = world.terrain, raised(creature.body, 0.5)
    impact = 1.0 - apart(creature.body, world.player.body) / _BLAST_RADIUS
    if impact > 0.0 and can_see(terrain, draft, centre, raised(world.player.body, 1.0)):
        harm = (impact * impact + impact) / 2 * (BREEDS[creature.breed].harm - 1.0) + 1.0
        hit_player(world, float(math.floor(harm)), Harm.BLAST, creature.body)
    prepare(terrain, draft, *centre, _CRATER_RADIUS + 2, True)
    x, y, z = cell_holding(centre)
    if block_at(terrain, x, y, z) == Block.WATER:
        return
    span = range(-_CRATER_RADIUS, _CRATER_RADIUS + 1)
    for up in span:
        for south in span:
            for east in span:
                luck, distance = (
                    mix(mix(mix(seed, east), up), south),
                    length(float(east), float(up), float(south)),
                )
                _blast(world, (x + east, y + up, z + south), distance, luck)


@kernel
def _blast(world: World, cell: Cell, distance: float, seed: int) -> None:
    block = block_at(world.terrain, *cell)
    rule = BLOCKS[block]
    if block > Block.LAVA and distance + rule.hardness < _CRATER_RADIUS + uniform(seed, 0) - 0.5:
        change_block(world, cell, Block.AIR, 0)
        if rule.drop != Item.AIR and uniform(seed, 1) < _BLOCK_SURVIVAL:
            spawn_drop(world, rule.drop, cell, mix(seed, 2))
