"""What each creature does."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed

from .scenes import EYES, FEET, MIDNIGHT

ANIMALS = [Breed.PIG, Breed.COW, Breed.SHEEP, Breed.CHICKEN]


@pytest.fixture
def scene(scene):
    """The player is too hungry to heal."""
    scene.player["stomach"]["food"] = 17
    return scene


def back_to_the_wall(scene):
    """At night, where no blow can knock the player off the stage."""
    scene.set_clock(MIDNIGHT)
    scene.fill((-5, FEET, -1), (5, FEET + 2, -1), Block.BEDROCK)


@pytest.mark.parametrize("breed", ANIMALS)
def test_an_animal_wanders_harms_nobody_and_keeps_off_cliffs(scene, breed):
    animal, places = scene.add(breed, 0.5, FEET, 3.5), set()
    for _ in range(10):
        assert scene.harms(80) == {}
        places.add(tuple(animal["body"]["position"].round()))
    assert len(places) > 2
    assert {y for _, y, _ in places} == {FEET}


def test_an_animal_that_is_hit_runs_about(scene):
    scene.fill((-12, FEET - 1, -12), (12, FEET - 1, 12), Block.BEDROCK)
    cow, path = scene.add(Breed.COW, 0.5, FEET, 2.0), []
    scene.step(attack=1, camera=[30, 0])
    for _ in range(100):
        scene.step()
        path.append(cow["body"]["position"][::2].copy())
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() > 10


@pytest.mark.parametrize(("breed", "harm"), [(Breed.PIG, 3), (Breed.CHICKEN, 0)])
def test_a_fall_harms_any_creature_but_a_chicken(scene, breed, harm):
    creature = scene.add(breed, 0.5, FEET + 6, 3.5)
    health = float(creature["vitals"]["health"])
    scene.step(20)
    assert creature["vitals"]["health"] == health - harm


def test_a_creature_floats(scene):
    scene.flood((0, FEET - 5, 3), (0, FEET - 1, 3), Block.WATER)
    pig = scene.add(Breed.PIG, 0.5, FEET - 5, 3.5)
    scene.step(400)
    assert pig["body"]["position"][1] > FEET - 1
    assert pig["vitals"]["health"] == 10


@pytest.mark.parametrize(("breed", "harm"), [(Breed.ZOMBIE, 3), (Breed.SPIDER, 2)])
def test_a_monster_closes_in_and_strikes_once_a_second(scene, breed, harm):
    back_to_the_wall(scene)
    scene.add(breed, 0.5, FEET, 5.5)
    harms = scene.harms(100)
    assert set(harms.values()) == {harm}
    assert np.diff(list(harms)).min() == 20


def test_a_blow_knocks_the_player_back(scene):
    scene.set_clock(MIDNIGHT)
    scene.add(Breed.ZOMBIE, 0.5, FEET, 1.5)
    scene.until(lambda: scene.health < 20, 40)
    scene.step()
    assert scene.position == pytest.approx([0.5, FEET + 0.3608, 0.1])


@pytest.mark.parametrize("breed", [Breed.ZOMBIE, Breed.SKELETON, Breed.CREEPER, Breed.SPIDER])
def test_walls_keep_any_monster_out(scene, breed):
    scene.set_clock(MIDNIGHT)
    scene.fill((-1, FEET, -1), (1, FEET + 2, 1), Block.DIRT)
    scene.fill((0, FEET, 0), (0, EYES, 0), Block.AIR)
    scene.add(breed, 0.5, FEET, 2.8)["roused"] = 100
    assert scene.harms(150) == {}
    assert scene.block((0, EYES, 1)) == Block.DIRT


@pytest.mark.parametrize(
    ("breed", "wall", "crosses"), [(Breed.ZOMBIE, 1, True), (Breed.ZOMBIE, 2, False), (Breed.SPIDER, 4, True)]
)
def test_a_monster_jumps_one_block_and_a_spider_climbs(scene, breed, wall, crosses):
    back_to_the_wall(scene)
    scene.fill((-5, FEET, 3), (5, FEET + wall - 1, 3), Block.BEDROCK)
    scene.add(breed, 0.5, FEET, 5.0)["roused"] = 100
    assert bool(scene.harms(90)) == crosses


@pytest.mark.parametrize("away", [0.3, 6])
def test_a_skeleton_stands_and_shoots_every_three_seconds(scene, away):
    back_to_the_wall(scene)
    scene.fill((-2, FEET - 1, 6), (2, FEET - 1, 12), Block.BEDROCK)
    skeleton = scene.add(Breed.SKELETON, 0.5, FEET, 0.5 + away)
    harms = scene.harms(260)
    assert set(harms.values()) == {4}
    assert np.diff(list(harms)).min() == pytest.approx(60, abs=1)
    assert skeleton["body"]["position"][2] == 0.5 + away


def light_the_fuse(scene, medium=Block.AIR):
    scene.fill((-4, FEET - 1, 1), (4, FEET - 1, 5), Block.DIRT)
    scene.fill((-1, FEET, 2), (1, EYES, 4), medium)
    scene.add(Breed.CREEPER, 0.5, FEET, 3.3)["roused"] = 100


@pytest.mark.parametrize(("medium", "left"), [(Block.AIR, Block.AIR), (Block.WATER, Block.DIRT)])
def test_a_creeper_explodes_after_30_ticks_and_digs_a_crater_except_in_water(scene, medium, left):
    light_the_fuse(scene, medium)
    if medium == Block.WATER:
        scene.fill((0, FEET + 2, 3), (0, FEET + 2, 3), Block.BEDROCK)  # keeps it from floating away
    assert scene.harms(30) == {30: 18}
    assert Breed.CREEPER not in scene.breeds
    assert (scene.block((0, FEET - 1, 3)), scene.block((0, FEET - 1, 0))) == (left, Block.BEDROCK)


def test_running_away_puts_the_fuse_out(scene):
    scene.fill((0, FEET - 1, -20), (0, FEET - 1, -6), Block.BEDROCK)
    light_the_fuse(scene)
    assert scene.harms(60, back=1) == {}
    assert Breed.CREEPER in scene.breeds


def test_a_creeper_killed_on_its_last_tick_does_not_explode(scene):
    light_the_fuse(scene)
    scene.step(29)
    scene.creatures[0]["vitals"]["health"] = 1
    assert scene.harms(1, attack=1) == {}
    assert scene.lying == ["gunpowder"]


@pytest.mark.parametrize(
    ("breed", "clock", "roof", "burns"),
    [
        (Breed.ZOMBIE, 0, Block.AIR, True),
        (Breed.SKELETON, 0, Block.AIR, True),
        (Breed.ZOMBIE, 0, Block.OAK_LEAVES, False),
        (Breed.ZOMBIE, MIDNIGHT, Block.AIR, False),
        (Breed.CREEPER, 0, Block.AIR, False),
        (Breed.SPIDER, 0, Block.AIR, False),
    ],
)
def test_the_undead_burn_in_the_sun(scene, breed, clock, roof, burns):
    scene.set_clock(clock)
    scene.fill((-5, FEET + 3, -5), (5, FEET + 3, 5), roof)
    vitals = scene.add(breed, 0.5, FEET, 5.5)["vitals"]
    health = float(vitals["health"])
    scene.step(35)
    assert vitals["health"] == health - 2 * burns


@pytest.mark.parametrize("provoked", [False, True])
def test_a_spider_starts_no_fight_by_day(scene, provoked):
    scene.add(Breed.SPIDER, 0.5, FEET, 2.5)
    scene.step(attack=int(provoked), camera=[35, 0])
    assert bool(scene.harms(100)) == provoked
