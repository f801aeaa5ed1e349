"""The tables of biomes and of their trees, with Minecraft 1.11's numbers."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.blocks import Block

CROWN_LAYERS = 7
MOST_TREE_TRIES = 11


class Land(IntEnum):
    """What a task's whole world is like."""

    MIXED = 0
    ALL_FOREST = auto()  # with no water and no caves
    ALL_HILLS = auto()


class Biome(IntEnum):
    FOREST = 0
    PLAINS = auto()
    TAIGA = auto()
    DESERT = auto()
    EXTREME_HILLS = auto()
    PEAKS = auto()  # the bare tops of extreme hills
    BEACH = auto()
    SHALLOWS = auto()
    OCEAN = auto()


class Species(Record):
    log: int
    leaves: int
    shortest_trunk: int
    trunk_lengths: int
    conical: bool  # whether every layer of leaves loses its corners, or only some
    crown: Annotated[NDArray[np.int64], CROWN_LAYERS]  # radii, from just above the trunk down; -1 for none


_OAK = {"log": Block.OAK_LOG, "leaves": Block.OAK_LEAVES, "trunk_lengths": 3}
_BIRCH = {"log": Block.BIRCH_LOG, "leaves": Block.BIRCH_LEAVES, "trunk_lengths": 3}
_SPRUCE = {"log": Block.SPRUCE_LOG, "leaves": Block.SPRUCE_LEAVES, "conical": True}
_SPECIES = {
    "oak": {**_OAK, "shortest_trunk": 4, "crown": (1, 1, 2, 2, -1, -1, -1)},
    "large oak": {**_OAK, "shortest_trunk": 8, "crown": (1, 2, 3, 3, 3, 2, -1)},
    "birch": {**_BIRCH, "shortest_trunk": 5, "crown": (1, 1, 2, 2, -1, -1, -1)},
    "spruce": {**_SPRUCE, "shortest_trunk": 7, "trunk_lengths": 3, "crown": (0, 1, 1, 2, 1, 2, 3)},
    "pine": {**_SPRUCE, "shortest_trunk": 6, "trunk_lengths": 4, "crown": (0, 1, 2, 1, -1, -1, -1)},
}
SPECIES: Sequence[Species] = Species.rows(list(_SPECIES.values()))


class BiomeRule(Record):
    surface: int
    soil: int  # three layers under that
    subsoil: int  # and three more
    tree_tries: int  # in each chunk...
    extra_tree: float  # ...and the chance of one more
    species: Annotated[NDArray[np.float64], len(SPECIES)]  # each one's share of the trees
    grassy: bool  # whether trees and animals stand on it
    homely: bool  # whether the player may start on it


def _grassland(grass: Block, tries: int, extra: float, shares: dict[str, float]) -> dict[str, Any]:
    trees = {"tree_tries": tries, "extra_tree": extra, "species": [shares.get(name, 0) for name in _SPECIES]}
    return {**_barren(grass, Block.DIRT), **trees, "grassy": True, "homely": True}


def _barren(surface: Block, soil: Block, subsoil: Block = Block.UNVEINED) -> dict[str, Any]:
    return {"surface": surface, "soil": soil, "subsoil": subsoil}


_RULES = {
    Biome.FOREST: _grassland(Block.GRASS, 10, 0.1, {"oak": 0.72, "large oak": 0.08, "birch": 0.2}),
    Biome.PLAINS: _grassland(Block.GRASS, 0, 0.05, {"oak": 2 / 3, "large oak": 1 / 3}),
    Biome.TAIGA: _grassland(Block.COLD_GRASS, 10, 0.1, {"spruce": 2 / 3, "pine": 1 / 3}),
    Biome.DESERT: _barren(Block.SAND, Block.SAND, Block.SANDSTONE),
    Biome.EXTREME_HILLS: _grassland(Block.COLD_GRASS, 0, 0.1, {"spruce": 2 / 3, "oak": 1 / 3})
    | {"homely": False},
    Biome.PEAKS: _barren(Block.UNVEINED, Block.UNVEINED),
    Biome.BEACH: _barren(Block.SAND, Block.SAND, Block.SANDSTONE),
    Biome.SHALLOWS: _barren(Block.DIRT, Block.DIRT),
    Biome.OCEAN: _barren(Block.GRAVEL, Block.UNVEINED),
}
BIOMES: Sequence[BiomeRule] = BiomeRule.rows([_RULES[biome] for biome in Biome])
