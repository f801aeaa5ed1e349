"""Dropped items: which fall, how they are collected, and how they are lost."""

import math
from collections import Counter

import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import EYES, FEET, Scene


@pytest.mark.parametrize(
    ("block", "count", "lucky", "expected"),
    [(Block.OAK_LEAVES, 600, "sapling", 30), (Block.GRAVEL, 300, "flint", 30)],
)
def test_chance_drops(block, count, lucky, expected):
    scene = Scene(break_speed=100).stage()
    for _ in range(count):
        scene.dig(block)
    scene.step(10)
    held = Counter(scene.held)
    assert held[lucky] == pytest.approx(expected, abs=3 * math.sqrt(expected))
    if block == Block.GRAVEL:
        assert held.total() == held["gravel"] + held["flint"] == count
    else:
        assert held.total() - held["sapling"] == held["apple"] < 10


def test_lava_destroys_a_drop(scene):
    scene.fill((-2, FEET, 1), (2, FEET, 4), Block.LAVA)
    scene.put((0, EYES, 3), Block.DIRT)
    assert scene.until(lambda: scene.lying, 20, attack=1) == 15
    scene.step(25)
    assert (scene.held, scene.lying) == ({}, [])


def test_a_drop_is_collected_after_ten_ticks_into_the_hand(scene):
    scene.dig(Block.DIRT)
    scene.step(9)
    assert (scene.held, scene.lying) == ({}, ["dirt"])
    scene.step()
    assert (scene.held, scene.lying) == ({"dirt": 1}, [])
    assert scene.hand[0] == "other"


def leave_a_drop(scene):
    """Break a block out of collecting range, and return where its drop comes to rest."""
    scene.put((0, EYES, 4), Block.DIRT)
    scene.fill((-1, FEET, 5), (1, EYES, 5), Block.BEDROCK)
    scene.step(15, attack=1)
    scene.step(50)
    return scene.world["drops"][0]["body"]["position"].copy()


@pytest.mark.parametrize(("margin", "collected"), [(-0.01, True), (0.01, False)])
def test_a_drop_is_collected_within_a_block_of_the_player(scene, margin, collected):
    x, y, z = leave_a_drop(scene)
    assert y == FEET
    scene.stand(x, FEET, z - (0.3 + 1 + 0.125 + margin))
    assert scene.held == ({"dirt": 1} if collected else {})


def test_a_drop_vanishes_after_6000_ticks(scene):
    leave_a_drop(scene)
    scene.step(5_999 - 50)
    assert scene.lying == ["dirt"]
    scene.step()
    assert (scene.held, scene.lying) == ({}, [])


def test_a_drop_climbs_out_of_a_block_put_on_it(scene):
    x, y, z = map(math.floor, leave_a_drop(scene))
    scene.put((x, y, z), Block.STONE)
    scene.step(5)
    assert scene.world["drops"][0]["body"]["position"][1] == FEET + 1


def test_a_full_inventory_leaves_drops_lying_and_the_oldest_of_257_goes(scene):
    scene.give(iron_pickaxe=1, dirt=35 * 64 - 1)
    for block in (Block.DIRT, Block.DIRT, Block.STONE):
        scene.dig(block)
    scene.step(10)
    assert (scene.held["dirt"], scene.lying) == (35 * 64, ["dirt", "cobblestone"])
    for _ in range(255):
        scene.player["inventory"]["damage"][0] = 0
        scene.dig(Block.ANDESITE)
    assert scene.lying == ["cobblestone"] + ["stone"] * 255
