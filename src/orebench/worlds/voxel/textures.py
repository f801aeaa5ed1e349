"""The table of textures, and the few brushes that make them from noise and `artwork`."""

import hashlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel import artwork
from orebench.worlds.voxel.atlas import FACES, LOOKS, TEXELS
from orebench.worlds.voxel.blocks import BLOCK_COUNT, Block
from orebench.worlds.voxel.items import Item

type Colour = tuple[int, int, int]
type Texture = NDArray[np.int64]  # [row, column, channel]

SKY, HAZE = (132, 170, 255), (186, 210, 255)
_ORES = {
    Block.COAL_ORE: (34, 34, 36),
    Block.IRON_ORE: (216, 168, 134),
    Block.GOLD_ORE: (250, 220, 50),
    Block.LAPIS_ORE: (30, 70, 190),
    Block.REDSTONE_ORE: (220, 16, 16),
    Block.DIAMOND_ORE: (84, 232, 236),
}
# Other dropped items look like the block of their name, and a log like oak.
_LOOSE_ITEMS = {
    Item.APPLE: (206, 36, 40),
    Item.COAL: _ORES[Block.COAL_ORE],
    Item.DIAMOND: _ORES[Block.DIAMOND_ORE],
    Item.FLINT: (58, 58, 64),
    Item.LAPIS: _ORES[Block.LAPIS_ORE],
    Item.REDSTONE: _ORES[Block.REDSTONE_ORE],
    Item.SAPLING: (70, 140, 44),
}
_ROWS, _COLUMNS = np.indices((TEXELS, TEXELS))


