"""FeUdal Networks (Vezhnevets 2017): a manager sets directions in its own space, for a worker."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from orebench.agents.data.arrays import Shape
from orebench.agents.losses.hierarchy import intrinsic_reward
from orebench.agents.networks.cores import Core, State


@dataclass(frozen=True)
class Hierarchy:
    width: int = 128
    """Of the manager's space, and of the recurrent layers."""
    horizon: int = 3
    """Steps that a goal is for, and the dilation of the manager's LSTM."""
    embedding: int = 16
    """Of the space in which goals meet actions."""
    random_goals: float = 0.01
    """How often training replaces a goal with a random one."""


class FeudalOutput(NamedTuple):
    logits: Tensor
    manager_value: Tensor
    worker_value: Tensor
    intrinsic_value: Tensor
    place: Tensor
    """In the manager's space."""
    goal: Tensor
    intrinsic_reward: Tensor
    """For the action that led here."""


def _pushed(history: Tensor, newest: Tensor) -> Tensor:
    return torch.cat([history[:, 1:], newest.unsqueeze(1)], 1)


class FeudalCore(Core[FeudalOutput]):
    def __init__(self, shape: Shape, hierarchy: Hierarchy) -> None:
        super().__init__(shape, width := hierarchy.width)
        self.hierarchy = hierarchy
        self.space = nn.Sequential(nn.Linear(self.detector.size, width), nn.ReLU())
        self.manager, self.manager_value = nn.LSTMCell(width, width), nn.Linear(width, 1)
        self.worker, self.worker_values = nn.LSTMCell(self.detector.size, width), nn.Linear(width, 2)
        self.options = nn.Linear(width, shape.actions * hierarchy.embedding)
        # With no bias, the worker cannot ignore the manager.
        self.projection = nn.Linear(width, hierarchy.embedding, bias=False)
        nn.init.normal_(self.projection.weight, std=1 / hierarchy.horizon)

    def state_shapes(self) -> list[tuple[int, ...]]:
        return [(self.hierarchy.horizon, self.hierarchy.width)] * 4 + [(self.hierarchy.width,)] * 2

    def advance(self, features: Tensor, state: State) -> tuple[FeudalOutput, State]:
        slots, slot_cells, places, goals, hidden, cell = state
        place = self.space(features)
        # Each step updates the oldest of the manager's states, so each sees only every `horizon`-th step.
        slot, slot_cell = self.manager(place, (slots[:, 0], slot_cells[:, 0]))
        slots, slot_cells = _pushed(slots, slot), _pushed(slot_cells, slot_cell)
        pooled = slots.sum(1)
        goal = functional.normalize(pooled, dim=1)
        if self.training:
            is_random = torch.rand((len(goal), 1), device=goal.device) < self.hierarchy.random_goals
            goal = torch.where(is_random, functional.normalize(torch.randn_like(goal), dim=1), goal)

        hidden, cell = self.worker(features, (hidden, cell))
        direction = self.projection(goals.sum(1) + goal.detach())
        options = self.options(hidden).unflatten(1, (-1, self.hierarchy.embedding))
        # A sum would move the logits many times faster than a plain head's, and end exploration early.
        logits = (options * direction.unsqueeze(1)).mean(2)
        worker_value, intrinsic_value = self.worker_values(hidden).unbind(1)
        values = self.manager_value(pooled)[:, 0], worker_value, intrinsic_value
        output = FeudalOutput(logits, *values, place, goal, intrinsic_reward(place.detach(), places, goals))
        histories = _pushed(places, place.detach()), _pushed(goals, goal.detach())
        return output, (slots, slot_cells, *histories, hidden, cell)
