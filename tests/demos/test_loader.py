import gc
import itertools
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import psutil
import pytest
from gymnasium import spaces as gs
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench import demos

EPISODE = 100_000
"""A value in the test data is its episode times this, plus its step."""
LENGTHS = [37, 0, 300, 16, 1, 255, 2]


def observe(ids, side):
    return {"id": ids, "pov": np.broadcast_to(ids[:, None].astype(np.int32), (len(ids), side))}


def reward(ids):
    return (ids % 10 == 9) * 2.0 - (ids % 50 == 20) * 3.0


def record(folder, lengths, side=256):
    space = gs.Dict(id=gs.Box(0, 2**62, (), np.int64), pov=gs.Box(0, 2**31 - 1, (side,), np.int32))
    with demos.Writer(folder, space, space["id"], env="Toy-v0", source="agent") as writer:
        for index, length in enumerate(lengths):
            ids = index * EPISODE + np.arange(length)
            episode = writer.episode(index, {"id": index * EPISODE, "pov": np.full(side, index * EPISODE)})
            episode.extend(ids, reward(ids), observe(ids + 1, side))
            episode.finish(terminated=index % 2 == 0)
    return demos.open(folder)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return record(tmp_path_factory.mktemp("small"), LENGTHS)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return record(tmp_path_factory.mktemp("large"), [3001 + 97 * n for n in range(20)])


def expected_steps(skip=1, stack=None, stage=None, returns=None):
    """Each step that should come, by its action, worked out the slow way."""

    def within(value, bounds):
        return bounds is None or bounds[0] <= value < bounds[1]

    steps = {}
    for index, length in enumerate(LENGTHS):
        base, rewards = index * EPISODE, reward(np.arange(length))
        kept = [t for t in range(0, length, skip) if within(max([0, *rewards[:t].cumsum()]), stage)]
        for t in kept if within(rewards.sum(), returns) else []:
            seen = [base + max(t - back * skip, kept[0]) for back in reversed(range(stack or 1))]
            following = [*seen[1:], base + min(t + skip, length)]
            ends = t + skip >= length and index % 2 == 0
            flags = t == kept[0], ends, t == kept[-1] and not ends
            steps[base + t] = seen, rewards[t : t + skip].sum(), flags, following
    return steps


def check(batch, expected, stack):
    """Compare every step, and return their actions."""
    for at in np.ndindex(batch.actions.shape):
        seen, earned, flags, following = expected[batch.actions[at]]
        assert (batch.rewards[at], (batch.first[at], batch.terminated[at], batch.truncated[at])) == (
            earned,
            flags,
        )
        for name, ids in ("observations", seen), ("next_observations", following):
            if observations := getattr(batch, name, None):
                assert observations["id"][at].tolist() == (ids if stack else ids[0])
                assert (observations["id"][at] == observations["pov"][at].T).all()
    return batch.actions


CHOICES = st.fixed_dictionaries(
    {},
    optional={
        "skip": st.integers(2, 20),
        "stack": st.integers(1, 5),
        "stage": st.sampled_from([(0, 4), (3, 20), (10, np.inf)]),
        "returns": st.sampled_from([(30, 40), (1, np.inf)]),
    },
)
MEMORIES = st.sampled_from([0, 100_000, 10**8])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 40), CHOICES, MEMORIES)
def test_each_epoch_has_every_transition_once(dataset, batch_size, choices, memory):
    expected = expected_steps(**choices)
    batches = list(dataset.transitions(batch_size, epochs=2, seed=0, memory=memory, **choices))
    assert all(len(batch.rewards) == batch_size for batch in batches[:-1])
    actions = np.concatenate([check(batch, expected, choices.get("stack")) for batch in batches])
    assert [sorted(epoch) for epoch in np.split(actions, 2)] == [sorted(expected)] * 2


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 4), st.integers(1, 60), st.booleans(), CHOICES, MEMORIES)
def test_rows_are_filtered_and_stacked(dataset, batch_size, length, consecutive, choices, memory):
    expected = expected_steps(**choices)
    options = {"consecutive": consecutive, "epochs": 1, "seed": 0, "memory": memory}
    batches = list(dataset.batches(batch_size, length, **options, **choices))
    rows = np.concatenate([check(b, expected, choices.get("stack")) for b in batches], int(consecutive))
    first = np.concatenate([batch.first for batch in batches], int(consecutive))
    assert ((np.diff(rows) == choices.get("skip", 1)) | first[:, 1:]).all()
    assert set(rows.flat) == set(expected)
    assert consecutive or rows.size < len(expected) + length


