"""NoActionWasted's method: a ResNet-LSTM clones successful games, and how long each action is held.

On the RL track, IMPALA then fine-tunes it, with replay, clipped advantages and CLEAR.
"""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

from torch import nn

from orebench import kit
from orebench.agents import published, runtime
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.player import Player
from orebench.agents.acting.recurrent import Remembering
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.augment import Augmentation, flip
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.impala import ImpalaTuning, Tuning
from orebench.agents.learning.online import before_playing, fit_by_playing
from orebench.agents.learning.sequences import SequenceCloning
from orebench.agents.learning.trainer import Schedule, adam, fit
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.resnets import Impala
from orebench.agents.networks.sequence import SequenceCritic, SequencePolicy


@dataclass(frozen=True)
class Settings:
    length: int = 32
    """Decisions in a cloned sequence."""
    temperature: float = 0.8
    sampling: Sampling = Sampling(auxiliary=True, successful=True, early_weight=2)
    framing: Framing = Framing(clusters=150, skip=16, chosen_skip=True)
    augmentations: tuple[Augmentation, ...] = ()
    architecture: Architecture = Architecture(Impala((32, 64), blocks=1, light=True), dropout=0.2)
    cloning: Schedule = Schedule(1.5e-3, batch_size=8, clip=10, share=0.8, epochs=40)
    tuning: Tuning = Tuning()
    playing: Playing = Playing(capacity=100_000, decisions_per_update=400, least_updates=0)
    schedule: Schedule = Schedule(3e-5, batch_size=16, optimiser=adam(), clip=100)

    def network(self, shape: Shape) -> SequencePolicy:
        return SequencePolicy(shape, self.architecture, chosen_skip=True)


PUBLISHED = Settings(
    temperature=1,
    sampling=replace(published.EVEN_SAMPLING, auxiliary=True, successful=True),
    augmentations=(flip,),
    architecture=Architecture(Impala((32, 64, 64)), width=512, forget=1),
    cloning=Schedule(
        6.25e-5, batch_size=32, optimiser=adam(weight_decay=1e-5), decay=False, share=0.5, epochs=256
    ),
    tuning=Tuning(replayed=60 / 64, critic_first=500_000 / 8_000_000),
    playing=Playing(
        envs=5, capacity=6_000 * 50, decisions_per_update=4 * 50, least_updates=0, patience=float("inf")
    ),
    schedule=Schedule(1e-4, batch_size=64, optimiser=adam(), decay=False, clip=100),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    rng = runtime.configure(task)
    course = Course(Experience(task, settings.sampling, rng), settings.framing)
    agent = enrol(course, model_dir, policy := settings.network(course.shape))
    lesson = SequenceCloning(policy, Replay.of(course), settings.length, rng, settings.augmentations)
    fit(
        agent,
        lesson,
        before_playing(task, settings.cloning),
        lesson.size,
    )
    del lesson  # Its frames make room for the agent's own.

    critic = SequenceCritic(copy.deepcopy(policy.core)).to(task.device)
    notes = 4 * (4 * policy.core.size + course.shape.actions + course.shape.skip)
    replay = Replay.of(course, settings.playing.capacity, demonstrations=False, extra=notes)
    player = Player(agent, Remembering(policy, settings.temperature, critic))
    impala = ImpalaTuning(
        policy, critic, replay, rng, settings.tuning, settings.temperature, settings.playing.envs
    )
    fit_by_playing(
        player, replay, impala, settings.playing, settings.schedule, nn.ModuleList([policy, critic])
    )


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    return Player(agent, Remembering(agent.network, settings.temperature))
