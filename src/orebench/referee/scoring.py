"""Scores, their intervals, and ranks."""

import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from orebench.referee.results import Milestone, Result, Scale


def normalised(returns: Sequence[float], scale: Scale | None) -> list[float]:
    if scale is None:
        return list(returns)
    return [(each - scale.random) / (scale.demonstrator - scale.random) for each in returns]


def score(*domains: Sequence[float]) -> tuple[float, tuple[float, float]]:
    """The mean of the domains' mean returns, and its 95% percentile bootstrap interval.

    Episodes are resampled within each domain.
    """
    mean = statistics.fmean(map(statistics.fmean, domains))
    varying = [returns for returns in domains if min(returns) < max(returns)]
    if not varying:
        return mean, (mean, mean)
    import scipy.stats  # Takes a second, which commands that score nothing should not wait for.

    constant = sum(returns[0] for returns in domains if min(returns) == max(returns))

    def overall(*samples: npt.NDArray[np.float64], axis: int) -> Any:
        return (constant + sum(sample.mean(axis) for sample in samples)) / len(domains)

    low, high = scipy.stats.bootstrap(
        varying, overall, method="percentile", batch=100, rng=np.random.default_rng(0)
    ).confidence_interval
    return mean, (float(low), float(high))


def summarise_milestones(names: Sequence[str], reached: npt.NDArray[np.bool_]) -> list[Milestone]:
    """`reached` is shaped (episodes, milestones)."""
    return [
        Milestone(name=name, rate=column.mean(), first_episode=int(column.argmax()) if column.any() else None)
        for name, column in zip(names, reached.T, strict=True)
    ]


def _merit(result: Result) -> tuple[float, ...]:
    """The score, then the best milestone, then how early an episode reached it. Higher is better."""
    assert result.score is not None
    merit: tuple[float, ...] = (result.score,)
    for domain in result.domains:
        reached = [
            (level, -milestone.first_episode)
            for level, milestone in enumerate(domain.milestones)
            if milestone.first_episode is not None
        ]
        merit += max(reached, default=(-1, 0))
    return merit


def ranked(results: Sequence[Result]) -> list[tuple[int | None, Result]]:
    """Best first. Ties share a rank, and entries without a score come last, without one."""
    by_name = sorted(results, key=lambda result: result.name)
    scored = sorted((result for result in by_name if result.status == "scored"), key=_merit, reverse=True)
    ranks: dict[tuple[float, ...], int] = {}
    return [
        *((ranks.setdefault(_merit(result), place), result) for place, result in enumerate(scored, start=1)),
        *((None, result) for result in by_name if result.status != "scored"),
    ]
