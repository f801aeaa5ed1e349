"""Behavioural cloning: cluster the demonstrated actions, then learn which to take and how long to hold it."""

from dataclasses import dataclass
from pathlib import Path

from orebench import kit
from orebench.agents import runtime
from orebench.agents.acting.choosers import Holding
from orebench.agents.acting.player import Player
from orebench.agents.agent import create, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.augment import Augmentation
from orebench.agents.data.clustering import cluster_actions
from orebench.agents.data.experience import Experience
from orebench.agents.data.pool import Pool, holding_weights
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.holding import HoldCloning
from orebench.agents.learning.trainer import Schedule, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.holding import HoldingNetwork


@dataclass(frozen=True)
class Settings:
    clusters: int = 96
    """At most this many distinct actions."""
    holds: tuple[int, ...] = (1, 2, 4, 8, 16)
    """The numbers of steps for which the policy can commit to an action, rising from 1."""
    temperature: float = 0.8
    """Of sampled actions. Lower is greedier, and sticks in corners more."""
    confidence: float = 0.5
    """An action is held for as long as it is this likely to last."""
    sampling: Sampling = Sampling()
    augmentations: tuple[Augmentation, ...] = ()
    architecture: Architecture = Architecture(dropout=0.2)
    schedule: Schedule = Schedule(epochs=30)

    def network(self, shape: Shape) -> HoldingNetwork:
        return HoldingNetwork(shape, self.architecture, self.holds)


SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    data = Experience(task, settings.sampling, runtime.configure(task))
    table, labels = clusters = cluster_actions(data.played, settings.clusters, data.rng, data.eventful)
    shape = Shape(data.image_shape, data.vector_size, len(table))
    agent = create(data, model_dir, settings.network(shape), shape, table)
    pool = Pool.of(data, holding_weights(data, labels, max(settings.holds)))
    task.report(frames_in_memory=len(pool.steps))
    lesson = HoldCloning(agent.network, data, clusters, pool, settings.augmentations)
    fit(agent, lesson, settings.schedule, lesson.size)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Holding(agent.network, settings.temperature, settings.confidence))
