"""Exhaustion, healing and starving."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import EYES, FEET


def set_stomach(scene, food, saturation=0.0, health=20.0):
    stomach = scene.player["stomach"]
    stomach["food"], stomach["saturation"], scene.player["vitals"]["health"] = food, saturation, health
    return stomach


def test_the_player_starts_with_twenty_food_and_five_saturation(scene):
    scene.step(50)
    assert (scene.info["food"], *scene.player["stomach"][["saturation", "exhaustion"]].tolist()) == (20, 5, 0)


@pytest.mark.parametrize(
    ("medium", "sprint", "toil"), [(Block.AIR, 0, 0), (Block.AIR, 1, 0.1), (Block.WATER, 0, 0.01)]
)
def test_exhaustion_for_each_block_travelled(scene, medium, sprint, toil):
    scene.fill((0, FEET, 0), (0, EYES, 5), medium)
    before = scene.position
    scene.step(15, forward=1, sprint=sprint)
    assert scene.player["stomach"]["exhaustion"] == pytest.approx(
        toil * np.linalg.norm(scene.position - before)
    )


@pytest.mark.parametrize(("sprint", "toil"), [(0, 0.05), (1, 0.2)])
def test_exhaustion_for_a_jump(scene, sprint, toil):
    scene.step(forward=1, sprint=sprint, jump=1)
    assert scene.player["stomach"]["exhaustion"] == pytest.approx(toil)


def test_exhaustion_for_a_block_broken(scene):
    scene.dig(Block.DIRT)
    assert scene.player["stomach"]["exhaustion"] == pytest.approx(0.005)


def test_each_four_of_exhaustion_costs_saturation_and_then_food(scene):
    stomach = scene.player["stomach"]
    stomach["exhaustion"] = 4 * 7 + 3.9
    left = [(scene.step(), stomach["saturation"], scene.info["food"])[1:] for _ in range(8)]
    assert left == [(4, 20), (3, 20), (2, 20), (1, 20), (0, 20), (0, 19), (0, 18), (0, 18)]


@pytest.mark.parametrize(
    ("food", "saturation", "ticks", "healed"),
    [(20, 6, 10, 1), (20, 3, 10, 0.5), (20, 0, 80, 1), (18, 0, 80, 1)],
)
def test_healing_costs_six_of_exhaustion_a_point(scene, food, saturation, ticks, healed):
    stomach = set_stomach(scene, food, saturation, health=10)
    assert scene.until(lambda: scene.health > 10, 100) == ticks
    assert (scene.health, stomach["exhaustion"]) == (10 + healed, 6 * healed)


def test_nothing_heals_below_eighteen_food(scene):
    set_stomach(scene, 17, health=10)
    scene.step(200)
    assert scene.health == 10


def test_healing_stops_at_twenty(scene):
    set_stomach(scene, 20, 5, health=19.9)
    scene.step(100)
    assert scene.health == 20


def test_starving_costs_a_point_every_80_ticks_and_stops_at_one(scene):
    set_stomach(scene, 0, health=4)
    assert scene.harms(500) == {80: 1, 160: 1, 240: 1}
    assert not scene.terminated


@pytest.mark.parametrize(("food", "acceleration"), [(7, 0.13), (6, 0.1)])
def test_sprinting_needs_more_than_six_food(scene, food, acceleration):
    set_stomach(scene, food)
    scene.step(forward=1, sprint=1)
    assert scene.position[2] - 0.5 == pytest.approx(0.98 * acceleration)
