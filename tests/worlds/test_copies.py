"""Environments pickle, copy and run in workers."""

import copy
import multiprocessing
import pickle
from functools import partial

import gymnasium as gym
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AsyncVectorEnv

import orebench

from .alike import assert_same, sampled_steps
from .scenes import DIAMOND

NAVIGATE = "orebench/NavigateDense-v0"
MAKERS = {
    "single": lambda: gym.make(DIAMOND, variant=3, max_episode_steps=12),
    "discrete": lambda: gym.make(DIAMOND, actions="discrete", variant=3, break_speed=100),
    "VectorObf": lambda: gym.make("orebench/NavigateDenseVectorObf-v0"),
    "batch": lambda: gym.make_vec(NAVIGATE, 2, max_episode_steps=5),
    "obfuscated batch": lambda: orebench.obfuscate(gym.make_vec(DIAMOND, 2), key=7),
}
COPIERS = {"pickle": lambda env: pickle.loads(pickle.dumps(env)), "deepcopy": copy.deepcopy}
every_kind = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
every_way = pytest.mark.parametrize("duplicate", COPIERS.values(), ids=COPIERS)


@every_kind
@every_way
def test_a_copy_made_before_the_first_reset_plays_alike(make, duplicate):
    env = make()
    other = duplicate(env)
    with pytest.raises(ResetNeeded):
        other.step(other.action_space.sample())
    assert_same(other.reset(seed=1), env.reset(seed=1))
    assert_same(sampled_steps(other, 5), sampled_steps(env, 5))


@every_kind
@every_way
def test_a_copy_made_in_play_goes_on_alike_and_on_its_own(make, duplicate):
    env = make()
    env.reset(seed=1)
    sampled_steps(env, 5)  # which leaves the batch about to reset itself
    other = duplicate(env)
    assert_same(sampled_steps(other, 10), sampled_steps(env, 10))
    assert_same(other.reset(), env.reset())


@every_kind
def test_a_pickle_leaves_out_the_terrain(make):
    env = make()
    env.reset(seed=0)
    assert len(pickle.dumps(env)) < 600_000


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_async_workers_play_as_the_native_batch(method):
    options = {"variant": 2, "max_episode_steps": 8}
    native = gym.make_vec(NAVIGATE, 2, **options)
    expected = [native.reset(seed=0), *sampled_steps(native, 12)]
    workers = AsyncVectorEnv([partial(gym.make, f"orebench:{NAVIGATE}", **options)] * 2, context=method)
    try:
        assert_same([workers.reset(seed=0), *sampled_steps(workers, 12)], expected)
        states = workers.call("save_state")
        future = sampled_steps(workers, 8)
    finally:
        workers.close()
    native.reset(options={"state": states})
    assert_same(sampled_steps(native, 8), future)
