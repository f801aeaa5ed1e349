"""A policy that also says how long its action will last."""

import torch
from torch import Tensor, nn

from orebench.agents.data.arrays import Shape
from orebench.agents.networks.encoder import Architecture, Encoder, Inputs
from orebench.agents.networks.layers import Quick


class HoldingNetwork(nn.Module):
    """Which action to take, and whether that action would last for each of the `holds`."""

    holds: Tensor

    def __init__(self, shape: Shape, architecture: Architecture, holds: tuple[int, ...]) -> None:
        super().__init__()
        width = architecture.width
        self.register_buffer("holds", torch.tensor(holds))
        self.encoder = Encoder(shape, architecture)
        self.trunk = Quick(nn.Linear(self.encoder.size, width), nn.ReLU(inplace=True))
        self.action = nn.Linear(width, shape.actions)
        self.hold = Quick(nn.Linear(width, shape.actions * len(holds)))

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and [batch, actions, holds]."""
        hidden = self.trunk(self.encoder(inputs))
        return self.action(hidden), self.hold(hidden).unflatten(1, (-1, len(self.holds)))
