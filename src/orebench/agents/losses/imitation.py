"""Learning to do as the demonstrations do."""

import torch
from torch import Tensor
from torch.nn import functional


def cloning_loss(logits: Tensor, actions: Tensor) -> Tensor:
    """Negative log-likelihood of the demonstrated action.

    Shapes: logits [batch, actions]; actions and result [batch].
    """
    return functional.cross_entropy(logits, actions, reduction="none")


def hold_loss(logits: Tensor, actions: Tensor, lengths: Tensor, holds: Tensor) -> Tensor:
    """Mean cross-entropy of "the demonstrated action lasts at least this many steps", over the holds.

    Shapes: logits [batch, actions, holds]; holds [holds]; actions, lengths and result [batch].
    """
    chosen = logits[torch.arange(len(actions), device=actions.device), actions].float()
    lasted = (lengths.unsqueeze(1) >= holds).float()
    return functional.binary_cross_entropy_with_logits(chosen, lasted, reduction="none").mean(1)


def margin_loss(values: Tensor, demonstrated: Tensor, margin: float) -> Tensor:
    """Shortfall of the demonstrated action's lead (Hester 2018).

    Shapes: values [batch, actions]; demonstrated and result [batch].
    """
    chosen = demonstrated.unsqueeze(1)
    handicap = torch.full_like(values, margin).scatter(1, chosen, 0.0)
    return (values + handicap).amax(1) - values.gather(1, chosen).squeeze(1)


def implied_reward_loss(taken: Tensor, next_values: Tensor, discounts: Tensor) -> Tensor:
    """The square of the reward that soft Q-values imply, which regularised cloning keeps small (Reddy 2020).

    Shapes: next_values [batch, actions]; the others and the result [batch].
    """
    return (taken - discounts * next_values.logsumexp(1)).square()


def discriminator_loss(logits: Tensor, demonstrated: Tensor) -> Tensor:
    """Cross-entropy of telling the agent's decisions, labelled 1, from demonstrated ones (Kang 2018).

    Shapes: all [batch].
    """
    return functional.binary_cross_entropy_with_logits(logits, (~demonstrated).float(), reduction="none")


def imitation_bonus(logits: Tensor) -> Tensor:
    """Minus the log of the discriminator's belief that a decision is the agent's."""
    return functional.softplus(-logits)
