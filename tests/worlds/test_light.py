"""Levels of light, their colours, and day and night."""

import itertools

import numpy as np
import pytest

from orebench.worlds.voxel.daylight import dimming_at
from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES, Block
from orebench.worlds.voxel.terrain.light import light_at
from orebench.worlds.voxel.view.lightmap import LIGHTMAP

from .scenes import EYES, FEET, MIDNIGHT, TREECHOP, Scene, addresses


def levels(scene, low, high, order=1):
    """The sky light and the glow from one corner to the other, each indexed [x, y, z]."""
    spans = [range(a // 16 * 16, b + 1, 16) for a, b in zip(low, high, strict=True)]
    for corner in list(itertools.product(*spans))[::order]:
        light_at(scene.terrain, scene.draft, tuple(map(float, corner)))
    lighting = scene.terrain["lighting"][addresses(low, high)]
    return lighting & 15, lighting >> 4 & 15


def row(scene, layer, kind):
    return levels(scene, (0, layer, 0), (0, layer, 5))[kind == "glow"].ravel().tolist()


def flood_fill(sources, cost, reachable):
    light = sources
    for _ in range(15):
        padded = np.pad(light, 1)
        around = [np.roll(padded, step, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for step in (-1, 1)]
        light = np.where(reachable, np.maximum(light, np.max(around, axis=0) - cost), light)
    return light


def reference_levels(blocks):
    """The rules at their plainest, for whole columns. Good from 15 blocks in from the sides."""
    is_open, wet = blocks <= Block.WATER, blocks == Block.WATER
    leafy = (blocks >= FIRST_LEAVES) & (blocks <= LAST_LEAVES)

    def from_above(values):
        return np.cumsum(values[:, ::-1], axis=1)[:, ::-1]

    roofed, cost = from_above(~is_open & ~leafy) > 0, np.where(wet, 3, 1).astype(np.int8)
    sun = np.where(is_open & ~roofed, np.maximum(15 - from_above(3 * wet + leafy), 0), 0)
    flames = 15 * (blocks == Block.LAVA) + 14 * (blocks == Block.TORCH)
    sky = flood_fill(sun.astype(np.int8), cost, is_open & roofed)
    return sky, flood_fill(flames.astype(np.int8), cost, is_open)


def assert_light_is_as_the_reference(scene, order):
    blocks = scene.blocks((-32, 0, -32), (31, 127, 31))
    is_open = blocks[16:-16, :, 16:-16] <= Block.WATER
    for found, expected in zip(
        levels(scene, (-16, 0, -16), (15, 127, 15), order), reference_levels(blocks), strict=True
    ):
        np.testing.assert_array_equal(found * is_open, expected[16:-16, :, 16:-16] * is_open)


@pytest.mark.parametrize("seed", range(3))
def test_light_matches_a_flood_fill_before_and_after_edits(seed):
    scene, rng = Scene(seed=seed), np.random.default_rng(seed)
    assert_light_is_as_the_reference(scene, 1)
    for block in [Block.AIR] * 12 + [Block.STONE, Block.WATER, Block.OAK_LEAVES] * 2:
        low = rng.integers((-20, 5, -20), (20, 80, 20))
        scene.fill(low.tolist(), (low + rng.integers((8, 20, 8))).tolist(), block)
        scene.put(low.tolist(), Block(rng.choice([Block.TORCH, Block.LAVA])))
    assert_light_is_as_the_reference(scene, -1)


def test_light_does_not_depend_on_the_order_in_which_sections_are_made():
    found = [levels(Scene(seed=4), (-32, 0, -32), (31, 127, 31), order) for order in (1, -1)]
    np.testing.assert_array_equal(*found)
    assert len(np.unique(found[0][0])) == 16


def test_sky_light_falls_by_one_a_block_under_a_roof_and_returns_when_it_goes(scene):
    assert row(scene, FEET, "sky") == [15] * 6
    scene.fill((-6, FEET + 3, 1), (6, FEET + 3, 12), Block.DIRT)
    assert row(scene, FEET, "sky") == [15, 14, 13, 12, 11, 10]
    scene.put((0, FEET + 3, 5), Block.AIR)
    assert row(scene, FEET, "sky") == [15, 14, 13, 13, 14, 15]


@pytest.mark.parametrize(("block", "level"), [(Block.OAK_LEAVES, 13), (Block.WATER, 9)])
def test_leaves_dim_the_sun_by_one_and_water_by_three(scene, block, level):
    scene.fill((0, FEET + 2, 3), (0, FEET + 3, 3), block)
    assert row(scene, FEET, "sky")[3] == level


@pytest.mark.parametrize(("block", "level"), [(Block.TORCH, 14), (Block.LAVA, 15)])
def test_glow_falls_by_one_a_block_and_goes_with_its_source(scene, block, level):
    scene.put((0, EYES, 6), block)
    assert row(scene, EYES, "glow") == list(range(level - 6, level))
    scene.put((0, EYES, 6), Block.AIR)
    assert row(scene, EYES, "glow") == [0] * 6


def test_lava_under_its_own_level_shines_once_it_is_laid_bare():
    scene = Scene()
    blocks, corner = scene.surroundings()
    lava = blocks[16:-16, 8, 16:-16] == Block.LAVA
    x, z = np.argwhere(~lava[:-1] & lava[1:])[0] + corner[::2] + 16
    cell = (int(x), 8, int(z))
    scene.put(cell, Block.AIR)
    assert levels(scene, cell, cell)[1].item() == 14


def multipliers(dusk, sky, glow):
    return LIGHTMAP[dusk, glow << 4 | sky].reshape(1).view(np.uint8)[:3] / 255


def test_the_colours_of_light_are_the_games():
    by_day = [multipliers(-1, sky, 0) for sky in range(16)]
    expected = [0.22, 0.32, 0.42, 0.53, 0.64, 0.75, 0.87, 0.98] + [1] * 8
    np.testing.assert_allclose(by_day, np.transpose([expected] * 3), atol=0.011)
    np.testing.assert_allclose(multipliers(0, 15, 0), [0.77, 0.77, 1], atol=0.011)
    for glow, colour in [(4, [0.8, 0.65, 0.49]), (7, [1, 1, 0.78]), (10, [1, 1, 1])]:
        np.testing.assert_allclose(multipliers(-1, 0, glow), colour, atol=0.011)


def test_dusk_starts_near_step_6000_and_dawn_is_at_18000():
    dimming = np.array([dimming_at(tick) for tick in range(0, 24_000, 100)])
    dim, dark = np.flatnonzero(dimming) * 100, np.flatnonzero(dimming == 11) * 100
    assert (dim[0], dim[-1]) == pytest.approx((6_000, 18_000), abs=300)
    assert (dark[0], dark[-1]) == pytest.approx((7_700, 16_300), abs=300)


@pytest.mark.parametrize(
    ("env_id", "night_falls"),
    [("orebench/ObtainDiamond-v0", True), ("orebench/Navigate-v0", False), (TREECHOP, False)],
)
def test_the_ground_at_midnight_is_dimmer_and_bluer_where_the_clock_runs(env_id, night_falls):
    scene, colours = Scene(env_id).stage(), []
    for clock in (0, MIDNIGHT):
        scene.set_clock(clock)
        scene.step(camera=[90, 0])
        colours.append(scene.observation["pov"][24:40, 24:40].mean(axis=(0, 1)))
    np.testing.assert_allclose(colours[1] / colours[0], [0.77, 0.77, 1] if night_falls else 1, atol=0.02)
