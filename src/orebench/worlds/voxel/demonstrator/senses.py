"""Everything that the demonstrator learns of the world, which is only what its last observation showed."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, word
from orebench.worlds.voxel.blocks import Block
from orebench.worlds.voxel.crosshair import REACH, Target, target_of
from orebench.worlds.voxel.demonstrator.mind import Errand, Mind, middle_of, note
from orebench.worlds.voxel.picture import PIXELS, SIZE, TOP_BYTE, cell_shown
from orebench.worlds.voxel.rendering import camera_of
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.window import X, Y, Z

_TREES_WITHIN = 48.0  # where the fog starts
_DROPS_WITHIN = 5.0
_HIGHEST_LOG = 4.0  # above the feet, on level ground
_SLOPE = 0.3


@kernel
def perceive(mind: Mind, world: World) -> Target:
    """Note the nearest wanted block and drop in view, and return what is under the crosshair."""
    mind.nearest_block.known = mind.nearest_drop.known = False
    if not mind.hitting:
        _look_for_drops(mind, world)
        if mind.errand != Errand.FETCH and mind.errand != Errand.PLACE:
            _look_for_blocks(mind, world)
    return target_of(world.player, world.terrain)


@kernel
def _look_for_blocks(mind: Mind, world: World) -> None:
    camera, feet, picture = camera_of(world.player, SIZE), world.player.body.position, world.picture
    nearest, last_surface = math.inf, -1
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
        if mind.has_wood:
            within_reach = block != Block.DIAMOND_ORE and length(across, up - 1.6, 0.0) < REACH
        else:
            within_reach = across < _TREES_WITHIN and up < _HIGHEST_LOG + _SLOPE * max(across - 4.0, 0.0)
        if within_reach and effort < nearest:
            nearest = effort
            note(mind.nearest_block, block, (x, y, z))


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
