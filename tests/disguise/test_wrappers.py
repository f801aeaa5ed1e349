import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import orebench
from orebench.disguise import obfuscator_for

pytestmark = pytest.mark.filterwarnings("ignore:.*different from the unwrapped version")


@pytest.fixture
def registered(monkeypatch):
    spec = gym.envs.registration.EnvSpec(
        "CartPoleVectorObf-v0",
        entry_point="orebench.disguise:make_obfuscated",
        vector_entry_point="orebench.disguise:make_obfuscated_vec",
        max_episode_steps=500,
        kwargs={"plain_id": "CartPole-v1", "key": 3},
    )
    monkeypatch.setitem(gym.registry, spec.id, spec)
    return spec.id


@pytest.mark.smoke
@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "FrozenLake-v1", "Blackjack-v1"])
def test_every_domain_looks_alike_and_passes_the_checker(name):
    env = orebench.obfuscate(gym.make(name, disable_env_checker=True), key=7)
    vector = gym.spaces.Box(-1, 1, (64,), np.float32)
    assert env.observation_space == gym.spaces.Dict(
        pov=gym.spaces.Box(0, 255, (64, 64, 3), np.uint8), vector=vector
    )
    assert env.action_space == gym.spaces.Dict(vector=vector)
    check_env(env, skip_render_check=True)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_plays_as_the_plain_one_does(mode):
    plain, inner = (
        gym.make_vec("CartPole-v1", 3, "sync", vector_kwargs={"autoreset_mode": mode}) for _ in range(2)
    )
    envs, encode = (
        orebench.obfuscate(inner, key=7, size=32),
        obfuscator_for(plain, 7, size=32).encode_observation,
    )
    assert envs.metadata["autoreset_mode"] == mode
    assert np.array_equal(envs.reset(seed=[4, 5, 6])[0]["vector"], encode(plain.reset(seed=4)[0])["vector"])
    endings = 0
    for actions in np.random.default_rng(0).integers(2, size=(80, 3)):
        observations, rewards, terminated, _, info = envs.step(envs.encode_action(actions))
        expected, expected_rewards, expected_terminated, _, expected_info = plain.step(actions)
        assert observations in envs.observation_space
        assert np.array_equal(observations["vector"], encode(expected)["vector"])
        assert np.array_equal([rewards, terminated], [expected_rewards, expected_terminated])
        endings += terminated.sum()
        if mode == AutoresetMode.SAME_STEP:
            for row in np.flatnonzero(terminated):
                final = encode(expected_info["final_obs"][row])
                assert np.array_equal(info["final_obs"][row]["vector"], final["vector"])
        if mode == AutoresetMode.DISABLED and terminated.any():
            after, expected = (each.reset(options={"reset_mask": terminated})[0] for each in (envs, plain))
            assert np.array_equal(after["vector"], encode(expected)["vector"])
    assert endings > 3


def test_registered_ids_have_one_time_limit_and_can_be_remade(registered):
    env = gym.make(registered, max_episode_steps=600, render_mode="rgb_array")
    for each in env, gym.make(env.spec):
        assert (str(each).count("TimeLimit"), str(each).count("ObfuscatedEnv")) == (1, 1)
        assert (each.spec.max_episode_steps, each.render_mode) == (600, "rgb_array")
    check_env(gym.make(registered), skip_render_check=True)
    for mode in "vector_entry_point", "sync":
        envs = gym.make_vec(registered, 2, mode, max_episode_steps=2)
        envs.reset(seed=0)
        assert [envs.step(envs.action_space.sample())[3].all() for _ in range(2)] == [False, True]


def test_wrongly_shaped_actions_are_refused():
    env, envs = (
        orebench.obfuscate(gym.make("CartPole-v1"), 0),
        orebench.obfuscate(gym.make_vec("CartPole-v1", 2), 0),
    )
    with pytest.raises(ValueError, match=r"shape \(2, 64\), not \(64,\)"):
        env.step(envs.action_space.sample())
    with pytest.raises(ValueError, match=r"shape \(64,\), not \(2, 64\)"):
        envs.step(env.action_space.sample())
    with pytest.raises(TypeError, match="only a Gymnasium environment"):
        orebench.obfuscate("CartPole-v1", 0)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: gym.wrappers.FrameStackObservation(env, 4),
        lambda env: gym.wrappers.TransformObservation(
            env, lambda seen: seen["pov"], env.observation_space["pov"]
        ),
    ],
    ids=["stacked", "pov alone"],
)
def test_a_voxel_world_behind_a_wrapper_that_changes_its_spaces(wrap):
    env = orebench.obfuscate(wrap(gym.make("orebench/Treechop-v0")), key=7)
    assert env.reset(seed=0)[0]["pov"].any()


def test_no_layer_of_a_grid_is_dropped_and_shrinking_is_announced():
    space = gym.spaces.Box(0, 255, (4, 33, 33), np.uint8)
    planes = np.zeros(space.shape, np.uint8)
    planes[0, 5, 5] = 255
    plain = gym.wrappers.TransformObservation(gym.make("CartPole-v1"), lambda _: planes, space)
    with pytest.warns(UserWarning, match="is in pov"):
        env = orebench.obfuscate(plain, key=7)
    assert env.reset(seed=0)[0]["pov"].any()
