"""What the benchmark times. Each function runs for about so many seconds and returns steps a second.

Random actions are drawn beforehand. Every step renders a frame, and resets count against the time: the
voxel worlds' first reset is timed, and their episodes are cut short so that more of them fall in the run.
"""

import contextlib
import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium as gym
import numpy as np
import vizdoom as doom

import orebench  # noqa: F401

EPISODE_STEPS = 2_100  # as in ViZDoom's my_way_home
DRAWN_ACTIONS = 256


def rate(step: Callable[[], object], steps_per_call: int, seconds: float, started: float) -> float:
    calls = 0
    while (elapsed := time.perf_counter() - started) < seconds:
        step()
        calls += 1
    return calls * steps_per_call / elapsed


def vizdoom(seconds: float) -> float:
    """The my_way_home scenario at its smallest size, 160x120 RGB, one tic a step, without Gymnasium."""
    game = doom.DoomGame()
    game.load_config(str(Path(doom.scenarios_path, "my_way_home.cfg")))
    game.set_screen_resolution(doom.ScreenResolution.RES_160X120)
    game.set_screen_format(doom.ScreenFormat.RGB24)
    game.set_window_visible(False)
    buttons = np.eye(game.get_available_buttons_size())
    actions = itertools.cycle(np.random.default_rng(0).choice(buttons, DRAWN_ACTIONS).tolist())

    def step() -> object:
        game.make_action(next(actions), 1)
        if game.is_episode_finished():
            game.new_episode()
        return game.get_state().screen_buffer

    # ViZDoom leaves its settings in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        game.init()
        try:
            return rate(step, 1, seconds, time.perf_counter())
        finally:
            game.close()


def random_single(task: str, seconds: float) -> float:
    env = gym.make(f"orebench/{task}-v0", max_episode_steps=EPISODE_STEPS)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(DRAWN_ACTIONS)])
    env.reset(seed=0)

    def step() -> None:
        *_, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    started = time.perf_counter()
    env.reset()
    return rate(step, 1, seconds, started)


def random_batch(task: str, size: int, threads: int, seconds: float) -> float:
    envs = gym.make_vec(f"orebench/{task}-v0", size, threads=threads, max_episode_steps=EPISODE_STEPS)
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(DRAWN_ACTIONS)])
    envs.reset(seed=0)
    started = time.perf_counter()
    envs.reset()
    return rate(lambda: envs.step(next(actions)), size, seconds, started)


def demonstrations(task: str, seconds: float, size: int = 16) -> float:
    """The scripted demonstrator's play, its own thinking included."""
    envs = gym.make_vec(f"orebench/{task}-v0", size, threads=1, max_episode_steps=EPISODE_STEPS)
    envs.reset(seed=0)
    demonstrator = envs.unwrapped.demonstrator()
    started = time.perf_counter()
    envs.reset()
    return rate(lambda: envs.step(demonstrator()), size, seconds, started)
