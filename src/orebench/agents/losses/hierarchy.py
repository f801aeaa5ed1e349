"""The terms that are particular to FeUdal Networks and STRAW."""

from torch import Tensor
from torch.nn import functional

_TINY = 1e-6


def intrinsic_reward(place: Tensor, places: Tensor, goals: Tensor) -> Tensor:
    """How well the moves from earlier places followed the goals set there. A goal of zeros counts as 0.

    Shapes: place [batch, width]; places and goals [batch, horizon, width]; result [batch].
    """
    return functional.cosine_similarity(place.unsqueeze(1) - places, goals, dim=2, eps=_TINY).mean(1)


def goal_cosines(places: Tensor, goals: Tensor, first: Tensor, horizon: int) -> Tensor:
    """Between each goal and the move made in the next `horizon` steps, or 0 if those are not all known.

    Shapes: places and goals [time, batch, width]; first and result [time, batch].
    """
    episodes, moves = first.cumsum(0), (places[horizon:] - places[:-horizon]).detach()
    cosines = functional.cosine_similarity(moves, goals[:-horizon], dim=2, eps=_TINY)
    within = cosines * (episodes[horizon:] == episodes[:-horizon])
    return functional.pad(within, (0, 0, 0, len(places) - len(within)))


def gaussian_divergence(means: Tensor, log_spreads: Tensor) -> Tensor:
    """KL(N(means, spreads) ‖ N(0, 1)).

    Shapes: both [batch, width]; result [batch].
    """
    return ((means.square() + (2 * log_spreads).exp() - 1) / 2 - log_spreads).sum(1)
