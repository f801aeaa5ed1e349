"""The biomes, waters and caves of the default world."""

from collections import Counter

import numpy as np
import pytest

from orebench.worlds.voxel.tables.biomes import Biome, Land
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.climate import biome_of, climate_at

from .scenes import TREECHOP, Scene

EXTREME = "orebench/NavigateExtreme-v0"


@pytest.fixture(scope="module")
def worlds():
    """The 81 chunks around the start of six worlds, indexed [world, x, y, z]."""
    scene = Scene()
    return np.stack([scene.reset(seed).surroundings()[0] for seed in range(6)])


def shares(land):
    places = np.random.default_rng(0).integers(-(10**5), 10**5, (5_000, 3)).tolist()
    counts = Counter(Biome(biome_of(climate_at(seed, land.value, x, z))) for seed, x, z in places)
    return {biome: count / len(places) for biome, count in counts.items()}


def test_every_biome_has_a_fair_share():
    found = shares(Land.MIXED)
    assert set(found) == set(Biome)
    for biome in (Biome.FOREST, Biome.PLAINS, Biome.TAIGA, Biome.DESERT, Biome.EXTREME_HILLS, Biome.OCEAN):
        assert 0.05 < found[biome] < 0.3, biome


def test_treechop_is_all_forest_and_navigate_extreme_all_hills():
    assert set(shares(Land.ALL_FOREST)) == {Biome.FOREST}
    assert set(shares(Land.ALL_HILLS)) == {Biome.EXTREME_HILLS, Biome.PEAKS}


def test_extreme_hills_are_much_steeper_than_forest():
    def share_of_cliffs(env_id):
        chunks = Scene(env_id).terrain["chunks"]
        return (np.abs(np.diff(chunks["ground"][chunks["planned"]].astype(int))) > 1).mean()

    assert share_of_cliffs(EXTREME) > 0.02 > 10 * share_of_cliffs(TREECHOP)


def test_every_natural_block_occurs(worlds):
    made = {Block.TORCH, Block.COBBLESTONE, Block.OBSIDIAN, Block.CRAFTING_TABLE, Block.FURNACE}
    natural = {block for block in Block if block >= Block.AIR} - made - {Block.DIAMOND_BLOCK}
    assert set(np.flatnonzero(np.bincount(worlds.ravel()))) == natural


@pytest.mark.parametrize(("liquid", "surface"), [(Block.WATER, 62), (Block.LAVA, 10)])
def test_a_liquid_lies_at_its_level_and_meets_air_only_from_above(worlds, liquid, surface):
    wet, air = worlds == liquid, worlds == Block.AIR
    assert np.flatnonzero(wet.any(axis=(0, 1, 3))).max() == surface
    assert not (wet[:, :, 1:] & air[:, :, :-1]).any()
    for axis in (1, 3):
        liquids, gaps = np.moveaxis(wet, axis, 0), np.moveaxis(air, axis, 0)
        assert not (liquids[1:] & gaps[:-1] | liquids[:-1] & gaps[1:]).any()


def test_caves_hollow_every_world_and_some_open_to_the_sky(worlds):
    air = worlds == Block.AIR
    hollowed = air[:, :, 11:50].mean(axis=(1, 2, 3))
    assert 0.02 < hollowed.min() < hollowed.max() < 0.12
    assert not air[:, :, :11].any()
    assert air[:, :, 55:].all(axis=2).any()


def test_there_are_ravines(worlds):
    """Nothing else is open for twenty blocks straight up, far under the ground."""
    depth = np.cumsum(worlds[:, :, 10:56] == Block.AIR, axis=2, dtype=np.int8)
    assert (depth[:, :, 20:] - depth[:, :, :-20] == 20).sum() > 100


@pytest.mark.parametrize(
    ("block", "least", "most"),
    [(Block.IRON_ORE, 70, 125), (Block.DIAMOND_ORE, 2.5, 4.5), (Block.COAL_ORE, 140, 230)],
)
def test_ore_in_a_chunk_with_caves(worlds, block, least, most):
    assert least < (worlds == block).sum() / (6 * 81) < most


@pytest.mark.parametrize("env_id", ["orebench/ObtainDiamond-v0", EXTREME])
def test_the_player_starts_safe_and_at_rest_on_grass(env_id):
    scene = Scene(env_id)
    for seed in range(40):
        start = scene.reset(seed).position
        x, y, z = np.floor(start)
        ground, *room = scene.blocks((x, y - 1, z), (x, y + 1, z)).ravel()
        assert ground in (Block.GRASS, Block.COLD_GRASS)
        assert room == [Block.AIR] * 2
        assert (scene.harms(3), scene.position.tolist()) == ({}, start.tolist())


@pytest.mark.parametrize(("east", "south"), [(1, 0), (0, -1)])
def test_an_episodes_sprint_in_one_direction_meets_no_edge_and_no_repeat(east, south):
    """At 5.612 blocks a second, 18,000 steps cover 5,051 blocks. The player is carried a chunk at a step."""
    scene, slices = Scene(seed=1), []
    for chunk in range(330):
        x, z = 16 * chunk * east, 16 * chunk * south
        scene.stand(x + 0.5, 125, z + 0.5)
        blocks = scene.blocks((x, 0, z), (x + 15, 127, z + 15))
        assert (blocks[:, 0] == Block.BEDROCK).all()
        assert blocks.min() >= Block.AIR
        assert (blocks[:, 62] != Block.AIR).any()
        slices.append(blocks[:, 16:32].tobytes())
    assert len(set(slices)) == len(slices)
    assert not scene.terminated