class _Brushes:
    def __init__(self, seed: bytes) -> None:
        self._seed, self._draws = seed, 0

    def noise(self, tall: int = 1, wide: int = 1) -> NDArray[np.int64]:
        """Numbers from 0 to 255, in patches of this size that do not line up."""
        self._draws += 1
        digest = hashlib.shake_128(self._seed + self._draws.to_bytes(2)).digest(TEXELS**2)
        values = np.frombuffer(digest, np.uint8).reshape(TEXELS, TEXELS).astype(np.int64)
        rows = (_ROWS + values[0, _COLUMNS // wide] * (tall > wide)) % TEXELS
        columns = (_COLUMNS + values[_ROWS // tall, 0] * (wide >= tall)) % TEXELS
        return np.asarray(values[rows // tall, columns // wide])

    def mottled(self, colour: Colour, percent: int, tall: int = 1, wide: int = 1) -> Texture:
        """A colour in five shades, up to this much lighter and darker."""
        shades = (2 * self.noise(tall, wide) + self.noise()) * 7 // 768
        return _shaded(np.array(colour), 100 + percent * (shades.clip(1, 5) - 3) // 2)

    def flecked(
        self, texture: Texture, colour: Colour, percent: int, tall: int = 1, wide: int = 1
    ) -> Texture:
        return np.where(self.noise(tall, wide)[..., None] * 100 < percent * 256, colour, texture)

    def cobbled(self, colour: Colour) -> Texture:
        """Rounded stones in dark mortar: each texel belongs to the nearest of some scattered points."""
        jitter = self.noise()[:2, :9] % 4
        points = np.indices((3, 3)).reshape(2, 9) * 5 + jitter + [[0] * 9, [0, 0, 0, 3, 3, 3, 0, 0, 0]]
        apart = np.abs(np.stack([_ROWS, _COLUMNS])[..., None] - points[:, None, None] % TEXELS)
        nearest = np.sort((np.minimum(apart, TEXELS - apart) ** 2).sum(axis=0))
        light = np.where(nearest[..., 1] - nearest[..., 0] < 4, 62, 122 - 3 * nearest[..., 0])
        return _shaded(self.mottled(colour, 8), light)

    def rings(self, wood: Colour, bark: Texture) -> Texture:
        ring = np.maximum(np.abs(2 * _ROWS - TEXELS + 1), np.abs(2 * _COLUMNS - TEXELS + 1)) // 2
        inside = _shaded(self.mottled(wood, 4), np.where(ring % 2, 82, 100))
        return np.where(ring[..., None] == TEXELS // 2 - 1, bark, inside)


def _shaded(colours: NDArray[np.int64], percent: NDArray[np.int64]) -> Texture:
    return np.clip(colours * percent[..., None] // 100, 0, 255)


def _marks(drawing: str) -> NDArray[np.str_]:
    return np.array([list(line) for line in drawing.split()])


def _inked(texture: Texture, marks: NDArray[np.str_], inks: Mapping[str, Colour | Texture]) -> Texture:
    for mark, ink in inks.items():
        texture = np.where(marks[..., None] == mark, ink, texture)
    return texture


def _block_faces(brush: _Brushes) -> dict[Block, Texture | tuple[Texture, Texture, Texture]]:
    """One texture for a whole block, or its top, side and bottom."""

    def drawn(under: Texture, drawing: str) -> Texture:
        return _inked(under, _marks(drawing), artwork.INKS)

    def log(bark: Texture, wood: Colour) -> tuple[Texture, Texture, Texture]:
        return brush.rings(wood, bark), bark, brush.rings(wood, bark)

    def ore(colour: Colour) -> Texture:
        flecks = np.roll(_marks(artwork.ORE), brush.noise()[0, 0], axis=1)
        base = np.array(colour)
        return _inked(stone, flecks, {"o": base, "+": (2 * base + 255) // 3, "-": base * 2 // 3})

    stone = brush.mottled((126, 126, 126), 14, wide=3)
    dirt = brush.flecked(brush.mottled((134, 96, 66), 26), (128, 124, 120), 2)
    turf = brush.mottled((88, 142, 58), 14)
    fringe = 2 + brush.noise()[0] % 3 > _ROWS
    boards = _shaded(brush.mottled((176, 140, 86), 9, wide=4), np.where(_ROWS % 4 == 3, 70, 100))
    masonry = brush.cobbled((112, 112, 112))
    flame = brush.mottled(artwork.INKS["y"], 4)
    return {
        Block.TORCH: (flame, drawn(flame, artwork.TORCH_SIDE), boards),
        Block.BEDROCK: brush.mottled((84, 84, 84), 70, wide=3),
        Block.STONE: stone,
        Block.GRANITE: brush.flecked(brush.mottled((150, 104, 86), 18), (186, 142, 126), 8),
        Block.DIORITE: brush.flecked(brush.mottled((196, 196, 198), 12), (128, 128, 132), 20),
        Block.ANDESITE: brush.flecked(brush.mottled((132, 134, 134), 14, 2, 2), (164, 166, 162), 8),
        Block.COBBLESTONE: brush.cobbled((132, 132, 132)),
        Block.DIRT: dirt,
        Block.GRASS: (turf, np.where(fringe[..., None], turf, dirt), dirt),
        Block.GRAVEL: brush.flecked(brush.mottled((130, 124, 122), 28, 2, 2), (156, 136, 124), 12),
        Block.OAK_LOG: log(brush.mottled((106, 82, 48), 38, tall=5), (180, 144, 88)),
        Block.BIRCH_LOG: log(
            brush.flecked(brush.mottled((222, 220, 212), 6), (50, 48, 42), 14, 1, 3), (204, 184, 128)
        ),
        Block.OAK_LEAVES: brush.flecked(brush.mottled((50, 102, 28), 30), (12, 26, 8), 26),
        Block.BIRCH_LEAVES: brush.flecked(brush.mottled((80, 112, 52), 26), (20, 32, 14), 26),
        **{block: ore(colour) for block, colour in _ORES.items()},
        Block.CRAFTING_TABLE: (drawn(boards, artwork.TABLE_TOP), drawn(boards, artwork.TABLE_SIDE), boards),
        Block.FURNACE: (masonry, drawn(masonry, artwork.FURNACE_SIDE), masonry),
    }


def draw_textures(seed: bytes) -> NDArray[np.int64]:
    """Every block and dropped item: [look, face, row, column, channel]."""
    brush = _Brushes(seed)
    textures = np.zeros((LOOKS, FACES, TEXELS, TEXELS, 3), np.int64)
    for block, faces in _block_faces(brush).items():
        textures[block] = faces
    for item in Item:
        textures[BLOCK_COUNT + item] = textures[Block.__members__.get(item.name, Block.OAK_LOG)]
    for item, colour in _LOOSE_ITEMS.items():
        textures[BLOCK_COUNT + item] = brush.mottled(colour, 20, 2, 2)
    return textures


def draw_cracks() -> NDArray[np.uint8]:
    marks = _marks(artwork.CRACKS)
    return np.where(marks == ".", "99", marks).astype(np.uint8)
