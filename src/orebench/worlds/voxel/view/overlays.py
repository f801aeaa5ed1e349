"""What is drawn over the blocks: cracks, creatures, dropped items, falling blocks, arrows and torches."""

from typing import NamedTuple

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, length, sine, word
from orebench.worlds.voxel.physics.bodies import Body, raised
from orebench.worlds.voxel.physics.crosshair import torch_box
from orebench.worlds.voxel.state import Creature, Digging, World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import BREEDS, SKIN_COUNT, Attack
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import NO_EDIT, cell_of, latest_edit
from orebench.worlds.voxel.terrain.light import light_at
from orebench.worlds.voxel.terrain.window import ACTIVE_WITHIN, CHUNK, Point, Terrain, X, Y, Z
from orebench.worlds.voxel.view.atlas import FIRST_ITEM, FIRST_SKIN, Atlas
from orebench.worlds.voxel.view.atmosphere import UNDERWATER_RANGE, Atmosphere
from orebench.worlds.voxel.view.boxes import Box, Canvas, draw_box, from_eye, may_show
from orebench.worlds.voxel.view.camera import Camera
from orebench.worlds.voxel.view.colours import ONE, dimmed, lit_by, packed, unpacked
from orebench.worlds.voxel.view.lightmap import LIGHTMAP
from orebench.worlds.voxel.view.picture import LOW_BYTES, PIXELS, SIZE, TOP_BYTE, Picture, pack_offset

_CRACK_LIGHT = float32(0.35)
_HOVER = 0.1  # a dropped item floats this far above where it lies
_WOUND, _FLAMES = 0x6060FF, 0x40A0FF  # the light on a creature that was just hit, or is burning
_SWELLING = 0.3  # of a creeper about to explode
_TORCH_RINGS = 2


class Scene(NamedTuple):
    camera: Camera
    dusk: int
    range: float


@kernel
def compose(
    canvas: Canvas,
    picture: Picture,
    world: World,
    camera: Camera,
    atmosphere: Atmosphere,
    atlas: Atlas,
    draft: Draft,
    observed: bool,
) -> None:
    """Draw a picture and all that goes over it. Only an observation decides what counts as seen."""
    for pixel in range(PIXELS):
        canvas.colour[pixel], canvas.depth[pixel] = picture.colour[pixel], picture.depth[pixel]
    terrain, medium = world.terrain, atmosphere.medium
    visibility = (
        0.0 if medium == Block.LAVA else UNDERWATER_RANGE / 2 if medium == Block.WATER else ACTIVE_WITHIN
    )
    scene = Scene(camera, atmosphere.dusk, visibility)
    if world.player.digging.progress > 0.0 and visibility:
        _draw_cracks(canvas, picture, world.player.digging, camera, atlas)
    for index in range(world.creature_count):
        creature = world.creatures[index]
        drawn = _draw_creature(canvas, scene, atlas, terrain, draft, creature)
        creature.in_view = drawn if observed else creature.in_view
    for index in range(world.drop_count):
        drop = world.drops[index]
        drawn = _draw_body(canvas, scene, atlas, terrain, draft, drop.body, _HOVER, FIRST_ITEM + drop.item)
        drop.in_view = drawn if observed else drop.in_view
    for index in range(world.falling_count):
        falling = world.falling[index]
        _draw_body(canvas, scene, atlas, terrain, draft, falling.body, 0.0, falling.block)
    for index in range(world.arrow_count):
        _draw_body(
            canvas, scene, atlas, terrain, draft, world.arrows[index], 0.0, FIRST_ITEM + Item.STICK.value
        )
    if terrain.has_torches:
        _draw_torches(canvas, scene, atlas, terrain, draft)


@kernel
def _draw_cracks(canvas: Canvas, picture: Picture, digging: Digging, camera: Camera, atlas: Atlas) -> None:
    cell, eye = digging.cell, camera.cell
    target = pack_offset(cell[X] - eye[X], cell[Y] - eye[Y], cell[Z] - eye[Z])
    tenths = int(digging.progress * 10)
    for first in range(0, PIXELS, SIZE):
        surfaces, colours = picture.surface[first:], canvas.colour[first:]
        on_target = False
        for pixel in range(SIZE):
            on_target |= surfaces[pixel] & LOW_BYTES == target
        for pixel in range(SIZE if on_target else 0):
            surface, colour = word(surfaces[pixel]), word(colours[pixel])
            cracked = (surface & LOW_BYTES == target) & (atlas.cracks[surface >> TOP_BYTE] <= tenths)
            colours[pixel] = packed(dimmed(unpacked(colour), _CRACK_LIGHT)) if cracked else colour


