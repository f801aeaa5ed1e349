"""Prioritized dueling double DQN. It takes only its table of actions from the demonstrations."""

from dataclasses import dataclass
from pathlib import Path

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Explorer, Greedy
from orebench.agents.acting.player import Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Priorities, Prioritized
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups, Learner, Term
from orebench.agents.learning.online import fit_by_playing
from orebench.agents.learning.terms import DoubleQ
from orebench.agents.learning.trainer import Schedule, adam
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.values import Dueling, ValueNetwork


@dataclass(frozen=True)
class Settings:
    steps: int = 10
    """Of the returns that it learns from."""
    head: Dueling = Dueling(noise=0.5)
    explorer: Explorer = Greedy()
    priorities: Priorities = Priorities()
    sampling: Sampling = Sampling(steps=500_000)
    framing: Framing = Framing(clusters=30)
    architecture: Architecture = Architecture(forget=1)
    backups: Backups = Backups(target_every=250)
    playing: Playing = Playing()
    schedule: Schedule = Schedule(3e-4, batch_size=64, optimiser=adam(epsilon=1.5e-4), clip=10)

    def network(self, shape: Shape) -> ValueNetwork:
        return ValueNetwork(shape, self.architecture, self.head)

    def terms(self) -> list[Term]:
        return [DoubleQ(self.steps)]


PUBLISHED = Settings(
    framing=published.FRAMING,
    architecture=published.ARCHITECTURE,
    backups=published.BACKUPS,
    playing=published.PLAYING,
    schedule=published.SCHEDULE,
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience.survey(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, settings.network(course.shape))
    replay = Replay.of(course, settings.playing.capacity, demonstrations=False)
    sampler = Prioritized(replay, rng, settings.priorities)
    learner = Learner(agent.network, sampler, settings.terms(), settings.backups)
    player = Player(agent, Reactive(agent.network, settings.explorer))
    fit_by_playing(player, replay, learner, settings.playing, settings.schedule)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Reactive(agent.network, settings.explorer))
