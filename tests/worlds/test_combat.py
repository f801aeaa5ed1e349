"""Striking creatures."""

import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed

from .scenes import AHEAD, EYES, FEET, MIDNIGHT


def face_a_zombie(scene, gap=1.0):
    """With this much between the player's eyes and its box."""
    scene.set_clock(MIDNIGHT)
    return scene.add(Breed.ZOMBIE, 0.5, FEET, 0.8 + gap)


@pytest.mark.parametrize(
    ("tool", "harm"),
    [
        ("stick", 1),
        ("wooden_pickaxe", 2),
        ("stone_pickaxe", 3),
        ("iron_pickaxe", 4),
        ("wooden_axe", 7),
        ("stone_axe", 9),
        ("iron_axe", 9),
    ],
)
def test_a_blow_does_its_tools_harm_and_wears_it_by_two(scene, tool, harm):
    scene.give(**{tool: 1})
    zombie = face_a_zombie(scene)
    scene.step(attack=1)
    assert zombie["vitals"]["health"] == 20 - harm
    assert scene.hand[1] == (0 if tool == "stick" else 2)


@pytest.mark.parametrize(
    ("gap", "health"), [(-0.3, 19), (2.99, 19), (3.01, 20)], ids=["inside", "near", "far"]
)
def test_a_blow_reaches_three_blocks(scene, gap, health):
    zombie = face_a_zombie(scene, gap)
    scene.step(attack=1)
    assert zombie["vitals"]["health"] == health


def test_a_block_shields_a_creature(scene):
    scene.put(AHEAD, Block.BEDROCK)
    zombie = face_a_zombie(scene, 2)
    scene.step(5, attack=1)
    assert zombie["vitals"]["health"] == 20


def hem_in(scene):
    scene.fill((0, FEET, 2), (0, EYES + 1, 2), Block.DIRT)
    scene.put((0, FEET + 2, 1), Block.BEDROCK)
    return face_a_zombie(scene, 0.7)


def test_a_creature_shields_a_block(scene):
    hem_in(scene)
    scene.step(18, attack=1)
    assert scene.block((0, EYES, 2)) == Block.DIRT


@pytest.mark.parametrize(("held", "second_blow"), [(1, 1.43), (0, 2.4)])
def test_a_hasty_blow_is_weak_and_one_lands_every_ten_ticks_at_most(scene, held, second_blow):
    scene.give(wooden_axe=1)
    zombie = hem_in(scene)
    scene.step(attack=1)
    scene.step(9, attack=held)
    assert (zombie["vitals"]["health"], scene.hand[1]) == (13, 2)
    scene.step(attack=1)
    assert (zombie["vitals"]["health"], scene.hand[1]) == (pytest.approx(13 - second_blow, abs=0.02), 4)


def test_a_blow_knocks_a_creature_back(scene):
    zombie = face_a_zombie(scene)
    scene.step(3)
    before = zombie["body"]["position"].copy()
    scene.step(attack=1)
    scene.step(4)
    assert (zombie["body"]["position"] - before)[1:].min() > 0.5


@pytest.mark.parametrize(
    ("breed", "health", "drop"),
    [
        (Breed.PIG, 10, "meat"),
        (Breed.COW, 10, "meat"),
        (Breed.SHEEP, 8, "meat"),
        (Breed.CHICKEN, 4, "meat"),
        (Breed.ZOMBIE, 20, "rotten_flesh"),
        (Breed.SKELETON, 20, "bone"),
        (Breed.CREEPER, 20, "gunpowder"),
        (Breed.SPIDER, 16, "string"),
    ],
)
def test_a_creature_dies_leaving_one_item_that_earns_nothing(scene, breed, health, drop):
    vitals = scene.add(breed, 0.5, FEET, 0.5)["vitals"]
    assert vitals["health"] == health
    vitals["health"] = 1
    scene.step(attack=1, camera=[90, 0])
    assert (scene.breeds, scene.lying) == ([], [drop])
    assert (scene.step(10), scene.held) == (0, {drop: 1})
