"""The textures of a world, packed for the renderer."""

from typing import Annotated

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import narrow
from orebench.worlds.records import Record
from orebench.worlds.voxel.blocks import BLOCK_COUNT
from orebench.worlds.voxel.items import ITEM_COUNT

TEXELS = 16  # along a texture's side
TOP, SIDE, BOTTOM = range(3)
FACES = 3
FACE_TEXELS = 2 * TEXELS * TEXELS  # the right half is the texture, and the left has ever smaller copies
LOOKS = BLOCK_COUNT + ITEM_COUNT  # blocks, then dropped items


class Atlas(Record):
    """Colours are words: red, green, blue and what the texture belongs to, from the lowest byte up."""

    sky: np.uint32
    haze: np.uint32
    cracks: Annotated[NDArray[np.uint8], TEXELS * TEXELS]  # the tenth of a break at which each texel cracks
    texels: Annotated[NDArray[np.uint32], LOOKS * FACES * FACE_TEXELS]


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


def pack_textures(textures: NDArray[np.int64]) -> NDArray[np.int64]:
    """Lay out textures of shape (looks, faces, rows, columns, 3) as `texel_index` expects."""
    packed = np.zeros((LOOKS, FACES, TEXELS, 2 * TEXELS), np.int64)
    for halvings in range(TEXELS.bit_length()):
        side, merged = TEXELS >> halvings, 1 << halvings
        smaller = textures.reshape(LOOKS, FACES, side, merged, side, merged, 3).sum(axis=(3, 5)) // merged**2
        packed[:, :, :side, side : 2 * side] = pack_colours(smaller)
    return (packed | np.arange(LOOKS)[:, None, None, None] << 24).ravel()
