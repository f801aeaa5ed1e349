"""Each loss against numbers worked out by hand, or by its definition in plain Python."""

import math

import numpy as np
import pytest
import torch
from pytest import approx  # noqa: PT013
from torch import tensor

from orebench.agents.losses import hierarchy, imitation, policies, representation, values

LN2, LN3 = math.log(2), math.log(3)


def test_cloning():
    logits = tensor([[1.0, 3.0], [1.0, 1.0]]).log()
    assert imitation.cloning_loss(logits, tensor([1, 0])).tolist() == approx([math.log(4 / 3), LN2])


def test_hold_loss_scores_only_the_demonstrated_action():
    chances = tensor([[[0.5, 0.5, 0.5], [0.9, 0.6, 0.2]]])
    loss = imitation.hold_loss(chances.logit(), tensor([1]), tensor([2]), tensor([1, 2, 4]))
    assert loss.tolist() == approx([-math.log(0.9 * 0.6 * 0.8) / 3])


def test_margin_is_zero_once_the_demonstrated_action_leads_by_it():
    q = tensor([[1.0, 2.0, 0.0], [1.0, 2.0, 1.5], [1.0, 2.0, 0.0]])
    assert imitation.margin_loss(q, tensor([1, 1, 2]), 0.8).tolist() == approx([0, 0.3, 2.8])


def test_implied_reward():
    later = tensor([[0.0, LN3], [5.0, 5.0]])
    loss = imitation.implied_reward_loss(tensor([3.0, 2.0]), later, tensor([0.5, 0.0]))
    assert loss.tolist() == approx([(3 - LN2) ** 2, 4])


def test_the_discriminator_labels_the_agent_one_and_pays_for_looking_demonstrated():
    logits = tensor([0.8, 0.8]).logit()
    assert imitation.discriminator_loss(logits, tensor([False, True])).tolist() == approx(-np.log([0.8, 0.2]))
    assert imitation.imitation_bonus(tensor([0.8, 0.1]).logit()).tolist() == approx(-np.log([0.8, 0.1]))


def test_huber():
    assert values.huber_loss(tensor([0.5, -3.0])).tolist() == [0.125, 2.5]


def test_double_q_judges_the_other_networks_choice():
    choosing, judging = tensor([[1.0, 2.0], [3.0, 2.0]]), tensor([[9.0, 4.0], [5.0, 7.0]])
    assert values.double_q_target(tensor([1.0, 2.0]), tensor([0.5, 0.0]), choosing, judging).tolist() == [
        3,
        2,
    ]


def test_soft_q():
    target = values.soft_q_target(tensor([1.0]), tensor([0.9]), tensor([[LN2, LN3]]))
    assert target.tolist() == approx([1 + 0.9 * math.log(5)])


def test_bcq_rules_out_unlikely_actions():
    allowed = values.constrained(tensor([[1.0, 2.0, 3.0]]), tensor([[0.6, 0.25, 0.15]]).log(), 0.3)
    assert allowed.tolist() == [[1, 2, -math.inf]]


def test_cql():
    assert values.conservative_loss(tensor([[LN2, LN3]]), tensor([0])).tolist() == approx([math.log(5 / 2)])


@pytest.mark.parametrize(
    ("reward", "discount", "expected"),
    [(0, 1, [0.2, 0.3, 0.5]), (0.5, 0.5, [0, 0.35, 0.65]), (-0.25, 0, [0.25, 0.75, 0]), (9, 1, [0, 0, 1])],
)
def test_a_distribution_moves_onto_the_nearest_atoms(reward, discount, expected):
    rewards, discounts = tensor([[reward], [discount]], dtype=torch.float32)
    target = values.categorical_target(rewards, discounts, tensor([[0.2, 0.3, 0.5]]), tensor([-1.0, 0, 1]))
    assert target[0].tolist() == approx(expected)


def test_categorical_loss():
    loss = values.categorical_loss(tensor([[0.25, 0.25, 0.5]]).log(), tensor([[0.5, 0.5, 0.0]]))
    assert loss.tolist() == approx([LN2])


def test_entropy_divergence_and_log_chance():
    even, uneven = tensor([[0.0, 0.0]]), tensor([[0.0, LN3]])
    assert policies.entropy(uneven).item() == approx(2 * LN2 - 0.75 * LN3)
    assert policies.divergence(even, uneven).item() == approx(0.5 * math.log(2) + 0.5 * math.log(2 / 3))
    assert policies.log_chance(uneven, tensor([0])).item() == approx(-2 * LN2)


