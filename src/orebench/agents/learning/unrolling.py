"""Actor-critic learning from unrolls that have just been played."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from orebench.agents import runtime
from orebench.agents.acting.explorers import sampled
from orebench.agents.acting.scores import Scores
from orebench.agents.agent import Agent
from orebench.agents.data.arrays import NO_IMAGE, Seen
from orebench.agents.data.experience import Experience
from orebench.agents.data.features import Observations
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses import policies
from orebench.agents.networks.cores import Core, State
from orebench.agents.networks.encoder import Inputs


@dataclass(frozen=True)
class Unrolling:
    length: int = 16
    """Steps of each environment in an update. The schedule's batch size is the number of environments."""
    trace: float = 0.9
    """1 gives plain n-step returns."""
    entropy_weight: float = 0.01
    typical_reward: float = 0.1
    """Rewards are scaled so that their median size is this."""


class Unroll(NamedTuple):
    """Each is [time, batch], and `first` has one more step, as the network's outputs do."""

    actions: Tensor
    rewards: Tensor
    continues: Tensor
    real: Tensor
    """False for the step that only resets an environment."""
    first: Tensor

    def returns(self, rewards: Tensor, values: Tensor, discount: float, trace: float) -> Tensor:
        weights = self.real.float()
        return policies.traced_returns(rewards, discount * self.continues, values, weights, trace * weights)[
            :-1
        ]


def actor_terms(logits: Tensor, advantages: Tensor, unroll: Unroll, entropy_weight: float) -> Terms:
    """Advantages are scaled to unit spread, so that one entropy weight suits all tasks."""
    scaled = advantages / (advantages.square().mean().sqrt() + 1e-8)
    return {
        "policy_loss": policies.policy_gradient_loss(
            policies.log_chance(logits[:-1], unroll.actions), scaled
        ),
        "entropy_loss": -entropy_weight * policies.entropy(logits[:-1]) * unroll.real,
    }


class Unroller[Output: tuple[Tensor, ...]]:
    """A lesson that plays, keeping the gradients, and then hands the outputs to `objective`."""

    def __init__(
        self,
        agent: Agent[Core[Output]],
        survey: Experience,
        unrolling: Unrolling,
        objective: Callable[[Output, Unroll], Terms],
    ) -> None:
        self._agent, self._length, self._objective = agent, unrolling.length, objective
        self._observations = Observations(agent.task.observation_space)
        sizes = np.abs(survey.rewards[survey.rewards != 0])
        self._scale = unrolling.typical_reward / (np.median(sizes) if len(sizes) else 1.0)
        self._state: State | None = None
        self._ended = np.empty(0, np.bool)

    def _begin(self, rows: int) -> None:
        self._envs, self._scores = self._agent.task.make_vec(rows), Scores(self._agent.task, rows)
        self._seen, _ = self._envs.reset()
        self._first, self._ended = np.ones(rows, np.bool), np.zeros(rows, np.bool)

    def _step(self) -> tuple[Output, State]:
        agent, rows = self._agent, np.arange(len(self._first))
        images = np.empty((len(rows), *NO_IMAGE), np.uint8)
        if agent.shape.has_image:
            images = self._observations.images(self._seen, rows)
        seen = Seen(images[:, None], self._observations.vectors(self._seen), rows, rows)
        (first,) = runtime.tensors(agent.task.device, self._first)
        return agent.network.step(Inputs.of(seen, agent.task.device), first, self._state)

    def __call__(self, count: int, progress: float) -> Terms:
        if len(self._ended) != count:
            self._begin(count)
        outputs, steps, firsts = [], [], [self._first]
        for _ in range(self._length):
            output, self._state = self._step()
            actions = runtime.array(sampled(output[0].detach()))
            self._seen, rewards, terminated, truncated, _ = self._envs.step(self._agent.table[actions])
            outputs.append(output)
            steps.append((actions, (self._scale * rewards).astype(np.float32), ~terminated, ~self._ended))
            self._first, self._ended = self._ended, terminated | truncated
            firsts.append(self._first)
            self._scores.add(rewards, self._ended)
        with torch.no_grad():
            outputs.append(self._step()[0])
        self._state = self._state and tuple(part.detach() for part in self._state)
        columns = (np.stack(column) for column in (*zip(*steps, strict=True), firsts))
        stacked = type(outputs[0])(*(torch.stack(field) for field in zip(*outputs, strict=True)))
        return self._objective(stacked, Unroll(*runtime.tensors(self._agent.task.device, *columns)))
