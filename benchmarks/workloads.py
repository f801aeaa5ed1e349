"""What the benchmark times. A workload yields 0 once it is set up, and then the steps of each call it makes.

Actions are drawn beforehand. Every step renders a frame, and every reset is timed.
"""

import contextlib
import itertools
import tempfile
from collections.abc import Generator
from pathlib import Path

import gymnasium as gym
import numpy as np
import vizdoom as doom

import orebench  # noqa: F401

type Workload = Generator[int]

DIAMOND = "orebench/ObtainDiamond-v0"
EPISODE_STEPS = 2_100  # as in ViZDoom's my_way_home
LEAST_EPISODES = 32
DRAWN_ACTIONS = 256


def vizdoom() -> Workload:
    """The my_way_home scenario at its smallest size, 160x120 RGB, one tic a step, without Gymnasium."""
    game = doom.DoomGame()
    game.load_config(str(Path(doom.scenarios_path, "my_way_home.cfg")))
    game.set_screen_resolution(doom.ScreenResolution.RES_160X120)
    game.set_screen_format(doom.ScreenFormat.RGB24)
    game.set_window_visible(False)
    buttons = np.eye(game.get_available_buttons_size())
    actions = np.random.default_rng(0).choice(buttons, DRAWN_ACTIONS).tolist()
    # ViZDoom leaves its settings in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.closing(game):
        game.init()
        yield 0
        for action in itertools.cycle(actions):
            game.make_action(action, 1)
            if game.is_episode_finished():
                game.new_episode()
            yield int(game.get_state().screen_buffer is not None)


def _drawn(space: gym.Space) -> list:
    space.seed(0)
    return [space.sample() for _ in range(DRAWN_ACTIONS)]


def random_single() -> Workload:
    env = gym.make(DIAMOND, max_episode_steps=EPISODE_STEPS)
    actions = itertools.cycle(_drawn(env.action_space))
    env.reset(seed=0)
    yield 0
    env.reset()
    for action in itertools.islice(actions, LEAST_EPISODES * EPISODE_STEPS):
        *_, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
        yield 1


def random_batch(size: int, threads: int, env_id: str = DIAMOND) -> Workload:
    envs = gym.make_vec(env_id, size, threads=threads, max_episode_steps=EPISODE_STEPS)
    actions = itertools.cycle(_drawn(envs.action_space))
    # The system's first gift of each page is paid once in a process's life, not in each episode.
    envs.reset(seed=0)
    for action in itertools.islice(actions, 20):
        envs.step(action)
    yield 0
    envs.reset()
    for action in itertools.islice(actions, max(LEAST_EPISODES // size, 1) * EPISODE_STEPS):
        envs.step(action)
        yield size