def test_policy_gradients_and_their_clipping():
    logs, advantages = tensor([-1.0, -2.0]), tensor([3.0, -4.0], requires_grad=True)
    loss = policies.policy_gradient_loss(logs, advantages)
    assert (loss.tolist(), loss.requires_grad) == ([3, -8], False)
    assert policies.clipped_advantage_loss(logs, advantages).tolist() == [3, 0]
    ratios = tensor([1.5, 1.5, 0.5, 0.5]).log()
    assert policies.proximal_loss(ratios, tensor([1.0, -1, 1, -1]), 0.2).tolist() == approx(
        [-1.2, 1.5, -0.5, 0.8]
    )
    assert policies.value_loss(tensor([1.0]), tensor([4.0])).item() == 4.5


def test_on_policy_returns_stop_at_an_ending_and_bootstrap_at_the_end():
    rewards, discounts = tensor([[1.0], [2.0], [3.0]]), tensor([[0.5], [0.0], [0.5]])
    ones, estimates = torch.ones(3, 1), tensor([[7.0], [8.0], [9.0], [10.0]])
    assert policies.traced_returns(rewards, discounts, estimates, ones, ones)[:, 0].tolist() == [2, 2, 8, 10]


@pytest.mark.parametrize("seed", range(3))
def test_vtrace_is_the_papers_sum(seed):
    rng = np.random.default_rng(seed)
    r, log_ratios, v = rng.normal(size=5), rng.normal(size=5), rng.normal(size=6)
    g, rho = rng.choice([0, 0.9, 0.9], 5), np.minimum(1, np.exp(log_ratios))
    deltas = rho * (r + g * v[1:] - v[:-1])
    sums = [v[s] + sum(np.prod((g * rho)[s:t]) * deltas[t] for t in range(s, 5)) for s in range(6)]
    targets, advantages = policies.vtrace(*(tensor(each)[:, None] for each in (r, g, v, log_ratios)))
    assert targets[:, 0].tolist() == approx(sums[:-1])
    assert advantages[:, 0].tolist() == approx(rho * (r + g * sums[1:] - v[:-1]))


def test_contrast_and_prediction():
    loss = representation.contrastive_loss(tensor([[LN3, 0.0], [LN3, 0.0]]), torch.eye(2))
    assert loss.tolist() == approx([math.log(4 / 3), 2 * LN2])
    assert representation.prediction_loss(tensor([[3.0, 4.0]]), tensor([[2.0, 0.0]])).tolist() == approx(
        [0.4]
    )


def test_swapping_masked_parts_should_swap_values():
    first, second = representation.swap_masked(tensor([1.0, 1.0]), tensor([5.0, 5.0]), tensor([1.0, 0.25]))
    assert (first.tolist(), second.tolist()) == ([5, 2], [1, 4])
    assert representation.swap_loss(*tensor([[0.9], [0.1], [0.3], [0.5]])).tolist() == approx([0.04 + 0.16])


def test_the_worker_is_paid_for_following_earlier_goals():
    places, goals = (
        tensor([[[0.0, 0.0], [3.0, 0.0], [9.0, 9.0]]]),
        tensor([[[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]]),
    )
    assert hierarchy.intrinsic_reward(tensor([[3.0, 4.0]]), places, goals).tolist() == approx([(0.6 + 1) / 3])


def test_the_manager_is_judged_only_on_moves_within_an_episode():
    places = tensor([[0.0, 0.0], [1.0, 0.0], [3.0, 4.0], [7.0, 7.0]], requires_grad=True)[:, None]
    goals, first = tensor([[[1.0, 0.0]]] * 4), tensor([[True], [False], [False], [True]])
    cosines = hierarchy.goal_cosines(places, goals, first, horizon=2)
    assert (cosines[:, 0].tolist(), cosines.requires_grad) == (approx([0.6, 0, 0, 0]), False)


def test_gaussian_divergence():
    divergence = hierarchy.gaussian_divergence(tensor([[1.0, 0.0]]), tensor([[0.0, LN2]]))
    assert divergence.tolist() == approx([0.5 + 1.5 - LN2])
