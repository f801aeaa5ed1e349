"""The native batch against Gymnasium's own."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from .alike import assert_same, sampled_steps
from .play import random_actions, stacked
from .scenes import DIAMOND, TREECHOP, give

ROWS = 3


def drop_from_a_height(world):
    body = world["player"]["body"]
    body["fallen"], body["velocity"] = 50.0, (0.0, -3.0, 0.0)
    body["on_ground"] = False


def make_both(env_id, mode=AutoresetMode.NEXT_STEP, **options):
    theirs = SyncVectorEnv([lambda: gym.make(env_id, **options)] * ROWS, autoreset_mode=mode)
    return gym.make_vec(env_id, ROWS, autoreset_mode=mode, **options), theirs


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("env_id", [DIAMOND, TREECHOP, "orebench/ObtainDiamondVectorObf-v0"])
def test_a_batch_matches_sync_vector_env_step_for_step(env_id, mode):
    ours, theirs = make_both(env_id, mode, max_episode_steps=11)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(ours.reset(seed=4), theirs.reset(seed=4))

    def reset_both(mask, seed=None):
        assert_same(*(envs.reset(seed=seed, options={"reset_mask": mask.copy()}) for envs in (ours, theirs)))

    encode, endings = getattr(ours, "encode_action", dict), np.zeros(3)
    scripts = [random_actions(ours.unwrapped.single_action_space, row, 40) for row in range(ROWS)]
    for step, actions in enumerate(zip(*scripts, strict=True)):
        if step in (3, 10):  # a win on its own, and one on the last step allowed
            row = step % ROWS
            give(ours.unwrapped.batch.worlds[row], log=64, diamond=1)
            give(theirs.envs[row].unwrapped.batch.worlds[0], log=64, diamond=1)
        if step in (14, 26):  # falls to the death
            for world in ours.unwrapped.batch.worlds[1], theirs.envs[1].unwrapped.batch.worlds[0]:
                drop_from_a_height(world)
        results = ours.step(encode(stacked(actions)))
        assert_same(results, theirs.step(encode(stacked(actions))))
        last_info = results[4].get("final_info", results[4])
        endings += results[2].sum(), results[3].sum(), (results[2] & (last_info["health"] == 0)).sum()
        ended = results[2] | results[3]
        if ended.any() and (mode is AutoresetMode.DISABLED or step > 30):
            reset_both(ended)
        if step == 17:
            reset_both(np.array([True, False, True]), [8, 9, None])
    terminations, truncations, deaths = endings
    assert (terminations, deaths) == (4, 2)
    assert truncations >= 6


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("NavigateDense", {}),
        ("NavigateExtremeDenseVectorObf", {}),
        ("ObtainIronPickaxeDense", {"actions": "discrete", "break_speed": 100, "variant": 1}),
        ("TreechopVectorObf", {"actions": "discrete"}),
    ],
)
def test_so_do_batches_of_the_other_tasks_and_options(task, options, mode):
    both = make_both(f"orebench/{task}-v0", mode, max_episode_steps=6, **options)
    assert_same(*([envs.reset(seed=0), *sampled_steps(envs, 15)] for envs in both))


@pytest.mark.smoke
def test_one_seed_counts_up_the_rows():
    envs = gym.make_vec(TREECHOP, ROWS)
    for seeds in ([7, 8, 9], (7, 8, 9), np.array([7, 8, 9]), np.uint64(7)):
        assert_same(envs.reset(seed=seeds), envs.reset(seed=7))


def test_a_batch_renders_each_row():
    ours, theirs = make_both(TREECHOP, render_mode="rgb_array", render_size=70)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    assert_same(ours.render(), theirs.render())


def test_a_batch_takes_names_among_numbers():
    envs = gym.make_vec(DIAMOND, ROWS)
    envs.reset(seed=0)
    for world in envs.batch.worlds:
        give(world, log=1)
    observations, *_ = envs.step({"craft": ["planks", 0, 2]})
    assert observations["inventory"]["planks"].tolist() == [4, 0, 4]


def test_without_autoreset_an_ended_row_must_be_reset():
    envs = gym.make_vec(TREECHOP, ROWS, autoreset_mode=AutoresetMode.DISABLED)
    envs.reset(seed=0)
    give(envs.batch.worlds[1], log=64)
    envs.step({})
    with pytest.raises(ResetNeeded, match=r"Rows \[1\] have ended"):
        envs.step({})


def test_resting_rows_wait_and_leave_the_others_alone():
    rested, usual = (gym.make_vec("orebench/Treechop-v0", 2) for _ in range(2))
    walk = {"forward": np.ones(2, int)}
    for envs in rested, usual:
        envs.reset(seed=3)
    rested.unwrapped.rest(np.array([False, True]))
    seen, expected = ([envs.step(walk)[0]["pov"] for _ in range(5)] for envs in (rested, usual))
    assert np.array_equal(seen[-1][0], expected[-1][0])
    assert not seen[-1][1].any()
    rested.unwrapped.rest(np.zeros(2, bool))
    assert np.array_equal(rested.step(walk)[0]["pov"][1], expected[0][1])


def test_finished_rows_can_rest_until_they_are_reset():
    envs = gym.make_vec("orebench/Treechop-v0", 2, max_episode_steps=2, autoreset_mode="Disabled")
    envs.reset(seed=0)
    envs.step({})
    envs.reset(options={"reset_mask": np.array([False, True])})
    envs.unwrapped.rest(envs.step({})[3])
    envs = copy.deepcopy(envs)
    assert envs.step({})[3].tolist() == [False, True]
    envs.reset(seed=0)
    assert envs.step({})[0]["pov"].any(axis=(1, 2, 3)).all()
    with pytest.raises(ValueError, match="boolean array"):
        envs.unwrapped.rest([1])


def test_a_step_limit_of_none_is_the_registered_one_and_minus_one_is_no_limit():
    for limit, expected in (None, [199]), (-1, []):
        envs = gym.make_vec("orebench/GridMaze-v0", 1, max_episode_steps=limit, height=21, width=21)
        envs.reset(seed=0)
        assert [step for step in range(250) if envs.step(np.zeros(1, int))[3][0]] == expected
