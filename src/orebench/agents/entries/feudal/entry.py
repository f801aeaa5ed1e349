"""FeUdal Networks (Vezhnevets 2017).

A manager learns which directions in its own space lead to reward. A worker is paid for moving in them.
"""

from dataclasses import dataclass
from pathlib import Path

import torch

from orebench import kit
from orebench.agents.data.arrays import Shape
from orebench.agents.learning.actor_critic import ActorCritic
from orebench.agents.learning.trainer import Schedule, Terms, rmsprop
from orebench.agents.learning.unrolling import Unroll, Unrolling, actor_terms
from orebench.agents.losses.hierarchy import goal_cosines
from orebench.agents.losses.policies import policy_gradient_loss, value_loss
from orebench.agents.networks.feudal import FeudalCore, FeudalOutput, Hierarchy


@dataclass(frozen=True)
class Settings(ActorCritic[FeudalOutput]):
    hierarchy: Hierarchy = Hierarchy()
    manager_discount: float = 0.99
    intrinsic_weight: float = 0.05
    unrolling: Unrolling = Unrolling(entropy_weight=0.04)

    def network(self, shape: Shape) -> FeudalCore:
        return FeudalCore(shape, self.hierarchy)

    def objective(self, outputs: FeudalOutput, unroll: Unroll) -> Terms:
        like_the_workers = (1 - self.manager_discount) / (1 - self.discount)
        critics = [
            (like_the_workers * unroll.rewards, outputs.manager_value, self.manager_discount),
            (unroll.rewards, outputs.worker_value, self.discount),
            (self.intrinsic_weight * outputs.intrinsic_reward[1:], outputs.intrinsic_value, self.discount),
        ]
        returns = torch.stack([unroll.returns(*critic, self.unrolling.trace) for critic in critics])
        values = torch.stack([values[:-1] for _, values, _ in critics])
        manager, worker, intrinsic = returns - values
        cosines = goal_cosines(outputs.place, outputs.goal, unroll.first, self.hierarchy.horizon)[:-1]
        return actor_terms(outputs.logits, worker + intrinsic, unroll, self.unrolling.entropy_weight) | {
            "manager_loss": policy_gradient_loss(cosines, manager),
            "critic_loss": value_loss(values, returns).sum(0),
            "intrinsic_reward": outputs.intrinsic_reward.detach(),
        }


PUBLISHED = Settings(
    hierarchy=Hierarchy(width=256, horizon=10, embedding=16),
    intrinsic_weight=0.5,
    unrolling=Unrolling(length=400, trace=1, typical_reward=1),
    schedule=Schedule(1e-4, batch_size=16, optimiser=rmsprop(0.99, epsilon=1e-5), clip=40),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    settings.train(task, model_dir)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    return settings.load(task, model_dir)
