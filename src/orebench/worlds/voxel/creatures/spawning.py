"""Where creatures come from. Herds belong to chunks, and monsters appear in the dark around the player."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import below, cosine, mix, sine, uniform, word
from orebench.worlds.voxel.physics.bodies import collides, launch
from orebench.worlds.voxel.physics.health import revive
from orebench.worlds.voxel.seeds import Purpose, seed_at
from orebench.worlds.voxel.state import MAX_CREATURES, Creature, World
from orebench.worlds.voxel.tables.biomes import BIOMES
from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES, Block
from orebench.worlds.voxel.tables.breeds import ANIMALS, BREEDS, MONSTERS
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.light import light_at
from orebench.worlds.voxel.terrain.sections import prepare, reveal
from orebench.worlds.voxel.terrain.window import (
    CHUNK,
    FULL_LIGHT,
    GLOW_SHIFT,
    Chunk,
    Point,
    Terrain,
    X,
    Y,
    Z,
    block_at,
    chunk_at,
)

_HERD_CHANCE, _HERD_SIZE, _HERD_SPREAD = 0.1, 4, 6
_HERD_RINGS = 3  # of chunks around the player's
_MOST_MONSTERS = 10
_SPAWN_EVERY = 20  # ticks
_NEAREST, _FURTHEST = 24.0, 38.0
_DARK = 8  # the chance of a spawn falls evenly to nothing at this level of light
_BURIED = 6  # a player this far under the surface draws monsters into caves
_CAVE_SEARCH = 12  # layers above and below the player


@kernel
def add_creature(world: World, breed: int, position: Point, yaw: float) -> Creature:
    """There must be room for it."""
    creature, rule = world.creatures[world.creature_count], BREEDS[breed]
    world.creature_count += 1
    creature.breed, creature.yaw, creature.in_view = breed, yaw, False
    creature.walking = creature.roused = creature.windup = 0
    creature.home_x, creature.home_z = math.floor(position[X]) >> 4, math.floor(position[Z]) >> 4
    launch(creature.body, position, (0.0, 0.0, 0.0), rule.width, rule.height)
    revive(creature.vitals, rule.health)
    return creature


@kernel
def remove_creature(world: World, index: int) -> None:
    world.creature_count -= 1
    world.creatures[index] = world.creatures[world.creature_count]  # type: ignore[index]


@kernel
def gather_herds(world: World, from_x: int, from_z: int) -> None:
    """The player has left this chunk. Swap the herds now out of range for those that have come into it."""
    terrain = world.terrain
    for index in range(world.creature_count - 1, -1, -1):
        creature = world.creatures[index]
        away = max(abs(creature.home_x - terrain.centre_x), abs(creature.home_z - terrain.centre_z))
        if away > _HERD_RINGS and not BREEDS[creature.breed].attack:
            remove_creature(world, index)
    for x in range(terrain.centre_x - _HERD_RINGS, terrain.centre_x + _HERD_RINGS + 1):
        for z in range(terrain.centre_z - _HERD_RINGS, terrain.centre_z + _HERD_RINGS + 1):
            seed = seed_at(terrain.seed, Purpose.HERDS, x, z)
            if max(abs(x - from_x), abs(z - from_z)) > _HERD_RINGS and uniform(seed, 0) < _HERD_CHANCE:
                _add_herd(world, x * CHUNK, z * CHUNK, seed)


@kernel
def _add_herd(world: World, west: int, north: int, seed: int) -> None:
    chunk, breed = chunk_at(world.terrain, west, north), ANIMALS[below(seed, 1, len(ANIMALS))]
    for member in range(min(_HERD_SIZE, MAX_CREATURES - _MOST_MONSTERS - world.creature_count)):
        own = mix(seed, 10 + member)
        x = below(seed, 2, CHUNK - _HERD_SPREAD) + below(own, 0, _HERD_SPREAD + 1)
        z = below(seed, 3, CHUNK - _HERD_SPREAD) + below(own, 1, _HERD_SPREAD + 1)
        if BIOMES[chunk.biomes[z, x]].grassy and not _has_trunk(chunk, west + x, north + z):
            position = (west + x + 0.5, chunk.ground[z, x] + 1.0, north + z + 0.5)
            add_creature(world, breed, position, 360.0 * uniform(own, 2))


@kernel
def _has_trunk(chunk: Chunk, x: int, z: int) -> bool:
    for index in range(chunk.tree_count):
        tree = chunk.trees[index]
        if tree.x == x and tree.z == z:
            return True
    return False


@kernel
def felt_light(terrain: Terrain, draft: Draft, point: Point, dimming: int) -> int:
    light = light_at(terrain, draft, point)
    return max((light & FULL_LIGHT) - dimming, light >> GLOW_SHIFT)


@kernel
def _ground_at(terrain: Terrain, x: int, z: int) -> int:
    return word(chunk_at(terrain, x, z).ground[z % CHUNK, x % CHUNK])


@kernel
def spawn_monster(world: World, draft: Draft, dimming: int) -> None:
    """Now and then, try one spot: on the surface, or at the depth of a player who is underground."""
    if (
        world.tick % _SPAWN_EVERY
        or world.creature_count == MAX_CREATURES
        or _monster_count(world) >= _MOST_MONSTERS
    ):
        return
    terrain, feet = world.terrain, world.player.body.position
    buried = feet[Y] < _ground_at(terrain, math.floor(feet[X]), math.floor(feet[Z])) - _BURIED
    if not buried and FULL_LIGHT - dimming >= _DARK:
        return
    seed = mix(mix(terrain.seed, Purpose.MONSTERS), world.tick)
    heading, distance = 360.0 * uniform(seed, 0), _NEAREST + (_FURTHEST - _NEAREST) * uniform(seed, 1)
    x, z = math.floor(feet[X] + distance * sine(heading)), math.floor(feet[Z] + distance * cosine(heading))
    highest = math.floor(feet[Y]) + _CAVE_SEARCH if buried else _ground_at(terrain, x, z) + 1
    y = _floor_below(terrain, draft, x, highest, z)
    position = (x + 0.5, y + 0.0, z + 0.5)
    if y and felt_light(terrain, draft, position, dimming) <= below(seed, 2, _DARK):
        prepare(terrain, draft, *position, 2, False)
        monster = add_creature(world, MONSTERS[below(seed, 3, len(MONSTERS))], position, heading)
        if collides(terrain, monster.body, (0.0, 0.0, 0.0)):
            remove_creature(world, world.creature_count - 1)


@kernel
def _monster_count(world: World) -> int:
    count = 0
    for index in range(world.creature_count):
        count += BREEDS[world.creatures[index].breed].attack != 0
    return count


@kernel
def _floor_below(terrain: Terrain, draft: Draft, x: int, highest: int, z: int) -> int:
    """The first layer of air, from this one down, with ground under it. Zero if there is none close."""
    above = Block.BEDROCK.value
    for y in range(highest, max(highest - 2 * _CAVE_SEARCH, 0), -1):
        reveal(terrain, draft, x, y, z, False)
        block = block_at(terrain, x, y, z)
        ground = block == Block.UNVEINED or (
            block > Block.BEDROCK and not FIRST_LEAVES <= block <= LAST_LEAVES
        )
        if above == Block.AIR and ground:
            return y + 1
        above = block
    return 0
