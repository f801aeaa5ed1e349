"""What a creature does in a tick. It heads straight for what it wants, and jumps at what is in the way."""

from orebench.kernels import kernel
from orebench.worlds.numerics import bearing, below, length, mix, uniform
from orebench.worlds.voxel.creatures.combat import (
    ROUSED_FOR,
    can_see,
    explode,
    hit_player,
    shoot,
    update_arrows,
)
from orebench.worlds.voxel.creatures.spawning import felt_light, remove_creature, spawn_monster
from orebench.worlds.voxel.daylight import dimming_at
from orebench.worlds.voxel.physics.bodies import apart, cell_holding, collides, raised
from orebench.worlds.voxel.physics.drops import spawn_drop
from orebench.worlds.voxel.physics.health import SECOND, Harm, endure, land
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.physics.travel import (
    ADRIFT,
    GRAVITY,
    JUMP_SPEED,
    STROKE,
    come_to_rest,
    has_footing,
    medium_of,
    push,
    travel,
)
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.state import Creature, World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import BREEDS, Attack
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.light import light_at
from orebench.worlds.voxel.terrain.sections import prepare
from orebench.worlds.voxel.terrain.window import ACTIVE_WITHIN, FULL_LIGHT, Point, Terrain, X, Y, Z
from orebench.worlds.voxel.view.camera import facing

_THINK_EVERY = 10  # ticks. In between, a creature at rest costs nothing
_WANDERS_WITHIN, _WANDER_CHANCE, _WANDER_TICKS = 32.0, _THINK_EVERY / 120, 60
_VANISH_CHANCE = _THINK_EVERY / 800  # for a monster too far off to wander
_PANIC = 1.5  # multiplies the speed
_BRIGHT = 12  # the least light in which the undead burn and spiders are calm
_SUNBURN = 8 * SECOND
_CLIMB = 0.2
_SAFE_DROP = 3
_SHOOTING_RANGE, _FUSE_RANGE, _FUSE_KEPT_WITHIN = 15.0, 3.0, 7.0


@kernel
def update_creatures(world: World, draft: Draft, clock: int) -> None:
    dimming, seed = dimming_at(clock), mix(mix(world.terrain.seed, Purpose.WHIMS), world.tick)
    for index in range(world.creature_count - 1, -1, -1):
        creature = world.creatures[index]
        thinks = (world.tick + index) % _THINK_EVERY == 0
        if (thinks or _is_busy(creature)) and not _live(
            world, draft, creature, dimming, thinks, mix(seed, index)
        ):
            remove_creature(world, index)
    update_arrows(world, draft)
    spawn_monster(world, draft, dimming)


@kernel
def _is_busy(creature: Creature) -> bool:
    body, vitals = creature.body, creature.vitals
    moving = not body.on_ground or body.velocity[X] != 0.0 or body.velocity[Z] != 0.0
    return moving or creature.walking + creature.roused + vitals.immunity + vitals.burning > 0


@kernel
def _eye_of(creature: Creature) -> Point:
    return raised(creature.body, 0.85 * creature.body.height)


@kernel
def _live(world: World, draft: Draft, creature: Creature, dimming: int, thinks: bool, seed: int) -> bool:
    """Returns whether the creature is still there."""
    terrain, body, rule = world.terrain, creature.body, BREEDS[creature.breed]
    distance = apart(body, world.player.body)
    stray = rule.attack != Attack.NONE and thinks and distance > _WANDERS_WITHIN
    if stray and (distance > 1.5 * ACTIVE_WITHIN or uniform(seed, 0) < _VANISH_CHANCE):
        return False
    if distance > ACTIVE_WITHIN:
        return True
    prepare(terrain, draft, body.position[X], body.position[Y], body.position[Z], 6, False)
    if thinks:
        _think(world, draft, creature, distance, dimming, seed)
    speed = rule.speed if creature.walking else 0.0
    if creature.vitals.health <= 0.0:  # struck down in this tick, so it does not strike back
        speed = 0.0
    elif creature.roused and rule.attack:
        speed = rule.speed if _hunt(world, draft, creature, distance, seed) else 0.0
        if rule.attack == Attack.EXPLODE and creature.windup >= rule.attack_every:
            explode(world, draft, creature, seed)
            return False
    elif speed and body.on_ground and _is_at_a_brink(terrain, creature):
        creature.walking, speed = 0, 0.0
    elif creature.roused:
        speed *= _PANIC
    creature.walking, creature.roused = max(creature.walking - 1, 0), max(creature.roused - 1, 0)
    _move(terrain, creature, speed)
    endure(creature.vitals, terrain, body, _eye_of(creature))
    if creature.vitals.health > 0.0:
        return True
    spawn_drop(world, rule.drop, cell_holding(raised(body, 0.1)), seed)
    return False


