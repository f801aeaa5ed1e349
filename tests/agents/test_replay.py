import math

import numpy as np
import pytest
from gymnasium import spaces as gs
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.agents.data.arrays import Seen, Shape
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import MatchedHalves, Priorities, Prioritized
from orebench.agents.data.sources import Sampling
from orebench.agents.data.sumtree import SumTree

FRAMES = gs.Box(0, 255, (2, 2, 1), np.uint8)


def frame(number):
    return np.full(FRAMES.shape, number, np.uint8)


def play(replay, numbers, stage=0):
    """One episode of the agent's own, which terminates. Each frame shows its number, and earns e - 1."""
    last, one = None, np.zeros(1, np.intp)
    for number in numbers:
        slot = replay.add(Seen(frame(number)[None, None], np.zeros((1, 1)), one, one + stage), one, one, {})
        if last is not None:
            replay.close(last, np.array([math.e - 1]), slot)
        last = slot
    replay.end(last, np.array([math.e - 1]), terminated=True)


def shown(replay, slots):
    return replay.seen(np.array(slots)).images[:, :, 0, 0, 0].tolist()


def test_stacks_and_returns_keep_to_their_episode_and_to_what_is_not_overwritten():
    replay = Replay(Shape(FRAMES.shape, 1, 1, stack=3), demonstrated=0, own=6)
    play(replay, [1, 2, 3, 4])
    play(replay, [5, 6, 7, 8])
    assert replay.images.nbytes == 6 * frame(0).nbytes
    assert shown(replay, [2, 3, 4, 1]) == [[3, 3, 3], [3, 3, 4], [5, 5, 5], [6, 7, 8]]
    slots, rewards, discounts = replay.ahead(np.array([2, 4, 5]), steps=3, discount=0.5)
    assert rewards.tolist() == pytest.approx([1.5, 1.75, 1.75])
    assert (discounts.tolist(), slots[1]) == ([0, 0.125, 0], 1)


@pytest.fixture
def demonstrated(task_with):
    def make(terminated=False, own=0, **sampling):
        steps = [(frame(t), t % 2, (math.e - 1) * (t == 2)) for t in range(6)]
        task = task_with(FRAMES, gs.Discrete(2), [steps], terminated)
        data = Experience(task, Sampling(**sampling), np.random.default_rng(0))
        return Replay.of(Course(data, Framing(stages=2, stack=2)), own)

    return make


@pytest.mark.parametrize(("terminated", "last_discount"), [(False, 0.25), (True, 0)])
def test_a_demonstration_that_is_cut_short_is_not_taken_for_ended(demonstrated, terminated, last_discount):
    replay = demonstrated(terminated)
    assert shown(replay, [0, 5]) == [[0, 0], [4, 5]]
    _, rewards, discounts = replay.ahead(np.array([0, 4]), steps=4, discount=0.5)
    assert (rewards.tolist(), discounts.tolist()) == (pytest.approx([0.25, 0]), [0.5**4, last_discount])


def test_a_subtask_ends_with_its_stage(demonstrated):
    _, rewards, discounts = demonstrated().ahead(
        np.array([0, 1, 3]), steps=2, discount=0.5, within_stage=True
    )
    assert (rewards.tolist(), discounts.tolist()) == (pytest.approx([0, 0.5, 0]), [0.25, 0, 0.25])


def test_demonstrations_are_matched_to_the_agents_stage(demonstrated):
    replay = demonstrated(own=10)
    play(replay, [9, 9], stage=1)
    slots = MatchedHalves(replay, np.random.default_rng(0)).draw(100, 0).slots
    assert (set(slots[:50]), set(slots[50:])) == ({6, 7}, {3, 4, 5})


def test_priorities_follow_errors_and_importance_undoes_them():
    replay = Replay(Shape(FRAMES.shape, 1, 1), demonstrated=0, own=50)
    sampler = Prioritized(replay, np.random.default_rng(0), Priorities(exponent=0.5, correction=0.5, bonus=0))
    play(replay, [1, 2])
    sampler.update(np.array([0, 1]), np.array([-1.0, 9.0]))
    for progress, weight in (0, 3**-0.5), (1, 1 / 3):
        slots, importance = sampler.draw(400, progress)
        assert np.bincount(slots).tolist() == [100, 300]
        assert importance[[0, -1]].tolist() == pytest.approx([1, weight])


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.data())
def test_a_sum_tree_finds_what_a_running_sum_does(size, data):
    tree, weights = SumTree(size), np.zeros(size)
    changes = st.dictionaries(st.integers(0, size - 1), st.integers(0, 9), min_size=1)
    for change in [*data.draw(st.lists(changes, max_size=3)), {size // 2: 1}]:
        indices = np.array(list(change))
        tree[indices] = weights[indices] = np.array(list(change.values()), float)
    shares = (np.arange(weights.sum()) + 0.5) / weights.sum()
    assert tree.find(shares).tolist() == np.repeat(np.arange(size), weights.astype(int)).tolist()
    assert tree[tree.find(np.array([0, 1 - 2**-53]))].all()
