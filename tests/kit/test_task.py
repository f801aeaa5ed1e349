"""The toy task, which runs the same environments and meter as a real one."""

import pickle

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from orebench import kit
from orebench.demos.spaces import Enumeration
from orebench.kit.actions import ActionPort
from orebench.kit.shared import Buffers

STEPS = kit.testing.EPISODE_STEPS


def test_a_single_environment_passes_gymnasiums_checks():
    check_env(kit.testing.task().make(), skip_render_check=True)


@pytest.mark.smoke
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_behaves_and_costs_as_single_environments_do(mode):
    ours, theirs = kit.testing.task(), kit.testing.task()
    batch, singles = ours.make_vec(3, mode), SyncVectorEnv([theirs.make] * 3, autoreset_mode=mode)
    batch.action_space.seed(0)
    history = [(batch.reset(seed=7), singles.reset(seed=7))]
    for _ in range(2 * STEPS + 5):
        actions = batch.action_space.sample()
        history.append((batch.step(actions), singles.step(actions)))
        if mode is AutoresetMode.DISABLED and (ended := history[-1][0][3]).any():
            history.append(tuple(envs.reset(options={"reset_mask": ended}) for envs in (batch, singles)))
    # Compared only now, which shows that later steps leave earlier arrays alone.
    assert all(data_equivalence(got, expected, exact=True) for got, expected in history)
    assert ours.samples_left == theirs.samples_left < 10_000


def test_a_step_that_cannot_pay_for_its_resets_takes_nothing():
    task = kit.testing.task(samples=2 + 2 * STEPS + 1)
    envs = task.make_vec(2, AutoresetMode.SAME_STEP)
    envs.reset()
    for _ in range(STEPS - 1):
        envs.step(envs.action_space.sample())
    for _ in range(2):
        with pytest.raises(kit.BudgetExhausted):
            envs.step(envs.action_space.sample())
        assert task.samples_left == 3


def test_misuse_is_named_and_free():
    task = kit.testing.task()
    env = task.make()
    env.reset(seed=2**64 - 1)
    for action, message in [
        (np.zeros(64), "must be a dict"),
        ({}, "lacks the key 'vector'"),
        ({"vectr": np.zeros(64)}, "Did you mean 'vector'"),
        ({"vector": np.zeros((1, 64))}, r"shape \(1, 64\), not \(64,\)"),
        ({"vector": ["a"] * 64}, "must hold numbers"),
        ({"vector": np.full(64, np.nan)}, "NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.step(action)
    assert task.samples_left == 9_999
    for _ in range(STEPS):
        env.step({"vector": [0] * 64})
    with pytest.raises(ResetNeeded):
        env.step({"vector": [0] * 64})
    with pytest.raises(TypeError, match="Pass the task on"):
        pickle.dumps(env)
    env.close()
    with pytest.raises(ClosedEnvironmentError):
        env.reset()


def test_actions_are_cast_clipped_and_copied():
    space = spaces.Dict(
        craft=Enumeration(["none", "planks"]),
        turn=spaces.Box(np.float32([-1, 0]), np.float32([1, 9])),
        pair=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary(2)]),
        jump=spaces.Discrete(2),
    )
    buffers = Buffers(spaces.Discrete(1), space, 2)
    port = ActionPort(buffers)
    port.write(
        {
            "craft": ["planks", "none"],
            "turn": [[5, 5], [-np.inf, 1e300]],
            "pair": ([-7, 1], [[256, 0], [1, -1]]),
        }
    )
    actions = port.read()
    for buffer in buffers.actions:
        buffer[...] = 1
    assert actions["craft"].tolist() == [1, 0]
    assert actions["turn"].tolist() == [[1, 5], [-1, 9]]
    assert [part.tolist() for part in actions["pair"]] == [[-1, 1], [[1, 0], [1, 0]]]
    assert actions["jump"].tolist() == [0, 0]


def test_the_demonstrations_teach_the_toy_task():
    task = pickle.loads(pickle.dumps(kit.testing.task()))
    batch = next(task.demos.batches(batch_size=64, length=1, seed=0))
    seen, shown = batch.observations["vector"][:, 0], batch.actions["vector"][:, 0]

    def imitate(obs, reward, first):
        return {"vector": shown[np.square(obs["vector"][:, None] - seen).sum(2).argmin(1)]}

    assert kit.testing.score(imitate) == STEPS
    assert kit.testing.score(lambda obs, reward, first: {"vector": np.zeros((len(first), 64))}) < STEPS / 2


def test_saving_is_all_or_nothing(tmp_path):
    def save(values, then):
        with kit.saving(tmp_path / "weights.npy") as draft:
            np.save(draft, values)
            then()

    save([1], then=lambda: None)
    with pytest.raises(ZeroDivisionError):
        save([2], then=lambda: 1 / 0)
    assert np.load(tmp_path / "weights.npy").tolist() == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["weights.npy"]


def test_saving_replaces_folders_and_keeps_a_suffix_that_the_writer_adds(tmp_path):
    for step in range(2):
        with kit.saving(tmp_path / "checkpoint") as draft:
            draft.mkdir()
            (draft / f"step-{step}").touch()
        with kit.saving(tmp_path / "weights") as draft:
            np.save(draft, step)
    with pytest.raises(FileNotFoundError, match="Nothing was written"), kit.saving(tmp_path / "checkpoint"):
        pass
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["checkpoint", "step-1", "weights.npy"]
    assert np.load(tmp_path / "weights.npy") == 1
