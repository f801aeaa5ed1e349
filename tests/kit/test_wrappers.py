import pickle
import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import orebench
from orebench import kit, wrappers
from orebench.demos.spaces import Enumeration

MIXED = spaces.Dict(
    [
        ("camera", spaces.Box(np.float32([-180, 0]), np.float32([180, 10]))),
        ("craft", Enumeration(["none", "planks", "stick"])),
        ("keys", spaces.MultiBinary(2)),
        ("slots", spaces.MultiDiscrete([2, 3], start=[5, 0])),
        ("count", spaces.Box(0, 4, (), np.int64)),
    ]
)


def mixed_task(action_space=MIXED):
    return replace(kit.testing.task(), action_space=action_space)


def played(task, actions):
    """What the wrappers of `task` make of a batch of actions."""
    policy = wrappers.wrap_policy(task, lambda *_: actions)
    inner = policy(None, np.zeros(len(actions)), np.ones(len(actions), np.bool))
    return {key: values.tolist() for key, values in inner.items()}


def test_box_actions_cover_every_kind_of_field():
    task = wrappers.BoxActions(mixed_task())
    assert task.action_space == spaces.Box(-1, 1, (13,), np.float32)
    chosen = [0.5, -7, 0, 0.1, 0.9, 0.2, -0.2, 0, 1, 0, 1, 0, 0.4]
    assert played(task, np.array([np.zeros(13), chosen])) == {
        "camera": [[0, 5], [90, 0]],
        "craft": [0, 2],
        "keys": [[0, 0], [1, 0]],
        "slots": [[5, 0], [6, 1]],
        "count": [2, 3],
    }


def test_box_actions_leave_an_obfuscated_vector_exactly_as_it_is():
    vectors = np.random.default_rng(0).uniform(-1, 1, (3, 64)).astype(np.float32)
    assert played(wrappers.BoxActions(kit.testing.task()), vectors) == {"vector": vectors.tolist()}


def test_a_table_can_be_a_list_a_batch_or_an_array():
    rows = [{"craft": "stick", "slots": [6, 2]}, {"craft": "none", "slots": [5, 1]}]
    columns = {"craft": ["stick", "none"], "slots": np.array([[6, 2], [5, 1]])}
    for table in (rows, columns):
        actions = played(wrappers.DiscreteActions(mixed_task(), table), [1, 0])
        assert (actions["craft"], actions["slots"], actions["count"]) == ([0, 2], [[5, 1], [6, 2]], [0, 0])
    task = wrappers.DiscreteActions(kit.testing.task(), 2 * np.eye(64)[:5])
    assert task.action_space == spaces.Discrete(5)
    assert played(task, [3]) == {"vector": [np.eye(64)[3].tolist()]}


def test_flat_keys_name_and_pick_fields(diary):
    env = wrappers.FlatKeys(diary(), ["so_far"])
    env.reset(options={"episode": 5})
    observation = env.step({"push": 3, "spare": 0})[0]
    assert {key: value.tolist() for key, value in observation.items()} == {
        "so_far/steps": [1],
        "so_far/sum": [[3], [1]],
    }
    assert list(wrappers.FlatKeys(gymnasium.make("CartPole-v1")).reset()[0]) == ["value"]


def test_a_joined_stack_puts_whole_frames_side_by_side_oldest_first():
    plain, joined = kit.testing.task().make(), wrappers.FrameStack(kit.testing.task(), 3, join=True).make()
    action = plain.action_space.sample()
    seen = [plain.reset(seed=1)[0], plain.step(action)[0]]
    joined.reset(seed=1)
    assert not np.array_equal(seen[0]["pov"], seen[1]["pov"])
    for key, stack in joined.step(action)[0].items():
        assert np.array_equal(stack, np.concatenate([seen[0][key], seen[0][key], seen[1][key]], -1))


@pytest.mark.parametrize(
    ("wrap", "cause"),
    [
        (lambda task: wrappers.FrameSkip(task, 0), "steps must be a whole number above zero"),
        (lambda task: wrappers.FrameStack(task, 2.0), "frames must be a whole number above zero"),
        (lambda task: wrappers.FrameSkip(print, 4), "call wrap_policy"),
        (lambda task: wrappers.wrap_policy(task, print), "Wrap the task"),
        (lambda task: wrappers.wrap_policy(wrappers.FlatKeys(task), 3), "must be callable"),
        (lambda task: wrappers.FlatKeys(task, ["po"]), "no field 'po', only pov, vector"),
        (lambda task: wrappers.FlatKeys(task, "pov"), "must be a list"),
        (lambda task: wrappers.DiscreteActions(task, []), "is empty"),
        (lambda task: wrappers.DiscreteActions(task, [{}, {"crafts": 1}]), "Row 1 .* Did you mean 'craft'"),
        (lambda task: wrappers.DiscreteActions(task, [{"craft": 3}]), "'craft' is 3, which is not in"),
        (lambda task: wrappers.DiscreteActions(task, [{"camera": [0, np.nan]}]), "'camera' holds NaN"),
        (lambda task: wrappers.DiscreteActions(task, {"craft": [1], "count": [1, 2]}), "equally many"),
        (lambda task: played(wrappers.DiscreteActions(task, [{}]), [-1]), "-1 is not in the table"),
        (lambda task: played(wrappers.DiscreteActions(task, [{}, {}]), [0.5]), "0.5 is not in the table"),
        (lambda task: played(wrappers.BoxActions(task), np.zeros((1, 3))), r"\(1, 3\), not \(1, 13\)"),
        (lambda task: played(wrappers.BoxActions(task), np.full((1, 13), np.nan)), "NaN"),
        (lambda task: wrappers.BoxActions(mixed_task(spaces.Box(0, np.inf))), "has no bounds"),
        (lambda task: wrappers.to_sb3(task), "make_vec"),
        (lambda task: wrappers.to_sb3(kit.testing.task().make()), "BoxActions or DiscreteActions"),
    ],
)
def test_mistakes_are_named(wrap, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        wrap(mixed_task())


def test_a_batch_that_cannot_reset_single_rows_is_refused():
    native = gymnasium.make_vec("CartPole-v1", 8, vectorization_mode="vector_entry_point")
    envs = wrappers.FrameSkip(native, 4)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="vectorization_mode='sync'"):
        [envs.step(np.arange(8) % 2) for _ in range(20)]


