"""What harms the player, and death."""

import pytest

from orebench.worlds.voxel.physics.health import Harm
from orebench.worlds.voxel.tables.blocks import Block

from .scenes import EYES, FEET


@pytest.fixture
def scene(scene):
    """Too hungry to heal."""
    scene.player["stomach"]["food"] = 17
    return scene


def drop_from(scene, height, onto=()):
    """Fall this far, through the blocks that lie on the bottom of a shaft."""
    bottom = FEET - 30
    scene.fill((0, bottom, 0), (0, FEET - 1, 0), Block.AIR)
    scene.put((0, bottom - 1, 0), Block.BEDROCK)
    for layer, block in enumerate(onto):
        scene.put((0, bottom + layer, 0), block)
    scene.stand(0.5, bottom + height, 0.5)
    assert scene.until(lambda: scene.player["body"]["on_ground"], 200) <= 200


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("height", "harm"), [(3, 0), (3.1, 1), (4, 1), (5, 2), (10.5, 8), (22, 19), (23, 20)]
)
def test_a_fall_costs_a_point_for_each_block_after_the_third(scene, height, harm):
    drop_from(scene, height)
    assert (scene.health, scene.terminated) == (20 - harm, harm == 20)


def test_jumping_on_the_spot_adds_up_to_no_fall(scene):
    assert scene.harms(100, jump=1) == {}


def test_a_block_of_water_cancels_any_fall(scene):
    drop_from(scene, 29, [Block.WATER])
    assert scene.health == 20


def test_sinking_through_lava_is_no_fall(scene):
    scene.player["vitals"]["health"] = 1_000
    drop_from(scene, 12, [Block.LAVA] * 5)
    assert scene.player["vitals"][["last_harm", "last_blow"]].tolist() == (Harm.LAVA, 4)
    assert scene.health % 4 == 0


def test_air_lasts_300_ticks_and_then_drowning_costs_two_a_second(scene):
    scene.fill((0, FEET, 0), (0, EYES, 0), Block.WATER)
    assert (scene.harms(100), scene.info["air"]) == ({}, 200)
    assert (scene.harms(200), scene.info["air"]) == ({}, 0)
    assert scene.harms(65) == {20: 2, 40: 2, 60: 2}
    scene.put((0, EYES, 0), Block.AIR)
    assert (scene.harms(30), scene.info["air"]) == ({}, 300)


def test_lava_costs_four_every_ten_ticks(scene):
    scene.put((0, FEET, 0), Block.LAVA)
    assert scene.harms(60) == {1: 4, 11: 4, 21: 4, 31: 4, 41: 4}


def singe(scene):
    scene.put((0, FEET, 0), Block.LAVA)
    scene.step()
    scene.put((0, FEET, 0), Block.AIR)


def test_burning_costs_a_point_a_second_for_fifteen_seconds(scene):
    singe(scene)
    # The first of the fifteen falls within the immunity after the lava.
    assert scene.harms(400) == dict.fromkeys(range(21, 300, 20), 1)


def test_water_puts_the_fire_out(scene):
    singe(scene)
    scene.put((0, FEET, 0), Block.WATER)
    scene.step()
    scene.put((0, FEET, 0), Block.AIR)
    assert scene.harms(60) == {}


@pytest.mark.parametrize(
    ("layer", "block", "harms"),
    [(EYES, Block.GRAVEL, {1: 1, 11: 1, 21: 1}), (EYES, Block.OAK_LEAVES, {}), (FEET, Block.GRAVEL, {})],
)
def test_a_head_in_a_block_costs_a_point_every_ten_ticks(scene, layer, block, harms):
    scene.put((0, layer, 0), block)
    assert scene.harms(25) == harms


def test_during_immunity_only_the_excess_of_a_harder_blow_counts(scene):
    scene.put((0, EYES, 0), Block.STONE)
    assert scene.harms(3) == {1: 1}
    scene.put((0, FEET, 0), Block.LAVA)
    assert scene.harms(10) == {1: 3, 8: 4}


def test_death_ends_the_episode_without_penalty_and_the_next_starts_whole(scene):
    scene.give(log=1)
    scene.put((0, FEET, 0), Block.LAVA)
    assert (scene.step(40), scene.terminated) == (1, False)
    assert (scene.step(), scene.terminated, scene.truncated, scene.health) == (0, True, False, 0)
    assert scene.player["vitals"]["last_harm"] == Harm.LAVA

    grave = scene.position
    assert (scene.step(20, forward=1, craft="planks"), scene.terminated) == (0, True)
    assert scene.position.tolist() == grave.tolist()

    scene.stage()
    assert (scene.harms(30), scene.health, scene.info["food"], scene.info["air"]) == ({}, 20, 20, 300)
