"""CartPole."""

import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import orebench  # noqa: F401

from .alike import assert_same

CARTPOLE = "orebench/CartPole-v0"
# Few episodes would show a difference, and only long ones.
DIGEST = f"""
import hashlib, gymnasium, orebench
envs = gymnasium.make_vec({CARTPOLE!r}, 20_000, max_episode_steps=1000)
envs.reset(seed=0)
demonstrator = envs.unwrapped.demonstrator()
for _ in range(600):
    states = envs.step(demonstrator())[0]
print(hashlib.sha256(states.tobytes()).hexdigest())
"""


def share_that_lasts(envs, policy):
    envs.reset(seed=0)
    return 1 - np.any([envs.step(policy())[2] for _ in range(200)], axis=0).mean()


@pytest.mark.smoke
@pytest.mark.filterwarnings("ignore:.*infinity")
def test_it_passes_gymnasiums_checks():
    check_env(gym.make(CARTPOLE, variant=1, render_mode="rgb_array").unwrapped)


def test_each_step_is_gymnasiums():
    env, theirs = gym.make(CARTPOLE), CartPoleEnv()
    state, _ = env.reset(seed=0)
    demonstrator = env.unwrapped.demonstrator()
    for step in range(1, 201):
        theirs.state, action = state.astype(float), demonstrator()
        state, *rest = env.step(action)
        assert_same(state, theirs.step(action)[0])
        assert rest == [1.0, False, step == 200, {}]


def test_starts_fill_gymnasiums_range():
    starts, _ = gym.make_vec(CARTPOLE, 2000).reset(seed=2**64 - 2000)
    assert np.allclose([starts.min(0), starts.max(0)], [[-0.05], [0.05]], atol=1e-3)
    assert np.allclose(np.corrcoef(starts.T), np.eye(4), atol=0.1)
    assert not np.array_equal(gym.make(CARTPOLE).reset()[0], gym.make(CARTPOLE).reset()[0])


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("variant", [None, 5])
def test_a_batch_equals_single_environments(mode, variant):
    options = {"variant": variant, "max_episode_steps": 20, "render_mode": "rgb_array", "render_size": 48}
    ours = gym.make_vec(CARTPOLE, 6, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: gym.make(CARTPOLE, **options)] * 6, autoreset_mode=mode)
    seeds, random = [0, 1, 2**64 - 1, 7, 7, 2**32], np.random.default_rng(0)
    assert_same(ours.reset(seed=seeds), theirs.reset(seed=seeds))
    for step in range(200):
        actions = random.integers(0, 2, 6)
        stepped = ours.step(actions)
        assert_same(stepped, theirs.step(actions))
        assert stepped[0] in ours.observation_space
        stepped[0][:] = 9  # The caller may do as it likes with it.
        mask = (random.random(6) < 0.02) | (mode is AutoresetMode.DISABLED) & (stepped[2] | stepped[3])
        if mask.any():
            seeds = [step if row % 2 else None for row in range(6)]
            assert_same(*(envs.reset(seed=seeds, options={"reset_mask": mask}) for envs in (ours, theirs)))
    assert_same(ours.render(), theirs.render())


def test_another_processor_gives_the_same_bits():
    older = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
    digests = {
        subprocess.check_output([sys.executable, "-c", DIGEST], env=os.environ | settings)
        for settings in ({}, older)
    }
    assert len(digests) == 1


@pytest.mark.parametrize("variant", [None, *range(20)])
def test_the_demonstrator_keeps_the_pole_up(variant):
    envs = gym.make_vec(CARTPOLE, 200, variant=variant)
    assert share_that_lasts(envs, envs.unwrapped.demonstrator()) == 1
    assert share_that_lasts(envs, lambda: np.ones(200, int)) == 0


@pytest.mark.parametrize("kind", [None, "textures", "actions", "dynamics"])
def test_each_strength_changes_its_own_part(kind):
    strengths = {each: float(each == kind) for each in ("textures", "actions", "dynamics")}
    plain = gym.make(CARTPOLE, render_mode="rgb_array")
    varied = gym.make(CARTPOLE, render_mode="rgb_array", variant=2, strengths=strengths)
    assert_same(plain.reset(seed=0), varied.reset(seed=0))
    assert np.array_equal(plain.render()[0], varied.render()[0]) == (kind != "textures")
    assert np.array_equal(plain.step(1)[0], varied.step(int(kind != "actions"))[0]) == (kind != "dynamics")
    assert len(varied.unwrapped.changes()) == {"actions": 2, "dynamics": 5}.get(kind, 0)


def test_the_picture_shows_the_pole_falling():
    env = gym.make(CARTPOLE, render_mode="rgb_array", render_size=400)
    env.reset(seed=0)
    while not env.step(1)[2]:
        pass
    picture = env.render()
    rows, columns = np.nonzero((picture != picture[0, 0]).any(-1))
    assert picture.shape == (200, 400, 3)
    assert 185 < columns[rows == rows.min()].mean() < 198


@pytest.mark.parametrize(
    "actions", [[0, 2], [0, -1], [0.0, 1.0], [0], 1, np.array([0, 2**64 - 1], np.uint64)]
)
def test_bad_actions_are_refused_and_change_nothing(actions):
    envs, untouched = gym.make_vec(CARTPOLE, 2), gym.make_vec(CARTPOLE, 2)
    assert_same(envs.reset(seed=0), untouched.reset(seed=0))
    with pytest.raises(ValueError, match=r"from 0 to 1|whole numbers in the shape"):
        envs.step(actions)
    assert_same(envs.step([0, 1]), untouched.step([0, 1]))


def test_a_cart_steps_only_within_an_episode():
    env = gym.make(CARTPOLE).unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    while not env.step(0)[2]:
        pass
    with pytest.raises(ResetNeeded):
        env.step(0)
