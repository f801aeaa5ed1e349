"""Rainbow (Hessel 2018): `pdddqn`, but it learns a distribution of returns for each action."""

from dataclasses import dataclass, replace
from pathlib import Path

from orebench import kit
from orebench.agents.data.arrays import Shape
from orebench.agents.entries.pdddqn import entry as pdddqn
from orebench.agents.learning.learner import Term
from orebench.agents.learning.terms import Categorical
from orebench.agents.networks.values import Atoms, ValueNetwork


@dataclass(frozen=True)
class Settings(pdddqn.Settings):
    atoms: Atoms = Atoms(count=51, low=-10, high=10)

    def network(self, shape: Shape) -> ValueNetwork:
        return ValueNetwork(shape, self.architecture, replace(self.head, atoms=self.atoms))

    def terms(self) -> list[Term]:
        return [Categorical(self.atoms, self.steps)]


PUBLISHED = Settings(**vars(pdddqn.PUBLISHED))
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    pdddqn.train(task, model_dir, settings)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    return pdddqn.load(task, model_dir, settings)
