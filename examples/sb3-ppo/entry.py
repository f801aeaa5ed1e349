"""Stable-Baselines3's PPO. It chooses among typical demonstrated actions, or without any gives the vector."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from orebench import kit, wrappers
from orebench.agents.data.clustering import ActionTable, cluster_actions
from orebench.demos.spaces import Layout


@dataclass(frozen=True)
class Settings:
    actions: int = 12
    skip: int = 8
    envs: int = 16
    rollout: int = 32
    """Decisions of each environment between updates."""
    learning_rate: float = 5e-4
    """At the start. It falls to zero as the samples or the time run out."""


SETTINGS = Settings()


def typical_actions(task: kit.Task, count: int) -> NDArray[np.float32]:
    if not task.demos:
        return np.empty(0, np.float32)
    vectors = np.concatenate([episode.actions["vector"] for episode in task.demos])
    rewarded = np.concatenate([episode.rewards > 0 for episode in task.demos])
    actions = ActionTable(Layout(task.action_space), [vectors]).distinct()
    return cluster_actions(actions, count, np.random.default_rng(task.seed), rewarded).table.leaves[0]


def wrap(task: kit.Task, table: NDArray[np.float32], settings: Settings) -> kit.Task:
    """Training and evaluation both go through here, so they cannot differ."""
    task = wrappers.FrameSkip(task, settings.skip)
    return wrappers.DiscreteActions(task, table) if len(table) else wrappers.BoxActions(task)


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    torch.set_num_threads(task.cores)
    table = typical_actions(task, settings.actions)
    np.save(model_dir / "actions.npy", table)
    samples, seconds = max(task.samples_left, 1), max(task.seconds_left, 1)

    def learning_rate(_: float) -> float:
        return settings.learning_rate * min(task.samples_left / samples, task.seconds_left / seconds)

    envs = wrappers.to_sb3(wrap(task, table, settings).make_vec(settings.envs))
    decisions, lap = settings.envs * settings.rollout, 0.0
    model = PPO(
        "MultiInputPolicy",
        envs,
        learning_rate,
        n_steps=settings.rollout,
        batch_size=min(128, decisions),
        n_epochs=4,
        gamma=0.95,
        ent_coef=0.01,
        seed=task.seed % 2**31,
        device=task.device,
    )
    model.set_logger(Logger(None, []))  # Or else each call of learn makes a folder for logs.
    with suppress(kit.BudgetExhausted):  # The last lap may take more than foreseen.
        while task.samples_left >= decisions * settings.skip and task.seconds_left > 2 * lap:
            before = task.seconds_left
            model.learn(decisions, reset_num_timesteps=False)
            if model.ep_info_buffer:
                task.report(mean_return=np.mean([episode["r"] for episode in model.ep_info_buffer]))
            lap = before - task.seconds_left
    with kit.saving(model_dir / "ppo.zip") as draft:
        # The schedule refers to this task, which evaluation does not have.
        model.save(draft, exclude=["learning_rate", "lr_schedule"])


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    torch.set_num_threads(task.cores)
    model = PPO.load(model_dir / "ppo.zip", device=task.device, seed=task.seed % 2**31)

    def policy(obs: Any, reward: Any, first: Any) -> Any:
        return model.predict(obs)[0]

    return wrappers.wrap_policy(wrap(task, np.load(model_dir / "actions.npy"), settings), policy)
