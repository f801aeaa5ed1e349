"""Learning from single decisions in a replay, by any list of terms."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from orebench.agents import runtime
from orebench.agents.data.arrays import Indices
from orebench.agents.data.augment import Augmentation, augmented
from orebench.agents.data.samplers import Prioritized, Sampler
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses.values import picked
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.values import Estimate, ValueNetwork

type Term = Callable[[Batch], Terms]


@dataclass(frozen=True)
class Backups:
    discount: float = 0.99
    """For each decision, however long it lasts."""
    target_every: int = 500
    """Updates between copies of the network that targets come from."""
    within_stage: bool = False
    """Whether the end of a stage counts as the end of an episode."""
    augmentations: tuple[Augmentation, ...] = ()


class Learner:
    """A lesson. With a prioritized sampler, the first term that measures an error sets the priorities."""

    def __init__(
        self,
        network: ValueNetwork,
        sampler: Sampler,
        terms: Sequence[Term],
        backups: Backups = Backups(),
    ) -> None:
        self.network, self.sampler, self.backups, self._terms = network, sampler, backups, terms
        self.device, self._updates = str(network.allowed.device), 0
        self._target: ValueNetwork | None = None

    @property
    def target(self) -> ValueNetwork:
        if self._target is None:
            self._target = copy.deepcopy(self.network).requires_grad_(False)
        return self._target

    def inputs(self, slots: Indices) -> Inputs:
        seen = augmented(self.sampler.replay.seen(slots), self.backups.augmentations, self.sampler.rng)
        return Inputs.of(seen, self.device)

    def __call__(self, count: int, progress: float) -> Terms:
        self._updates += 1
        if self._target is not None and self._updates % self.backups.target_every == 0:
            self._target.load_state_dict(self.network.state_dict())
        slots, importance = self.sampler.draw(count, progress)
        batch = Batch(self, slots)
        terms = {name: losses for term in self._terms for name, losses in term(batch).items()}
        if isinstance(self.sampler, Prioritized) and batch.errors:
            self.sampler.update(slots, runtime.array(batch.errors[0]))
        if importance is None:
            return terms
        (weights,) = runtime.tensors(self.device, importance)
        return {name: losses * weights if losses.requires_grad else losses for name, losses in terms.items()}


class Batch:
    """Some decisions, and what the networks make of them. Each thing is worked out once, if it is wanted."""

    def __init__(self, learner: Learner, slots: Indices) -> None:
        self.learner, self.slots, replay = learner, slots, learner.sampler.replay
        self.actions, self.demonstrated = runtime.tensors(
            learner.device, replay.actions[slots], slots < replay.demonstrated
        )
        self.inputs = learner.inputs(slots)
        self.features: Tensor = learner.network.encoder(self.inputs)
        self.estimate = learner.network.estimate(self.features)
        self.errors: list[Tensor] = []
        self._later: dict[int, Later] = {}

    @cached_property
    def taken(self) -> Tensor:
        """The values of the actions that were taken."""
        return picked(self.estimate.values, self.actions)

    def later(self, steps: int) -> Later:
        if steps not in self._later:
            self._later[steps] = Later(self.learner, self.slots, steps)
        return self._later[steps]


class Later:
    """What came of some decisions, up to `steps` on. Nothing here has a gradient."""

    def __init__(self, learner: Learner, slots: Indices, steps: int) -> None:
        self._learner, backups = learner, learner.backups
        ahead = learner.sampler.replay.ahead(
            slots, steps, backups.discount, within_stage=backups.within_stage
        )
        self._slots = ahead.slots
        self.rewards, self.discounts = runtime.tensors(learner.device, ahead.rewards, ahead.discounts)

    @cached_property
    def inputs(self) -> Inputs:
        return self._learner.inputs(self._slots)

    @cached_property
    @torch.no_grad()
    def features(self) -> Tensor:
        features: Tensor = self._learner.network.encoder(self.inputs)
        return features

    @cached_property
    @torch.no_grad()
    def online(self) -> Estimate:
        return self._learner.network.estimate(self.features)

    @cached_property
    @torch.no_grad()
    def target(self) -> Estimate:
        estimate: Estimate = self._learner.target(self.inputs)
        return estimate
