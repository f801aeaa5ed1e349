"""Variants change textures, controls and dynamics, and leave the task solvable."""

import gymnasium as gym
import numpy as np
import pytest

from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.tables.blocks import Block

from .scenes import AHEAD, DIAMOND, EYES, FEET, Scene

KEYS = [key.name.lower() for key in Key]
COMMANDS = ["craft", "equip", "nearbyCraft", "nearbySmelt", "place"]


def rules_of(variant):
    return gym.make(DIAMOND, variant=variant).unwrapped.batch.rules[0]


def key_for(scene, effect):
    return KEYS[scene.env.unwrapped.batch.rules[0]["wiring"]["keys"].tolist().index(effect)]


def intent_of(scene, **action):
    scene.step(**action)
    return {field: scene.world["intent"][field].tolist() for field in ("keys", "turn", "commands")}


@pytest.fixture(scope="module")
def plain():
    return Scene()


def test_every_bit_of_a_variant_counts():
    variants = [None, 0, *(1 << bit for bit in [0, 1, 7, 8, 16, 31, 32, 33, 53, 62, 63, 64, 65, 128, 255])]
    rule_sets = [rules_of(variant) for variant in variants]
    for part in ("wiring", "dynamics", "atlas"):
        assert len({rules[part].tobytes() for rules in rule_sets}) == len(variants)
    assert rules_of(np.uint64(2**63)) == rules_of(2**63)


@pytest.mark.parametrize("variant", [0, 1, 7, 2**64 - 1, 2**200])
def test_every_control_does_something_else_and_none_is_lost(plain, variant):
    scene = Scene(variant=variant)
    space = scene.env.action_space
    assert (space, scene.env.observation_space) == (plain.env.action_space, plain.env.observation_space)
    assert intent_of(scene) == intent_of(plain)
    groups = [[{key: 1} for key in KEYS]]
    groups += [[{command: name} for name in space[command].names[1:]] for command in COMMANDS]
    for actions in groups:
        ours, usual = ([intent_of(each, **action) for action in actions] for each in (scene, plain))
        assert all(one != other for one, other in zip(ours, usual, strict=True))
        assert all(intent in ours for intent in usual)
    turns = np.array([intent_of(scene, camera=camera)["turn"] for camera in ([1, 0], [0, 1])])
    assert np.sign(turns).tolist() != [[1, 0], [0, 1]]
    assert np.count_nonzero(turns, axis=0).tolist() == np.count_nonzero(turns, axis=1).tolist() == [1, 1]
    assert all(0.8 <= gain <= 1.25 for gain in np.abs(turns).sum(axis=0))


@pytest.mark.parametrize("variant", range(4))
def test_a_variant_repaints_the_same_terrain(plain, variant):
    scene = Scene(variant=variant)
    plain.reset()
    np.testing.assert_array_equal(scene.world["picture"]["surface"], plain.world["picture"]["surface"])
    assert np.abs(scene.observation["pov"].astype(int) - plain.observation["pov"]).mean() > 8
    np.testing.assert_array_equal(
        gym.make(DIAMOND, variant=variant).reset(seed=0)[0]["pov"], scene.observation["pov"]
    )


def test_every_block_is_repainted_and_still_told_apart(plain):
    def looks(scene):
        views = []
        for block in list(Block)[Block.BEDROCK :]:
            scene.put(AHEAD, block)
            scene.step()
            views.append(scene.observation["pov"][24:40, 24:40].tobytes())
        return views

    views = looks(plain.stage()) + looks(Scene(variant=1).stage()) + looks(Scene(variant=2).stage())
    assert len(set(views)) == len(views)


def jump_peak(scene):
    scene.step(**{key_for(scene, Key.JUMP): 1})
    heights = []
    for _ in range(20):
        scene.step()
        heights.append(scene.position[1] - FEET)
    return max(heights)


def test_dynamics_vary_within_their_ranges():
    peaks, paces, ticks = [], [], []
    for variant in range(30):
        scene = Scene(variant=variant).stage()
        peaks.append(jump_peak(scene))
        scene.put((0, EYES, 3), Block.OAK_LOG)
        while scene.block((0, EYES, 3)) != Block.AIR and not scene.truncated:
            scene.step(**{key_for(scene, Key.ATTACK): 1})
        ticks.append(scene.world["tick"] - 22)
        scene.step(**{key_for(scene, Key.FORWARD): 1})
        paces.append((scene.position[2] - 0.5) / 0.098)
    assert 1.05 < min(peaks) < 1.25 < max(peaks) < 1.6
    assert 0.85 <= min(paces) < 0.9 < 1.1 < max(paces) <= 1.15
    assert 48 <= min(ticks) < 55 < 68 < max(ticks) <= 76


@pytest.mark.parametrize(("speed", "gravity"), [(0.98, 1.1), (1.06, 0.9)])
def test_the_weakest_and_strongest_jumps_climb_one_block_and_not_two(scene, speed, gravity):
    dynamics = scene.env.unwrapped.batch.rules[0]["dynamics"]
    dynamics["jump_speed"], dynamics["gravity"], dynamics["pace"] = 0.42 * speed, 0.08 * gravity, 0.85
    scene.fill((0, FEET, 1), (0, FEET, 2), Block.BEDROCK)
    scene.fill((0, FEET, 3), (0, FEET + 2, 3), Block.BEDROCK)
    scene.step(60, forward=1, jump=1)
    scene.step(20)
    assert scene.position == pytest.approx([0.5, FEET + 1, 2.7])
