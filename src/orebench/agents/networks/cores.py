"""The feature detectors and the LSTM baseline that the hierarchical agents are compared with."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn

from orebench.agents.data.arrays import Shape
from orebench.agents.networks.encoder import Inputs, canvas_of
from orebench.agents.networks.layers import Whitening
from orebench.agents.networks.vision import Eye, atari, maze

_LARGEST_MAZE = 32
_DENSE_UNITS = 100

type State = tuple[Tensor, ...]
"""Each has the batch first, and is zero at the start of an episode."""


class Detector(nn.Module):
    """Small filters for a grid, large ones for a picture, and a dense layer for a vector."""

    def __init__(self, shape: Shape, width: int) -> None:
        super().__init__()
        self.vector = nn.Sequential(Whitening(shape.vector), nn.Linear(shape.vector, _DENSE_UNITS), nn.ReLU())
        self.eye, self.size = None, _DENSE_UNITS
        if shape.has_image:
            self.eye = Eye(canvas_of(shape), maze if max(shape.image[:2]) <= _LARGEST_MAZE else atari)
            self.dense, self.size = nn.Linear(self.eye.size + _DENSE_UNITS, width), width

    def forward(self, inputs: Inputs) -> Tensor:
        features: Tensor = self.vector(inputs.vectors)
        if self.eye is None:
            return features
        joined = self.dense(torch.cat([self.eye(inputs.images), features], 1))
        # Without this, early value errors blow the features up and saturate what follows.
        return nn.functional.layer_norm(joined, [self.size]).relu()


class Core[Output: tuple[Tensor, ...]](nn.Module, ABC):
    """A recurrent actor and critic. Its output is a named tuple that starts with the actions' logits."""

    def __init__(self, shape: Shape, width: int) -> None:
        super().__init__()
        self.detector = Detector(shape, width)

    @abstractmethod
    def state_shapes(self) -> list[tuple[int, ...]]:
        """Without the batch."""

    @abstractmethod
    def advance(self, features: Tensor, state: State) -> tuple[Output, State]: ...

    def step(self, inputs: Inputs, first: Tensor, state: State | None) -> tuple[Output, State]:
        if state is None:
            state = tuple(
                torch.zeros((len(first), *shape), device=first.device) for shape in self.state_shapes()
            )
        state = tuple(part.masked_fill(first.view(-1, *[1] * (part.ndim - 1)), 0) for part in state)
        return self.advance(self.detector(inputs), state)


class LstmOutput(NamedTuple):
    logits: Tensor
    value: Tensor


class LstmCore(Core[LstmOutput]):
    def __init__(self, shape: Shape, width: int) -> None:
        super().__init__(shape, width)
        self.lstm = nn.LSTMCell(self.detector.size, width)
        self.policy, self.value = nn.Linear(width, shape.actions), nn.Linear(width, 1)

    def state_shapes(self) -> list[tuple[int, ...]]:
        return [(self.lstm.hidden_size,)] * 2

    def advance(self, features: Tensor, state: State) -> tuple[LstmOutput, State]:
        hidden, cell = self.lstm(features, state)
        return LstmOutput(self.policy(hidden), self.value(hidden)[:, 0]), (hidden, cell)
