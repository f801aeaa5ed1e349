"""The textures of a world, packed for the renderer."""

from typing import Annotated

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.blocks import BLOCK_COUNT, Block
from orebench.worlds.voxel.tables.breeds import SKIN_COUNT, Breed
from orebench.worlds.voxel.tables.items import ITEM_COUNT
from orebench.worlds.voxel.view.colours import ONE, ZERO

TEXELS = 16  # along a texture's side
TOP, SIDE, BOTTOM = range(3)
FACES = 3
FACE_TEXELS = 2 * TEXELS * TEXELS  # the right half is the texture, and the left has ever smaller copies
FIRST_ITEM = BLOCK_COUNT  # the looks are blocks, then dropped items, then each breed's skins
FIRST_SKIN = FIRST_ITEM + ITEM_COUNT
LOOKS = FIRST_SKIN + len(Breed) * SKIN_COUNT
CLOUD_SIDE = 32  # the sky's place holds a map of the clouds, which is black in the gaps


class Atlas(Record):
    """Colours are words: red, green, blue and what the texture belongs to, from the lowest byte up."""

    sky: np.uint32
    haze: np.uint32
    water: np.uint32
    lava: np.uint32
    cracks: Annotated[NDArray[np.uint8], TEXELS * TEXELS]  # the tenth of a break at which each texel cracks
    texels: Annotated[NDArray[np.uint32], LOOKS * FACES * FACE_TEXELS]


@kernel
def face_seen(by_y: bool, dy: float32) -> int:
    return (BOTTOM if dy >= ZERO else TOP) if by_y else SIDE


@kernel
def face_light(by_x: bool, by_y: bool, dy: float32) -> float32:
    """The brightness of the face that a ray enters along x, y or else z."""
    lying = float32(0.5) if dy >= ZERO else ONE
    return lying if by_y else float32(0.6) if by_x else float32(0.8)


@kernel
def texel_at(by_x: bool, by_y: bool, x: float32, y: float32, z: float32) -> tuple[int, int]:
    """The row and column of the texel at a point on a face, which is measured in blocks."""
    down, across = (z if by_y else -y) * float32(TEXELS), (z if by_x else x) * float32(TEXELS)
    return narrow(np.floor(down)) & TEXELS - 1, narrow(np.floor(across)) & TEXELS - 1


@kernel
def texel_index(row: int, column: int, blur: float32) -> int:
    """Where a face keeps a texel, in the copy that suits a pixel `blur` texels wide."""
    shrink = float32(1)
    for width in (2, 4, 8, 16):
        shrink = float32(1 / width) if blur > float32(width) else shrink
    return narrow(float32(narrow(row)) * shrink) * 2 * TEXELS + narrow(
        float32(narrow(column + TEXELS)) * shrink
    )


def pack_colours(colours: NDArray[np.int64]) -> NDArray[np.int64]:
    return colours[..., 0] | colours[..., 1] << 8 | colours[..., 2] << 16


def pack_textures(textures: NDArray[np.int64], clouds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Lay out textures of shape (looks, faces, rows, columns, 3) as `texel_index` expects."""
    packed = np.zeros((LOOKS, FACES, TEXELS, 2 * TEXELS), np.int64)
    for halvings in range(TEXELS.bit_length()):
        side, merged = TEXELS >> halvings, 1 << halvings
        smaller = textures.reshape(LOOKS, FACES, side, merged, side, merged, 3).sum(axis=(3, 5)) // merged**2
        packed[:, :, :side, side : 2 * side] = pack_colours(smaller)
    packed[Block.SKY].reshape(-1)[: CLOUD_SIDE**2] = pack_colours(clouds).ravel()
    return (packed | np.arange(LOOKS)[:, None, None, None] << 24).ravel()
