"""What a world is made of, and that it stays as it was left."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import FEET, TREECHOP, Scene

LOGS = [Block.OAK_LOG, Block.BIRCH_LOG]


@pytest.fixture(scope="module")
def forest():
    """The blocks of 243 chunks from three worlds, indexed [x, y, z]."""
    return np.concatenate([Scene(TREECHOP, seed).surroundings()[0] for seed in range(3)])


def by_layer(blocks, block):
    """The mean count in a chunk's layer."""
    return 256 * (blocks == block).mean(axis=(0, 2))


# The most is the game's tries times a vein's mean size, in the part of its range that is underground.
# Bedrock, soil and other veins take some of that.
@pytest.mark.parametrize(
    ("block", "ceiling", "most"),
    [
        (Block.COAL_ORE, 128, 20 * 22 * 70 / 128),
        (Block.IRON_ORE, 64, 20 * 6.6),
        (Block.GOLD_ORE, 32, 2 * 6.6),
        (Block.REDSTONE_ORE, 16, 8 * 5.7),
        (Block.DIAMOND_ORE, 16, 5.7),
        (Block.LAPIS_ORE, 32, 5.7),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_ore_counts_and_depths(forest, block, ceiling, most):
    counts = by_layer(forest, block)
    assert 0.6 * most < counts.sum() < most
    assert not counts[ceiling:].any()


@pytest.mark.parametrize(
    ("block", "lower", "upper"),
    [
        (Block.COAL_ORE, (6, 30), (30, 54)),
        (Block.IRON_ORE, (6, 32), (32, 58)),
        (Block.REDSTONE_ORE, (5, 9), (9, 13)),
    ],
)
def test_an_ore_is_spread_evenly_over_its_depths(forest, block, lower, upper):
    counts = by_layer(forest, block)
    assert counts[slice(*lower)].sum() == pytest.approx(counts[slice(*upper)].sum(), rel=0.2)


def test_veins_are_not_cut_at_the_borders_of_sections(forest):
    coal = forest[:144, 8:56] == Block.COAL_ORE
    for axis, last in [(0, 15), (1, 7), (2, 15)]:
        layers = np.moveaxis(coal, axis, 0)
        joined = (layers[:-1] & layers[1:]).mean(axis=(1, 2))
        assert joined[last::16].mean() == pytest.approx(joined.mean(), rel=0.25)


def test_bedrock_fills_the_bottom_and_thins_out(forest):
    assert by_layer(forest, Block.BEDROCK) / 256 == pytest.approx(
        [1, 0.8, 0.6, 0.4, 0.2] + [0] * 123, abs=0.01
    )
    assert (forest[:, 0] == Block.BEDROCK).all()


def test_grass_lies_on_three_of_dirt_above_sea_level(forest):
    x, y, z = np.nonzero(forest == Block.GRASS)
    assert len(x) > 0.95 * forest[:, 0].size
    assert y.min() >= 63
    assert len(set(y.tolist())) > 5
    assert all((forest[x, y - depth, z] == Block.DIRT).all() for depth in (1, 2, 3))
    assert (forest[x, y - 4, z] == Block.STONE).mean() > 0.6
    assert forest.min() >= Block.AIR
    assert not np.isin(forest, [Block.WATER, Block.LAVA]).any()
    assert not (forest[:, :63] == Block.AIR).any()


def test_a_forest_has_the_games_trees(forest):
    logs = np.isin(forest, LOGS)
    x, y, z = np.nonzero(logs[:, 1:] & ~logs[:, :-1])
    assert (forest[x, y, z] == Block.DIRT).all()
    assert 5 < len(x) / 243 < 10.1
    birch, trunks = forest[x, y + 1, z] == Block.BIRCH_LOG, logs[x, :, z].sum(axis=1)
    assert birch.mean() == pytest.approx(0.2, abs=0.03)
    assert set(trunks[birch].tolist()) == {5, 6, 7}
    assert set(trunks[~birch].tolist()) == {4, 5, 6, 8, 9, 10}
    assert np.isin(forest[x, y + trunks + 1, z], [Block.OAK_LEAVES, Block.BIRCH_LEAVES]).all()


@pytest.mark.parametrize("yaw", [0, 90])
def test_edits_and_the_view_outlast_a_long_walk(yaw):
    scene = Scene().reset(creatures=False)
    home = scene.position
    x, y, z = np.floor(home).astype(int).tolist()
    scene.fill((x - 2, y - 20, z + 2), (x, y + 1, z + 4), Block.AIR)
    scene.fill((x + 1, y, z + 2), (x + 1, y + 12, z + 3), Block.CRAFTING_TABLE)
    scene.put((x, y, z + 1), Block.TORCH)

    def path(distance, height):
        return (0, height, distance) if yaw == 0 else (-distance, height, 0)

    for distance in range(80):
        scene.put(path(distance, FEET - 1), Block.BEDROCK)
    scene.stand(*home, pitch=20)
    view, (blocks, _) = scene.observation["pov"], scene.surroundings()

    scene.stand(0.5, FEET, 0.5, yaw)
    while (distance := round(np.abs(scene.position[::2]).max())) < 330:
        if distance > 77:
            scene.put(path(distance + 2, FEET - 1), Block.BEDROCK)
        scene.step(forward=1, sprint=1)
        assert scene.position[1] == FEET
    assert scene.terrain["chunks"][0, 0][["x", "z"]].tolist() != (0, 0)  # home has left the window
    scene.step(camera=[0, 180])
    while np.abs(scene.position[::2]).max() > 2:
        scene.step(forward=1, sprint=1)
        assert scene.position[1] == FEET
    scene.step(20)

    scene.set_clock(0)  # the sun and the clouds have moved
    scene.stand(*home, pitch=20)
    np.testing.assert_array_equal(scene.observation["pov"], view)
    np.testing.assert_array_equal(scene.surroundings()[0], blocks)
