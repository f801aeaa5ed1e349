"""Networks that give each action a value, and the heads that they differ by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from orebench.agents.data.arrays import Shape
from orebench.agents.networks.encoder import Architecture, Encoder, Inputs
from orebench.agents.networks.layers import NoisyLinear, Quick

_FORBIDDEN = -1e4


class Estimate(NamedTuple):
    values: Tensor
    """[batch, actions]: Q-values, or a policy's logits."""
    logits: Tensor
    """Whatever else the head says of each action."""
    baseline: Tensor
    """[batch]: the value of the state, if the head has one."""


type Head = Callable[[int, int, int], nn.Module]
"""From the number of features, of hidden units and of actions, to a module that gives an `Estimate`."""


class ValueNetwork(nn.Module):
    allowed: Tensor

    def __init__(self, shape: Shape, architecture: Architecture, head: Head) -> None:
        super().__init__()
        self.encoder = Encoder(shape, architecture)
        self.head = head(self.encoder.size, architecture.width, shape.actions)
        self.register_buffer("allowed", torch.ones(shape.actions, dtype=torch.bool))

    def estimate(self, features: Tensor) -> Estimate:
        estimate: Estimate = self.head(features)
        return estimate._replace(values=estimate.values.where(self.allowed, _FORBIDDEN))

    def forward(self, inputs: Inputs) -> Estimate:
        return self.estimate(self.encoder(inputs))


def _stream(features: int, hidden: int, outputs: int, linear: Callable[[int, int], nn.Module]) -> nn.Module:
    return nn.Sequential(Quick(linear(features, hidden), nn.ReLU(inplace=True)), linear(hidden, outputs))


class Plain(nn.Module):
    """One hidden layer, which gives two numbers for each action and one for the state."""

    def __init__(self, features: int, hidden: int, actions: int) -> None:
        super().__init__()
        self._sizes = [actions, actions, 1]
        self.stream = _stream(features, hidden, sum(self._sizes), nn.Linear)

    def forward(self, features: Tensor) -> Estimate:
        values, logits, baseline = self.stream(features).split(self._sizes, 1)
        return Estimate(values, logits, baseline[:, 0])


@dataclass(frozen=True)
class Atoms:
    """The returns over which a distribution is learned (Bellemare 2017)."""

    count: int = 51
    low: float = -10.0
    high: float = 10.0

    def on(self, device: torch.device | None = None) -> Tensor:
        return torch.linspace(self.low, self.high, self.count, device=device)


@dataclass(frozen=True)
class Dueling:
    """The state's value and the actions' advantages in streams of their own (Wang 2016)."""

    noise: float = 0.0
    """The starting size of the noise on the weights."""
    atoms: Atoms | None = None
    """With these, `logits` are log-probabilities [batch, actions, atoms]."""

    def __call__(self, features: int, hidden: int, actions: int) -> nn.Module:
        def linear(inputs: int, outputs: int) -> nn.Module:
            return NoisyLinear(inputs, outputs, self.noise) if self.noise else nn.Linear(inputs, outputs)

        return _DuelingHead(features, hidden, actions, linear, self.atoms)


class _DuelingHead(nn.Module):
    atoms: Tensor | None

    def __init__(
        self,
        features: int,
        hidden: int,
        actions: int,
        linear: Callable[[int, int], nn.Module],
        atoms: Atoms | None,
    ) -> None:
        super().__init__()
        self._count = atoms.count if atoms else 1
        self.register_buffer("atoms", atoms.on() if atoms else None)
        # One product makes both streams' hidden layers.
        self.hidden = Quick(linear(features, 2 * hidden), nn.ReLU(inplace=True))
        self.state, advantages = linear(hidden, self._count), linear(hidden, actions * self._count)
        self.advantages = Quick(advantages) if atoms else advantages

    def forward(self, features: Tensor) -> Estimate:
        for_state, for_actions = self.hidden(features).chunk(2, 1)
        state, advantages = (
            self.state(for_state),
            self.advantages(for_actions).unflatten(1, (-1, self._count)),
        )
        logits = advantages + (state - advantages.mean(1)).unsqueeze(1)
        if self.atoms is None:
            return Estimate(logits[..., 0], logits, state[:, 0])
        logits = logits.log_softmax(2)
        values = logits.exp() @ self.atoms
        return Estimate(values, logits, values.mean(1))


def stage_classifier(shape: Shape, architecture: Architecture) -> ValueNetwork:
    """Its "actions" are the stages."""
    return ValueNetwork(shape._replace(actions=shape.stages), architecture, Plain)
