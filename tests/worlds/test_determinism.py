"""A seed and a list of actions decide everything."""

import json
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from .play import play_alone, play_together, sample_digests
from .scenes import DIAMOND, MIDNIGHT, TREECHOP, Scene

SEEDS = [0, 1, 2**64 - 1, 2**63, 2**32, 2**32 + 1]


@pytest.fixture(scope="module")
def expected():
    return [play_alone(gym.make(DIAMOND), seed) for seed in SEEDS]


@pytest.mark.smoke
def test_seeds_repeat_and_differ_from_one_another():
    env = gym.make(TREECHOP)
    views = [env.reset(seed=seed)[0]["pov"].tobytes() for seed in SEEDS * 2]
    assert views[: len(SEEDS)] == views[len(SEEDS) :]
    assert len(set(views)) == len(SEEDS)


def test_unseeded_worlds_differ():
    env = gym.make(TREECHOP)
    views = [env.reset()[0], env.reset()[0], gym.make(TREECHOP).reset()[0]]
    assert len({view["pov"].tobytes() for view in views}) == 3


def test_a_reused_environment_plays_as_a_fresh_one(expected):
    env = gym.make(DIAMOND)
    play_alone(env, 99, 600)
    assert [play_alone(env, seed) for seed in SEEDS] == expected


@pytest.mark.parametrize(("copies", "threads"), [(1, 1), (2, 2), (2, 3)])
def test_a_seed_plays_alike_in_any_batch_on_any_threads(expected, copies, threads):
    envs = gym.make_vec(DIAMOND, copies * len(SEEDS), threads=threads)
    assert play_together(envs, SEEDS[::-1] * copies) == expected[::-1] * copies


def test_a_batch_of_one_plays_as_a_single_world(expected):
    assert play_together(gym.make_vec(DIAMOND, 1), SEEDS[2:3]) == expected[2:3]


def test_rendering_changes_nothing(expected):
    env = gym.make(DIAMOND, render_mode="rgb_array", render_size=100)
    assert [play_alone(env, seed, after_step=env.render) for seed in SEEDS[:2]] == expected[:2]


def test_rendering_changes_nothing_at_night_when_creatures_come_and_go():
    def state_after_a_night(render):
        scene = Scene(render_mode="rgb_array", render_size=129)
        scene.set_clock(MIDNIGHT)
        for step in range(400):
            scene.step(forward=1, jump=1, camera=[0, 1])
            if render and step % 5 == 0:
                scene.env.render()
        assert len(scene.creatures)
        return scene.env.unwrapped.save_state()

    assert state_after_a_night(render=True) == state_after_a_night(render=False)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_child_plays_alike_on_threads_of_its_own(expected):
    envs, seeds = gym.make_vec(DIAMOND, 8, threads=2), SEEDS[:4] * 2
    play_together(envs, seeds, 5)  # starts the parent's threads
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(play_together(envs, seeds)), daemon=True)
    child.start()
    sender.close()
    assert receiver.recv() == expected[:4] * 2
    child.join()


def test_another_processor_gives_the_same_bits_and_no_index_is_out_of_bounds():
    settings = {
        "NUMBA_CPU_NAME": "generic",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4",
        "NUMBA_BOUNDSCHECK": "1",
        "PYTHONHASHSEED": "1",
    }
    other = subprocess.run(
        [sys.executable, "-m", "worlds.play"],
        cwd=Path(__file__).parents[1],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert other.returncode == 0, other.stderr
    assert json.loads(other.stdout) == sample_digests()
