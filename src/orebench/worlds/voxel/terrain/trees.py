"""Draws a tree into a draft."""

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix
from orebench.worlds.voxel.tables.biomes import CROWN_LAYERS, SPECIES
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.draft import LAYERS, SIDE, Draft
from orebench.worlds.voxel.terrain.window import Tree


@kernel
def grow(draft: Draft, tree: Tree, seed: int) -> None:
    """Draw the part of a tree that falls in the draft. Leaves fill only air, and logs also leaves."""
    species = SPECIES[tree.species]
    x, foot, z = tree.x - draft.x, tree.y - draft.y, tree.z - draft.z
    for depth in range(CROWN_LAYERS):
        layer, radius = foot + tree.trunk - depth, species.crown[depth]
        if not 0 <= layer < LAYERS:
            continue
        rounded = depth == 0 or species.conical
        for row in range(max(z - radius, 0), min(z + radius + 1, SIDE)):
            for column in range(max(x - radius, 0), min(x + radius + 1, SIDE)):
                corner = abs(row - z) == radius == abs(column - x) != 0
                if corner and (rounded or below(mix(mix(seed, depth), row - z), column - x, 2)):
                    continue
                if draft.blocks[layer, row * SIDE + column] == Block.AIR:
                    draft.blocks[layer, row * SIDE + column] = species.leaves
    if 0 <= x < SIDE and 0 <= z < SIDE:
        for layer in range(max(foot - 1, 0), min(foot + tree.trunk, LAYERS)):
            draft.blocks[layer, z * SIDE + x] = species.log if layer >= foot else Block.DIRT.value
