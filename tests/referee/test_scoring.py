import numpy as np
import pytest

from orebench.referee.results import DomainResult, Result
from orebench.referee.scoring import ranked, score, summarise_milestones


@pytest.mark.smoke
def test_the_interval_agrees_with_the_normal_one_and_repeats():
    returns = np.random.default_rng(0).normal(10, 4, 400).tolist()
    mean, interval = score(returns)
    margin = 1.96 * np.std(returns) / 20
    assert mean == pytest.approx(np.mean(returns))
    assert interval == pytest.approx((mean - margin, mean + margin), abs=0.03)
    assert score(returns) == (mean, interval)


def test_equal_returns_and_one_diamond():
    assert score([3.0]) == score([3.0] * 50) == (3, (3, 3))
    mean, (low, high) = score([0.0] * 199 + [1571.0])
    assert (mean, low, high) == pytest.approx((1571 / 200, 0, 3 * 1571 / 200))


def result(name, mean, reached=None):
    milestones = summarise_milestones(["log", "planks"], np.array(reached, bool)) if reached else []
    domain = DomainResult(env="toy", milestones=milestones)
    status = "failed" if mean is None else "scored"
    return Result(name=name, track="rl+il", status=status, score=mean, domains=[domain])


def test_ties_go_to_the_best_milestone_and_then_the_earlier_episode():
    results = [
        result("a failure", None),
        result("logs", 2, [[1, 0], [1, 0]]),
        result("late planks", 2, [[1, 0], [1, 1]]),
        result("late planks too", 2, [[0, 0], [1, 1]]),
        result("early planks", 2, [[1, 1], [0, 0]]),
        result("top score", 3, [[0, 0], [0, 0]]),
    ]
    assert [(rank, entry.name) for rank, entry in ranked(results)] == [
        (1, "top score"),
        (2, "early planks"),
        (3, "late planks"),
        (3, "late planks too"),
        (5, "logs"),
        (None, "a failure"),
    ]


def test_without_milestones_ties_stay_ties():
    assert [rank for rank, _ in ranked([result("a", 1), result("b", -1), result("c", 1)])] == [1, 1, 3]
