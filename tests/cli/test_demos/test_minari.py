"""`export-minari` and `import-minari`, against Minari's own loader and writer."""

import json
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from orebench import demos
from orebench.demos.copying import PART
from orebench.demos.spaces import Layout, describe
from orebench.referee.errors import UserError

MIXED = (
    Tuple(
        [Box(0, 255, (32, 32), np.uint8), Dict(on=MultiBinary(3), at=Box(-np.inf, np.inf, (2,), np.float64))]
    ),
    Tuple([Discrete(3, start=-1), MultiDiscrete([2, 5])]),
)


@pytest.fixture
def minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "root"))
    pytest.importorskip("h5py", reason="the minari extra is not installed")
    return pytest.importorskip("minari", reason="the minari extra is not installed")


def contents(dataset, episode):
    leaves = Layout(dataset.observation_space).flatten(episode.observations)
    leaves += Layout(dataset.action_space).flatten(episode.actions)
    return [(each.dtype, each.shape, each.tobytes()) for each in map(np.asarray, [*leaves, episode.rewards])]


@pytest.mark.parametrize("spaces", ["orebench/ObtainDiamond-v0", "CartPole-v1", MIXED])
def test_minari_reads_an_export_bit_for_bit_and_it_comes_back(minari, command, sampled, tmp_path, spaces):
    dataset, exported = sampled(spaces, [0.1, 1, 2], [5] * 20), tmp_path / "root" / "ours" / "given-v2"
    command("export-minari", dataset.path, "--out", exported, "--id", "ours/given-v2")
    theirs = minari.load_dataset("ours/given-v2")
    assert list(minari.list_local_datasets()) == ["ours/given-v2"]
    assert (theirs.total_episodes, theirs.total_steps) == (2, 23)
    assert (theirs.observation_space, theirs.action_space) == (
        dataset.observation_space,
        dataset.action_space,
    )
    endings = [
        [np.flatnonzero(e.terminations).tolist(), np.flatnonzero(e.truncations).tolist()] for e in theirs
    ]
    assert endings == [[[2], []], [[], [19]]]
    assert [each["seed"] for each in theirs.storage.get_episode_metadata([0, 1])] == [2**64 - 1, 2**64 - 2]

    command("import-minari", exported, "--out", tmp_path / "back")
    back = demos.open(tmp_path / "back")
    assert (back.env, back.source) == (dataset.env, "agent")
    assert describe(back.action_space) == describe(dataset.action_space)
    for ours, read, returned in zip(dataset, theirs, back, strict=True):
        assert contents(dataset, ours) == contents(dataset, read) == contents(back, returned)
        assert (ours.metadata, ours.terminated) == (returned.metadata, returned.terminated)


def test_an_episode_longer_than_a_part_comes_back_whole(minari, command, sampled, tmp_path):
    dataset = sampled(MIXED, *(range(steps) for steps in (PART - 1, PART, 2 * PART + 1)))
    command("export-minari", dataset.path, "--out", tmp_path / "theirs")
    command("import-minari", tmp_path / "theirs", "--out", tmp_path / "back")
    back = demos.open(tmp_path / "back")
    assert [contents(back, each) for each in back] == [contents(dataset, each) for each in dataset]


def test_minari_makes_the_recorded_variant_again(minari, command, sampled, tmp_path):
    dataset = sampled("orebench/CartPole-v0", [1], [], variant=5, options={"max_episode_steps": 7})
    assert "left out 1 without steps" in command(
        "export-minari", dataset.path, "--out", tmp_path / "my carts"
    )
    theirs = minari.MinariDataset(tmp_path / "my carts" / "data")
    env, expected = theirs.recover_environment(), gymnasium.make(dataset.env, variant=5)
    assert (theirs.id, env.spec.max_episode_steps) == ("mycarts-v0", 7)
    assert env.unwrapped.changes() == expected.unwrapped.changes()


def test_a_failed_export_changes_nothing(minari, command, sampled, tmp_path):
    dataset = sampled(MIXED, [1] * 20)
    with pytest.raises(UserError, match="it is not empty"):
        command("export-minari", dataset.path, "--out", dataset.path)
    with pytest.raises(UserError, match="not an id that Minari takes"):
        command("export-minari", dataset.path, "--out", tmp_path / "out", "--id", "unversioned")
    (file,) = dataset.path.glob("*.ore")
    content = bytearray(file.read_bytes())
    content[200] ^= 1
    file.write_bytes(content)
    with pytest.raises(UserError, match=f"{file.name}: altered"):
        command("export-minari", dataset.path, "--out", tmp_path / "out")
    assert list(tmp_path.iterdir()) == [dataset.path]


@pytest.fixture
def theirs(minari, tmp_path):
    """Minari's own writer, with its JPEG default."""
    env = gymnasium.make("Pendulum-v1", g=3.0)
    buffers = [
        minari.data_collector.EpisodeBuffer(
            seed=seed,
            observations=np.full((3, 32, 32, 3), 40 * seed, np.uint8),
            actions=np.float32([[seed], [-1]]),
            rewards=[0.5, seed],
            terminations=[False, seed == 1],
            truncations=[False, seed != 1],
        )
        for seed in range(3)
    ]
    about = dict.fromkeys(["author", "author_email", "code_permalink", "algorithm_name", "description"], "x")
    pictures = Box(0, 255, (32, 32, 3), np.uint8)
    minari.create_dataset_from_buffers("swing-v0", buffers, env, env, observation_space=pictures, **about)
    return tmp_path / "root" / "swing-v0"


def test_a_dataset_of_minaris_own_is_imported_and_resumed(minari, theirs, command, tmp_path):
    out = tmp_path / "out"
    assert "JPEG" in command("import-minari", theirs, "--out", out)
    whole = demos.open(out).checksums
    sorted(out.glob("*.ore"))[1].unlink()
    command("import-minari", theirs / "data", "--out", out)
    dataset = demos.open(out)
    assert (dataset.checksums, dataset.env, dataset.source) == (whole, "Pendulum-v1", "imported")
    assert dataset.metadata["options"] == {"g": 3.0}
    assert [(each.metadata["seed"], each.terminated) for each in dataset] == [
        (0, False),
        (1, True),
        (2, False),
    ]
    for ours, read in zip(dataset, minari.load_dataset("swing-v0"), strict=True):
        assert contents(dataset, ours) == contents(dataset, read)


def test_an_import_says_what_is_wrong(theirs, command, tmp_path):
    def refused(source, cause):
        with pytest.raises(UserError, match=cause):
            command("import-minari", source, "--out", tmp_path / "out")

    refused(tmp_path, "not a Minari dataset")
    (theirs / "data" / "main_data.hdf5").write_bytes(b"cut short")
    refused(theirs, r"swing-v0.data: it cannot be imported: .*file signature")
    file = theirs / "data" / "metadata.json"
    facts = json.loads(file.read_text())
    file.write_text(json.dumps({key: value for key, value in facts.items() if key != "env_spec"}))
    refused(theirs, "--env")
    file.write_text(json.dumps({key: value for key, value in facts.items() if key != "action_space"}))
    refused(theirs, "would run the code it names")


@pytest.mark.parametrize("name", ["import-minari", "export-minari"])
def test_without_the_extra_the_commands_name_it(command, tmp_path, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "minari", None)
    monkeypatch.delitem(sys.modules, "orebench.demos.minari", raising=False)
    monkeypatch.delattr(demos, "minari", raising=False)
    with pytest.raises(UserError, match=r"orebench\[minari\].*3\.14"):
        command(name, tmp_path, "--out", tmp_path / "out")
