"""What the recurrent actor-critic entries share: all but their network and their objective."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from orebench import kit
from orebench.agents import runtime
from orebench.agents.acting.player import Player
from orebench.agents.acting.recurrent import Stepping
from orebench.agents.agent import enrol, restore
from orebench.agents.data.arrays import Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.trainer import Schedule, Terms, adam, fit
from orebench.agents.learning.unrolling import Unroll, Unroller, Unrolling, actor_terms
from orebench.agents.losses.policies import value_loss
from orebench.agents.networks.cores import Core


@dataclass(frozen=True)
class ActorCritic[Output: tuple[Tensor, ...]](ABC):
    clusters: int = 32
    """At most this many actions, from the demonstrations or else from random play."""
    discount: float = 0.95
    temperature: float = 1.0
    """In evaluation."""
    unrolling: Unrolling = Unrolling()
    schedule: Schedule = Schedule(2e-3, batch_size=64, optimiser=adam(), clip=1)

    @abstractmethod
    def network(self, shape: Shape) -> Core[Output]: ...

    @abstractmethod
    def objective(self, outputs: Output, unroll: Unroll) -> Terms:
        """Each output is [time + 1, batch, ...]."""

    def single_critic_terms(self, logits: Tensor, values: Tensor, unroll: Unroll) -> Terms:
        """The usual objective, with one critic of the task's rewards."""
        returns = unroll.returns(unroll.rewards, values, self.discount, self.unrolling.trace)
        actor = actor_terms(logits, returns - values[:-1], unroll, self.unrolling.entropy_weight)
        return actor | {"critic_loss": value_loss(values[:-1], returns)}

    def train(self, task: kit.Task, model_dir: Path) -> None:
        survey = Experience.survey(task, Sampling(steps=200_000), runtime.configure(task))
        course = Course(survey, Framing(self.clusters, skip=1))
        agent = enrol(course, model_dir, self.network(course.shape))
        fit(agent, Unroller(agent, survey, self.unrolling, self.objective), self.schedule)

    def load(self, task: kit.Task, model_dir: Path) -> Player:
        agent = restore(task, model_dir, self.network)
        return Player(agent, Stepping(agent.network, self.temperature))
