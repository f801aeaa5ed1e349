"""The start of an episode, and one tick of it."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, word
from orebench.worlds.records import blank
from orebench.worlds.voxel.controls import NOTHING, Command, Key
from orebench.worlds.voxel.creatures.behaviour import update_creatures
from orebench.worlds.voxel.creatures.spawning import gather_herds
from orebench.worlds.voxel.discrete import assist
from orebench.worlds.voxel.physics.bodies import collides, launch
from orebench.worlds.voxel.physics.crafting import craft, place
from orebench.worlds.voxel.physics.drops import update_drops
from orebench.worlds.voxel.physics.flow import update_falling, update_stirred
from orebench.worlds.voxel.physics.health import (
    FIRST_SATURATION,
    FULL_FOOD,
    FULL_HEALTH,
    digest,
    endure,
    revive,
)
from orebench.worlds.voxel.physics.inventory import equip, give
from orebench.worlds.voxel.physics.mining import attack
from orebench.worlds.voxel.physics.movement import HEIGHT, WIDTH, eye_of, turn, walk
from orebench.worlds.voxel.physics.navigation import hide_destination, navigate
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.state import Player, Rules, World
from orebench.worlds.voxel.tables.biomes import BIOMES, Land
from orebench.worlds.voxel.tables.items import ITEM_COUNT, Item
from orebench.worlds.voxel.terrain.climate import biome_of, climate_at
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.sections import centre_on, prepare, start_terrain
from orebench.worlds.voxel.terrain.window import CHUNK, MAX_EDITS, Terrain, X, Y, Z, chunk_at, is_solid
from orebench.worlds.voxel.view.picture import discard

_CRAFTING_COMMANDS = (Command.CRAFT.value, Command.NEARBY_CRAFT.value, Command.NEARBY_SMELT.value)
_FAR_AWAY = 1_000  # chunks
_LONG_AGO = -1_000  # ticks


@kernel
def start_episode(world: World, rules: Rules, draft: Draft) -> None:
    seed, player = world.next_seed, world.player
    world.next_seed = mix(seed, Purpose.NEXT_WORLD)
    world.tick, world.score = 0, 0.0
    world.drop_count = world.falling_count = world.stirred_count = 0
    world.creature_count = world.arrow_count = 0
    discard(world.picture)
    blank(world.intent)
    blank(player)
    # The game looks around for a good place to start. Trying other seeds comes to the same.
    while not _spawn(player, world.terrain, draft, seed, rules):
        seed = mix(seed, Purpose.SPAWN)
    player.zoom, player.last_swing = 1.0, _LONG_AGO
    player.stomach.food, player.stomach.saturation = FULL_FOOD, FIRST_SATURATION
    revive(player.vitals, FULL_HEALTH)
    if rules.start_with != Item.AIR:
        give(player.inventory, rules.start_with)
    if rules.start_with == Item.COMPASS:
        hide_destination(world, draft)
    if rules.creatures:
        gather_herds(world, _FAR_AWAY, _FAR_AWAY)


@kernel
def _spawn(player: Player, terrain: Terrain, draft: Draft, seed: int, rules: Rules) -> bool:
    """Stand the player on grass in the first chunk of this seed's world, if it has a place."""
    biome = BIOMES[biome_of(climate_at(seed, rules.land, CHUNK // 2, CHUNK // 2))]
    if not (biome.homely or (biome.grassy and rules.land == Land.ALL_HILLS)):
        return False
    start_terrain(terrain, draft, seed, rules.land)
    chunk, luck = chunk_at(terrain, 0, 0), mix(seed, Purpose.FOOTING)
    for attempt in range(CHUNK):
        x, z = below(luck, 2 * attempt, CHUNK), below(luck, 2 * attempt + 1, CHUNK)
        y = word(chunk.ground[z, x])
        launch(player.body, (x + 0.5, y + 1.0, z + 0.5), (0.0, -rules.dynamics.gravity, 0.0), WIDTH, HEIGHT)
        prepare_reach(player, terrain, draft)
        on_grass = BIOMES[chunk.biomes[z, x]].grassy and is_solid(terrain, x, y, z)
        if on_grass and not collides(terrain, player.body, (0.0, 0.0, 0.0)):
            player.body.on_ground = True
            return True
    return False


@kernel
def prepare_reach(player: Player, terrain: Terrain, draft: Draft) -> None:
    feet = player.body.position
    prepare(terrain, draft, feet[X], feet[Y] + 1.0, feet[Z], CHUNK // 2, True)


@kernel
def _follow(world: World, rules: Rules, draft: Draft) -> None:
    terrain, feet = world.terrain, world.player.body.position
    from_x, from_z = terrain.centre_x, terrain.centre_z
    chunk_x, chunk_z = math.floor(feet[X]) // CHUNK, math.floor(feet[Z]) // CHUNK
    if chunk_x != from_x or chunk_z != from_z:
        centre_on(terrain, draft, chunk_x, chunk_z)
        if rules.creatures:
            gather_herds(world, from_x, from_z)
    prepare_reach(world.player, terrain, draft)


@kernel
def clock_of(world: World, rules: Rules) -> int:
    """Ticks after the first noon."""
    return world.tick if rules.clock_runs else 0


@kernel
def tick(world: World, rules: Rules, draft: Draft) -> float:
    """Carry out `world.intent`, and return the reward."""
    player, terrain, intent = world.player, world.terrain, world.intent
    if rules.assisted:
        assist(player, intent, rules.dynamics)
    turn(player, intent)
    _obey_commands(world)
    attack(world, intent.keys[Key.ATTACK] == 1, rules.dynamics)
    walk(player, terrain, intent, rules.dynamics)
    _follow(world, rules, draft)
    endure(player.vitals, terrain, player.body, eye_of(player))
    digest(player.stomach, player.vitals)
    if rules.creatures:
        update_creatures(world, draft, clock_of(world, rules))
    update_stirred(world, draft)
    update_falling(world, draft)
    update_drops(world, draft)
    approach = navigate(world) if rules.start_with == Item.COMPASS else 0.0
    world.tick += 1
    return _pay(world, rules) + rules.approach_pay * approach


@kernel
def _obey_commands(world: World) -> None:
    player, commands = world.player, world.intent.commands
    for command in _CRAFTING_COMMANDS:
        if commands[command] != NOTHING:
            craft(player, world.terrain, commands[command])
    if commands[Command.EQUIP] != NOTHING:
        equip(player.inventory, commands[Command.EQUIP])
    if commands[Command.PLACE] != NOTHING:
        place(world, commands[Command.PLACE])


@kernel
def _pay(world: World, rules: Rules) -> float:
    paid, world.score = world.score, 0.0
    for item in range(ITEM_COUNT):
        world.score += rules.rewards[item] * min(world.player.inventory.most_held[item], rules.paid_units)
    return world.score - paid


@kernel
def is_over(world: World, rules: Rules) -> bool:
    """At the goal, or dead."""
    player = world.player
    return bool(player.inventory.most_held[rules.goal] >= rules.goal_count) or player.vitals.health <= 0.0


@kernel
def out_of_time(world: World, rules: Rules) -> bool:
    """At the step limit, or with no room left for edits."""
    return world.tick >= rules.step_limit or world.terrain.edit_count == MAX_EDITS
