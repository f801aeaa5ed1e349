"""Reading mazes as a user can: from observations and pictures."""

import gymnasium as gym
import numpy as np
from scipy import ndimage

import orebench  # noqa: F401

GRID, ROOMS = "orebench/GridMaze-v0", "orebench/MazeRooms-v0"
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])  # up, down, left, right
WALL, AGENT, GOAL = range(3)
COLOURS = {
    "floor": (200, 200, 200),
    "wall": (32, 32, 32),
    "paper": (255, 255, 255),
    "goal": (224, 32, 32),
    "agent": (32, 80, 240),
}


def where(plane):
    """The one place that a plane marks."""
    (place,) = np.argwhere(plane).tolist()
    return tuple(place)


def painted(image, colour):
    return (image == COLOURS[colour]).all(axis=-1)


def is_connected(free):
    return ndimage.label(free)[1] == 1


def distances(free, target):
    """How many moves each tile is from the target, or -1."""
    found, reached = np.full(free.shape, -1), np.zeros(free.shape, bool)
    reached[target], distance = True, 0
    while (new := reached & (found < 0)).any():
        found[new], distance = distance, distance + 1
        reached = ndimage.binary_dilation(reached, mask=free)
    return found


def returns_and_wins(envs, policy, seed=0):
    """Of each row's first episode."""
    observations, _ = envs.reset(seed=seed)
    returns, wins, playing = (
        np.zeros(envs.num_envs),
        np.zeros(envs.num_envs, bool),
        np.ones(envs.num_envs, bool),
    )
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        returns, wins = returns + rewards * playing, wins | (terminated & playing)
        playing &= ~(terminated | truncated)
    return returns, wins


def demonstrated(env_id, rows=200, **options):
    envs = gym.make_vec(env_id, rows, **options)
    demonstrator = envs.unwrapped.demonstrator()
    return returns_and_wins(envs, lambda _: demonstrator())
