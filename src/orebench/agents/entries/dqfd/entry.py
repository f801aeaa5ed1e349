"""Deep Q-learning from demonstrations (Hester 2018): Q-learning in which demonstrated actions must lead.

It learns from the demonstrations alone, then plays, and never forgets them.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Boltzmann, Explorer, Greedy
from orebench.agents.acting.player import Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Priorities, Prioritized
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups, Learner
from orebench.agents.learning.online import before_playing, fit_by_playing
from orebench.agents.learning.terms import DoubleQ, Margin
from orebench.agents.learning.trainer import Schedule, fit, rmsprop
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.values import Dueling, ValueNetwork


@dataclass(frozen=True)
class Settings:
    steps: int = 10
    """Of the longer of the two returns that it learns from."""
    margin: Margin = Margin(0.8)
    head: Dueling = Dueling()
    explorer: Explorer = Boltzmann(temperature=0.05)
    priorities: Priorities = Priorities(exponent=0.4, correction=0.6)
    sampling: Sampling = Sampling(early_weight=2)
    framing: Framing = Framing(clusters=40)
    architecture: Architecture = Architecture(dropout=0.2, forget=1)
    backups: Backups = Backups(discount=0.95, target_every=250)
    pretraining: Schedule = Schedule(1e-3, share=0.6, epochs=100)
    playing: Playing = Playing(decisions_per_update=16)
    schedule: Schedule = Schedule(2e-4)

    def network(self, shape: Shape) -> ValueNetwork:
        return ValueNetwork(shape, self.architecture, self.head)


_SCHEDULE = replace(published.SCHEDULE, optimiser=rmsprop(0.95, epsilon=0.01, weight_decay=1e-5))
PUBLISHED = Settings(
    head=Dueling(noise=0.5),
    explorer=Greedy(epsilon=0.01),
    sampling=published.EVEN_SAMPLING,
    framing=replace(published.FRAMING, clusters=40),
    architecture=published.ARCHITECTURE,
    backups=published.BACKUPS,
    pretraining=replace(_SCHEDULE, updates=750_000, share=0.5),
    playing=replace(published.PLAYING, capacity=1_000_000, warmup=1_000),
    schedule=_SCHEDULE,
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, settings.network(course.shape))
    replay = Replay.of(course, settings.playing.capacity)
    terms = DoubleQ(1), DoubleQ(settings.steps), settings.margin
    learner = Learner(agent.network, Prioritized(replay, rng, settings.priorities), terms, settings.backups)
    fit(agent, learner, before_playing(task, settings.pretraining), learner.sampler.size)
    player = Player(agent, Reactive(agent.network, settings.explorer))
    fit_by_playing(player, replay, learner, settings.playing, settings.schedule)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Reactive(agent.network, settings.explorer))
