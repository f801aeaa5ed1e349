import dataclasses

import numpy as np
import pytest
from gymnasium import spaces as gs
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.agents.data.augment import Shift
from orebench.agents.data.clustering import ActionTable, cluster_actions, inclusion_chances
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.kmeans import kmeans, nearest
from orebench.agents.data.pool import hold_lengths
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.masking import nearness_of_reward
from orebench.demos.spaces import Layout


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
    table, labels = cluster_actions(ActionTable(layout, [turn, choice]).distinct(), 20, rng, choice > 0)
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


def read(task, **sampling):
    return Experience(task, Sampling(**sampling), np.random.default_rng(0))


def paying(*rewards):
    return [(0, 0, reward) for reward in rewards]


def test_skipping_keeps_the_action_that_causes_an_event_and_the_middle_of_a_turn(task_with):
    turns = [0.0] * 30 + [2, 3, 9, 0] + [0, 0, 7] + [0] * 20
    steps = [(int(t > 36), np.float32([turn]), 0) for t, turn in enumerate(turns)]
    course = Course(read(task_with(gs.Discrete(2), gs.Box(-9, 9, (1,)), [steps])), Framing(skip=4))
    decisions = dict(zip(course.steps.tolist(), course.table[course.actions][:, 0].tolist(), strict=True))
    assert list(decisions) == [*range(0, 37, 4), *range(37, 57, 4)]
    assert (decisions[32], decisions[36], course.holds.sum()) == (0, 7, len(turns))
    assert decisions[28] in (0, 2)


def test_nothing_is_skipped_where_actions_keep_changing(task_with):
    steps = [(0, action, 0) for action in np.random.default_rng(0).integers(4, size=100)]
    assert Course(read(task_with(gs.Discrete(1), gs.Discrete(4), [steps])), Framing(skip=4)).shape.skip == 1


def test_a_chosen_skip_covers_runs_of_one_action(task_with):
    steps = [(0, action, 0) for action in [1] * 20 + [2] + [0] * 3]
    course = Course(
        read(task_with(gs.Discrete(1), gs.Discrete(3), [steps])), Framing(skip=16, chosen_skip=True)
    )
    assert (course.table[course.actions].tolist(), course.holds.tolist()) == ([1, 1, 2, 0], [16, 4, 1, 3])


def test_stages_begin_at_the_rewards_that_most_episodes_accumulate(task_with):
    episodes = [paying(0, 1, 2, 0, 4, 8)] * 4 + [paying(1, 5, 0)]
    data = read(task_with(gs.Discrete(1), gs.Discrete(1), episodes))
    assert (data.stage_bounds(10), data.stage_bounds(2), data.stage_bounds(1)) == ((1, 3, 7), (3,), ())


def test_data_can_be_only_successful_or_early_and_can_come_from_auxiliary_tasks(task_with):
    spaces = gs.Discrete(1), gs.Discrete(1)
    task = task_with(*spaces, [paying(0, 1, 2, 0, 4, 0)] * 2 + [paying(0, 0)])
    assert (len(read(task)), len(read(task, successful=True)), len(read(task, early=0.4))) == (14, 12, 8)
    alike, unlike = task_with(*spaces, [paying(1, 2, 0)]), task_with(*spaces, [paying(*[1] * 30)])
    task = dataclasses.replace(
        task, auxiliary=[alike, unlike, task_with(gs.Discrete(2), spaces[1], [paying(0)])]
    )
    data = read(task, auxiliary=True)
    assert (len(data), set(data.earned), np.sum(data.earned == 3)) == (14 + 3 + 30, {0, 1, 3, 7}, 5)


def test_necessary_actions_are_widespread_but_rare(task_with):
    episodes = [[(0, action, 0) for action in [0] * 20 + [1] + [2] * (index == 0)] for index in range(4)]
    course = Course(read(task_with(gs.Discrete(1), gs.Discrete(3), episodes)), Framing())
    assert course.table[course.necessary_in(0, most_repeats=4, least_share=0.5)].tolist() == [1]


def test_a_reward_is_near_only_within_its_episode():
    rewards, first = np.array([0, 0, 1, 0, 0, 2.0]), np.array([1, 0, 0, 0, 1, 0], bool)
    assert nearness_of_reward(rewards, first, 0.5).tolist() == [0.25, 0.5, 1, 0, 0.5, 1]


def test_a_shift_is_a_crop_of_the_padded_image_and_moves_a_stack_as_one():
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(200, 2, 32, 33, 3), dtype=np.uint8)
    padded, offsets = np.pad(images, [(0, 0), (0, 0), (2, 2), (2, 2), (0, 0)], "edge"), set()
    for whole, shifted in zip(padded, Shift(2)(images, rng), strict=True):
        (offset,) = [
            (y, x) for y, x in np.ndindex(5, 5) if np.array_equal(whole[:, y : y + 32, x : x + 33], shifted)
        ]
        offsets.add(offset)
    assert len(offsets) == 25


def test_dense_rewards_do_not_put_all_the_weight_on_the_first_steps(task_with):
    weights = read(
        task_with(gs.Discrete(1), gs.Discrete(1), [paying(*[1] * 200)]), early_weight=2
    ).early_weights
    assert weights[:10].sum() < 0.1 * weights.sum()
