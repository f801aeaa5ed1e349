"""Ways in which a network, or several, make a player's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from orebench.agents.acting.explorers import Explorer, sampled
from orebench.agents.acting.player import Choice, Chooser
from orebench.agents.data.arrays import Indices, Mask
from orebench.agents.losses.values import picked
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.holding import HoldingNetwork
from orebench.agents.networks.values import ValueNetwork
from orebench.agents.runtime import array


@dataclass(frozen=True)
class Reactive:
    network: ValueNetwork
    explorer: Explorer

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        return Choice(array(self.explorer(self.network(inputs))))


@dataclass(frozen=True)
class Holding:
    """Samples an action and holds it for as long as the network is confident that it would last.

    Sampling anew at every step breaks long holds: at a chance of 0.97, one in six lasts 60 steps.
    """

    network: HoldingNetwork
    temperature: float
    confidence: float

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        logits, hold_logits = self.network(inputs)
        actions = sampled(logits, self.temperature)
        lasts = picked(hold_logits, actions).sigmoid() >= self.confidence
        holds = (lasts.cumprod(1) * self.network.holds).amax(1).clamp(min=1)
        return Choice(array(actions), array(holds))


type Route = Callable[[Inputs, Indices, Mask], Indices]


@dataclass(frozen=True)
class Routed:
    """Hands each row to one of the `experts`, and notes which."""

    route: Route
    experts: Sequence[Chooser]

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        chosen, actions = self.route(inputs, rows, first), np.empty(len(rows), np.intp)
        for expert in np.unique(chosen).tolist():
            own = np.flatnonzero(chosen == expert)
            some = inputs.of_rows(torch.from_numpy(own).to(inputs.vectors.device))
            actions[own] = self.experts[expert](some, rows[own], first[own]).actions
        return Choice(actions, notes={"expert": chosen})


def by_reward(inputs: Inputs, rows: Indices, first: Mask) -> Indices:
    """Routes by the stage that the accumulated reward has reached."""
    return array(inputs.stages)


def by_classifier(classifier: ValueNetwork) -> Route:
    return lambda inputs, rows, first: array(classifier(inputs).values.argmax(1))


@dataclass(frozen=True)
class Reminded:
    """Now and then takes one of the stage's `necessary` [stages, actions] instead."""

    chooser: Chooser
    necessary: Tensor
    chance: float

    def __call__(self, inputs: Inputs, rows: Indices, first: Mask) -> Choice:
        choice, options = self.chooser(inputs, rows, first), self.necessary[inputs.stages]
        is_due = array(options.any(1) & (torch.rand(len(rows), device=options.device) < self.chance))
        actions = np.where(is_due, array(sampled(options.float().log())), choice.actions)
        return choice._replace(actions=actions)
