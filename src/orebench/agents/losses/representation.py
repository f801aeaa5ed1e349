"""Learning what to see."""

import torch
from torch import Tensor
from torch.nn import functional


def contrastive_loss(predictions: Tensor, positives: Tensor) -> Tensor:
    """Cross-entropy of picking each row's own positive out of the whole batch's (Stooke 2020).

    Shapes: both [batch, width]; result [batch].
    """
    rows = torch.arange(len(predictions), device=predictions.device)
    return functional.cross_entropy(predictions @ positives.detach().T, rows, reduction="none")


def prediction_loss(predicted: Tensor, features: Tensor) -> Tensor:
    """One minus the cosine between predicted features and those that came.

    Shapes: both [batch, width]; result [batch].
    """
    return 1 - functional.cosine_similarity(predicted, features.detach())


def swap_masked(first: Tensor, second: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Each image with the masked part of the other (Melnik 2021).

    Shapes: mask [batch, 1, height, width]; the others and the results [batch, channels, height, width].
    """
    moved = mask * (second - first)
    return first + moved, second - moved


def swap_loss(first: Tensor, second: Tensor, first_swapped: Tensor, second_swapped: Tensor) -> Tensor:
    """Swapping two images' masked parts should swap their values.

    Shapes: all [batch].
    """
    return (first_swapped - second.detach()).square() + (second_swapped - first.detach()).square()
