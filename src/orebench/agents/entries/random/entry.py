"""Uniformly random actions."""

from collections.abc import Sized
from pathlib import Path

from gymnasium.vector.utils import batch_space

from orebench import kit


def train(task: kit.Task, model_dir: Path) -> None:
    """There is nothing to learn."""


def load(task: kit.Task, model_dir: Path) -> kit.Policy:
    spaces = {}

    def policy(obs: object, reward: object, first: Sized) -> object:
        if (rows := len(first)) not in spaces:
            spaces[rows] = batch_space(task.action_space, rows)
            spaces[rows].seed(task.seed)
        return spaces[rows].sample()

    return policy
