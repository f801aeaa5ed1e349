import itertools
import pickle
import shutil
import threading
import tracemalloc

import numpy as np
import pytest
from gymnasium import spaces as gs
from hypothesis import given, settings
from hypothesis import strategies as st

import orebench
from orebench import demos

OBSERVATIONS = gs.Dict(
    pov=gs.Box(0, 255, (32, 16, 3), np.uint8), at=gs.Dict(id=gs.Box(0, 10**6, (), np.int32))
)
ACTIONS = gs.Tuple([gs.Discrete(10**6), gs.Box(-1, 1, (2,))])
LENGTHS = [37, 0, 300, 16, 1, 255]


def ids(episode, count):
    """Every value in the test data says which episode and step it belongs to."""
    return episode * 1000 + np.arange(count)


def observation(ident):
    ident = np.asarray(ident)
    pov = (ident[..., None] * 7 + np.arange(32 * 16 * 3)) % 251
    return {"pov": pov.astype(np.uint8).reshape(*ident.shape, 32, 16, 3), "at": {"id": ident}}


def action(ident):
    return ident, np.stack([np.sin(ident), np.cos(ident)], -1).astype(np.float32)


def writer(folder, **options):
    return demos.Writer(folder, OBSERVATIONS, ACTIONS, **{"env": "Toy-v0", "source": "scripted", **options})


def record(folder, lengths=LENGTHS, **options):
    with writer(folder, **options) as w:
        for index, length in enumerate(lengths):
            episode = w.episode(index, observation(index * 1000))
            for ident in ids(index, length):
                episode.add(action(ident), ident / 4, observation(ident + 1))
            episode.finish(terminated=index % 2 == 0)
    return demos.open(folder)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return record(tmp_path_factory.mktemp("demos"))


@pytest.mark.smoke
def test_episodes_come_back_exactly(dataset):
    dataset = pickle.loads(pickle.dumps(dataset))
    assert (dataset.env, dataset.source, dataset.metadata) == ("Toy-v0", "scripted", {})
    assert (dataset.observation_space, dataset.action_space) == (OBSERVATIONS, ACTIONS)
    assert [len(episode) for episode in dataset] == LENGTHS
    assert dataset.steps == sum(LENGTHS)
    assert dataset.returns.tolist() == [ids(index, count).sum() / 4 for index, count in enumerate(LENGTHS)]
    for index, episode in enumerate(dataset):
        steps = ids(index, len(episode) + 1)
        assert np.array_equal(episode.observations["pov"], observation(steps)["pov"])
        assert np.array_equal(episode.observations["at"]["id"], steps)
        assert np.array_equal(episode.actions[1], action(steps[:-1])[1])
        assert np.array_equal(episode.rewards, steps[:-1] / 4)
        assert (episode.terminated, episode.truncated) == (index % 2 == 0, index % 2 == 1)


STEP = st.integers(-38, 37)
FIRST_INDEX = (
    STEP | st.slices(38) | st.lists(STEP, min_size=1) | st.just(np.arange(38) % 5 == 0) | st.just(...)
)


@settings(derandomize=True, deadline=None)
@given(FIRST_INDEX | st.tuples(FIRST_INDEX, st.integers(0, 2) | st.slices(3)))
def test_frames_index_like_an_array(dataset, key):
    assert np.array_equal(dataset[0].observations["pov"][key], observation(ids(0, 38))["pov"][key])


def test_a_batch_writes_the_same_files_as_single_episodes(dataset, tmp_path):
    waiting, current, left = list(enumerate(LENGTHS)), np.zeros(3, int), {}
    with writer(tmp_path) as w:
        batch = w.batch(3)
        while waiting or left:
            for row in [row for row in range(3) if row not in left][: len(waiting)]:
                index, left[row] = waiting.pop(0)
                current[row] = index * 1000
                batch.start(row, index, observation(current))
            for row in [row for row in left if not left[row]]:
                batch.finish(row, terminated=current[row] // 1000 % 2 == 0)
                del left[row]
            batch.add(action(current), current / 4, observation(current + 1))
            current += 1
            left = {row: count - 1 for row, count in left.items()}
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in dataset.path.iterdir()
    }


def test_many_steps_at_once_write_the_same_files_as_single_ones(dataset, tmp_path):
    with writer(tmp_path) as w:
        for index, length in enumerate(LENGTHS):
            episode = w.episode(index, observation(index * 1000))
            for part in np.split(ids(index, length), [3, 3, 150]):
                episode.extend(action(part), part / 4, observation(part + 1))
            episode.finish(terminated=index % 2 == 0)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in dataset.path.iterdir()
    }


def test_a_bad_step_is_refused_and_leaves_the_episode_whole(tmp_path):
    with writer(tmp_path) as w:
        episode = w.episode(0, observation(0))
        with pytest.raises(ValueError, match="finite"):
            episode.add(action(0), np.nan, observation(1))
        with pytest.raises(ValueError, match=r"'pov' has shape \(3, 32, 16, 3\), not \(2, "):
            episode.extend(action(ids(0, 2)), [1, 1], observation(ids(0, 3)))
        episode.add(action(0), 2, observation(1))
        episode.finish(terminated=True)
    assert demos.open(tmp_path)[0].observations["at"]["id"].tolist() == [0, 1]


