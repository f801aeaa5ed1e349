import itertools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import DIAMOND, TREECHOP, Scene


def demonstrate(env_id, worlds, variant=None):
    """The return of each world's first episode."""
    envs = gym.make_vec(env_id, worlds, variant=variant)
    envs.reset(seed=100)
    demonstrator = envs.unwrapped.demonstrator()
    returns, playing = np.zeros(worlds), np.ones(worlds, bool)
    while playing.any():
        _, rewards, terminated, truncated, _ = envs.step(demonstrator())
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    return returns


@pytest.mark.parametrize("variant", [None, 2**200 + 5])
def test_it_mines_diamonds_in_any_variant(variant):
    returns = demonstrate(DIAMOND, 8, variant)
    assert (returns >= 547).sum() >= 5
    assert (returns == 1571).sum() >= 3


def test_it_follows_the_compass_to_the_diamond_block():
    assert demonstrate("orebench/Navigate-v0", 8, variant=1).sum() >= 700


@pytest.mark.smoke
def test_it_finishes_treechop():
    assert demonstrate(TREECHOP, 4, variant=9).tolist() == [64] * 4


def test_an_episode_depends_only_on_its_seed_and_replays_from_its_actions():
    envs = gym.make_vec(DIAMOND, 3, variant=4)
    batched = envs.unwrapped.demonstrator()
    envs.reset(seed=50)
    for _ in range(300):
        envs.step(batched())
    envs.reset(seed=[1, 2, 7])

    env = gym.make(DIAMOND, variant=4)
    env.reset(seed=7)
    single, earned = env.unwrapped.demonstrator(), 0
    for _ in range(1500):
        actions, action = batched(), single()
        assert envs.action_space.contains(actions)
        assert all(np.array_equal(actions[name][2], action[name]) for name in action)
        (observations, rewards, *_), (observation, reward, *_) = envs.step(actions), env.step(action)
        assert np.array_equal(observations["pov"][2], observation["pov"])
        assert rewards[2] == reward
        earned += reward
    assert earned >= 19


def test_ore_makes_no_difference_until_it_is_seen():
    plain, salted = Scene(seed=1), Scene(seed=1)
    players = [scene.env.unwrapped.demonstrator() for scene in (plain, salted)]

    def play():
        actions = [player() for player in players]
        for scene, action in zip((plain, salted), actions, strict=True):
            scene.step(**action)
        return all(np.array_equal(actions[0][name], actions[1][name]) for name in actions[0])

    while not plain.held.get("stone_pickaxe"):
        assert play()
    # Line the shaft that it is about to dig with ore, within reach but one block behind the walls.
    x, y, z = np.floor(plain.position).astype(int).tolist()
    for (east, south), depth in itertools.product([(2, 2), (-2, 2), (2, -2), (-2, -2)], range(3, 12)):
        salted.put((x + east, y - depth, z + south), Block.IRON_ORE)
    while plain.position[1] > y - 11:
        assert np.array_equal(plain.observation["pov"], salted.observation["pov"])
        assert play()

    x, y, z = np.floor(plain.position).astype(int).tolist()
    salted.put((x + 1, y - 2, z), Block.IRON_ORE)
    assert not all(play() for _ in range(200))


def test_it_needs_a_world_to_play():
    with pytest.raises(ResetNeeded):
        gym.make(DIAMOND).unwrapped.demonstrator()()
