"""The Strategic Attentive Writer (Vezhnevets 2016): an actor-critic that pays a little for each new plan."""

from dataclasses import dataclass
from pathlib import Path

from orebench import kit
from orebench.agents.data.arrays import Shape
from orebench.agents.learning.actor_critic import ActorCritic
from orebench.agents.learning.trainer import Schedule, Terms, rmsprop
from orebench.agents.learning.unrolling import Unroll, Unrolling
from orebench.agents.networks.straw import Planning, StrawCore, StrawOutput


@dataclass(frozen=True)
class Settings(ActorCritic[StrawOutput]):
    planning: Planning = Planning()
    replan_cost: float = 0.05
    divergence_weight: float = 1e-5
    """Only a `noisy` planner has this term."""

    def network(self, shape: Shape) -> StrawCore:
        return StrawCore(shape, self.planning)

    def objective(self, outputs: StrawOutput, unroll: Unroll) -> Terms:
        return self.single_critic_terms(outputs.logits, outputs.value, unroll) | {
            "commitment_loss": self.replan_cost * outputs.replan_chance[:-1],
            "divergence_loss": self.divergence_weight * outputs.divergence[:-1],
            "replan_rate": outputs.replanned[:-1],
        }


PUBLISHED = Settings(
    planning=Planning(horizon=500, filters=10, width=128, hidden=64, noisy=True),
    replan_cost=1e-4,
    discount=0.99,
    unrolling=Unrolling(length=40, trace=1),
    schedule=Schedule(1e-4, batch_size=16, optimiser=rmsprop(0.99, epsilon=1e-5), clip=40),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    settings.train(task, model_dir)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    return settings.load(task, model_dir)
