"""Learning the values of actions. Targets are given without gradients."""

import torch
from torch import Tensor
from torch.nn import functional


def picked(values: Tensor, actions: Tensor) -> Tensor:
    """Shapes: values [batch, actions, ...]; actions [batch]; result [batch, ...]."""
    return values[torch.arange(len(actions), device=actions.device), actions]


def huber_loss(errors: Tensor) -> Tensor:
    return functional.huber_loss(errors, torch.zeros_like(errors), reduction="none")


def double_q_target(rewards: Tensor, discounts: Tensor, choosing: Tensor, judging: Tensor) -> Tensor:
    """One network chooses the next action, and another says what it is worth (van Hasselt 2016).

    Shapes: choosing and judging [batch, actions]; the others and the result [batch].
    """
    return rewards + discounts * picked(judging, choosing.argmax(1))


def soft_q_target(rewards: Tensor, discounts: Tensor, next_values: Tensor) -> Tensor:
    """For a policy that acts by the softmax of its values (Haarnoja 2017).

    Shapes: next_values [batch, actions]; the others and the result [batch].
    """
    return rewards + discounts * next_values.logsumexp(1)


def constrained(values: Tensor, behaviour: Tensor, threshold: float) -> Tensor:
    """Rules out actions with less than `threshold` of the likeliest one's chance (Fujimoto 2019).

    Shapes: all [batch, actions]. `behaviour` holds logits.
    """
    return values.where((behaviour - behaviour.amax(1, keepdim=True)).exp() > threshold, -torch.inf)


def conservative_loss(values: Tensor, actions: Tensor) -> Tensor:
    """Lowers the values of the actions that the data did not take (Kumar 2020).

    Shapes: values [batch, actions]; actions and result [batch].
    """
    return values.logsumexp(1) - picked(values, actions)


def categorical_target(rewards: Tensor, discounts: Tensor, chances: Tensor, atoms: Tensor) -> Tensor:
    """A distribution of returns, one backup later, shared out among the nearest atoms (Bellemare 2017).

    Shapes: rewards and discounts [batch]; atoms [atoms], evenly spaced; chances and result [batch, atoms].
    """
    returns = torch.addcmul(rewards.unsqueeze(1), discounts.unsqueeze(1), atoms)
    places = ((returns - atoms[0]) / (atoms[1] - atoms[0])).clamp(0, len(atoms) - 1)
    below = places.floor().clamp(max=len(atoms) - 2).long()
    upper = chances * (places - below)
    return torch.zeros_like(chances).scatter_add(1, below, chances - upper).scatter_add(1, below + 1, upper)


def categorical_loss(log_chances: Tensor, target: Tensor) -> Tensor:
    """The divergence of a distribution of returns from its target.

    Shapes: both [batch, atoms]; result [batch].
    """
    return (torch.xlogy(target, target) - target * log_chances).sum(1)
