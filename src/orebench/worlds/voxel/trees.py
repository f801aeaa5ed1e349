"""The table of trees, and how one is drawn into a section."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix
from orebench.worlds.records import Record
from orebench.worlds.voxel.blocks import Block
from orebench.worlds.voxel.draft import LAYERS, SIDE, Draft
from orebench.worlds.voxel.window import Tree

_CROWN_LAYERS = 6


class Species(Record):
    share: float  # of a forest's trees
    log: int
    leaves: int
    shortest_trunk: int  # the tallest is two more
    crown: Annotated[NDArray[np.int64], _CROWN_LAYERS]  # radii, from just above the trunk down


_OAK = {"log": Block.OAK_LOG, "leaves": Block.OAK_LEAVES}
_BIRCH = {"log": Block.BIRCH_LOG, "leaves": Block.BIRCH_LEAVES}
SPECIES: Sequence[Species] = Species.rows([
    {**_OAK, "share": 0.72, "shortest_trunk": 4, "crown": (1, 1, 2, 2, 0, 0)},
    {**_OAK, "share": 0.08, "shortest_trunk": 8, "crown": (1, 2, 3, 3, 3, 2)},
    {**_BIRCH, "share": 0.20, "shortest_trunk": 5, "crown": (1, 1, 2, 2, 0, 0)},
])  # fmt: skip


@kernel
def choose_species(chance: float) -> int:
    for species in range(len(SPECIES) - 1):
        chance -= SPECIES[species].share
        if chance < 0.0:
            return species
    return len(SPECIES) - 1


@kernel
def grow(draft: Draft, tree: Tree, seed: int) -> None:
    """Draw the part of a tree that falls in the draft. Leaves fill only air, and logs also leaves."""
    species = SPECIES[tree.species]
    x, foot, z = tree.x - draft.x, tree.y - draft.y, tree.z - draft.z
    for depth in range(_CROWN_LAYERS):
        layer, radius = foot + tree.trunk - depth, species.crown[depth]
        if not 0 <= layer < LAYERS:
            continue
        for row in range(max(z - radius, 0), min(z + radius + 1, SIDE)):
            for column in range(max(x - radius, 0), min(x + radius + 1, SIDE)):
                corner = abs(row - z) == radius == abs(column - x)
                if corner and (depth == 0 or below(mix(mix(seed, depth), row - z), column - x, 2)):
                    continue
                if draft.blocks[layer, row * SIDE + column] == Block.AIR:
                    draft.blocks[layer, row * SIDE + column] = species.leaves
    if 0 <= x < SIDE and 0 <= z < SIDE:
        for layer in range(max(foot - 1, 0), min(foot + tree.trunk, LAYERS)):
            draft.blocks[layer, z * SIDE + x] = species.log if layer >= foot else Block.DIRT.value
