"""An advantage actor-critic with an LSTM: the baseline for `feudal` and `straw`."""

from dataclasses import dataclass
from pathlib import Path

from orebench import kit
from orebench.agents.data.arrays import Shape
from orebench.agents.learning.actor_critic import ActorCritic
from orebench.agents.learning.trainer import Schedule, Terms, rmsprop
from orebench.agents.learning.unrolling import Unroll, Unrolling
from orebench.agents.networks.cores import LstmCore, LstmOutput


@dataclass(frozen=True)
class Settings(ActorCritic[LstmOutput]):
    width: int = 128

    def network(self, shape: Shape) -> LstmCore:
        return LstmCore(shape, self.width)

    def objective(self, outputs: LstmOutput, unroll: Unroll) -> Terms:
        return self.single_critic_terms(outputs.logits, outputs.value, unroll)


PUBLISHED = Settings(
    width=256,
    discount=0.99,
    unrolling=Unrolling(length=40, trace=1),
    schedule=Schedule(1e-4, batch_size=16, optimiser=rmsprop(0.99, epsilon=1e-5), clip=40),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    settings.train(task, model_dir)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    return settings.load(task, model_dir)
