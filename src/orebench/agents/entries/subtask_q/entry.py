"""Rabbits' method: a classifier tells the stage from the vector, and each stage has a Q-network of its own.

They learn by regularised behavioural cloning and then, on the RL track, by a variant of SQIL.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from torch import nn

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive, Routed, by_classifier
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Boltzmann, Explorer
from orebench.agents.acting.player import Chooser, Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Demonstrated, Halves, Own
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups, Learner
from orebench.agents.learning.online import before_playing, fit_by_playing
from orebench.agents.learning.stages import fit_each, where_the_agent_is
from orebench.agents.learning.terms import SoftQ, SparseRewards, cloning, stage_labels
from orebench.agents.learning.trainer import Schedule, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.values import Dueling, ValueNetwork, stage_classifier


@dataclass(frozen=True)
class Settings:
    regulariser: SparseRewards = SparseRewards(weight=0.01)
    reward_share: float = 0.5
    """In SQIL, a demonstrated decision earns this share of the reward that ends its stage."""
    explorer: Explorer = Boltzmann(temperature=0.8)
    sampling: Sampling = Sampling(auxiliary=True, early_weight=2)
    framing: Framing = Framing(clusters=64, stages=10)
    architecture: Architecture = Architecture(dropout=0.2)
    backups: Backups = Backups(discount=0.9, target_every=250, within_stage=True)
    classifying: Schedule = Schedule(share=0.02, epochs=5)
    cloning: Schedule = Schedule(share=0.75, epochs=30, patience=500)
    playing: Playing = Playing(capacity=100_000)
    schedule: Schedule = Schedule(5e-5)

    def network(self, shape: Shape) -> Subtasks:
        return Subtasks(shape, self.architecture)


class Subtasks(nn.Module):
    def __init__(self, shape: Shape, architecture: Architecture) -> None:
        super().__init__()
        self.classifier = stage_classifier(shape, Architecture(vision=None, width=64, forget=1))
        self.experts = [ValueNetwork(shape, architecture, Dueling()) for _ in range(shape.stages)]
        self.registered = nn.ModuleList(self.experts)

    def chooser(self, explorer: Explorer) -> Chooser:
        return Routed(by_classifier(self.classifier), [Reactive(expert, explorer) for expert in self.experts])


PUBLISHED = Settings(
    regulariser=SparseRewards(weight=0.1),
    explorer=Boltzmann(temperature=1),
    sampling=published.EVEN_SAMPLING,
    architecture=replace(published.ARCHITECTURE, image_alone=False),
    backups=replace(published.BACKUPS, within_stage=True),
    cloning=Schedule(2.5e-4, share=0.5, epochs=100, patience=5_000),
    playing=published.PLAYING,
    schedule=published.SCHEDULE,
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, network := settings.network(course.shape))
    replay = Replay.of(course, settings.playing.capacity)
    everything = Demonstrated(replay, rng)
    classifying = Learner(network.classifier, everything, [stage_labels])
    fit(agent, classifying, settings.classifying, everything.size, network.classifier)

    offline, online = [], []
    for stage, expert in enumerate(network.experts):
        shown = Demonstrated(replay, rng, stage)
        offline.append(Learner(expert, shown, [cloning, settings.regulariser], settings.backups))
        sqil = SoftQ(settings.reward_share * shown.best_reward())
        online.append(
            [Learner(expert, Halves(Own(replay, rng, stage), shown), [cloning, sqil], settings.backups)]
        )
    fit_each(agent, offline, before_playing(task, settings.cloning))
    player = Player(agent, network.chooser(settings.explorer))
    fit_by_playing(
        player, replay, where_the_agent_is(replay, rng, online), settings.playing, settings.schedule
    )


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, agent.network.chooser(settings.explorer))
