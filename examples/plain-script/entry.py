"""Runs ahead until a trunk stops it, chops at two heights, and tries to craft. A variant defeats it."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench import kit

CRAFTING_TABLE, PLANKS, STICK = 1, 2, 3
SCRIPT = (
    (50, {"forward": 1, "jump": 1, "sprint": 1}),
    (72, {"forward": 1, "attack": 1}),
    (1, {"camera": (60, 0)}),
    (64, {"attack": 1}),
    (1, {"camera": (-60, 0), "craft": PLANKS}),
    (1, {"craft": CRAFTING_TABLE}),
    (1, {"craft": STICK}),
)
ACTIONS = [action for steps, action in SCRIPT for _ in range(steps)]


def train(task: kit.Task, model_dir: Path) -> None:
    """There is nothing to learn."""


def load(task: kit.Task, model_dir: Path) -> kit.Policy:
    columns = {
        name: np.array([action.get(name, np.zeros(space.shape)) for action in ACTIONS], space.dtype)
        for name, space in task.action_space.items()
    }
    steps = np.zeros(task.eval_batch, int)

    def policy(observations: Any, rewards: NDArray[Any], first: NDArray[np.bool]) -> Any:
        rows = steps[: len(first)]
        rows[:] = np.where(first, 0, rows + 1)
        return {name: column[rows % len(ACTIONS)] for name, column in columns.items()}

    return policy