def test_versions_are_those_of_the_writer_that_began_the_dataset(tmp_path, monkeypatch):
    record(tmp_path, [3], env="Toy-v12")
    monkeypatch.setattr("orebench.demos.writer.__version__", "99")
    with writer(tmp_path, env="Toy-v12") as w:
        w.episode(1, observation(0)).finish(terminated=False)
    dataset = demos.open(tmp_path)
    assert dataset.versions == {"env": 12, "orebench": orebench.__version__}
    assert dataset.lengths.tolist() == [3, 0]


def test_a_file_that_changes_after_opening_is_named(tmp_path):
    dataset, path = record(tmp_path, [100]), tmp_path / "episode-000000.ore"
    shortened, missing = dataset.transitions(8), dataset.batches(1, 64)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(demos.DatasetError, match=r"episode-000000\.ore: truncated"):
        next(shortened)
    path.unlink()
    with pytest.raises(demos.DatasetError, match=r"episode-000000\.ore: cannot be read: No such file"):
        next(missing)


def test_only_the_blocks_that_are_read_are_decoded(tmp_path):
    record(tmp_path, [100])
    path = tmp_path / "episode-000000.ore"
    data = bytearray(path.read_bytes())
    data[20] ^= 1  # In the first block of frames.
    path.write_bytes(data)
    episode = demos.open(tmp_path)[0]
    assert len(episode.rewards) == len(episode.actions[0]) == len(episode.observations["at"]["id"]) - 1
    assert np.array_equal(episode.observations["pov"][16:], observation(ids(0, 101)[16:])["pov"])
    with pytest.raises(
        demos.DatasetError, match=r"episode-000000\.ore: altered.*observations/pov from step 0"
    ):
        episode.observations["pov"][15]


@pytest.mark.parametrize("name", ["dataset.json", "episode-000000.ore"])
def test_any_truncation_or_changed_byte_is_reported(tmp_path, name):
    record(tmp_path, [20])
    path = tmp_path / name
    whole = path.read_bytes().rstrip(b"\n")
    rng = np.random.default_rng(0)
    for place in [*range(13), *rng.integers(len(whole), size=60), *range(len(whole) - 21, len(whole))]:
        for damaged in whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(demos.DatasetError, match=f"{name}: .*(truncated|altered|newer)"):
                [(np.asarray(e.observations["pov"]), e.actions, e.rewards) for e in demos.open(tmp_path)]


def test_newer_foreign_and_missing_files_are_named(dataset, tmp_path):
    with pytest.raises(demos.DatasetError, match="not a dataset"):
        demos.open(tmp_path)
    record(tmp_path, [], env="Other-v0")
    shutil.copy(dataset.path / "episode-000000.ore", tmp_path)
    with pytest.raises(demos.DatasetError, match="recorded for another dataset"):
        demos.open(tmp_path)[0]
    path = tmp_path / "episode-000000.ore"
    path.write_bytes(b"OREBENCH\2" + path.read_bytes()[9:])
    with pytest.raises(demos.DatasetError, match=r"000\.ore: format 2 is newer"):
        demos.open(tmp_path)[0]
    (tmp_path / "dataset.json").write_text('{"format": 2}')
    with pytest.raises(demos.DatasetError, match=r"dataset\.json: format 2 is newer"):
        demos.open(tmp_path)


def test_unfinished_episodes_vanish_and_recording_resumes(tmp_path):
    record(tmp_path, [3])
    threads = threading.active_count()
    with writer(tmp_path) as w:
        assert w.finished == [0]
        unfinished = w.episode(1, observation(0))
        for ident in range(40):
            unfinished.add(action(ident), 0, observation(ident))
        assert len(demos.open(tmp_path)) == 1
        w.episode(2, observation(0), metadata={"seed": 2**64 - 1}).finish(terminated=False)
        with pytest.raises(demos.DatasetError, match="episode 0 is already there"):
            w.episode(0, observation(0))
    assert threading.active_count() == threads
    assert [(e.index, e.metadata) for e in demos.open(tmp_path)] == [(0, {}), (2, {"seed": 2**64 - 1})]
    assert not list(tmp_path.glob("*.partial"))
    with pytest.raises(demos.DatasetError, match="another source"):
        writer(tmp_path, source="human")
    with pytest.raises(ValueError, match="source must be one of"):
        writer(tmp_path, source="expert")


def test_writers_that_share_a_folder_reserve_different_indices(tmp_path):
    record(tmp_path, [1, 1])
    with writer(tmp_path) as one, writer(tmp_path) as other:
        indices = [one.reserve(), other.reserve(), one.reserve()]
        for w, index in zip([one, other, one], indices, strict=True):
            w.episode(index, observation(index)).finish(terminated=False)
    assert indices == [2, 3, 4]
    assert [e.observations["at"]["id"][0] for e in demos.open(tmp_path)[2:]] == indices
    assert not list(tmp_path.glob("*.partial"))


