"""Moving in water and lava."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import FEET

BED = FEET - 12


def dive(scene, liquid, height):
    scene.flood((0, BED, 0), (0, FEET - 1, 8), liquid)
    scene.player["vitals"]["health"] = 1_000
    scene.stand(0.5, BED + height, 0.5)


def steady_velocity(scene, **keys):
    scene.step(45, **keys)
    before = scene.position
    scene.step(**keys)
    return scene.position - before


# An acceleration of 0.98 x 0.02 against a drag of 0.8 or 0.5.
@pytest.mark.parametrize(("liquid", "speed"), [(Block.WATER, 0.098), (Block.LAVA, 0.0392)])
@pytest.mark.parametrize("sprint", [0, 1])
def test_speed_along_the_bottom(scene, liquid, speed, sprint):
    dive(scene, liquid, 0)
    np.testing.assert_allclose(steady_velocity(scene, forward=1, sprint=sprint), [0, 0, speed], atol=1e-5)


@pytest.mark.parametrize(("liquid", "speed"), [(Block.WATER, 0.1), (Block.LAVA, 0.04)])
@pytest.mark.parametrize(("jump", "direction"), [(0, -1), (1, 1)])
def test_the_player_sinks_unless_jump_is_held(scene, liquid, speed, jump, direction):
    dive(scene, liquid, 6)
    np.testing.assert_allclose(steady_velocity(scene, jump=jump), [0, direction * speed, 0], atol=1e-4)


def test_holding_jump_keeps_the_head_above_water(scene):
    dive(scene, Block.WATER, 9)
    scene.step(40, jump=1)
    for _ in range(60):
        scene.step(jump=1)
        assert FEET - 1.5 < scene.position[1] < FEET
        assert scene.info["air"] == 300


@pytest.mark.parametrize(
    ("bank", "jump", "climbs"), [(0, 1, True), (1, 1, False), (0, 0, False)], ids=["level", "high", "sinking"]
)
def test_a_swimmer_climbs_only_a_bank_that_is_level_with_the_water(scene, bank, jump, climbs):
    scene.flood((0, FEET - 4, 0), (0, FEET - 1, 1), Block.WATER)
    scene.fill((0, FEET - 1, 2), (0, FEET - 1 + bank, 5), Block.BEDROCK)
    scene.stand(0.5, FEET - 2, 0.5)
    ticks = scene.until(lambda: scene.position[2] > 2.3, 80, forward=1, jump=jump)
    assert (ticks <= 80) == climbs


def test_pushing_against_a_bank_sets_the_speed_upwards(scene):
    scene.flood((0, FEET - 4, 0), (0, FEET - 1, 0), Block.WATER)
    scene.stand(0.5, FEET - 2, 0.5)
    assert scene.until(lambda: scene.player["body"]["velocity"][1] == 0.3, 40, forward=1, jump=1) <= 40
