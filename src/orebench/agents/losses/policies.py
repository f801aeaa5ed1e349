"""Policy gradients, and the returns that they need."""

import torch
from torch import Tensor


def log_chance(logits: Tensor, actions: Tensor) -> Tensor:
    """Shapes: logits [..., actions]; actions and result [...]."""
    return logits.log_softmax(-1).gather(-1, actions.unsqueeze(-1)).squeeze(-1)


def entropy(logits: Tensor) -> Tensor:
    """Shapes: logits [..., actions]; result [...]."""
    logs = logits.log_softmax(-1)
    return -(logs.exp() * logs).sum(-1)


def divergence(behaviour: Tensor, logits: Tensor) -> Tensor:
    """KL(behaviour ‖ policy), which CLEAR keeps small on replayed steps (Rolnick 2018).

    Shapes: both [..., actions], as logits; result [...].
    """
    logs = behaviour.log_softmax(-1)
    return (logs.exp() * (logs - logits.log_softmax(-1))).sum(-1)


def policy_gradient_loss(log_chances: Tensor, advantages: Tensor) -> Tensor:
    return -advantages.detach() * log_chances


def clipped_advantage_loss(log_chances: Tensor, advantages: Tensor) -> Tensor:
    """Learns only from what went better than expected (Scheller 2020)."""
    return policy_gradient_loss(log_chances, advantages.clamp(min=0))


def proximal_loss(log_ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """PPO's clipped objective (Schulman 2017)."""
    ratios, advantages = log_ratios.exp(), advantages.detach()
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)


def value_loss(values: Tensor, targets: Tensor) -> Tensor:
    return (targets.detach() - values).square() / 2


@torch.no_grad()
def traced_returns(
    rewards: Tensor, discounts: Tensor, values: Tensor, weights: Tensor, traces: Tensor
) -> Tensor:
    """Values, corrected by the errors that follow them. A step of weight and trace 0 keeps its value.

    Shapes: values and result [time + 1, batch]; the others [time, batch].
    """
    errors, decays = weights * (rewards + discounts * values[1:] - values[:-1]), discounts * traces
    corrections = torch.zeros_like(values)
    for step in reversed(range(len(rewards))):
        torch.addcmul(errors[step], decays[step], corrections[step + 1], out=corrections[step])
    return values + corrections


@torch.no_grad()
def vtrace(rewards: Tensor, discounts: Tensor, values: Tensor, log_ratios: Tensor) -> tuple[Tensor, Tensor]:
    """Targets and advantages, from steps that another policy took (Espeholt 2018).

    Shapes: values [time + 1, batch]; the others and the results [time, batch].
    """
    ratios = log_ratios.clamp(max=0).exp()
    targets = traced_returns(rewards, discounts, values, ratios, ratios)
    return targets[:-1], ratios * (rewards + discounts * targets[1:] - values[:-1])
