"""Losses as pure functions, with one value for each sample."""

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
