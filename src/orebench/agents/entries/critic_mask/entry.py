"""cit-ec.de's method: a critic learns which images come before rewards, and a U-Net which part of them.

The policy is `bc`'s, and sees that mask as one more channel.
"""

from dataclasses import dataclass
from pathlib import Path

from torch import nn

from orebench import kit
from orebench.agents import runtime
from orebench.agents.acting.choosers import Holding
from orebench.agents.acting.player import Player
from orebench.agents.agent import create, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.clustering import cluster_actions
from orebench.agents.data.experience import Experience
from orebench.agents.data.pool import Pool, holding_weights
from orebench.agents.data.sources import Sampling
from orebench.agents.entries.bc import entry as bc
from orebench.agents.learning.holding import HoldCloning
from orebench.agents.learning.masking import Masking, MaskLessons
from orebench.agents.learning.trainer import Schedule, adam, fit
from orebench.agents.networks.masking import MaskLens


@dataclass(frozen=True)
class Settings:
    shrink: int = 2
    """The critic and the U-Net see the image shrunk by this factor."""
    critic_dropout: float = 0.3
    masking: Masking = Masking()
    critic: Schedule = Schedule(1e-3, batch_size=64, optimiser=adam(), share=0.04, epochs=15)
    mask: Schedule = Schedule(1e-3, batch_size=64, optimiser=adam(), share=0.04, epochs=1)
    frames_per_second: float = 600
    """For each second left, at most this many frames are masked for the policy to learn from."""
    policy: bc.Settings = bc.Settings(sampling=Sampling(auxiliary=True, early_weight=2))

    def network(self, shape: Shape) -> MaskedPolicy:
        return MaskedPolicy(shape, self)


class MaskedPolicy(nn.Module):
    def __init__(self, shape: Shape, settings: Settings) -> None:
        super().__init__()
        self.lens = MaskLens(shape, settings.shrink, settings.critic_dropout) if shape.has_image else None
        self.policy = settings.policy.network(self.lens.shape if self.lens else shape)


PUBLISHED = Settings(
    shrink=1,
    critic=Schedule(1e-3, batch_size=64, optimiser=adam(), decay=False, share=0.2, epochs=15),
    mask=Schedule(1e-3, batch_size=64, optimiser=adam(), decay=False, share=0.2, epochs=1),
)
SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    cloning = settings.policy
    data = Experience(task, cloning.sampling, runtime.configure(task))
    table, labels = clusters = cluster_actions(data.played, cloning.clusters, data.rng, data.eventful)
    shape = Shape(data.image_shape, data.vector_size, len(table))
    agent = create(data, model_dir, settings.network(shape), shape, table)

    if lens := agent.network.lens:
        lessons = MaskLessons(task, lens, settings.masking, data.rng)
        fit(agent, lessons.critic, settings.critic, lessons.size, lens)
        lessons.sort_frames()
        fit(agent, lessons.mask, settings.mask, lessons.size, lens)
        del lessons  # Its frames make room for the policy's.
    # Frames are in memory twice while they are masked.
    most = min(data.room() * 0.6, settings.frames_per_second * task.seconds_left)
    pool = Pool.of(data, holding_weights(data, labels, max(cloning.holds)), most)
    if lens:
        pool.images, pool.vectors = lens.through(pool.images, pool.vectors, task.device)
    lesson = HoldCloning(agent.network.policy, data, clusters, pool, cloning.augmentations)
    fit(agent, lesson, cloning.schedule, lesson.size, agent.network.policy)


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    agent = restore(task, model_dir, settings.network)
    chooser = Holding(agent.network.policy, settings.policy.temperature, settings.policy.confidence)
    return Player(agent, chooser, agent.network.lens)
