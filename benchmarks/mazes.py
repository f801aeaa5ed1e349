"""The mazes' rows of the benchmark. Both sides of each have one thread and the same size of batch.

Actions are random and drawn beforehand, our episodes have at most 100 steps, and every reset is timed.
"""

import itertools
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import envpool
import gymnasium as gym
from gymnasium.vector.utils import batch_space
from mazelib.generate.Wilsons import Wilsons
from timing import Comparison, Side, against
from workloads import DRAWN_ACTIONS, Workload

import orebench

GRID, ROOMS = "orebench/GridMaze-v0", "orebench/MazeRooms-v0"
EPISODE_STEPS = 100
SECONDS = 1.5  # for each side of a row


def _actions(space: gym.Space) -> Iterator[Any]:
    space.seed(0)
    return itertools.cycle([space.sample() for _ in range(DRAWN_ACTIONS)])


def _stepping(envs: Any, space: gym.Space, rows: int) -> Workload:
    actions = _actions(space)
    with closing(envs):
        envs.reset()
        yield 0
        while True:
            # Whole episodes, so that a slow row has its share of resets.
            for action in itertools.islice(actions, EPISODE_STEPS + 1):
                envs.step(action)
            yield rows * (EPISODE_STEPS + 1)


def batch(env_id: str, rows: int, obfuscated: bool = False, threads: int = 1, **options: Any) -> Workload:
    envs = gym.make_vec(env_id, rows, threads=threads, max_episode_steps=EPISODE_STEPS, **options)
    envs.reset(seed=0)
    if obfuscated:
        envs = orebench.obfuscate(envs, orebench.PUBLIC_KEY)
        envs.step(envs.action_space.sample())  # compiles
    return _stepping(envs, envs.action_space, rows)


def single(env_id: str, **options: Any) -> Workload:
    env = gym.make(env_id, max_episode_steps=EPISODE_STEPS, **options)
    actions = _actions(env.action_space)
    env.reset(seed=0)
    yield 0
    while True:
        for action in itertools.islice(actions, EPISODE_STEPS):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        yield EPISODE_STEPS


def pooled(env_id: str, rows: int) -> Workload:
    envs = envpool.make_gymnasium(env_id, num_envs=rows, num_threads=1, seed=0)
    yield from _stepping(envs, batch_space(envs.action_space, rows), rows)


def new_mazes(side: int) -> Workload:
    """One at a time, as mazelib makes them, with a start, a goal and an observation besides."""
    env = gym.make(GRID, height=side, width=side)
    env.reset(seed=0)
    yield 0
    while True:
        env.reset()
        yield 1


def mazelibs_mazes(side: int) -> Workload:
    generator = Wilsons(side // 2, side // 2)  # it counts cells
    yield 0
    while True:
        generator.generate()
        yield 1


def _ours(name: str, *workload: Any, cores: int = 1, **options: Any) -> Side:
    return Side(name, partial(*workload, **options), cores, seconds=SECONDS)


def _minigrid(rows: int) -> Side:
    return Side("envpool MiniGrid", partial(pooled, "MiniGrid-FourRooms-v0", rows), is_peer=True)


def _procgen(rows: int) -> Side:
    return Side("envpool Procgen", partial(pooled, "MazeEasy-v0", rows), is_peer=True)


def comparisons() -> Iterator[Comparison]:
    """MazeRooms has nine rooms of 21x21, so that its view is as large as GridMaze's."""
    both = {
        "GridMaze 21x21": (GRID, {"height": 21, "width": 21}),
        "MazeRooms 21x21": (ROOMS, {"room_size": 21}),
    }
    for name, (env_id, options) in both.items():
        yield against(_ours(f"{name}, single", single, env_id, **options), _minigrid(1), None)
        for rows, aim in (16, None), (256, 10):
            yield against(
                _ours(f"{name}, batch of {rows}", batch, env_id, rows, **options), _minigrid(rows), aim
            )
        for rows, aim in (16, None), (256, 5):
            ours = _ours(f"{name}, obfuscated, batch of {rows}", batch, env_id, rows, True, **options)
            yield against(ours, _procgen(rows), aim)
    for interior in "empty", "maze":
        name = f"MazeRooms 21x21, {interior}, batch of 256"
        yield against(_ours(name, batch, ROOMS, 256, room_size=21, interior=interior), _minigrid(256), 10)
    for side, rows in (5, 256), (9, 256), (51, 256), (101, 256), (501, 16):
        ours = _ours(f"GridMaze {side}x{side}, batch of {rows}", batch, GRID, rows, height=side, width=side)
        yield against(ours, _minigrid(rows), None)
    for side, rows in (21, 4_096), (501, 16):
        workload = partial(batch, GRID, rows, height=side, width=side)
        ours = _ours(f"GridMaze {side}x{side}, batch of {rows}, two cores", workload, cores=2, threads=2)
        yield against(ours, Side("One core", workload), None)
    for side, aim in (7, None), (21, 50), (101, None), (501, None):
        peer = Side("mazelib", partial(mazelibs_mazes, side), is_peer=True)
        yield against(_ours(f"New mazes of {side}x{side}", new_mazes, side), peer, aim)
