"""However it is batched, reset or evaluated, an episode goes as it does in one wrapped environment."""

from dataclasses import replace

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import iterate
from gymnasium.wrappers.vector import DictInfoToList
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench import kit, wrappers

TABLE = [{}, {"push": 1}, {"push": 3, "spare": 1}]
LAYERS = {
    "skip 2": lambda env: wrappers.FrameSkip(env, 2),
    "skip 3": lambda env: wrappers.FrameSkip(env, 3),
    "stack": lambda env: wrappers.FrameStack(env, 3),
    "joined stack": lambda env: wrappers.FrameStack(env, 2, join=True),
    "keys": wrappers.FlatKeys,
}
quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)
chains = st.lists(st.sampled_from(sorted(LAYERS)), min_size=1, max_size=3)
batches = {"chain": chains, "rows": st.integers(1, 4), "seed": st.integers(0, 999)}


def wrap(env, chain):
    for name in chain:
        env = LAYERS[name](env)
    return wrappers.DiscreteActions(env, TABLE)


def number(observation):
    return int(np.ravel(observation["episode"])[0])


def alone(diary, chain, observation):
    """The episode that begins with `observation`, in a single environment."""
    env = wrap(diary(), chain)
    expected, info = env.reset(options={"episode": number(observation)})
    assert same(observation, expected)
    return env, info


def same(one, other):
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    return data_equivalence(np.asarray(one), np.asarray(other), exact=True)


@pytest.mark.parametrize("mode", AutoresetMode)
@quick
@given(**batches)
def test_every_row_of_a_batch_is_a_single_environment(diary, mode, chain, rows, seed):
    envs = DictInfoToList(wrap(SyncVectorEnv([diary] * rows, autoreset_mode=mode), chain))
    rng, singles = np.random.default_rng(seed), [None] * rows

    def begin(row, observation, info):
        singles[row], expected = alone(diary, chain, observation)
        assert {key: info[key] for key in info if not key.startswith("final")} == expected

    def reset(mask, **arguments):
        observations, infos = envs.reset(**arguments)
        for row, observation in enumerate(iterate(envs.observation_space, observations)):
            if mask[row]:
                begin(row, observation, infos[row])
                shown[row] = observation
            assert same(observation, shown[row])

    shown = [None] * rows
    reset([True] * rows, seed=seed)
    for _ in range(15):
        actions = rng.integers(len(TABLE), size=rows)
        observations, rewards, terminated, truncated, infos = envs.step(actions)
        assert observations in envs.observation_space
        shown = list(iterate(envs.observation_space, observations))
        for row, (observation, info) in enumerate(zip(shown, infos, strict=True)):
            outcome = rewards[row], terminated[row], truncated[row]
            if singles[row] is None:
                assert outcome == (0, False, False)
                begin(row, observation, info)
                continue
            expected, *expected_outcome, expected_info = singles[row].step(actions[row])
            assert list(outcome) == expected_outcome
            if terminated[row] or truncated[row]:
                singles[row] = None
                if mode is AutoresetMode.SAME_STEP:
                    begin(row, observation, info)
                    observation, info = info["final_obs"], info["final_info"]
            assert same(observation, expected)
            assert info == expected_info
        for row in range(rows):
            if (mode is AutoresetMode.DISABLED and singles[row] is None) or rng.random() < 0.05:
                reset(np.arange(rows) == row, options={"reset_mask": np.arange(rows) == row})


@pytest.mark.parametrize("mode", AutoresetMode)
@quick
@given(**batches)
def test_stable_baselines_sees_single_environments_too(diary, mode, chain, rows, seed):
    chain = [*chain, "keys"]
    envs = wrappers.to_sb3(wrap(SyncVectorEnv([diary] * rows, autoreset_mode=mode), chain))
    envs.seed(seed)
    observations, rng, returns = envs.reset(), np.random.default_rng(seed), np.zeros(rows)
    singles = [alone(diary, chain, row_of(observations, row))[0] for row in range(rows)]
    for _ in range(12):
        actions = rng.integers(len(TABLE), size=rows)
        observations, rewards, dones, infos = envs.step(actions)
        returns += rewards
        for row, info in enumerate(infos):
            expected, reward, terminated, truncated, expected_info = singles[row].step(actions[row])
            assert (rewards[row], dones[row]) == (reward, terminated or truncated)
            assert (info["TimeLimit.truncated"], info["at"]) == (truncated, expected_info["at"])
            assert ("terminal_observation" in info) == dones[row]
            assert same(info.get("terminal_observation", row_of(observations, row)), expected)
            if dones[row]:
                assert info["episode"]["r"] == returns[row]
                singles[row], returns[row] = alone(diary, chain, row_of(observations, row))[0], 0


def row_of(batch, row):
    return {key: row_of(part, row) for key, part in batch.items()} if isinstance(batch, dict) else batch[row]


def total(observation):
    return sum(map(total, observation.values())) if isinstance(observation, dict) else int(observation.sum())


class Remembering:
    """Its action depends on every observation and reward of the episode so far, and on their order."""

    def __init__(self):
        self.memory = {}

    def __call__(self, obs, reward, first):
        for row in range(len(first)):
            before = 0 if first[row] else self.memory[row]
            self.memory[row] = (31 * before + total(row_of(obs, row)) + 7 * int(reward[row])) % 1009
        return np.array(list(self.memory.values())) % len(TABLE)


def batch_of_one(value):
    return (
        {key: batch_of_one(part) for key, part in value.items()} if isinstance(value, dict) else value[None]
    )


def return_in_training(env, episode):
    policy, (observation, _) = Remembering(), env.reset(options={"episode": episode})
    rewards, ended = [0.0], False
    while not ended:
        (action,) = policy(batch_of_one(observation), rewards[-1:], [len(rewards) == 1])
        observation, reward, terminated, truncated, _ = env.step(action)
        rewards, ended = [*rewards, reward], terminated or truncated
    return sum(rewards)


@quick
@given(**batches)
def test_a_policy_is_evaluated_behind_the_wrappers_that_it_was_trained_behind(diary, chain, rows, seed):
    envs = SyncVectorEnv([diary] * rows, autoreset_mode=AutoresetMode.SAME_STEP)
    spaces = {"observation_space": envs.single_observation_space, "action_space": envs.single_action_space}
    policy = wrappers.wrap_recurrent_policy(wrap(replace(kit.testing.task(), **spaces), chain), Remembering)
    observations, first = envs.reset(seed=seed)[0], np.ones(rows, np.bool)
    rewards, returns, compared = np.zeros(rows), np.zeros(rows), 0
    while compared < 4 * rows:
        episodes = observations["episode"].tolist()
        actions = policy(observations, np.where(first, 0, rewards), first)
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        returns, first = returns + rewards, terminated | truncated
        for row in np.flatnonzero(first):
            assert returns[row] == return_in_training(wrap(diary(), chain), episodes[row])
            returns[row], compared = 0, compared + 1


def test_without_autoreset_an_ended_episode_must_be_reset(diary):
    envs = wrap(SyncVectorEnv([diary] * 3, autoreset_mode=AutoresetMode.DISABLED), ["skip 3"] * 3)
    envs.reset(seed=0)
    envs.step([0, 0, 0])
    with pytest.raises(ResetNeeded):
        envs.step([0, 0, 0])
