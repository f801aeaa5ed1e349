"""Everything that the demonstrator learns of the world, which is only what its last observation showed.

No other part is handed the world. To save time, each tick takes in only some of the picture's rows.
"""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.voxel.demonstrator.memory import above, is_open, is_solid, recall, remember
from orebench.worlds.voxel.demonstrator.mind import Mind, cell_at, mark, middle_of
from orebench.worlds.voxel.demonstrator.noticing import notice_block, notice_drop, notice_monster, take_stock
from orebench.worlds.voxel.demonstrator.strides import SAFE_DROP
from orebench.worlds.voxel.physics.bodies import cell_holding, cells_spanned, raised
from orebench.worlds.voxel.physics.crosshair import REACH, enter_box, target_of
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.physics.travel import medium_of
from orebench.worlds.voxel.state import Player, World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import BREEDS
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z, block_at
from orebench.worlds.voxel.view.camera import Camera, Vector, facing
from orebench.worlds.voxel.view.picture import LOW_BYTES, SIZE, TOP_BYTE, cell_shown
from orebench.worlds.voxel.view.rendering import camera_of

_ROWS_APART = 4
_REMEMBERED_WITHIN = 10.0
_SPACE_WITHIN = 4  # cells to each side
_LAYERS = (-4, -1, 2, -3, 1, 3, -2, 0)  # of that space, one for each tick
_WIDEST_PIXEL = 0.6  # blocks. The ray of any wider might miss a cell whose middle it shows


@kernel
def perceive(mind: Mind, world: World) -> None:
    player, camera = world.player, camera_of(world, SIZE)
    mind.needle = world.compass.needle if mind.navigates else 0.0
    is_immersed = medium_of(world.terrain, player.body) != Block.AIR
    mind.swimming = is_immersed or (mind.swimming and not player.body.on_ground)  # a swimmer bobs clear
    _see_space(mind, world, camera)
    _see_crosshair(mind, world)
    if is_immersed or player.body.on_ground:
        _feel_footing(mind, player)
    take_stock(mind, player)
    _see_blocks(mind, world, camera)
    for index in range(world.drop_count):
        drop = world.drops[index]
        if drop.in_view:
            notice_drop(mind, player, drop.item, raised(drop.body, 0.1))
    for index in range(world.creature_count):
        creature = world.creatures[index]
        if creature.in_view and BREEDS[creature.breed].attack:
            notice_monster(mind, player, creature.breed, raised(creature.body, 0.7 * creature.body.height))


@kernel
def _is_ore(block: int) -> bool:
    return Block.COAL_ORE <= block <= Block.DIAMOND_ORE


@kernel
def _glimpse(mind: Mind, cell: Cell, block: int) -> None:
    """One pixel is too little to tell an ore from the stone that it is set in."""
    if not _is_ore(block):
        remember(mind.memory, cell, block)
    elif not is_solid(recall(mind.memory, cell)):
        remember(mind.memory, cell, Block.STONE)


@kernel
def _see_blocks(mind: Mind, world: World, camera: Camera) -> None:
    picture = world.picture
    for first in range(mind.tick % _ROWS_APART * SIZE, SIZE * SIZE, _ROWS_APART * SIZE):
        last_surface = -1
        for pixel in range(first, first + SIZE):
            surface, block = word(picture.surface[pixel]) & LOW_BYTES, word(picture.colour[pixel]) >> TOP_BYTE
            is_near = picture.depth[pixel] < _REMEMBERED_WITHIN
            if surface == last_surface or not (is_near or mind.ranges[block]) or block == Block.SKY:
                continue
            last_surface, cell = surface, cell_shown(camera, surface)
            if _is_ore(block) and picture.surface[min(pixel + 1, first + SIZE - 1)] & LOW_BYTES != surface:
                _glimpse(mind, cell, block)
                continue
            if is_near:
                remember(mind.memory, cell, block)
            if mind.ranges[block]:
                notice_block(mind, world.player, block, cell)


@kernel
def _see_space(mind: Mind, world: World, camera: Camera) -> None:
    """Note the cells that the picture sees through: all those next to the player, and one wider layer."""
    eye, (x, y, z) = eye_of(world.player), cell_holding(raised(world.player.body, 0.0))
    for layer in range(-SAFE_DROP - 1, 3):
        _see_layer(mind, world, camera, eye, (x, y + layer, z), 1)
    _see_layer(mind, world, camera, eye, (x, y + _LAYERS[mind.tick % len(_LAYERS)], z), _SPACE_WITHIN)


@kernel
def _along(offset: Point, vector: Vector) -> float:
    return float(offset[X] * vector[X] + offset[Y] * vector[Y] + offset[Z] * vector[Z])


@kernel
def _see_layer(mind: Mind, world: World, camera: Camera, eye: Point, centre: Cell, radius: int) -> None:
    y, width = centre[Y], float(camera.pixel_width)
    for z in range(centre[Z] - radius, centre[Z] + radius + 1):
        for x in range(centre[X] - radius, centre[X] + radius + 1):
            offset = (x + 0.5 - eye[X], y + 0.5 - eye[Y], z + 0.5 - eye[Z])
            depth = _along(offset, camera.forward)
            if not 0.0 < depth * width < _WIDEST_PIXEL:
                continue
            scale = 1.0 / (depth * width * width)
            row = SIZE / 2 + _along(offset, camera.down) * scale
            column = SIZE / 2 + _along(offset, camera.right) * scale
            in_view = 0.0 <= row < SIZE and 0.0 <= column < SIZE
            if in_view and world.picture.depth[int(row) * SIZE + int(column)] > depth:
                block = block_at(world.terrain, x, y, z)  # water and torches show, though they hide nothing
                remember(mind.memory, (x, y, z), block if is_open(block) else Block.AIR.value)


@kernel
def _see_crosshair(mind: Mind, world: World) -> None:
    player, crosshair, target = world.player, mind.crosshair, target_of(world.player, world.terrain)
    # What was under the crosshair is gone if the line of sight now passes through its place.
    x, y, z = middle_of(cell_at(crosshair.cell))
    low, high = (x - 0.499, y - 0.499, z - 0.499), (x + 0.499, y + 0.499, z + 0.499)
    entered = enter_box(eye_of(player), facing(player.yaw, player.pitch), low, high)[0]
    if is_solid(crosshair.block) and entered < min(target.distance, REACH):
        remember(mind.memory, cell_at(crosshair.cell), Block.AIR)
    if target.block != Block.AIR:
        _glimpse(mind, target.cell, target.block)
    crosshair.block = recall(mind.memory, target.cell) if target.block != Block.AIR else Block.AIR.value
    crosshair.distance = target.distance
    mark(crosshair.cell, target.cell)
    mark(crosshair.beside, target.beside)


@kernel
def _feel_footing(mind: Mind, player: Player) -> None:
    """Someone whose middle is out over an edge stands in the cell before it."""
    body, memory = player.body, mind.memory
    cell, y = cell_holding(raised(body, 0.0)), math.floor(body.position[Y])
    for z in cells_spanned(body, Z, 0.0):
        for x in cells_spanned(body, X, 0.0):
            floor, other = recall(memory, above(cell, -1)), recall(memory, (x, y - 1, z))
            hangs_over = is_open(floor) or floor == Block.LAVA
            if body.on_ground and hangs_over and not is_open(other) and other != Block.LAVA:
                cell = (x, y, z)
    mark(mind.footing, cell)
    if mind.swimming and not is_open(recall(memory, cell)):
        remember(memory, cell, Block.WATER)
    elif not mind.swimming:
        mark(mind.shore, cell)
