"""The table of textures, and the few brushes that make them from noise and `artwork`."""

import hashlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import SKIN_COUNT, Breed, Skin
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.view import artwork
from orebench.worlds.voxel.view.atlas import BOTTOM, CLOUD_SIDE, FACES, FIRST_ITEM, FIRST_SKIN, LOOKS, TEXELS

type Colour = tuple[int, int, int]
type Texture = NDArray[np.int64]  # [row, column, channel]

SKY, HAZE, WATER, LAVA = (132, 170, 255), (186, 210, 255), (44, 66, 226), (226, 92, 14)
_CLOUD, _CLOUD_COVER = (200, 200, 206), 0.27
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
    Item.BONE: (230, 226, 206),
    Item.GUNPOWDER: (92, 92, 92),
    Item.MEAT: (226, 110, 110),
    Item.ROTTEN_FLESH: (150, 84, 44),
    Item.STRING: (236, 236, 236),
}
# The colours of the head, the body and the limbs, and the face.
_SKINS = {
    Breed.PIG: ((238, 164, 162), (232, 150, 150), (214, 134, 134), artwork.SNOUT),
    Breed.COW: ((74, 56, 40), (82, 66, 52), (62, 48, 36), artwork.SNOUT),
    Breed.SHEEP: ((196, 168, 144), (230, 230, 230), (206, 196, 186), artwork.SNOUT),
    Breed.CHICKEN: ((240, 240, 240), (228, 228, 228), (214, 184, 80), artwork.BEAK),
    Breed.ZOMBIE: ((78, 122, 60), (14, 160, 160), (66, 58, 150), artwork.STARE),
    Breed.SKELETON: ((190, 190, 190), (132, 132, 132), (180, 180, 180), artwork.STARE),
    Breed.CREEPER: ((94, 184, 84), (84, 170, 76), (70, 146, 64), artwork.STARE),
    Breed.SPIDER: ((62, 52, 44), (46, 38, 32), (38, 32, 28), artwork.MANY_EYES),
}
_ROWS, _COLUMNS = np.indices((TEXELS, TEXELS))
_RIM = (_ROWS % (TEXELS - 1) == 0) | (_COLUMNS % (TEXELS - 1) == 0)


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
    turf, cold_turf = brush.mottled((76, 118, 52), 14), brush.mottled((78, 108, 76), 14)
    sand = brush.mottled((218, 208, 160), 6)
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
        Block.COLD_GRASS: (cold_turf, np.where(fringe[..., None], cold_turf, dirt), dirt),
        Block.SAND: sand,
        Block.SANDSTONE: (sand, brush.mottled((212, 202, 152), 12, wide=8), sand),
        Block.OBSIDIAN: brush.flecked(brush.mottled((20, 16, 30), 30), (62, 44, 92), 10, 1, 2),
        Block.LAVA: brush.flecked(brush.mottled(LAVA, 10, 2, 2), (250, 160, 40), 14, 2, 2),
        Block.DIAMOND_BLOCK: _shaded(brush.mottled((110, 226, 220), 8, 4, 4), np.where(_RIM, 76, 100)),
        Block.GRAVEL: brush.flecked(brush.mottled((130, 124, 122), 28, 2, 2), (156, 136, 124), 12),
        Block.OAK_LOG: log(brush.mottled((106, 82, 48), 38, tall=5), (180, 144, 88)),
        Block.BIRCH_LOG: log(
            brush.flecked(brush.mottled((222, 220, 212), 6), (50, 48, 42), 14, 1, 3), (204, 184, 128)
        ),
        Block.SPRUCE_LOG: log(brush.mottled((58, 38, 18), 38, tall=5), (116, 88, 52)),
        Block.OAK_LEAVES: brush.flecked(brush.mottled((44, 84, 24), 30), (6, 12, 4), 34),
        Block.BIRCH_LEAVES: brush.flecked(brush.mottled((68, 90, 46), 26), (8, 14, 6), 34),
        Block.SPRUCE_LEAVES: brush.flecked(brush.mottled((46, 74, 46), 26), (6, 12, 6), 36),
        **{block: ore(colour) for block, colour in _ORES.items()},
        Block.CRAFTING_TABLE: (drawn(boards, artwork.TABLE_TOP), drawn(boards, artwork.TABLE_SIDE), boards),
        Block.FURNACE: (masonry, drawn(masonry, artwork.FURNACE_SIDE), masonry),
    }


def draw_textures(seed: bytes) -> NDArray[np.int64]:
    """Every block, dropped item and skin: [look, face, row, column, channel]."""
    brush = _Brushes(seed)
    textures = np.zeros((LOOKS, FACES, TEXELS, TEXELS, 3), np.int64)
    for block, faces in _block_faces(brush).items():
        textures[block] = faces
    for item in Item:
        textures[FIRST_ITEM + item] = textures[Block.__members__.get(item.name, Block.OAK_LOG)]
    for item, colour in _LOOSE_ITEMS.items():
        textures[FIRST_ITEM + item] = brush.mottled(colour, 20, 2, 2)
    for breed, (*colours, face) in _SKINS.items():
        first = FIRST_SKIN + breed * SKIN_COUNT
        for skin, colour in zip(Skin, colours, strict=True):
            textures[first + skin] = brush.mottled(colour, 14, 2, 2)
        marks = _marks(face).repeat(2, axis=0).repeat(2, axis=1)
        textures[first, BOTTOM] = _inked(textures[first, BOTTOM], marks, artwork.INKS)
    return textures


def draw_clouds() -> NDArray[np.int64]:
    """A map that wraps around: [row, column, channel]."""
    digest = hashlib.shake_128(b"clouds").digest(CLOUD_SIDE**2)
    noise = np.frombuffer(digest, np.uint8).reshape(CLOUD_SIDE, CLOUD_SIDE).astype(np.int64)
    for axis in (0, 1, 0, 1):
        noise = noise + np.roll(noise, 1, axis)
    threshold = np.sort(noise, axis=None)[int(_CLOUD_COVER * noise.size)]
    return np.where(noise[..., None] < threshold, _CLOUD, 0)


def draw_cracks() -> NDArray[np.uint8]:
    marks = _marks(artwork.CRACKS)
    return np.where(marks == ".", "99", marks).astype(np.uint8)
