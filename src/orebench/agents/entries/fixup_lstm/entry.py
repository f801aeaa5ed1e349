"""michal_opanowicz's method: a Fixup ResNet and a residual LSTM clone long sequences of clustered actions."""

from dataclasses import dataclass, replace
from pathlib import Path

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.player import Player
from orebench.agents.acting.recurrent import Remembering
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.augment import Augmentation, flip, shuffle_colours, transpose
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.sequences import SequenceCloning
from orebench.agents.learning.trainer import Schedule, adam, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.resnets import Fixup
from orebench.agents.networks.sequence import SequencePolicy


@dataclass(frozen=True)
class Settings:
    length: int = 100
    """Decisions in a sequence. The memory carries on into the next."""
    temperature: float = 0.8
    sampling: Sampling = Sampling(auxiliary=True, early_weight=2)
    framing: Framing = Framing(clusters=120)
    augmentations: tuple[Augmentation, ...] = ()
    architecture: Architecture = Architecture(Fixup((32, 64), blocks=1, light=True), dropout=0.2)
    schedule: Schedule = Schedule(1e-3, batch_size=4, clip=10, epochs=40)

    def network(self, shape: Shape) -> SequencePolicy:
        return SequencePolicy(shape, self.architecture)


PUBLISHED = Settings(
    temperature=1,
    sampling=replace(published.EVEN_SAMPLING, auxiliary=True),
    framing=Framing(clusters=120, skip=1),
    augmentations=(flip, transpose, shuffle_colours),
    architecture=Architecture(Fixup((32, 64, 64), last_blocks=2), width=1024, forget=1),
    schedule=Schedule(
        1e-4, batch_size=4, optimiser=adam(weight_decay=1e-6), decay=False, clip=10, epochs=100
    ),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, settings.network(course.shape))
    lesson = SequenceCloning(agent.network, Replay.of(course), settings.length, rng, settings.augmentations)
    fit(agent, lesson, settings.schedule, lesson.size)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Remembering(agent.network, settings.temperature))
