import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.vector.utils import batch_space

from orebench import demos, kit
from orebench.agents.entries.bc import entry as bc
from orebench.agents.entries.random import entry as random
from orebench.agents.learning.trainer import Schedule
from orebench.agents.networks.encoder import Architecture

QUICK = bc.Settings(architecture=Architecture(width=64), schedule=Schedule(4e-3, 32, warmup=5, updates=80))


def scheduled(**changes):
    return dataclasses.replace(QUICK, schedule=dataclasses.replace(QUICK.schedule, **changes))


def trained(task, folder, settings=QUICK):
    bc.train(task, folder, settings)
    return bc.load(task, folder, settings)


def first_actions(policy, observations, rows):
    return policy(observations, np.zeros(rows), np.ones(rows, bool))


@pytest.mark.smoke
def test_bc_learns_the_toy_task_and_needs_its_updates(tmp_path):
    assert kit.testing.score(trained(kit.testing.task(), tmp_path)) > 19
    frozen = scheduled(learning_rate=0)
    assert kit.testing.score(trained(kit.testing.task(), tmp_path, frozen)) < 8


def test_bc_repeats_under_a_seed(tmp_path):
    models = []
    for seed in 1, 1, 2:
        bc.train(kit.testing.task(seed=seed, seconds=1e9), tmp_path, scheduled(updates=5))
        models.append((tmp_path / "model.safetensors").read_bytes())
    assert models[0] == models[1] != models[2]


def test_bc_saves_a_model_even_with_no_time_left(tmp_path):
    task = kit.testing.task(seconds=0)
    policy = trained(task, tmp_path, scheduled(updates=10**9))
    actions = first_actions(policy, batch_space(task.observation_space, 3).sample(), 3)
    assert actions in batch_space(task.action_space, 3)


@pytest.mark.parametrize("shape", [(64, 64, 3), (3, 9, 11)])
def test_bc_learns_plain_nested_actions_from_pixels_in_little_memory(tmp_path, task_with, shape):
    def picture(side):
        image = np.zeros(shape, np.uint8)
        image[:, side * shape[1] // 2 :][:, : shape[1] // 2] = 1
        return image

    def action(side):
        return {"turn": np.float32([side * 20 - 10, 0]), "keys": (side + 3, np.int8([1, side]))}

    actions = gs.Dict(
        turn=gs.Box(-180, 180, (2,)), keys=gs.Tuple([gs.Discrete(2, start=3), gs.MultiBinary(2)])
    )
    sides = np.random.default_rng(0).integers(2, size=(4, 100))
    episodes = [[(picture(side), action(side), 0) for side in row] for row in sides]
    task = task_with(
        gs.Box(0, 1, shape, np.uint8), actions, episodes, memory=400 * (int(np.prod(shape)) + 80)
    )
    reports = {}
    task.report = lambda **metrics: reports.update(metrics)
    chosen = first_actions(trained(task, tmp_path), np.array([picture(0), picture(1)] * 4), 8)
    assert chosen in batch_space(actions, 8)
    assert chosen["turn"].tolist() == [[-10, 0], [10, 0]] * 4
    assert chosen["keys"][0].tolist() == [3, 4] * 4
    assert 40 < reports["frames_in_memory"] <= 50
    assert reports["action_loss"] < 0.5


def test_bc_notices_a_small_change_in_a_mixed_vector(tmp_path, task_with):
    rng = np.random.default_rng(0)
    mixing = np.linalg.qr(rng.normal(size=(16, 16)))[0][:2]

    def vector(flag):
        return np.float32(0.3 + [rng.normal(0, 0.1), 0.003 * flag] @ mixing)

    episodes = [[(vector(flag), flag, 0) for flag in rng.integers(2, size=400)]]
    policy = trained(task_with(gs.Box(-1, 1, (16,)), gs.Discrete(2), episodes), tmp_path)
    flags = rng.integers(2, size=100)
    assert (first_actions(policy, np.array([vector(flag) for flag in flags]), 100) == flags).mean() > 0.95


def test_bc_holds_an_action_for_long_when_nothing_shows_its_progress(tmp_path, task_with):
    rng = np.random.default_rng(0)
    episodes = [
        [(0, action, 0) for action in np.repeat(np.arange(6) % 3 + rng.integers(2), 200)] for _ in range(4)
    ]
    policy = trained(task_with(gs.Discrete(1), gs.Discrete(4), episodes), tmp_path)
    actions = np.array(
        [policy(np.zeros(64, int), np.zeros(64), np.full(64, step == 0)) for step in range(400)]
    )
    switches = np.diff(actions, axis=0) != 0
    assert 100 < switches.size / switches.sum() < 2000


def test_bc_says_what_is_missing(tmp_path):
    with pytest.raises(ValueError, match="the round has none"):
        bc.train(kit.testing.task(episodes=0), tmp_path)
    with pytest.raises(FileNotFoundError, match="Train the entry first"):
        bc.load(kit.testing.task(), tmp_path)


@pytest.mark.smoke
@pytest.mark.parametrize("space", [gs.Discrete(5), gs.Dict(a=gs.Box(-1, 1, (3,)), b=gs.Discrete(3))])
def test_random_plays_the_whole_space_by_its_seed(tmp_path, space):
    def play(seed):
        task = dataclasses.replace(kit.testing.task(seed=seed), action_space=space)
        random.train(task, tmp_path)
        policy = random.load(task, tmp_path)
        steps = [first_actions(policy, None, 50) for _ in range(2)]
        assert all(actions in batch_space(space, 50) for actions in steps)
        return np.array([demos.spaces.Layout(space).flatten(actions)[-1] for actions in steps])

    assert np.array_equal(play(0), play(0))
    assert not np.array_equal(play(0), play(1))
    assert not np.array_equal(*play(0))
    assert len(np.unique(play(0))) == demos.spaces.Layout(space).leaves[-1].space.n


def test_random_needs_no_torch():
    code = "import sys, orebench.agents.entries.random.entry; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
