"""Everything that the demonstrator learns of the world, which is only what its last observation showed."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, word
from orebench.worlds.voxel.demonstrator.mind import Errand, Mind, middle_of, note
from orebench.worlds.voxel.physics.bodies import apart, raised
from orebench.worlds.voxel.physics.crosshair import REACH, Target, target_of
from orebench.worlds.voxel.physics.travel import medium_of
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import BREEDS
from orebench.worlds.voxel.terrain.window import X, Y, Z
from orebench.worlds.voxel.view.picture import PIXELS, SIZE, TOP_BYTE, cell_shown
from orebench.worlds.voxel.view.rendering import camera_of

_TREES_WITHIN = 48.0  # where the fog starts
_DROPS_WITHIN, _MONSTERS_WITHIN = 5.0, 3.5
_HIGHEST_LOG = 4.0  # above the feet, on level ground
_SLOPE = 0.3


@kernel
def perceive(mind: Mind, world: World) -> Target:
    """Note the nearest wanted block and drop in view, and return what is under the crosshair."""
    mind.nearest_block.known = mind.nearest_drop.known = mind.monster.known = mind.lava.known = False
    mind.needle, mind.swimming = (
        world.compass.needle,
        medium_of(world.terrain, world.player.body) != Block.AIR,
    )
    _look_for_monsters(mind, world)
    if not mind.hitting:
        _look_for_drops(mind, world)
        if mind.stride.under_way or (mind.errand != Errand.FETCH and mind.errand != Errand.PLACE):
            _look_for_blocks(mind, world)
    return target_of(world.player, world.terrain)


@kernel
def _look_for_blocks(mind: Mind, world: World) -> None:
    camera, feet, picture = camera_of(world, SIZE), world.player.body.position, world.picture
    nearest, nearest_lava, last_surface = math.inf, math.inf, -1
    for pixel in range(PIXELS):
        block = word(picture.colour[pixel]) >> TOP_BYTE
        if not mind.wanted_blocks[block] or picture.surface[pixel] == last_surface:
            continue
        last_surface = word(picture.surface[pixel])
        x, y, z = middle_of(cell_shown(camera, last_surface))
        if block == Block.DIAMOND_ORE and not mind.diamond.known:
            note(mind.diamond, block, (x, y, z))
        across, up = length(x - feet[X], 0.0, z - feet[Z]), y - feet[Y]
        effort = across + abs(up - 1.4) / 2
        if block == Block.LAVA:
            if effort < nearest_lava:
                nearest_lava = effort
                note(mind.lava, block, (x, y, z))
            continue
        if mind.navigates:
            within_reach = True
        elif mind.has_wood:
            within_reach = block != Block.DIAMOND_ORE and length(across, up - 1.6, 0.0) < REACH
        else:
            within_reach = across < _TREES_WITHIN and up < _HIGHEST_LOG + _SLOPE * max(across - 4.0, 0.0)
        if within_reach and effort < nearest:
            nearest = effort
            note(mind.nearest_block, block, (x, y, z))


@kernel
def _look_for_monsters(mind: Mind, world: World) -> None:
    nearest = _MONSTERS_WITHIN
    for index in range(world.creature_count):
        creature = world.creatures[index]
        if (
            creature.in_view
            and BREEDS[creature.breed].attack
            and apart(creature.body, world.player.body) < nearest
        ):
            nearest = apart(creature.body, world.player.body)
            note(mind.monster, creature.breed, raised(creature.body, 0.7 * creature.body.height))


@kernel
def _look_for_drops(mind: Mind, world: World) -> None:
    feet, nearest = world.player.body.position, _DROPS_WITHIN
    for index in range(world.drop_count):
        drop = world.drops[index]
        if drop.in_view and mind.wanted_items[drop.item] and drop.born >= mind.drops_since:
            x, y, z = drop.body.position[X], drop.body.position[Y], drop.body.position[Z]
            distance = length(x - feet[X], y - feet[Y], z - feet[Z])
            if distance < nearest:
                nearest = distance
                note(mind.nearest_drop, drop.item, (x, y, z))
