"""What wrappers cost on the meter."""

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, VectorWrapper

from orebench import kit, wrappers
from orebench.kit.actions import ActionError


def toy(samples, skip):
    return wrappers.BoxActions(wrappers.FrameSkip(kit.testing.task(samples=samples), skip))


def cost(task, call, *arguments):
    before = task.samples_left
    call(*arguments)
    return before - task.samples_left


def test_a_single_skip_stops_with_its_episode_and_is_refused_whole():
    task = toy(1 + 20 + 1 + 7, skip=8)
    env, action = task.make(), np.zeros(64)
    env.reset()
    assert [cost(task, env.step, action) for _ in range(3)] == [8, 8, 4]
    env.reset()
    with pytest.raises(kit.BudgetExhausted, match="8 samples, and 7 are left"):
        env.step(action)
    assert task.samples_left == 7


@pytest.mark.parametrize(
    ("mode", "costs"),
    [(AutoresetMode.NEXT_STEP, [8, 8, 4, 1, 8]), (AutoresetMode.SAME_STEP, [8, 8, 5, 8, 8])],
)
def test_episodes_that_end_together_waste_nothing(mode, costs):
    task = toy(1000, skip=8)
    envs = task.make_vec(3, mode)
    envs.reset()
    assert [cost(task, envs.step, np.zeros((3, 64))) for _ in costs] == [3 * each for each in costs]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_stable_baselines_pays_once_for_each_reset_in_every_mode(mode):
    task = toy(1000, skip=8)
    envs = wrappers.to_sb3(task.make_vec(3, mode))
    assert cost(task, envs.reset) == 3
    assert [cost(task, envs.step, np.zeros((3, 64))) for _ in range(4)] == [24, 24, 15, 24]


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("skip", [3, 4])
def test_a_skip_that_raises_has_taken_nothing(mode, skip):
    def run_dry(task):
        envs, actions = task.make_vec(2, mode), np.zeros((2, 64))
        envs.reset()
        envs.step(actions)
        ended = np.array([True, False])  # From here on, the rows' episodes end apart.
        envs.reset(options={"reset_mask": ended})
        while True:
            before = task.samples_left
            try:
                ended = envs.step(actions)[3]
                before = task.samples_left
                if mode is AutoresetMode.DISABLED and ended.any():
                    envs.reset(options={"reset_mask": ended})
            except kit.BudgetExhausted:
                return before

    for samples in range(36, 66):
        task = toy(samples, skip)
        assert run_dry(task) == task.samples_left < 2 * (skip + 2)


class TimeUpOnce(VectorWrapper):
    steps = 0

    def step(self, actions):
        self.steps += 1
        if self.steps == 2:
            raise kit.BudgetExhausted("The time for training is up.")
        return self.env.step(actions)


def test_the_time_limit_gets_through_a_skip_and_its_half_played_step_is_never_shown():
    envs = wrappers.FrameSkip(TimeUpOnce(kit.testing.task().make_vec(2)), 4)
    envs.reset()
    for cause in ("time for training is up", "broken off"):
        with pytest.raises(kit.BudgetExhausted, match=cause):
            envs.step(envs.action_space.sample())
    envs.reset()
    assert envs.step(envs.action_space.sample())[0] in envs.observation_space


def test_a_bad_action_costs_nothing_and_play_goes_on():
    task = wrappers.FrameSkip(kit.testing.task(samples=100), 4)
    envs = task.make_vec(2)
    envs.reset()
    with pytest.raises(ActionError, match="NaN"):
        envs.step({"vector": np.full((2, 64), np.nan)})
    envs.step(envs.action_space.sample())
    assert task.samples_left == 100 - 2 - 8