def test_a_writer_says_why_it_refuses_a_folder(tmp_path):
    record(tmp_path, [1], metadata={"variant": 7})
    with pytest.raises(demos.DatasetError, match=r'another "variant" in its metadata.*it has 7, not 8'):
        writer(tmp_path, metadata={"variant": 8})
    (tmp_path / "dataset.json").unlink()
    with pytest.raises(demos.DatasetError, match=r"has episodes but no dataset\.json"):
        writer(tmp_path)


def test_a_failed_write_names_the_file_and_spares_finished_episodes(tmp_path):
    resource = pytest.importorskip("resource")
    record(tmp_path, [3])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with writer(tmp_path) as w:
        episode = w.episode(1, observation(0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            with pytest.raises(demos.DatasetError, match=r"episode-000001\.ore: cannot be written"):
                episode.finish(terminated=True)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dataset.json", "episode-000000.ore"]
    assert len(demos.open(tmp_path)[0].rewards) == 3


def test_recording_does_not_hold_an_episode_in_memory(tmp_path):
    frames = np.random.default_rng(0).integers(256, size=(16, 64, 64, 3), dtype=np.uint8)
    space = gs.Box(0, 255, (64, 64, 3), np.uint8)
    tracemalloc.start()
    with demos.Writer(tmp_path, space, gs.Discrete(2), env="Toy-v0", source="agent") as w:
        episode = w.episode(0, frames[0])
        for step in range(2000):
            episode.add(0, 0.0, frames[step % 16])
        episode.finish(terminated=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * frames[0].nbytes / 8


def checked_ids(batch, skip):
    steps = batch.observations["at"]["id"]
    episode, step = np.divmod(steps, 1000)
    left = np.take(LENGTHS, episode) - step
    assert np.array_equal(batch.observations["pov"], observation(steps)["pov"])
    assert np.array_equal(batch.actions[0], steps)
    assert np.array_equal(batch.rewards, sum((steps + k) / 4 * (k < left) for k in range(skip)))
    assert np.array_equal(batch.first, step == 0)
    assert np.array_equal(batch.terminated, (left <= skip) & (episode % 2 == 0))
    assert np.array_equal(batch.truncated, (left <= skip) & (episode % 2 == 1))
    return steps


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 9), st.integers(1, 70), st.integers(1, 20), st.booleans(), st.integers(1, 2))
def test_batches_cover_every_step(dataset, batch_size, length, skip, consecutive, epochs):
    batches = dataset.batches(batch_size, length, skip=skip, consecutive=consecutive, epochs=epochs, seed=0)
    steps = [checked_ids(batch, skip) for batch in batches]
    assert all(each.shape == (batch_size, length) for each in steps[:-1])
    rows = np.concatenate(steps, axis=1 if consecutive else 0)
    assert ((np.diff(rows) == skip) | (rows[:, 1:] % 1000 == 0)).all()
    expected = np.concatenate([ids(index, count)[::skip] for index, count in enumerate(LENGTHS)])
    seen, counts = np.unique(rows, return_counts=True)
    assert np.array_equal(seen, expected)
    assert counts.min() >= epochs
    assert consecutive or rows.size < epochs * (len(expected) + length)


def test_batches_are_shuffled_by_their_seed_and_endless_by_default(dataset):
    def draw(seed):
        batches = itertools.islice(dataset.batches(64, 1, seed=seed), 12)
        return np.concatenate([batch.actions[0][:, 0] for batch in batches])

    assert len(draw(0)) > dataset.steps
    assert np.array_equal(draw(0), draw(0))
    assert not np.array_equal(draw(0), draw(1))
    assert (np.diff(draw(0)) == 1).mean() < 0.05


def test_bad_batch_requests_fail_at_once(dataset, tmp_path):
    with pytest.raises(ValueError, match="length must be a whole number"):
        dataset.batches(4, 0)
    with pytest.raises(demos.DatasetError, match="no steps"):
        record(tmp_path, []).batches(4, 4)


def test_two_writers_of_one_episode_cannot_spoil_it(tmp_path):
    with writer(tmp_path) as earlier, writer(tmp_path) as later:
        lost, kept = earlier.episode(0, observation(1)), later.episode(0, observation(2))
        kept.finish(terminated=True)
        with pytest.raises(demos.DatasetError, match="another writer"):
            lost.finish(terminated=True)
        earlier.reserve()
    assert demos.open(tmp_path)[0].observations["at"]["id"].tolist() == [2]
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("value", [0.5, 300, -1])
def test_a_value_that_its_field_cannot_hold_is_refused(tmp_path, value):
    with writer(tmp_path) as w, pytest.raises(ValueError, match="'pov' has values that uint8 cannot hold"):
        w.episode(0, observation(0) | {"pov": np.full((32, 16, 3), value)})
