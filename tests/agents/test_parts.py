import math

import numpy as np
import pytest
import torch
from gymnasium import spaces as gs
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench import kit
from orebench.agents.clustering import ActionTable, cluster_actions, inclusion_chances
from orebench.agents.holding import hold_lengths
from orebench.agents.kmeans import kmeans, nearest
from orebench.agents.losses import cloning_loss, hold_loss
from orebench.agents.trainer import Schedule, fit
from orebench.demos.spaces import Layout


def test_cloning_loss():
    logits = torch.tensor([[1.0, 3.0], [1.0, 1.0]]).log()
    assert cloning_loss(logits, torch.tensor([1, 0])).tolist() == pytest.approx(
        [math.log(4 / 3), math.log(2)]
    )


def test_hold_loss_scores_only_the_demonstrated_action():
    chances = torch.tensor([[[0.5, 0.5, 0.5], [0.9, 0.6, 0.2]]])
    loss = hold_loss(chances.logit(), torch.tensor([1]), torch.tensor([2]), torch.tensor([1, 2, 4]))
    assert loss.tolist() == pytest.approx([-math.log(0.9 * 0.6 * 0.8) / 3])


def test_holds_end_with_their_action_or_their_episode():
    first = np.array([1, 0, 0, 0, 1, 0, 0], bool)
    assert hold_lengths(np.array([5, 5, 2, 2, 2, 2, 5]), first).tolist() == [2, 1, 2, 1, 2, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_finds_the_weighted_means_of_separate_groups(seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(8), [500, 200, 50, 20, 10, 5, 3, 2])
    points = np.float32(10 * np.eye(8)[groups] + rng.normal(0, 0.1, (len(groups), 8)))
    weights = rng.uniform(1, 9, len(groups))
    means = np.float32([np.average(points[groups == g], 0, weights[groups == g]) for g in range(8)])
    centres = kmeans(points, weights, 8, rng)
    np.testing.assert_allclose(centres[nearest(means, centres)], means, atol=1e-4)


def test_clusters_are_real_actions_and_keep_the_rare_and_the_still():
    rng, steps = np.random.default_rng(0), 40_000
    turn = np.float32(rng.normal(0, 5, (steps, 2)) * (rng.random((steps, 1)) < 0.4))
    choice = np.zeros(steps, int)
    choice[:20], turn[:20] = np.arange(20) % 4 + 1, 0
    layout = Layout(gs.Tuple([gs.Box(-180, 180, (2,)), gs.Discrete(5)]))
    table, labels = cluster_actions(ActionTable(layout, [turn, choice]), 20, rng, choice > 0)
    kept_turn, kept_choice = table[labels]
    assert len(table) == 20
    assert np.array_equal(kept_choice, choice)
    assert not kept_turn[~turn.any(1)].any()
    assert np.isin(kept_turn, turn).all()
    assert np.mean((kept_turn - turn) ** 2) < 0.2 * turn.var()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(1e-3, 1e3), min_size=1), st.integers(1, 20))
def test_inclusion_chances_fill_the_room_in_proportion(weights, count):
    chances = inclusion_chances(np.array(weights), count)
    assert chances.sum() == pytest.approx(min(count, len(weights)))
    assert chances.max() <= 1
    ratios = (chances / weights)[chances < 1]
    assert np.allclose(ratios, ratios[:1])


def test_the_trainer_saves_as_it_goes_and_when_the_budget_ends():
    network, saves = torch.nn.Linear(1, 1, bias=False), []

    def losses():
        if len(saves) == 30:
            raise kit.BudgetExhausted
        return {"error": (network.weight[0] - 3) ** 2}

    schedule = Schedule(0.3, warmup=1, save_every=0)
    fit(kit.testing.task(), network, losses, 1000, schedule, lambda: saves.append(network.weight.item()))
    assert len(saves) == 31
    assert abs(saves[-1] - 3) < abs(saves[0] - 3) / 2
