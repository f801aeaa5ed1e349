"""Enduro. Loading or seeding a console takes a seventh of a second, so these tests use few."""

import sys
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import DependencyNotInstalled, ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import orebench  # noqa: F401

from .alike import assert_same

ENDURO = "orebench/Enduro-v0"
FIRE = 1
needs_ale = pytest.mark.skipif(not find_spec("ale_py"), reason="needs the atari extra")


def frames_of(env, seed, actions):
    return np.array([env.reset(seed=seed)[0], *(env.step(action)[0] for action in actions)])


@pytest.mark.smoke
def test_without_the_emulator_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ale_py.vector_env", None)
    with pytest.raises(DependencyNotInstalled, match=r"orebench\[atari\]"):
        gym.make(ENDURO)


@needs_ale
def test_an_episode_is_ale_pys_and_depends_only_on_its_seed():
    env, actions = gym.make(ENDURO), np.random.default_rng(0).choice([1, 7, 8], 80)
    theirs = gym.make_vec("ale_py:ALE/Enduro-v5", 1, img_height=105, img_width=80, stack_num=4, frameskip=4)
    other = frames_of(env, 2**31 - 1, actions[::-1])
    frames = frames_of(env, 5, actions)
    assert_same(frames, frames_of(theirs, 5, actions[:, None])[:, 0])
    assert frames[-1] in env.observation_space
    assert frames.shape == other.shape == (81, 4, 105, 80)
    assert not np.array_equal(frames, frames_of(env, 6, actions))


@needs_ale
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_equals_single_environments(mode):
    options = {"variant": 5, "max_episode_steps": 40}
    ours = gym.make_vec(ENDURO, 2, autoreset_mode=mode, threads=2, **options)
    theirs = SyncVectorEnv([lambda: gym.make(ENDURO, **options)] * 2, autoreset_mode=mode)
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    for step, actions in enumerate(np.random.default_rng(0).integers(0, 9, (75, 2))):
        stepped = ours.step(actions)
        assert_same(stepped, theirs.step(actions))
        stepped[0][:] = 0  # The caller may do as it likes with it.
        mask = np.array([False, step == 10]) | (mode is AutoresetMode.DISABLED) & stepped[3]
        if mask.any():
            seeds = [None, 8]
            assert_same(*(envs.reset(seed=seeds, options={"reset_mask": mask}) for envs in (ours, theirs)))


@needs_ale
def test_holding_fire_loses_on_the_first_day_and_the_next_race_is_the_same_in_both_forms():
    env, envs = gym.make(ENDURO), gym.make_vec(ENDURO, 1)
    env.reset(seed=0)
    envs.reset(seed=0)
    rewards, terminated = [], False
    while not terminated:
        _, reward, terminated, _, _ = env.step(FIRE)
        assert [part.item() for part in envs.step([FIRE])[1:3]] == [reward, terminated]
        rewards.append(reward)
    assert 3300 < len(rewards) < 3340
    assert set(rewards) == {-1, 0, 1}
    assert sum(rewards) < 60
    with pytest.raises(ResetNeeded):
        env.step(FIRE)
    actions = np.random.default_rng(0).choice([1, 7, 8], 60)
    assert_same(frames_of(env, None, actions), np.array([envs.step([each])[0][0] for each in [0, *actions]]))


@needs_ale
@pytest.mark.parametrize(("actions", "least"), [(9, 130), (5, 100)])
def test_the_demonstrator_overtakes_in_a_variant(actions, least):
    env = gym.make(ENDURO, variant=7, actions=actions)
    env.reset(seed=0)
    demonstrator = env.unwrapped.demonstrator()
    assert sum(env.step(demonstrator())[1] for _ in range(2400)) > least


@needs_ale
def test_a_variant_is_the_same_race_in_other_controls_and_colours():
    plain, varied = (gym.make(ENDURO, variant=each, render_mode="rgb_array") for each in (None, 7))
    controls = {effect: int(name[-1]) for name, (_, effect) in varied.unwrapped.changes().items()}
    assert len(controls) == 9
    frames = frames_of(plain, 0, [1] * 30 + [8] * 10)
    others = frames_of(varied, 0, [controls["fire"]] * 30 + [controls["left_fire"]] * 10)
    pairs = np.unique(frames.astype(int) * 256 + others)
    assert len(pairs) == len(np.unique(frames)) == len(np.unique(others))
    assert (frames != others).all()
    picture = plain.render()
    assert picture.shape == (210, 160, 3)
    assert not np.array_equal(picture, varied.render())
    assert len({*picture[100, 150].tolist()}) > 1
    grey = picture.reshape(105, 2, 80, 2, 3).mean((1, 3)) @ [0.299, 0.587, 0.114]
    assert np.abs(grey - frames[-1, -1])[66:77].mean() < 2


@needs_ale
def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="actions must be 9 or 5"):
        gym.make(ENDURO, actions=18)
    envs = gym.make_vec(ENDURO, 2, actions=5)
    with pytest.raises(ValueError, match=r"2\*\*31 - 1"):
        envs.reset(seed=2**31 - 1)
    envs.reset()
    with pytest.raises(ValueError, match="from 0 to 4, not 5"):
        envs.step([0, 5])
