"""The Strategic Attentive Writer (Vezhnevets 2016): it keeps a plan, and learns when to rewrite it."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from orebench.agents.data.arrays import Shape
from orebench.agents.losses.hierarchy import gaussian_divergence
from orebench.agents.networks.cores import Core, State

_COMMITMENT_GAIN = 40.0


@dataclass(frozen=True)
class Planning:
    horizon: int = 16
    """Steps that a plan covers."""
    filters: int = 6
    width: int = 128
    """Of the features."""
    hidden: int = 64
    noisy: bool = False
    """Explore by sampling the features at each new plan, as STRAWe does."""


class StrawOutput(NamedTuple):
    logits: Tensor
    value: Tensor
    replanned: Tensor
    """1 where this step looked at the observation, and otherwise 0."""
    replan_chance: Tensor
    """For the next step."""
    divergence: Tensor


def attention(focus: Tensor, filters: int, horizon: int) -> Tensor:
    """Gaussian filters over a plan's steps.

    Shapes: focus [batch, 3], of centre, log stride and log variance; result [batch, filters, horizon].
    """
    centre, log_stride, log_variance = focus[:, :, None, None].unbind(1)
    places = torch.arange(filters, device=focus.device).unsqueeze(1) - (filters - 1) / 2
    distances = torch.arange(horizon, device=focus.device) - (centre + places * log_stride.clamp(max=5).exp())
    return (distances.square() * -0.5 * (-log_variance.clamp(min=-5)).exp()).softmax(2)


class StrawCore(Core[StrawOutput]):
    def __init__(self, shape: Shape, planning: Planning) -> None:
        super().__init__(shape, planning.width)
        self.planning, self._rows = planning, shape.actions + 1  # The last row holds values.
        width, hidden, patch = planning.width, planning.hidden, self._rows * planning.filters
        self.code, self.log_spread = (
            nn.Linear(self.detector.size, width),
            nn.Linear(self.detector.size, width),
        )
        self.focus, self.commitment_focus = nn.Linear(width, 3), nn.Linear(3 + hidden, 3)
        self.think = nn.Sequential(
            nn.Linear(patch + width, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.patch = nn.Linear(hidden, patch)
        self.commitment_bias = nn.Parameter(torch.zeros(()))
        # At first each filter writes one step, and the next plan is due within three.
        starts = (self.focus, [(planning.filters - 1) / 2, 0, -2]), (self.commitment_focus, [2, 0, -0.5])
        with torch.no_grad():
            for layer, bias in starts:
                layer.weight.zero_()
                layer.bias.copy_(torch.tensor(bias))

    def state_shapes(self) -> list[tuple[int, ...]]:
        return [(self._rows, self.planning.horizon), (self.planning.horizon,)]

    def advance(self, features: Tensor, state: State) -> tuple[StrawOutput, State]:
        # The commitment is kept as chances of carrying on, so that zeros, at either end, force a new plan.
        plan, carry_on = state
        chance = 1 - carry_on[:, 0]
        replans = (torch.rand_like(chance) < chance) + chance - chance.detach()

        code, divergence = self.code(features), torch.zeros_like(chance)
        if self.planning.noisy:
            log_spread = self.log_spread(features)
            divergence = replans.detach() * gaussian_divergence(code, log_spread)
            code = code + log_spread.exp() * torch.randn_like(code)
        focus = self.focus(code)
        filters = attention(focus, self.planning.filters, self.planning.horizon)
        thought = self.think(torch.cat([(plan @ filters.mT).flatten(1), code], 1))
        written = self.patch(thought).unflatten(1, (self._rows, -1)) @ filters
        plan = functional.pad(plan[..., 1:], (0, 1)) + replans[:, None, None] * written

        due = attention(self.commitment_focus(torch.cat([focus, thought], 1)), 1, self.planning.horizon)[:, 0]
        committed = torch.sigmoid(-(self.commitment_bias + _COMMITMENT_GAIN * due))
        carry_on = torch.lerp(functional.pad(carry_on[:, 1:], (0, 1)), committed, replans.unsqueeze(1))
        output = StrawOutput(
            plan[:, :-1, 0], plan[:, -1, 0], replans.detach(), 1 - carry_on[:, 0], divergence
        )
        return output, (plan, carry_on)
