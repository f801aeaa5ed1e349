"""Navigate's diamond block, compass and rewards."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES, Block

from .scenes import EYES, FEET, Scene

NAVIGATE = ["Navigate", "NavigateDense", "NavigateExtreme", "NavigateExtremeDense"]


def destination(scene):
    """Its cell, which is the first edit of the episode."""
    cell = scene.terrain["edits"][0][["x", "y", "z"]].tolist()
    assert scene.block(cell) == Block.DIAMOND_BLOCK
    return cell


def angle(scene):
    return float(scene.observation["compass"]["angle"])


def aim_compass(scene, x, y, z):
    scene.world["compass"]["target"] = x, y, z
    scene.step(120)


@pytest.mark.parametrize("task", ["Navigate", "NavigateExtreme"])
def test_the_block_tops_its_column_64_blocks_away_and_the_compass_is_up_to_8_off(task):
    scene, errors, quadrants = Scene(f"orebench/{task}-v0"), [], set()
    for seed in range(40):
        x, y, z = destination(scene.reset(seed))
        east, _, south = (x + 0.5, y, z + 0.5) - scene.position
        assert np.hypot(east, south) == pytest.approx(64, abs=0.75)
        above = scene.blocks((x, y + 1, z), (x, 127, z))
        assert np.isin(above, [Block.AIR, *range(FIRST_LEAVES, LAST_LEAVES + 1)]).all()
        target = scene.world["compass"]["target"]
        errors.append(np.hypot(target[0] - x - 0.5, target[2] - z - 0.5))
        quadrants.add((east > 0, south > 0))
        east, _, south = target - scene.position
        assert angle(scene) == pytest.approx(np.degrees(np.arctan2(-east, south)), abs=1e-3)
    assert min(errors) < 2 < 6 < max(errors) <= 8
    assert len(quadrants) == 4


@pytest.mark.parametrize(("x", "z", "expected"), [(0, 50, 0), (-50, 0, 90), (50, 0, -90), (-50, -50, 135)])
def test_a_positive_angle_is_to_the_right_so_turning_by_it_faces_the_target(x, z, expected):
    scene = Scene("orebench/Navigate-v0").stage()
    aim_compass(scene, x + 0.5, FEET, z + 0.5)
    assert angle(scene) == pytest.approx(expected, abs=0.01)
    scene.step(camera=[0, expected])
    scene.step(120)
    assert angle(scene) == pytest.approx(0, abs=0.01)


def test_the_needle_lags_and_takes_the_short_way_round():
    scene = Scene("orebench/Navigate-v0").stage()
    scene.step(camera=[0, -170])
    aim_compass(scene, 0.5, FEET, 50)
    needle, swing = 170.0, 0.0
    for tick in range(30):
        scene.step(camera=[0, 0 if tick else -40])
        swing = (swing + 0.1 * (210 - needle)) * 0.8
        needle += swing
        assert angle(scene) == pytest.approx((needle + 180) % 360 - 180, abs=0.01)


@pytest.mark.parametrize("task", NAVIGATE)
def test_only_the_dense_tasks_pay_for_the_fall_in_distance(task):
    scene = Scene(f"orebench/{task}-v0").stage()
    target = np.array([20, FEET - 30, 40])
    aim_compass(scene, *target)
    for action in ({"forward": 1}, {"back": 1}, {"jump": 1}):
        before = np.linalg.norm(target - scene.position)
        earned = scene.step(8, **action)
        assert earned == pytest.approx((before - np.linalg.norm(target - scene.position)) * ("Dense" in task))


@pytest.mark.parametrize("task", NAVIGATE)
@pytest.mark.parametrize("layer", [FEET - 1, EYES], ids=["underfoot", "ahead"])
def test_touching_the_block_pays_100_and_ends_the_episode(task, layer):
    scene = Scene(f"orebench/{task}-v0").stage()
    scene.put((0, layer, 2), Block.DIAMOND_BLOCK)
    scene.stand(0.5, FEET, 1.698)
    assert not scene.terminated
    assert scene.step(forward=1) == pytest.approx(100, abs=0.1 * ("Dense" in task))
    assert scene.terminated
    assert scene.info["milestones"].tolist() == [True]


def test_the_hidden_block_is_the_one_that_pays():
    scene = Scene("orebench/Navigate-v0", seed=3)
    x, y, z = destination(scene)
    scene.stand(x + 0.5, y + 1, z + 0.5)
    assert scene.terminated


def test_dirt_can_be_dug_counted_and_placed():
    scene = Scene("orebench/Navigate-v0").stage()
    scene.dig(Block.GRASS)
    scene.step(10)
    assert scene.observation["inventory"]["dirt"] == 1
    scene.step(place="dirt")
    assert (scene.observation["inventory"]["dirt"], scene.block((0, EYES, 1))) == (0, Block.DIRT)
