import itertools
import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed
from orebench.worlds.voxel.terrain import window

from .scenes import DIAMOND, FEET, TREECHOP, Scene

NAVIGATE = "orebench/Navigate-v0"


def demonstrate(env_id, worlds, skill=1.0, **options):
    """The return of each world's first episode, and the actions of all of those, end to end."""
    envs = gym.make_vec(env_id, worlds, **options)
    envs.reset(seed=100)
    demonstrator, taken = envs.unwrapped.demonstrator(skill), []
    returns, steps, playing = np.zeros(worlds), np.zeros(worlds, int), np.ones(worlds, bool)
    while playing.any():
        taken.append(demonstrator())
        _, rewards, terminated, truncated, _ = envs.step(taken[-1])
        returns, steps = returns + rewards * playing, steps + playing
        playing &= ~(terminated | truncated)
    in_first_episode = np.arange(len(taken)) < steps[:, None]
    return returns, {name: np.stack([each[name] for each in taken], 1)[in_first_episode] for name in taken[0]}


def median_hold(flags):
    return np.median([len(list(run)) for held, run in itertools.groupby(flags) if held])


def play(scene, ticks, until=lambda: False):
    demonstrator = scene.env.unwrapped.demonstrator()
    for _ in range(ticks):
        scene.step(**demonstrator())
        if scene.terminated or until():
            break


def in_the_rock():
    """A miner in a pocket at the diamonds' depth, with nothing but stone around."""
    scene = Scene().reset(creatures=False)
    scene.fill((-12, 8, -12), (12, 15, 12), Block.STONE)
    scene.fill((0, 11, 0), (0, 12, 0), Block.AIR)
    scene.stand(0.5, 11, 0.5)
    scene.give(iron_pickaxe=2, stone_axe=1, stick=2, crafting_table=1, cobblestone=20)
    return scene


@pytest.mark.parametrize("variant", [None, 2**200 + 5])
def test_it_mines_diamonds_by_torchlight_in_any_variant(variant):
    returns, actions = demonstrate(DIAMOND, 6, variant=variant)
    assert (returns >= 547).sum() >= 5
    assert (returns == 1571).sum() >= 3
    if variant is None:
        torch = gym.make(DIAMOND).action_space["place"].names.index("torch")
        assert (actions["place"] == torch).sum() >= 30


@pytest.mark.parametrize("env_id", [NAVIGATE, "orebench/NavigateExtreme-v0"])
def test_it_follows_the_compass_to_the_diamond_block(env_id):
    assert demonstrate(env_id, 8, variant=1, max_episode_steps=2000)[0].sum() >= 600


@pytest.mark.smoke
def test_it_finishes_treechop():
    assert demonstrate(TREECHOP, 4, variant=9)[0].min() >= 64


def test_it_holds_keys_and_turns_in_smooth_bursts():
    actions = demonstrate(TREECHOP, 4, max_episode_steps=1000)[1]
    pitch, yaw = actions["camera"].T
    assert 0.4 < np.mean((pitch == 0) & (yaw == 0)) < 0.7
    assert min(np.corrcoef(turns[1:], turns[:-1])[0, 1] for turns in (pitch, yaw)) > 0.6
    assert median_hold(actions["attack"]) >= 30
    assert median_hold(actions["forward"]) >= 3
    assert median_hold(actions["jump"]) >= 3


def test_its_style_differs_between_episodes():
    """Each player tunnels with a steady gaze of its own."""
    scene, gazes = in_the_rock(), set()
    state = scene.env.unwrapped.save_state()
    for seed in range(4):
        scene.env.reset(options={"state": state})
        demonstrator, own_seed = scene.env.unwrapped.demonstrator(), scene.terrain["seed"]
        for _ in range(60):
            scene.terrain["seed"] = seed
            action = demonstrator()
            scene.terrain["seed"] = own_seed
            scene.step(**action)
        gazes.add(round(scene.player["pitch"]))
    assert len(gazes) >= 3


def test_less_skill_means_more_mistakes_from_which_it_recovers():
    able, clumsy = (demonstrate(TREECHOP, 4, skill, max_episode_steps=1000)[0] for skill in (1, 0))
    assert clumsy.min() >= 10
    assert clumsy.sum() < 0.9 * able.sum()


@pytest.mark.parametrize("skill", [-0.1, 1.5, math.nan, "high", None, True])
def test_skill_is_a_number_from_0_to_1(skill):
    with pytest.raises(ValueError, match="skill must be a number from 0 to 1"):
        gym.make(DIAMOND).unwrapped.demonstrator(skill=skill)


