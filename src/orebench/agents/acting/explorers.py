"""Rules for picking an action from a network's estimate."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from orebench.agents.losses.values import constrained
from orebench.agents.networks.values import Estimate

type Explorer = Callable[[Estimate], Tensor]


def sampled(logits: Tensor, temperature: float = 1.0) -> Tensor:
    """From the softmax over the last axis. A lower temperature is greedier, and sticks in corners more."""
    return (logits - temperature * torch.empty_like(logits).exponential_().log()).argmax(-1)


@dataclass(frozen=True)
class Boltzmann:
    temperature: float = 1.0

    def __call__(self, estimate: Estimate) -> Tensor:
        return sampled(estimate.values, self.temperature)


@dataclass(frozen=True)
class Greedy:
    epsilon: float = 0.0
    """The chance of a random action instead."""

    def __call__(self, estimate: Estimate) -> Tensor:
        best = estimate.values.argmax(1)
        at_random = torch.rand(len(best), device=best.device) < self.epsilon
        return torch.where(at_random, torch.randint_like(best, estimate.values.shape[1]), best)


@dataclass(frozen=True)
class Constrained:
    """The best of the actions that the demonstrator might take, as BCQ acts."""

    threshold: float = 0.3
    epsilon: float = 0.01

    def __call__(self, estimate: Estimate) -> Tensor:
        values = constrained(estimate.values, estimate.logits, self.threshold)
        return Greedy(self.epsilon)(estimate._replace(values=values))