def test_episodes_are_chosen_by_position_or_mask(dataset):
    for chosen in [0, -2], range(0, 6, 5), np.isin(np.arange(7), [0, 5]):
        (batch,) = dataset.transitions(1000, episodes=chosen, epochs=1)
        assert np.bincount(batch.actions // EPISODE).tolist() == [37, 0, 0, 0, 0, 255]


@pytest.mark.smoke
def test_every_batch_of_an_epoch_comes_from_all_over_the_dataset(large):
    # With this memory, as with real frames under the default, only part of the dataset is on hand at once.
    batches = [b.actions for b in large.transitions(256, epochs=1, seed=0, memory=45 * 2**20)]
    everything = np.concatenate(batches)
    assert len(everything) == len(np.unique(everything)) == large.steps
    assert min(len(np.unique(batch // 64)) for batch in batches[:-1]) >= 200
    assert min(len(np.unique(batch // EPISODE)) for batch in batches[:-1]) == len(large)
    for place in everything // EPISODE, everything % EPISODE, everything % EPISODE % 48:
        assert abs(np.corrcoef(place, np.arange(large.steps))[0, 1]) < 0.06


@pytest.mark.parametrize("length", [1, 8, 64])
def test_shards_share_out_an_epoch(dataset, length):
    def steps(shard):
        batches = dataset.batches(4, length, epochs=1, seed=3, shard=shard)
        return [step for batch in batches for step in batch.actions.flat]

    shared = [step for part in range(3) for step in steps((part, 3))]
    assert (len(shared), set(shared)) == (len(steps((0, 1))), set(expected_steps()))
    assert not list(dataset.batches(4, length, seed=3, shard=(999, 1000)))


def test_prefetching_changes_no_batch_and_batches_are_the_callers_to_keep(dataset):
    for length, consecutive in itertools.product([3, 64], [False, True]):
        options = {"consecutive": consecutive, "epochs": 1, "seed": 1}
        copied = [b.observations["pov"].copy() for b in dataset.batches(2, length, prefetch=0, **options)]
        kept = [b.observations["pov"] for b in dataset.batches(2, length, prefetch=4, **options)]
        assert all(np.array_equal(*pair) for pair in zip(copied, kept, strict=True))


@pytest.mark.parametrize(("length", "consecutive"), [(1, False), (64, False), (4, True)])
def test_memory_stays_under_the_cap(large, length, consecutive):
    memory, batch_size = 4 * 2**20, 32
    tracemalloc.start()
    batches = large.batches(batch_size, length, consecutive=consecutive, memory=memory, seed=0)
    size = max(batch.observations["pov"].nbytes for batch in itertools.islice(batches, 300 // length + 10))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < memory + 4 * size + 2**20 < large.steps * 1024 / 4


@pytest.mark.smoke
def test_abandoned_iterators_leave_nothing_behind(dataset):
    def resources():
        process = psutil.Process()
        return threading.active_count(), len(process.children()), len(process.open_files())

    before = resources()
    tracemalloc.start()
    for turn in range(200):
        batches = dataset.batches(2, 64) if turn % 2 else dataset.transitions(4, episodes=[0])
        next(batches)
        if turn % 5 == 0:
            cycle = [batches]
            cycle.append(cycle)
    del batches, cycle
    gc.collect()
    left = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert resources() == before
    assert left < 200_000


def test_a_script_exits_with_an_iterator_open_and_has_not_imported_torch(dataset):
    script = """
import sys
from orebench import demos
batches = iter(demos.TorchDataset(demos.open(sys.argv[1]).transitions, 8, epochs=None))
print(next(batches).rewards.shape, {"torch", "numba"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script, dataset.path], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"(8,) set()", b"")


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
@pytest.mark.parametrize("workers", [0, 2])
def test_a_data_loader_gives_each_transition_once_a_pass_in_a_new_order(dataset, workers):
    torch = pytest.importorskip("torch")
    loader = torch.utils.data.DataLoader(
        demos.TorchDataset(dataset.transitions, 32, seed=0), batch_size=None, num_workers=workers
    )
    passes = [list(loader) for _ in range(2)]
    assert passes[0][0].next_observations["pov"].dtype == torch.int32
    one, other = (torch.cat([batch.actions for batch in each]).tolist() for each in passes)
    assert one != other
    assert sorted(one) == sorted(other) == sorted(expected_steps())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stack": 0}, "stack must be a whole number"),
        ({"memory": "1GiB"}, "memory must be a whole number"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"returns": 35}, r"returns must be \(at least, less than\)"),
        ({"stage": (3, 3)}, r"stage must be \(at least, less than\)"),
        ({"returns": (1000, None)}, "no step is left.* from 0 to 42"),
        ({"episodes": []}, "no step is left"),
        ({"shard": (2, 2)}, "shard must be"),
        ({"shard": (0, 2)}, "shard needs a seed"),
        ({"shard": (0, 2), "seed": 0, "consecutive": True}, "cannot be shared out"),
    ],
)
def test_a_bad_request_fails_before_the_first_batch(dataset, options, cause):
    with pytest.raises((ValueError, demos.DatasetError), match=cause):
        dataset.batches(4, 4, **options)