def test_an_episode_depends_only_on_its_seed_and_replays_from_its_actions():
    envs = gym.make_vec(DIAMOND, 32, variant=4, threads=2, break_speed=4)
    batched = envs.unwrapped.demonstrator(0.8)
    envs.reset(seed=50)
    for _ in range(100):
        envs.step(batched())
    envs.reset(seed=list(range(5, 37)))

    env = gym.make(DIAMOND, variant=4, break_speed=4)
    env.reset(seed=7)
    single, earned = env.unwrapped.demonstrator(0.8), 0
    for _ in range(800):
        actions, action = batched(), single()
        assert all(np.array_equal(actions[name][2], action[name]) for name in action)
        (observations, rewards, *_), (observation, reward, *_) = envs.step(actions), env.step(action)
        assert np.array_equal(observations["pov"][2], observation["pov"])
        assert rewards[2] == reward
        earned += reward
    assert envs.action_space.contains(actions)
    assert earned >= 11


@pytest.mark.parametrize("hidden", [Block.DIAMOND_ORE, Block.IRON_ORE, Block.LAVA, Block.AIR])
def test_what_it_has_not_seen_makes_no_difference(hidden):
    """One of two equal worlds has all the rock changed that the play in the other will never lay bare."""
    plain, salted, taken = Scene(seed=1, break_speed=4), Scene(seed=1, break_speed=4), []
    demonstrator = plain.reset(1, creatures=False).env.unwrapped.demonstrator()
    while plain.position[1] > 30:
        taken.append(demonstrator())
        plain.step(**taken[-1])
    assert plain.held["stone_pickaxe"]

    x, y, z = np.floor(plain.position).astype(int)
    low, high = np.array([x - 6, y - 3, z - 6]), np.array([x + 6, 55, z + 6])
    blocks = plain.blocks(low - 1, high + 1)
    is_solid = (blocks > Block.LAVA) & ~np.isin(blocks, [Block.CRAFTING_TABLE, Block.FURNACE])  # all along
    is_buried = np.ones(high - low + 1, bool)
    for side in ((0, 0, 0), *window.SIDES):
        is_buried &= np.roll(is_solid, side, (0, 1, 2))[1:-1, 1:-1, 1:-1]
    assert is_buried.mean() > 0.5
    salted.reset(1, creatures=False)
    for cell in (np.argwhere(is_buried) + low).tolist():
        salted.put(cell, hidden)

    demonstrator = salted.env.unwrapped.demonstrator()
    for expected in taken:
        action = demonstrator()
        assert all(np.array_equal(action[name], expected[name]) for name in action)
        salted.step(**action)


def test_it_takes_a_diamond_that_it_sees():
    scene = in_the_rock()
    scene.put((1, 12, 1), Block.DIAMOND_ORE)
    scene.put((0, 12, 1), Block.AIR)
    play(scene, 150)
    assert scene.held["diamond"]


def test_it_bridges_lava_to_get_off_an_island():
    scene = in_the_rock()
    scene.fill((-2, 11, -2), (2, 13, 2), Block.AIR)
    scene.fill((-2, 9, -2), (2, 10, 2), Block.LAVA)
    scene.put((0, 10, 0), Block.STONE)
    play(scene, 400)
    assert scene.health == 20
    assert np.abs(scene.position[[0, 2]]).max() > 4


def test_it_does_not_step_on_gravel_that_is_about_to_give_way():
    scene = in_the_rock()
    scene.fill((-3, 9, -3), (3, 9, 3), Block.LAVA)
    scene.fill((-2, 10, -2), (2, 10, 2), Block.GRAVEL)
    scene.fill((-3, 8, -3), (3, 8, 3), Block.LAVA)
    scene.put((0, 10, 0), Block.STONE)
    play(scene, 300)
    assert scene.health == 20


def test_it_digs_its_way_out_of_water_with_high_banks():
    scene = Scene().stage()
    scene.fill((-5, FEET, -5), (5, FEET + 3, 5), Block.DIRT)
    scene.fill((-1, FEET + 2, -1), (1, FEET + 3, 1), Block.AIR)
    scene.fill((-1, FEET, -1), (1, FEET + 1, 1), Block.WATER)
    scene.stand(0.5, FEET + 1.5, 0.5)
    play(scene, 400, until=lambda: scene.position[1] == FEET + 2)
    assert scene.position[1] == FEET + 2


def test_it_fights_off_a_zombie_that_comes_from_behind():
    scene = in_the_rock()
    scene.fill((-4, 11, -4), (4, 13, 4), Block.AIR)
    scene.add(Breed.ZOMBIE, 0.5, 11, -2.5)
    play(scene, 300, until=lambda: Breed.ZOMBIE not in scene.breeds)
    assert Breed.ZOMBIE not in scene.breeds
    assert scene.health > 10


def test_it_needs_a_world_to_play():
    with pytest.raises(ResetNeeded):
        gym.make(DIAMOND).unwrapped.demonstrator()()
