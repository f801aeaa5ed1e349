"""Gymnasium's usual wrappers, on single environments and on native batches."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector

from .alike import assert_same, sampled_steps
from .scenes import DIAMOND

NAVIGATE = "orebench/NavigateDense-v0"
IDS = [DIAMOND, NAVIGATE, "orebench/ObtainDiamondVectorObf-v0"]
POV = Box(0, 255, (64, 64, 3), np.uint8)


def view_of(env, family=wrappers):
    space = {"observation_space" if family is wrappers else "single_observation_space": POV}
    return family.TransformObservation(env, lambda observation: observation["pov"], **space)


SINGLE = {
    "RecordEpisodeStatistics": wrappers.RecordEpisodeStatistics,
    "Autoreset": wrappers.Autoreset,
    "FrameStackObservation": lambda env: wrappers.FrameStackObservation(env, 3),
    "FilterObservation": lambda env: wrappers.FilterObservation(env, ["pov"]),
    "FlattenObservation": wrappers.FlattenObservation,
    "TimeAwareObservation": lambda env: wrappers.TimeAwareObservation(env, flatten=False),
    "DelayObservation": lambda env: wrappers.DelayObservation(env, 2),
    "AddRenderObservation": lambda env: wrappers.AddRenderObservation(env, False, "large"),
    "GrayscaleObservation": lambda env: wrappers.GrayscaleObservation(view_of(env)),
    "MaxAndSkipObservation": lambda env: wrappers.MaxAndSkipObservation(view_of(env), 2),
    "NormalizeObservation": lambda env: wrappers.NormalizeObservation(view_of(env)),
    "NormalizeReward": wrappers.NormalizeReward,
    "ClipReward": lambda env: wrappers.ClipReward(env, -1, 1),
    "StickyAction": lambda env: wrappers.StickyAction(env, 0.5),
}
BATCHED = {
    "FilterObservation": lambda envs: vector.FilterObservation(envs, ["pov"]),
    "FlattenObservation": vector.FlattenObservation,
    "TransformObservation": lambda envs: view_of(envs, vector),
    "NormalizeObservation": lambda envs: vector.NormalizeObservation(view_of(envs, vector)),
    "NormalizeReward": vector.NormalizeReward,
    "ClipReward": lambda envs: vector.ClipReward(envs, -1, 1),
    "DictInfoToList": vector.DictInfoToList,
}


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("wrap", SINGLE.values(), ids=SINGLE)
def test_a_wrapped_environment_keeps_to_its_spaces(env_id, wrap):
    env = wrap(gym.make(env_id, max_episode_steps=4, render_mode="rgb_array", render_size=20))
    results = [env.reset(seed=0), *sampled_steps(env, 4)]
    assert all(result[0] in env.observation_space for result in results)
    assert results[-1][3]


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("wrap", BATCHED.values(), ids=BATCHED)
def test_a_wrapped_batch_is_as_a_wrapped_sync_vector_env(env_id, wrap):
    ours = wrap(gym.make_vec(env_id, 2, max_episode_steps=3))
    theirs = wrap(SyncVectorEnv([lambda: gym.make(env_id, max_episode_steps=3)] * 2))
    assert ours.observation_space == theirs.observation_space
    assert_same(*([envs.reset(seed=0), *sampled_steps(envs, 5)] for envs in (ours, theirs)))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batchs_episodes_are_counted(mode):
    native = gym.make_vec(NAVIGATE, 2, max_episode_steps=4, autoreset_mode=mode)
    envs = vector.DictInfoToList(vector.RecordEpisodeStatistics(native))
    envs.reset(seed=0)
    results = sampled_steps(envs, 4)
    episodes = [info["episode"] for info in results[-1][4]]
    assert [episode["l"] for episode in episodes] == [4, 4]
    assert [episode["r"] for episode in episodes] == pytest.approx(sum(result[1] for result in results))


def test_frames_are_collected_as_a_list():
    env = gym.make(DIAMOND, render_mode="rgb_array_list", render_size=20)
    env.reset(seed=0)
    sampled_steps(env, 2)
    assert np.shape(env.render()) == (3, 20, 20, 3)


@pytest.mark.parametrize(("make", "family"), [(gym.make, wrappers), (gym.make_vec, vector)])
def test_a_video_is_recorded(tmp_path, make, family):
    pytest.importorskip("moviepy")
    env = family.RecordVideo(make(DIAMOND, render_mode="rgb_array"), str(tmp_path / "films"))
    env.reset(seed=0)
    sampled_steps(env, 5)
    env.close()
    assert [file.suffix for file in (tmp_path / "films").iterdir()] == [".mp4"]


@pytest.mark.parametrize("env_id", IDS)
def test_a_spec_makes_the_same_environment_again(env_id):
    env = gym.make(env_id, variant=4, strengths={"dynamics": 0.5}, max_episode_steps=3)
    again = gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert_same(*([each.reset(seed=0), *sampled_steps(each, 3)] for each in (again, env)))
