"""The player's view, as an observation or at any size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.records import Record
from orebench.worlds.voxel.atlas import Atlas
from orebench.worlds.voxel.camera import FIELD_OF_VIEW, Camera, aim_camera, shifted
from orebench.worlds.voxel.draft import Draft
from orebench.worlds.voxel.movement import eye_of
from orebench.worlds.voxel.overlays import Canvas, compose
from orebench.worlds.voxel.picture import PIXELS, SIZE, Picture
from orebench.worlds.voxel.rays import TILE_ROWS, Tile, cast
from orebench.worlds.voxel.shading import Paint, shade
from orebench.worlds.voxel.state import Player, World
from orebench.worlds.voxel.window import Terrain


class Scratch(Record):
    """A thread's working memory. Nothing in it outlives a call."""

    draft: Draft
    tile: Tile
    paint: Paint
    canvas: Canvas
    picture: Picture


@kernel
def camera_of(player: Player, size: int) -> Camera:
    return aim_camera(eye_of(player), player.yaw, player.pitch, FIELD_OF_VIEW * player.zoom, size)


@kernel
def _take_picture(picture: Picture, terrain: Terrain, camera: Camera, atlas: Atlas, scratch: Scratch) -> None:
    for row in range(0, SIZE, TILE_ROWS):
        tile_camera = shifted(camera, row, 0)
        cast(scratch.tile, tile_camera, terrain, scratch.draft)
        shade(scratch.tile, tile_camera, scratch.paint, atlas, picture, row * SIZE)


@kernel
def _view_changed(world: World) -> bool:
    player, changed = world.player, False
    x, y, z = eye_of(player)
    for index, value in enumerate(
        (x, y, z, player.yaw, player.pitch, player.zoom, float(world.terrain.edit_count))
    ):
        changed |= world.viewpoint[index] != value
        world.viewpoint[index] = value
    return changed


@kernel
def _store_rgb(canvas: Canvas, rgb: NDArray[np.uint8]) -> None:
    for pixel in range(PIXELS):
        colour = word(canvas.colour[pixel])
        rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2] = colour, colour >> 8, colour >> 16


@kernel
def observe(world: World, atlas: Atlas, scratch: Scratch, rgb: NDArray[np.uint8]) -> None:
    """Fill a flat array with the observed view. While the eye is still, the last picture serves again."""
    camera = camera_of(world.player, SIZE)
    if _view_changed(world):
        _take_picture(world.picture, world.terrain, camera, atlas, scratch)
    compose(scratch.canvas, world.picture, world, camera, atlas, scratch.draft, True)
    _store_rgb(scratch.canvas, rgb)


@kernel
def render_panels(
    worlds: NDArray[Any],
    row: int,
    rules: NDArray[Any],
    scratches: NDArray[Any],
    size: int,
    panels: NDArray[np.uint8],
) -> None:
    """Fill a grid of flat pictures with a view of any size."""
    world, atlas, scratch = worlds[row], rules[0].atlas, scratches[0]
    for down in range(panels.shape[0]):
        for across in range(panels.shape[1]):
            camera = shifted(camera_of(world.player, size), down * SIZE, across * SIZE)
            _take_picture(scratch.picture, world.terrain, camera, atlas, scratch)
            compose(scratch.canvas, scratch.picture, world, camera, atlas, scratch.draft, False)
            _store_rgb(scratch.canvas, panels[down, across])
