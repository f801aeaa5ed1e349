"""Where and when creatures appear."""

from collections import Counter

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import ANIMALS, MONSTERS, Breed

from .scenes import DIAMOND, FEET, MIDNIGHT, TREECHOP, Scene

CELLAR = 30


def monsters(scene):
    return scene.creatures[np.isin(scene.creatures["breed"], MONSTERS)]


def newcomers(scene, tries):
    """The breed and position of each monster that appears. Each is taken away at once."""
    found = []
    for _ in range(tries):
        scene.set_clock(scene.world["tick"] // 20 * 20 + 20)  # nothing spawns in between
        scene.step()
        found += [(Breed(one["breed"]), one["body"]["position"].copy()) for one in monsters(scene)]
        scene.world["creature_count"] = 0
    return found


def test_herds_of_every_animal_stand_clear_of_trunks_in_one_chunk_in_ten():
    scene, breeds = Scene(TREECHOP), Counter()
    for seed in range(30):
        breeds.update(scene.reset(seed).breeds)
        for x, y, z in np.floor(scene.creatures["body"]["position"]).astype(int).tolist():
            assert scene.block((x, y - 1, z)) == Block.GRASS
    assert set(breeds) == set(ANIMALS)
    assert breeds.total() / 30 == pytest.approx(49 * 4 / 10, rel=0.25)


@pytest.mark.parametrize("task", ["Navigate", "NavigateDense", "NavigateExtreme", "NavigateExtremeDense"])
def test_navigate_has_no_creatures(task):
    scene = Scene(f"orebench/{task}-v0")
    for seed in range(3):
        scene.reset(seed).set_clock(MIDNIGHT)
        scene.step(60, forward=1, jump=1)
        assert scene.breeds == []


@pytest.mark.parametrize(("env_id", "clock"), [(DIAMOND, 0), (DIAMOND, 4_000), (TREECHOP, MIDNIGHT)])
def test_no_monster_appears_by_day(env_id, clock):
    scene = Scene(env_id)
    scene.set_clock(clock)
    assert newcomers(scene, 100) == []


def test_at_night_every_monster_appears_24_to_38_blocks_away():
    scene = Scene()
    scene.set_clock(8_000)
    breeds, positions = zip(*newcomers(scene, 200), strict=True)
    assert set(breeds) == set(MONSTERS)
    assert 50 < len(breeds) < 130
    distances = np.linalg.norm((positions - scene.position)[:, ::2], axis=1)
    assert 23 < distances.min() < distances.max() < 39


@pytest.mark.parametrize("lit", [False, True])
def test_monsters_appear_under_ground_by_day_unless_torches_light_it(lit):
    scene = Scene(TREECHOP)  # it has no caves of its own
    scene.fill((0, CELLAR, 0), (0, CELLAR + 1, 0), Block.AIR)
    scene.fill((22, CELLAR, -9), (40, CELLAR + 1, 9), Block.AIR)
    for x in range(22, 41, 6) if lit else ():
        for z in range(-9, 10, 6):
            scene.put((x, CELLAR, z), Block.TORCH)
    scene.stand(0.5, CELLAR, 0.5)
    assert {position[1] for _, position in newcomers(scene, 150)} == (set() if lit else {CELLAR})


def test_there_are_ten_monsters_at_most_and_none_outlasts_the_episode():
    scene = Scene()
    x, y, z = np.floor(scene.position).astype(int).tolist()
    scene.fill((x - 1, y - 1, z - 1), (x + 1, y + 2, z + 1), Block.BEDROCK)
    scene.fill((x, y, z), (x, y + 1, z), Block.AIR)
    scene.set_clock(MIDNIGHT)
    assert max((scene.step(20), len(monsters(scene)))[1] for _ in range(80)) == 10
    assert len(monsters(scene.reset())) == 0


def test_a_monster_left_far_behind_vanishes(scene):
    scene.add(Breed.CREEPER, 0.5, FEET, 62)
    scene.step(10)
    assert scene.breeds == []
