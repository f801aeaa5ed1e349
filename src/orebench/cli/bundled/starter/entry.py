"""A starting point: try a few constant actions, and keep the one that earns the most."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

from orebench import kit

CANDIDATES = 8
STEPS = 500


def train(task: kit.Task, model_dir: Path) -> None:
    """Learn from `task.make_vec(n)` and `task.demos`, and save into `model_dir`."""
    envs = task.make_vec(CANDIDATES)
    envs.action_space.seed(task.seed)
    actions, earned = envs.action_space.sample(), np.zeros(CANDIDATES)
    try:
        envs.reset(seed=task.seed)
        for _ in range(STEPS):
            _, rewards, *_ = envs.step(actions)
            earned += rewards
    except kit.BudgetExhausted:
        pass  # The samples or the time ran out. There is still time to save.
    task.report(best=earned.max())
    with kit.saving(model_dir / "action.pickle") as draft:
        draft.write_bytes(pickle.dumps(list(iterate(envs.action_space, actions))[earned.argmax()]))


def load(task: kit.Task, model_dir: Path) -> kit.Policy:
    """Return the policy. It gets a batch of episodes, and `first` marks the rows where one has just begun."""
    saved = model_dir / "action.pickle"
    task.action_space.seed(task.seed)
    action = pickle.loads(saved.read_bytes()) if saved.exists() else task.action_space.sample()

    def policy(obs: Any, reward: np.ndarray, first: np.ndarray) -> Any:
        batch: Any = create_empty_array(task.action_space, len(first))
        return concatenate(task.action_space, [action] * len(first), batch)

    return policy
