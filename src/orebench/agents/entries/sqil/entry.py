"""Soft Q imitation learning (Reddy 2020): soft Q-learning in which demonstrated decisions earn a reward.

Half of each batch is the agent's own play, and half is demonstrated in the same stages.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Boltzmann, Explorer
from orebench.agents.acting.player import Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import MatchedHalves
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups, Learner
from orebench.agents.learning.online import fit_by_playing
from orebench.agents.learning.terms import SoftQ
from orebench.agents.learning.trainer import Schedule
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.values import Dueling, ValueNetwork


@dataclass(frozen=True)
class Settings:
    demonstration_reward: float = 10.0
    explorer: Explorer = Boltzmann(temperature=1)
    sampling: Sampling = Sampling()
    framing: Framing = Framing(clusters=30, event_clusters=30, stages=10)
    architecture: Architecture = Architecture(forget=1, sees_stage=True)
    backups: Backups = Backups(discount=0.8, target_every=250)
    playing: Playing = Playing(capacity=100_000)
    schedule: Schedule = Schedule(5e-4)

    def network(self, shape: Shape) -> ValueNetwork:
        return ValueNetwork(shape, self.architecture, Dueling())


PUBLISHED = Settings(
    sampling=published.EVEN_SAMPLING,
    framing=replace(published.FRAMING, event_clusters=60, stages=10),
    architecture=replace(published.ARCHITECTURE, image_alone=False, sees_stage=True),
    backups=published.BACKUPS,
    playing=published.PLAYING,
    schedule=replace(published.SCHEDULE, batch_size=2 * 32),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, settings.network(course.shape))
    replay = Replay.of(course, settings.playing.capacity)
    terms = [SoftQ(settings.demonstration_reward)]
    learner = Learner(agent.network, MatchedHalves(replay, rng), terms, settings.backups)
    player = Player(agent, Reactive(agent.network, settings.explorer))
    fit_by_playing(player, replay, learner, settings.playing, settings.schedule)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Reactive(agent.network, settings.explorer))
