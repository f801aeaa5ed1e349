"""The start of an episode, and one tick of it."""

import math

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix
from orebench.worlds.voxel.bodies import collides, launch
from orebench.worlds.voxel.controls import NOTHING, Command, Key
from orebench.worlds.voxel.crafting import craft, place
from orebench.worlds.voxel.draft import Draft
from orebench.worlds.voxel.drops import update_drops
from orebench.worlds.voxel.inventory import empty_out, equip, give
from orebench.worlds.voxel.items import ITEM_COUNT, Item
from orebench.worlds.voxel.landscape import Purpose
from orebench.worlds.voxel.mining import mine
from orebench.worlds.voxel.movement import HEIGHT, WIDTH, turn, walk
from orebench.worlds.voxel.sections import centre_on, prepare, start_terrain
from orebench.worlds.voxel.state import Player, Rules, World
from orebench.worlds.voxel.window import CHUNK, MAX_EDITS, Terrain, X, Y, Z, chunk_at

_EDITS_PER_TICK = 2  # one block placed and one broken
_CRAFTING_COMMANDS = (Command.CRAFT.value, Command.NEARBY_CRAFT.value, Command.NEARBY_SMELT.value)


@kernel
def start_episode(world: World, rules: Rules, draft: Draft) -> None:
    seed, player = world.next_seed, world.player
    world.next_seed = mix(seed, Purpose.NEXT_WORLD)
    world.tick, world.score, world.drop_count = 0, 0.0, 0
    world.viewpoint[:] = math.nan
    start_terrain(world.terrain, seed, rules.all_forest)
    _spawn(player, world.terrain, draft, rules.dynamics.gravity)
    player.yaw, player.pitch, player.zoom = 0.0, 0.0, 1.0
    player.sneaking = player.sprinting = player.was_forward = False
    player.double_tap = player.jump_wait = player.digging.pause = player.digging.recoil = 0
    player.digging.progress = float32(0)
    empty_out(player.inventory)
    if rules.start_with != Item.AIR:
        give(player.inventory, rules.start_with)


@kernel
def _spawn(player: Player, terrain: Terrain, draft: Draft, gravity: float) -> None:
    """Stand the player on ground that is clear of trees."""
    seed, attempt = mix(terrain.seed, Purpose.SPAWN), 0
    while attempt == 0 or collides(terrain, player.body, (0.0, 0.0, 0.0)):
        x, z = below(seed, 2 * attempt, CHUNK), below(seed, 2 * attempt + 1, CHUNK)
        y = chunk_at(terrain, x, z).ground[z, x] + 1.0 + attempt // CHUNK**2
        launch(player.body, (x + 0.5, y, z + 0.5), (0.0, -gravity, 0.0), WIDTH, HEIGHT)
        _follow(player, terrain, draft)
        attempt += 1
    player.body.on_ground = True


@kernel
def _follow(player: Player, terrain: Terrain, draft: Draft) -> None:
    feet = player.body.position
    chunk_x, chunk_z = math.floor(feet[X]) // CHUNK, math.floor(feet[Z]) // CHUNK
    if chunk_x != terrain.centre_x or chunk_z != terrain.centre_z:
        centre_on(terrain, chunk_x, chunk_z)
    prepare(terrain, draft, feet[X], feet[Y] + 1.0, feet[Z])


@kernel
def tick(world: World, rules: Rules, draft: Draft) -> float:
    """Carry out `world.intent`, and return the reward."""
    player, terrain, intent = world.player, world.terrain, world.intent
    turn(player, intent)
    _obey_commands(world)
    mine(world, intent.keys[Key.ATTACK] == 1, rules.dynamics)
    walk(player, terrain, intent, rules.dynamics)
    _follow(player, terrain, draft)
    update_drops(world, draft)
    world.tick += 1
    return _pay(world, rules)


@kernel
def _obey_commands(world: World) -> None:
    player, commands = world.player, world.intent.commands
    for command in _CRAFTING_COMMANDS:
        if commands[command] != NOTHING:
            craft(player, world.terrain, commands[command])
    if commands[Command.EQUIP] != NOTHING:
        equip(player.inventory, commands[Command.EQUIP])
    if commands[Command.PLACE] != NOTHING:
        place(player, world.terrain, commands[Command.PLACE])


@kernel
def _pay(world: World, rules: Rules) -> float:
    paid, world.score = world.score, 0.0
    for item in range(ITEM_COUNT):
        world.score += rules.rewards[item] * min(world.player.inventory.most_held[item], rules.paid_units)
    return world.score - paid


@kernel
def reached_goal(world: World, rules: Rules) -> bool:
    return bool(world.player.inventory.most_held[rules.goal] >= rules.goal_count)


@kernel
def out_of_time(world: World, rules: Rules) -> bool:
    """At the step limit, or with no room left in the log of edits."""
    return world.tick >= rules.step_limit or world.terrain.edit_count > MAX_EDITS - _EDITS_PER_TICK
