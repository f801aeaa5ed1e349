"""The player's view, as an observation or at any size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.records import Record
from orebench.worlds.voxel.episode import clock_of
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.state import Rules, World
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.window import block_at
from orebench.worlds.voxel.view.atmosphere import SKY_MOVES_EVERY, atmosphere_at
from orebench.worlds.voxel.view.boxes import Canvas
from orebench.worlds.voxel.view.camera import FIELD_OF_VIEW, Camera, aim_camera, shifted
from orebench.worlds.voxel.view.horizon import horizon_of
from orebench.worlds.voxel.view.overlays import compose
from orebench.worlds.voxel.view.picture import PIXELS, SIZE, Picture, discard
from orebench.worlds.voxel.view.rays import TILE_ROWS, Tile, cast
from orebench.worlds.voxel.view.shading import Paint, shade

_UNDERWATER_ZOOM = 6 / 7


class Scratch(Record):
    """A thread's working memory. Nothing in it outlives a call."""

    draft: Draft
    tile: Tile
    paint: Paint
    canvas: Canvas
    picture: Picture


@kernel
def camera_of(world: World, size: int) -> Camera:
    player, eye = world.player, eye_of(world.player)
    zoom = player.zoom * (
        _UNDERWATER_ZOOM if block_at(world.terrain, *cell_holding(eye)) == Block.WATER else 1.0
    )
    return aim_camera(eye, player.yaw, player.pitch, FIELD_OF_VIEW * zoom, size)


@kernel
def _is_stale(picture: Picture, world: World) -> bool:
    """Whether the eye, the blocks or the sky have changed. The picture then counts as taken anew."""
    player, stale = world.player, False
    changes, moment = float(world.terrain.changes), float(world.tick // SKY_MOVES_EVERY)
    x, y, z = eye_of(player)
    for index, value in enumerate((x, y, z, player.yaw, player.pitch, player.zoom, changes, moment)):
        stale |= picture.viewpoint[index] != value
        picture.viewpoint[index] = value
    return stale


@kernel
def _draw(
    world: World,
    rules: Rules,
    scratch: Scratch,
    camera: Camera,
    picture: Picture,
    observed: bool,
    rgb: NDArray[np.uint8],
) -> None:
    terrain, atlas, draft = world.terrain, rules.atlas, scratch.draft
    atmosphere = atmosphere_at(terrain, atlas, eye_of(world.player), world.tick, clock_of(world, rules))
    if _is_stale(picture, world):
        horizon = horizon_of(terrain, camera, atmosphere.medium)
        for row in range(0, SIZE, TILE_ROWS):
            tile_camera = shifted(camera, row, 0)
            cast(scratch.tile, tile_camera, horizon, terrain, draft)
            shade(
                scratch.tile,
                tile_camera,
                atmosphere,
                scratch.paint,
                atlas,
                terrain,
                draft,
                picture,
                row * SIZE,
            )
    compose(scratch.canvas, picture, world, camera, atmosphere, atlas, draft, observed)
    flat = rgb.flat
    for pixel in range(PIXELS):
        colour = word(scratch.canvas.colour[pixel])
        flat[3 * pixel], flat[3 * pixel + 1], flat[3 * pixel + 2] = colour, colour >> 8, colour >> 16


@kernel
def observe(world: World, rules: Rules, scratch: Scratch, rgb: NDArray[np.uint8]) -> None:
    """Fill an array with the observed view. While the eye is still, the last picture serves again."""
    _draw(world, rules, scratch, camera_of(world, SIZE), world.picture, True, rgb)


@kernel
def render_panels(
    worlds: NDArray[Any],
    row: int,
    rules: NDArray[Any],
    scratches: NDArray[Any],
    size: int,
    panels: NDArray[np.uint8],
) -> None:
    """Fill a grid of pictures with a view of any size."""
    world, scratch = worlds[row], scratches[0]
    for down in range(panels.shape[0]):
        for across in range(panels.shape[1]):
            discard(scratch.picture)
            camera = shifted(camera_of(world, size), down * SIZE, across * SIZE)
            _draw(world, rules[0], scratch, camera, scratch.picture, False, panels[down, across])
