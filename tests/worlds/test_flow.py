"""Water and lava spread, dry up and harden, and sand and gravel fall."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import AHEAD, EYES, FEET

POOL = FEET - 8  # the layer above a wide floor under the stage
SPRING = (0, POOL, 0)
STEPS_FROM_SPRING = np.add.outer(np.abs(np.arange(-9, 10)), np.abs(np.arange(-9, 10)))
LIQUIDS = pytest.mark.parametrize(("liquid", "reach", "pace"), [(Block.WATER, 7, 5), (Block.LAVA, 3, 30)])


@pytest.fixture
def scene(scene):
    scene.fill((-9, POOL - 1, -9), (9, POOL - 1, 9), Block.BEDROCK)
    return scene


def pool(scene, layer=POOL):
    return scene.blocks((-9, layer, -9), (9, layer, 9))[:, 0]


@LIQUIDS
def test_a_liquid_spreads_at_its_pace_as_far_as_its_reach(scene, liquid, reach, pace):
    scene.change(SPRING, liquid)
    scene.step()
    for steps in range(reach + 3):
        expected = np.where(min(steps, reach) >= STEPS_FROM_SPRING, liquid, Block.AIR)
        np.testing.assert_array_equal(pool(scene), expected)
        scene.step(pace)
    assert scene.world["stirred_count"] == 0


@LIQUIDS
def test_a_flow_dries_up_when_its_source_is_stopped(scene, liquid, reach, pace):
    scene.change(SPRING, liquid)
    scene.step((reach + 2) * pace)
    scene.change(SPRING, Block.DIRT)
    scene.step((2 * reach + 2) * pace)
    assert not (pool(scene) == liquid).any()
    assert scene.world["stirred_count"] == 0


@LIQUIDS
def test_a_fall_spreads_only_where_it_lands_and_in_full(scene, liquid, reach, pace):
    scene.flood((0, POOL + 3, 0), (0, POOL + 3, 0), liquid)
    scene.change((0, POOL + 2, 0), Block.AIR)
    scene.step((reach + 5) * pace)
    np.testing.assert_array_equal(pool(scene, POOL + 1) == liquid, STEPS_FROM_SPRING == 0)
    np.testing.assert_array_equal(pool(scene) == liquid, reach >= STEPS_FROM_SPRING)


@pytest.mark.parametrize(("liquid", "left"), [(Block.WATER, Block.WATER), (Block.LAVA, Block.AIR)])
def test_two_sources_of_water_make_a_third_but_two_of_lava_do_not(scene, liquid, left):
    scene.flood((-1, POOL, 0), (1, POOL, 0), liquid)
    scene.change(SPRING, Block.AIR)
    scene.step(35)
    assert scene.block(SPRING) == liquid
    for x in (-1, 1):
        scene.change((x, POOL, 0), Block.DIRT)
    scene.step(35)
    assert scene.block(SPRING) == left


@pytest.mark.parametrize(
    ("x", "hardened"), [(0, Block.OBSIDIAN), (2, Block.COBBLESTONE)], ids=["source", "flow"]
)
def test_water_hardens_lava(scene, x, hardened):
    scene.change(SPRING, Block.LAVA)
    scene.step(100)
    scene.change((x, POOL + 1, 0), Block.WATER)
    scene.step(6)
    assert scene.block((x, POOL, 0)) == hardened


def test_water_washes_a_torch_away(scene):
    scene.put((1, POOL, 0), Block.TORCH)
    scene.change(SPRING, Block.WATER)
    scene.step(10)
    assert (scene.block((1, POOL, 0)), scene.lying) == (Block.WATER, ["torch"])


def test_digging_beside_water_lets_it_in(scene):
    scene.flood((0, EYES, 2), (0, EYES, 2), Block.WATER)
    scene.put(AHEAD, Block.DIRT)
    assert scene.dig() == 15
    assert scene.until(lambda: scene.block(AHEAD) == Block.WATER, 20) == 5


@pytest.mark.parametrize(("block", "falls"), [(Block.SAND, True), (Block.GRAVEL, True), (Block.DIRT, False)])
@pytest.mark.parametrize("medium", [Block.AIR, Block.WATER])
def test_a_loose_column_falls_whole_when_its_support_goes(scene, block, falls, medium):
    scene.flood(SPRING, (0, POOL + 2, 0), medium)
    scene.fill((0, POOL + 3, 0), (0, POOL + 5, 0), block)
    scene.change((0, POOL + 2, 0), medium)
    scene.step(50)
    column = scene.blocks(SPRING, (0, POOL + 5, 0)).ravel().tolist()
    assert column == ([block] * 3 + [Block.AIR] * 3 if falls else [medium] * 3 + [block] * 3)
    assert (scene.world["falling_count"], scene.lying) == (0, [])


def test_sand_that_lands_on_a_torch_breaks(scene):
    scene.put(SPRING, Block.TORCH)
    scene.change((0, POOL + 3, 0), Block.SAND)
    scene.step(30)
    assert (scene.block(SPRING), scene.block((0, POOL + 1, 0)), scene.lying) == (
        Block.TORCH,
        Block.AIR,
        ["sand"],
    )


def test_digging_up_into_gravel_buries_the_player_who_can_dig_free(scene):
    scene.put((0, FEET + 2, 0), Block.DIRT)
    scene.fill((0, FEET + 3, 0), (0, FEET + 4, 0), Block.GRAVEL)
    scene.step(15, attack=1, camera=[-90, 0])
    assert scene.harms(40)
    assert scene.blocks((0, FEET, 0), (0, EYES, 0)).ravel().tolist() == [Block.GRAVEL] * 2
    scene.step(25, attack=1)
    assert scene.harms(40) == {}
