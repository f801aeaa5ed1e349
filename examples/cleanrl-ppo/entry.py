"""PPO (Schulman et al. 2017) in one file, in the manner of CleanRL: all of the algorithm is here to edit."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Categorical

from orebench import kit, wrappers
from orebench.agents.data.clustering import ActionTable, cluster_actions
from orebench.demos.spaces import Layout


@dataclass(frozen=True)
class Settings:
    actions: int = 12
    skip: int = 8
    frames: int = 2
    envs: int = 16
    rollout: int = 32
    """Decisions of each environment between updates."""
    epochs: int = 4
    minibatch: int = 128
    learning_rate: float = 5e-4
    """At the start. It falls to zero as the samples or the time run out."""
    discount: float = 0.95
    trace: float = 0.95
    """The lambda of generalised advantage estimation."""
    clip: float = 0.2
    entropy_bonus: float = 0.01


SETTINGS = Settings()


class Agent(nn.Module):
    def __init__(self, frames: int, vector_size: int, actions: int) -> None:
        super().__init__()
        self.eyes = nn.Sequential(
            nn.Conv2d(3 * frames, 16, 8, 4), nn.ReLU(), nn.Conv2d(16, 32, 4, 2), nn.ReLU(), nn.Flatten()
        )
        self.trunk = nn.Sequential(nn.Linear(32 * 6 * 6 + frames * vector_size, 256), nn.ReLU())
        self.actor, self.critic = nn.Linear(256, actions), nn.Linear(256, 1)
        nn.init.orthogonal_(self.actor.weight, 0.01)  # So that it starts by trying every action.

    def forward(self, pov: Any, vector: Any) -> tuple[Categorical, Tensor]:
        pov, vector = (torch.as_tensor(part, device=self.actor.weight.device) for part in (pov, vector))
        hidden = self.trunk(torch.cat([self.eyes(pov.permute(0, 3, 1, 2) / 255 - 0.5), vector], 1))
        return Categorical(logits=self.actor(hidden)), self.critic(hidden).squeeze(1)


def action_table(task: kit.Task, count: int) -> NDArray[np.float32]:
    """Typical demonstrated actions, or else random ones."""
    rng = np.random.default_rng(task.seed)
    layout = Layout(task.action_space)
    if not task.demos:
        return rng.uniform(-1, 1, (count, *layout.leaves[0].shape)).astype(np.float32)
    vectors = np.concatenate([episode.actions["vector"] for episode in task.demos])
    rewarded = np.concatenate([episode.rewards > 0 for episode in task.demos])
    return cluster_actions(ActionTable(layout, [vectors]).distinct(), count, rng, rewarded).table.leaves[0]


def build(task: kit.Task, table: NDArray[np.float32], settings: Settings) -> tuple[kit.Task, Agent]:
    """Training and evaluation both go through here, so their wrappers cannot differ."""
    torch.manual_seed(task.seed)
    torch.set_num_threads(task.cores)
    task = wrappers.FrameSkip(wrappers.DiscreteActions(task, table), settings.skip)
    agent = Agent(settings.frames, table.shape[1], len(table)).to(task.device)
    return wrappers.FrameStack(task, settings.frames, join=True), agent


@torch.no_grad()
def collect(
    task: kit.Task, envs: Any, obs: Any, agent: Agent, settings: Settings
) -> tuple[Any, list[Tensor]]:
    """Play a rollout. Returns the next observations, and the decisions with their advantages and returns."""
    decisions, outcomes = [], []
    for _ in range(settings.rollout):
        choice, value = agent(obs["pov"], obs["vector"])
        action = choice.sample()
        seen = [torch.as_tensor(obs[key], device=task.device) for key in ("pov", "vector")]
        decisions.append((*seen, action, choice.log_prob(action), value))
        obs, reward, terminated, truncated, info = envs.step(action.cpu().numpy())
        for row in np.flatnonzero(
            truncated & ~terminated
        ):  # A time limit does not end what a state is worth.
            last = info["final_obs"][row]
            reward[row] += settings.discount * agent(last["pov"][None], last["vector"][None])[1].item()
        outcomes.append(value.new_tensor(np.stack([reward, ~(terminated | truncated)])))
        if "episode" in info:
            task.report(mean_return=info["episode"]["r"][info["_episode"]].mean())

    *columns, values = (torch.stack(column) for column in zip(*decisions, strict=True))
    advantages, ahead = torch.zeros_like(values), agent(obs["pov"], obs["vector"])[1]
    for step, (reward, goes_on) in reversed(list(enumerate(outcomes))):
        advantages[step] = reward + settings.discount * goes_on * ahead - values[step]
        ahead = values[step] + settings.trace * advantages[step]
    return obs, [column.flatten(0, 1) for column in (*columns, advantages, advantages + values)]


def update(agent: Agent, optimizer: torch.optim.Optimizer, rollout: list[Tensor], settings: Settings) -> None:
    for _ in range(settings.epochs):
        for rows in torch.split(torch.randperm(len(rollout[0])), settings.minibatch):
            pov, vector, action, old_log_prob, advantage, target = (column[rows] for column in rollout)
            choice, value = agent(pov, vector)
            advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
            ratio = (choice.log_prob(action) - old_log_prob).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage)
            loss = 0.5 * (value - target).square() - gain - settings.entropy_bonus * choice.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimizer.step()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    table = action_table(task, settings.actions)
    np.save(model_dir / "actions.npy", table)
    task, agent = build(task, table, settings)
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5)
    samples, seconds, lap = task.samples_left, task.seconds_left, 0.0
    with suppress(kit.BudgetExhausted):  # The last lap may take more than foreseen.
        envs = RecordEpisodeStatistics(task.make_vec(settings.envs, AutoresetMode.SAME_STEP))
        obs, _ = envs.reset()
        while (
            task.samples_left >= settings.envs * settings.rollout * settings.skip
            and task.seconds_left > 2 * lap
        ):
            before = task.seconds_left
            share_left = min(task.samples_left / samples, before / seconds)
            optimizer.param_groups[0]["lr"] = settings.learning_rate * share_left
            obs, rollout = collect(task, envs, obs, agent, settings)
            update(agent, optimizer, rollout, settings)
            lap = before - task.seconds_left
    with kit.saving(model_dir / "agent.pt") as draft:
        torch.save(agent.state_dict(), draft)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    task, agent = build(task, np.load(model_dir / "actions.npy"), settings)
    agent.load_state_dict(torch.load(model_dir / "agent.pt", task.device))

    @torch.no_grad()
    def policy(obs: Any, reward: Any, first: Any) -> Any:
        return agent(obs["pov"], obs["vector"])[0].sample().cpu().numpy()

    return wrappers.wrap_policy(task, policy)
