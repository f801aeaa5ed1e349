"""What each pixel of a view shows. An observation is one picture, and a larger image is made of several."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.records import Record
from orebench.worlds.voxel.terrain.window import Cell
from orebench.worlds.voxel.view.camera import Camera

SIZE = 64
PIXELS = SIZE * SIZE
TOP_BYTE = 24
LOW_BYTES = 2**TOP_BYTE - 1


class Picture(Record):
    """The blocks in view, without what is drawn over them."""

    viewpoint: Annotated[NDArray[np.float64], 8]  # all that it depends on, when it was taken
    colour: Annotated[NDArray[np.uint32], PIXELS]  # red, green, blue and the block, from the lowest byte up
    surface: Annotated[NDArray[np.uint32], PIXELS]  # `pack_offset` of the cell, then the texel
    depth: Annotated[NDArray[np.float32], PIXELS]  # the time at which the ray stopped


@kernel
def discard(picture: Picture) -> None:
    picture.viewpoint[0] = math.nan


@kernel
def pack_offset(x: int, y: int, z: int) -> int:
    """A cell's position relative to the eye's, in three bytes."""
    return (x + 128) | (y + 128) << 8 | (z + 128) << 16


@kernel
def cell_shown(camera: Camera, surface: int) -> Cell:
    x, y, z = (surface & 0xFF) - 128, (surface >> 8 & 0xFF) - 128, (surface >> 16 & 0xFF) - 128
    return camera.cell[0] + x, camera.cell[1] + y, camera.cell[2] + z
