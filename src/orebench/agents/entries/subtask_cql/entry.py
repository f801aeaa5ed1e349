"""MajiManji's method: accumulated reward picks a subtask, and conservative Q-learning solves each offline.

The subtasks share features from augmented temporal contrast, and each has its own clusters of actions. Now
and then the agent takes a "necessary" action: one that most episodes need, but only a few times.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.choosers import Reactive, Reminded, Routed, by_reward
from orebench.agents.acting.explorers import Boltzmann, Explorer, Greedy
from orebench.agents.acting.player import Player
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Demonstrated
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.contrastive import Contrast, TemporalContrast
from orebench.agents.learning.learner import Backups, Learner
from orebench.agents.learning.stages import fit_each, look_through
from orebench.agents.learning.terms import Conservative, DoubleQ
from orebench.agents.learning.trainer import Schedule, adam, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.lenses import EyeLens
from orebench.agents.networks.values import Plain, ValueNetwork
from orebench.agents.networks.vision import Vision, nature, patches


@dataclass(frozen=True)
class Settings:
    conservative: Conservative = Conservative(weight=4)
    reminder: float = 0.002
    """The chance of a necessary action at each decision."""
    most_repeats: float = 4
    least_share: float = 0.5
    """A necessary action is taken this often at most, on average, and by this share of a stage's episodes."""
    explorer: Explorer = Boltzmann(temperature=0.8)
    sampling: Sampling = Sampling(auxiliary=True, early_weight=2)
    framing: Framing = Framing(clusters=30, stages=10, per_stage=True)
    vision: Vision = patches
    contrast: Contrast = Contrast()
    contrasting: Schedule = Schedule(1e-3, batch_size=256, optimiser=adam(), clip=10, share=0.4, epochs=30)
    architecture: Architecture = Architecture(whiten=False)
    backups: Backups = Backups(discount=0.95, target_every=250, within_stage=True)
    schedule: Schedule = Schedule(1e-3, batch_size=256, epochs=40)

    def network(self, shape: Shape) -> Subtasks:
        return Subtasks(shape, self)


class Subtasks(nn.Module):
    necessary: Tensor

    def __init__(self, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.lens = EyeLens(shape, settings.vision)
        self.experts = [
            ValueNetwork(self.lens.shape, settings.architecture, Plain) for _ in range(shape.stages)
        ]
        self.registered = nn.ModuleList(self.experts)
        self.register_buffer("necessary", torch.zeros((shape.stages, shape.actions), dtype=torch.bool))


PUBLISHED = Settings(
    conservative=Conservative(weight=1),
    explorer=Greedy(),
    reminder=0.01,
    sampling=published.EVEN_SAMPLING,
    vision=nature,
    contrast=Contrast(gap=3),
    contrasting=Schedule(1e-3, batch_size=512, optimiser=adam(), clip=10, share=0.4, epochs=100),
    architecture=Architecture(width=512, forget=1, whiten=False),
    backups=replace(published.BACKUPS, within_stage=True),
    schedule=replace(published.SCHEDULE, epochs=100),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    network = settings.network(course.shape)
    for stage, expert in enumerate(network.experts):
        expert.allowed[:] = torch.from_numpy(course.actions_of(stage))
        network.necessary[stage, course.necessary_in(stage, settings.most_repeats, settings.least_share)] = (
            True
        )
    agent, replay = enrol(course, model_dir, network), Replay.of(course, extra=network.lens.shape.size)

    if network.lens.eye:
        contrast = TemporalContrast(
            network.lens.eye, shown := Demonstrated(replay, rng), settings.contrast, task.device
        )
        fit(agent, contrast, settings.contrasting, shown.size, contrast)
    look_through(network.lens, replay, task.device)
    terms = DoubleQ(), settings.conservative
    learners = [
        Learner(expert, Demonstrated(replay, rng, stage), terms, settings.backups)
        for stage, expert in enumerate(network.experts)
    ]
    fit_each(agent, learners, settings.schedule)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    chooser = Routed(by_reward, [Reactive(expert, settings.explorer) for expert in agent.network.experts])
    return Player(agent, Reminded(chooser, agent.network.necessary, settings.reminder), agent.network.lens)