@kernel
def _light_on(
    canvas: Canvas, scene: Scene, terrain: Terrain, draft: Draft, middle: Point, half: Point
) -> int:
    """The colour of the light on an upright box, or zero if none of it can show."""
    box = Box(from_eye(scene.camera, middle), half, 0.0, 1.0)
    if length(*box.middle) >= scene.range or not may_show(canvas, scene.camera, box):
        return 0
    return word(LIGHTMAP[scene.dusk, light_at(terrain, draft, middle)])


@kernel
def _draw_upright(
    canvas: Canvas,
    scene: Scene,
    atlas: Atlas,
    terrain: Terrain,
    draft: Draft,
    middle: Point,
    half: Point,
    look: int,
) -> bool:
    light, box = (
        _light_on(canvas, scene, terrain, draft, middle, half),
        Box(from_eye(scene.camera, middle), half, 0.0, 1.0),
    )
    return light != 0 and draw_box(canvas, scene.camera, atlas, box, look, light, False)


@kernel
def _draw_body(
    canvas: Canvas,
    scene: Scene,
    atlas: Atlas,
    terrain: Terrain,
    draft: Draft,
    body: Body,
    lift: float,
    look: int,
) -> bool:
    half = (body.half_width, body.height / 2, body.half_width)
    return _draw_upright(canvas, scene, atlas, terrain, draft, raised(body, half[Y] + lift), half, look)


@kernel
def _draw_torches(canvas: Canvas, scene: Scene, atlas: Atlas, terrain: Terrain, draft: Draft) -> None:
    for chunk_x in range(terrain.centre_x - _TORCH_RINGS, terrain.centre_x + _TORCH_RINGS + 1):
        for chunk_z in range(terrain.centre_z - _TORCH_RINGS, terrain.centre_z + _TORCH_RINGS + 1):
            index = latest_edit(terrain, chunk_x * CHUNK, chunk_z * CHUNK)
            while index != NO_EDIT:
                edit = terrain.edits[index]
                if edit.block == Block.TORCH:
                    low, high = torch_box(*cell_of(edit))
                    half = ((high[X] - low[X]) / 2, (high[Y] - low[Y]) / 2, (high[Z] - low[Z]) / 2)
                    middle = (low[X] + half[X], low[Y] + half[Y], low[Z] + half[Z])
                    _draw_upright(canvas, scene, atlas, terrain, draft, middle, half, Block.TORCH)
                index = word(edit.earlier)


@kernel
def _draw_creature(
    canvas: Canvas, scene: Scene, atlas: Atlas, terrain: Terrain, draft: Draft, creature: Creature
) -> bool:
    body, rule = creature.body, BREEDS[creature.breed]
    # Heads, arms and legs stick out of the box that a creature moves with.
    bounds = (rule.width + 0.3, body.height / 2 + 0.4, rule.width + 0.3)
    light = _light_on(canvas, scene, terrain, draft, raised(body, body.height / 2), bounds)
    if not light:
        return False
    if creature.vitals.immunity or creature.vitals.burning:
        light = (
            packed(lit_by(unpacked(light), unpacked(_WOUND), ONE)) if creature.vitals.immunity else _FLAMES
        )
    swell = 1.0 + _SWELLING * creature.windup / rule.attack_every if rule.attack == Attack.EXPLODE else 1.0
    (x, y, z), shown = from_eye(scene.camera, raised(body, 0.0)), False
    turn_sine, turn_cosine = sine(creature.yaw), cosine(creature.yaw)
    for index in range(rule.part_count):
        part = rule.parts[index]
        at, size = part.middle, part.size
        middle = (
            x + at[X] * turn_cosine - at[Z] * turn_sine,
            y + at[Y],
            z + at[X] * turn_sine + at[Z] * turn_cosine,
        )
        box = Box(middle, (swell * size[X] / 2, size[Y] / 2, swell * size[Z] / 2), turn_sine, turn_cosine)
        look = FIRST_SKIN + creature.breed * SKIN_COUNT + part.skin
        shown |= draw_box(canvas, scene.camera, atlas, box, look, light, index == 0)
    return shown