def test_a_wrapped_task_pickles_and_keeps_its_meter():
    plain = kit.testing.task(samples=50)
    task = wrappers.FrameStack(wrappers.BoxActions(plain), 2)
    assert task.make().reset()[0] in task.observation_space
    assert plain.samples_left == task.samples_left == 49
    assert pickle.loads(pickle.dumps(task)).make_vec(3).reset()[0]["pov"].shape == (3, 2, 64, 64, 3)


def test_wrappers_need_neither_stable_baselines_nor_the_rest_of_orebench():
    code = """
import sys
sys.modules["stable_baselines3"] = sys.modules["torch"] = sys.modules["orebench.worlds"] = None
import gymnasium, orebench
assert orebench.wrappers.FrameSkip is orebench.kit.wrappers.FrameSkip
orebench.wrappers.to_sb3(gymnasium.make("CartPole-v1"))
"""
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert error.endswith("pip install stable-baselines3\n")


def test_stable_baselines_reaches_a_batch_s_attributes(diary):
    with pytest.raises(ValueError, match="FlatKeys"):
        wrappers.to_sb3(diary())
    batch = SyncVectorEnv([diary] * 2)
    envs = wrappers.to_sb3(wrappers.FlatKeys(wrappers.BoxActions(batch)))
    envs.set_attr("copy", False)
    assert (batch.copy, envs.get_attr("copy", 1)) == (False, [False])
    envs.set_options({"episode": 7})
    assert envs.reset()["episode"].tolist() == [7, 7]
    assert envs.env_method("get_attr", "episode") == [(7, 7)] * 2
    with pytest.raises(ValueError, match="leave out the indices"):
        envs.set_attr("copy", True, 0)


def for_a_network(env):
    return wrappers.FrameStack(
        wrappers.FrameSkip(wrappers.FlatKeys(wrappers.BoxActions(env)), 4), 2, join=True
    )


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("name", ["ObtainDiamond", "TreechopVectorObf"])
def test_a_wrapped_voxel_world_passes_gymnasium_s_checks_and_pickles(name):
    env = for_a_network(gymnasium.make(f"orebench/{name}-v0", max_episode_steps=10))
    check_env(env, skip_render_check=True)
    assert pickle.loads(pickle.dumps(env)).reset(seed=0)[0]["pov"].shape == (64, 64, 6)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "disguise", [lambda env: env, lambda env: orebench.obfuscate(env, 7)], ids=["plain", "keyed"]
)
def test_a_native_voxel_batch_matches_a_batch_of_single_worlds(mode, disguise):
    name, options = "orebench/ObtainDiamond-v0", {"max_episode_steps": 10}
    native = gymnasium.make_vec(name, 2, autoreset_mode=mode, threads=1, **options)
    singles = SyncVectorEnv([lambda: gymnasium.make(name, **options)] * 2, autoreset_mode=mode)
    histories = []
    for batch in (native, singles):
        wrapped = for_a_network(disguise(batch))
        envs, actions = wrappers.to_sb3(wrapped), wrapped.action_space
        envs.seed(3), actions.seed(0), envs.reset()
        envs.step(actions.sample())
        wrapped.reset(options={"reset_mask": np.array([True, False])})  # So that they end apart.
        histories.append([envs.step(actions.sample()) for _ in range(4)])
    for (observations, _, dones, infos), (expected, _, _, expected_infos) in zip(*histories, strict=True):
        np.testing.assert_equal(observations, expected)
        for row in np.flatnonzero(dones):
            for key in ("terminal_observation", "milestones", "TimeLimit.truncated"):
                np.testing.assert_equal(infos[row][key], expected_infos[row][key])
    assert [dones.tolist() for _, _, dones, _ in histories[0]] == [[0, 0], [0, 1], [1, 0], [0, 0]]


def test_stable_baselines_trains_on_a_single_plain_voxel_world():
    import torch
    from stable_baselines3 import PPO

    torch.set_num_threads(1)
    envs = wrappers.to_sb3(for_a_network(gymnasium.make("orebench/ObtainDiamond-v0", max_episode_steps=10)))
    model = PPO("MultiInputPolicy", envs, n_steps=8, batch_size=8, n_epochs=1, seed=0, device="cpu").learn(8)
    assert [episode["l"] for episode in model.ep_info_buffer] == [3, 3]
