"""BeepBoop's entry on the imitation track: a ResNet-50 clones the early stages and the auxiliary tasks."""

from dataclasses import dataclass, replace
from pathlib import Path

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive
from orebench.agents.acting.explorers import Boltzmann, Explorer
from orebench.agents.acting.player import Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Demonstrated
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Learner
from orebench.agents.learning.terms import cloning
from orebench.agents.learning.trainer import Schedule, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.resnets import ResNet50
from orebench.agents.networks.values import Plain, ValueNetwork


@dataclass(frozen=True)
class Settings:
    explorer: Explorer = Boltzmann(temperature=0.8)
    sampling: Sampling = Sampling(auxiliary=True, early=0.7)
    framing: Framing = Framing(clusters=150)
    architecture: Architecture = Architecture(ResNet50(width=8))
    schedule: Schedule = Schedule(2e-3, epochs=30)

    def network(self, shape: Shape) -> ValueNetwork:
        return ValueNetwork(shape, self.architecture, Plain)


PUBLISHED = Settings(
    explorer=Boltzmann(temperature=1),
    sampling=replace(published.EVEN_SAMPLING, auxiliary=True, early=0.7),
    architecture=Architecture(ResNet50(width=64), width=512, forget=1),
    schedule=Schedule(3e-4, epochs=30),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, settings.network(course.shape))
    sampler = Demonstrated(Replay.of(course), rng)
    fit(agent, Learner(agent.network, sampler, [cloning]), settings.schedule, sampler.size)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Reactive(agent.network, settings.explorer))