@kernel
def _think(world: World, draft: Draft, creature: Creature, distance: float, dimming: int, seed: int) -> None:
    terrain, rule, eye = world.terrain, BREEDS[creature.breed], _eye_of(creature)
    flammable = rule.undead and not creature.vitals.burning and FULL_LIGHT - dimming >= _BRIGHT
    if flammable and light_at(terrain, draft, eye) & FULL_LIGHT == FULL_LIGHT:
        creature.vitals.burning = _SUNBURN
    if distance < rule.sight:
        calm = rule.nocturnal and not creature.roused and felt_light(terrain, draft, eye, dimming) >= _BRIGHT
        if not calm and can_see(terrain, draft, eye, eye_of(world.player)):
            creature.roused = ROUSED_FOR
    restless = creature.roused > 0 or (distance < _WANDERS_WITHIN and uniform(seed, 1) < _WANDER_CHANCE)
    if restless and not creature.walking:
        creature.yaw, creature.walking = 360.0 * uniform(seed, 2), SECOND + below(seed, 3, _WANDER_TICKS)


@kernel
def _hunt(world: World, draft: Draft, creature: Creature, distance: float, seed: int) -> bool:
    """Face the player and attack when ready. Returns whether to close in."""
    rule, here, there = BREEDS[creature.breed], creature.body.position, world.player.body.position
    creature.yaw = bearing(here[X] - there[X], there[Z] - here[Z])
    if rule.attack == Attack.STRIKE:
        reach = length(2.0 * rule.width, 0.77, 0.0)
    elif rule.attack == Attack.SHOOT:
        reach = _SHOOTING_RANGE
    else:
        reach = _FUSE_KEPT_WITHIN if creature.windup else _FUSE_RANGE
    in_reach = distance < reach and can_see(world.terrain, draft, _eye_of(creature), eye_of(world.player))
    if rule.attack == Attack.STRIKE:
        creature.windup += 1
    else:
        creature.windup = creature.windup + 1 if in_reach else max(creature.windup - 1, 0)
    if in_reach and creature.windup >= rule.attack_every and rule.attack != Attack.EXPLODE:
        creature.windup = 0
        if rule.attack == Attack.STRIKE:
            hit_player(world, rule.harm, Harm.BLOW, creature.body)
        else:
            shoot(world, _eye_of(creature), seed)
    return not in_reach


@kernel
def _is_at_a_brink(terrain: Terrain, creature: Creature) -> bool:
    east, _, south = facing(creature.yaw, 0.0)
    for drop in range(_SAFE_DROP + 1):
        if collides(terrain, creature.body, (east, -drop - 0.5, south)):
            return False
    return True


@kernel
def _move(terrain: Terrain, creature: Creature, speed: float) -> None:
    body, rule = creature.body, BREEDS[creature.breed]
    come_to_rest(body)
    medium = medium_of(terrain, body)
    if medium != Block.AIR:
        body.velocity[Y] += STROKE
    if speed:
        if body.bumped and (rule.climbs or has_footing(body, medium)):
            body.velocity[Y], body.fallen = _CLIMB if rule.climbs else JUMP_SPEED, 0.0
        push(body, creature.yaw, speed * (speed if has_footing(body, medium) else 2 * ADRIFT), 0.0)
    fall = travel(terrain, body, medium, body.velocity[X], body.velocity[Z], GRAVITY)
    if not rule.flutters:
        land(creature.vitals, fall)
