"""A policy with a memory, for cloning whole sequences and for fine-tuning on them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from orebench.agents.data.arrays import Shape
from orebench.agents.networks.encoder import Architecture, Encoder, Inputs
from orebench.agents.networks.layers import Quick


class Recalled(NamedTuple):
    hidden: Tensor
    """[real steps, width]."""
    memory: Tensor
    """[batch, 2, width], after the last step."""


class Recollector(nn.Module):
    """An encoder, an LSTM whose input is added to its output, and a dense layer."""

    def __init__(self, shape: Shape, architecture: Architecture) -> None:
        super().__init__()
        self.encoder = Encoder(shape, architecture)
        self.size = size = self.encoder.size
        self.lstm = nn.LSTM(size, size)
        self.dense = Quick(nn.Linear(size, size), nn.ReLU(inplace=True))

    def forward(self, inputs: Inputs, real: Tensor, memory: Tensor) -> Recalled:
        """`inputs` are those of the steps that are `real` [time, batch]. A row's others come after them."""
        features = self.encoder(inputs)
        padded = features.new_zeros((*real.shape, self.size)).index_put((real,), features)
        outputs, states = self.lstm(padded, memory.transpose(0, 1).unsqueeze(1).contiguous().unbind())
        return Recalled(self.dense(outputs[real] + features), torch.cat(states).transpose(0, 1))


class SequencePolicy(nn.Module):
    """With `chosen_skip`, it also chooses for how many steps to hold the action, up to the shape's skip."""

    def __init__(self, shape: Shape, architecture: Architecture, *, chosen_skip: bool = False) -> None:
        super().__init__()
        self.core, self.chosen_skip = Recollector(shape, architecture), chosen_skip
        self.action = nn.Linear(self.core.size, shape.actions)
        if chosen_skip:
            self.intent = nn.Embedding(shape.actions, self.core.size)
            self.hold = nn.Sequential(nn.ReLU(), nn.Linear(self.core.size, shape.skip))
            nn.init.normal_(self.intent.weight, std=0.3)

    def hold_logits(self, hidden: Tensor, actions: Tensor) -> Tensor:
        """[steps, skip], for holds of 1 step and up."""
        logits: Tensor = self.hold(hidden + self.intent(actions))
        return logits


class SequenceCritic(nn.Module):
    def __init__(self, core: Recollector) -> None:
        super().__init__()
        self.core = core
        self.value = nn.Sequential(nn.Linear(self.core.size, 1), nn.Flatten(0))
