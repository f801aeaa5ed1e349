"""`orebench demos record`, and the loop that it shares with rounds."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import namedtuple

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import orebench
from orebench import demos
from orebench.cli import app
from orebench.demos.spaces import Layout
from orebench.referee.competition import Demos
from orebench.referee.errors import UserError
from orebench.referee.quota import Quota

SHORT = "--option", "max_episode_steps=150"


def record(out, *arguments):
    result = CliRunner().invoke(app, ["demos", "record", *map(str, arguments), "--out", str(out)])
    if result.exception:
        raise result.exception
    return demos.open(out)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def with_cores(monkeypatch, cores, rows):
    monkeypatch.setattr("orebench.referee.demonstrating.available_cores", lambda: range(cores))
    monkeypatch.setattr("orebench.referee.demonstrating._MOST_ROWS", rows)


@pytest.mark.parametrize(
    "arguments",
    [
        ("Treechop", "--option", "max_episode_steps=400"),
        ("ObtainDiamondVectorObf", "--skill", 0.5, *SHORT),
        ("NavigateDense", "--variant", 3, "--key", 2**200, *SHORT),
        ("orebench/MazeRooms-v0", "--variant", 1),
        ("cartpole", "--key", 0),
    ],
)
def test_every_episode_replays_from_its_seed(tmp_path, arguments):
    dataset = record(tmp_path, *arguments, "--episodes", 2)
    env = gym.make(dataset.env, variant=dataset.metadata["variant"], **dataset.metadata["options"])
    if dataset.metadata["key"] is not None:
        env = orebench.obfuscate(env, key=dataset.metadata["key"])
    seen, done = Layout(env.observation_space), Layout(env.action_space)
    assert (len(dataset), dataset.source, dataset.versions["env"]) == (2, "scripted", 0)
    for episode in dataset:
        first, _ = env.reset(seed=episode.metadata["seed"])
        steps = [env.step(done.unflatten(row)) for row in zip(*done.flatten(episode.actions), strict=True)]
        observations, rewards, terminated, truncated, _ = zip(*steps, strict=True)
        replayed = zip(*map(seen.flatten, [first, *observations]), strict=True)
        assert all(map(np.array_equal, replayed, seen.flatten(episode.observations), strict=True))
        assert list(rewards) == episode.rewards.tolist()
        assert np.flatnonzero(np.logical_or(terminated, truncated)).tolist() == [len(episode) - 1]
        assert terminated[-1] == episode.terminated


@pytest.mark.parametrize(
    "arguments", [("GridMaze", "--frames", 900), ("ObtainDiamond", "--episodes", 9, "--key", 1, *SHORT)]
)
def test_the_data_depends_on_neither_cores_nor_rows_nor_interruptions(tmp_path, monkeypatch, arguments):
    whole = contents(record(tmp_path / "a", *arguments).path)
    with_cores(monkeypatch, cores=1, rows=2)
    assert contents(record(tmp_path / "b", *arguments).path) == whole
    for lost in sorted((tmp_path / "b").glob("*.ore"))[1::3]:
        lost.rename(lost.with_suffix(".partial"))
    assert contents(record(tmp_path / "b", *arguments).path) == whole


def test_asking_for_more_extends_a_dataset_and_for_less_changes_nothing(tmp_path):
    whole = record(tmp_path / "a", "GridMaze", "--frames", 300)
    assert whole.lengths[:-1].sum() < 300 <= whole.steps
    for amount in ("--episodes", 3), ("--frames", 300), ("--frames", 1), ("--episodes", 2):
        record(tmp_path / "b", "GridMaze", *amount)
    assert contents(tmp_path / "b") == contents(whole.path)


def test_seeds_share_no_world_and_skill_changes_the_play(tmp_path):
    one, other = (record(tmp_path / str(n), "GridMaze", "--episodes", 20, "--seed", n) for n in (0, 1))
    assert len({episode.metadata["seed"] for episode in [*one, *other]}) == 40
    best, worst = (
        record(tmp_path / s, "Treechop", "--episodes", 2, "--skill", s, *SHORT) for s in ("1.", "0.")
    )
    assert not all(np.array_equal(best[n].actions["camera"], worst[n].actions["camera"]) for n in range(2))


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 30), min_size=40, max_size=40),
    st.integers(1, 40) | st.integers(41, 300),
    st.integers(1, 8),
    st.sets(st.integers(0, 20)),
)
def test_a_count_of_frames_gives_the_fewest_first_episodes_on_any_schedule(lengths, frames, rows, on_disk):
    lengths *= 10
    quota = Quota(Demos(frames=frames), 30, {number: lengths[number] for number in on_disk})
    ends, now, published = {}, 0, []
    while not quota.is_met:
        while len(ends) < rows and quota.wants_another():
            number = next(quota)
            ends[number] = now + lengths[number]
        now = ends.pop(number := min(ends, key=ends.get))
        published += quota.finish(number, lengths[number])
    assert sorted(published) == sorted(set(range(np.cumsum(lengths).searchsorted(frames) + 1)) - on_disk)


@pytest.mark.parametrize(
    ("number", "said"), [(signal.SIGKILL, ""), (signal.SIGINT, "Stopped. Finished episodes kept")]
)
def test_a_killed_recording_keeps_its_episodes_and_resumes(tmp_path, number, said):
    command = [sys.executable, "-m", "orebench.cli", "demos", "record", "CartPole", "--out", tmp_path / "a"]
    with subprocess.Popen([*command, "--episodes", "50000"], stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "a" / "episode-000070.partial").exists():
            if (tmp_path / "a" / "episode-000070.ore").exists():
                break
            time.sleep(0.005)
        process.send_signal(number)
        assert said in process.stdout.read()
    kept = demos.open(tmp_path / "a")
    assert len(kept) > 0
    arguments = "CartPole", "--episodes", kept.indices[-1] + 5
    assert contents(record(kept.path, *arguments).path) == contents(record(tmp_path / "b", *arguments).path)


def test_resuming_names_what_was_cut_short(tmp_path):
    record(tmp_path, "GridMaze", "--episodes", 3)
    (tmp_path / "episode-000001.ore").rename(tmp_path / "episode-000001.partial")
    said = CliRunner().invoke(app, ["demos", "record", "GridMaze", "--episodes", "3", "--out", str(tmp_path)])
    assert f"An interrupted recording left {tmp_path / 'episode-000001.partial'} unfinished" in said.output


def test_resuming_names_a_damaged_episode(tmp_path):
    record(tmp_path, "GridMaze", "--episodes", 3)
    os.truncate(tmp_path / "episode-000001.ore", 99)
    with pytest.raises(
        UserError, match=r"episode-000001\.ore: truncated.* Delete it to have it played again"
    ):
        record(tmp_path, "GridMaze", "--episodes", 3)


def test_too_little_room_is_refused_early_and_loses_nothing(tmp_path, monkeypatch):
    def free(size):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(size))

    free(2**20)
    with pytest.raises(UserError, match=r"out: its disk has 1MiB free, and recording needs 64MiB"):
        record(tmp_path / "out", "CartPole", "--episodes", 1)
    assert not (tmp_path / "out").exists()
    free(2**30)
    record(tmp_path / "out", "CartPole", "--episodes", 2)
    with pytest.raises(UserError, match=r"has 1GiB free, and recording needs [\d.]+[GT]iB.*episodes kept in"):
        record(tmp_path / "out", "CartPole", "--frames", 10**11)
    assert 2 <= len(demos.open(tmp_path / "out")) < 500
    assert not list(tmp_path.rglob("*.partial"))


def test_a_folder_that_is_not_this_recordings_is_left_alone(tmp_path, monkeypatch):
    arguments = "GridMaze", "--episodes", 4
    record(tmp_path / "out", "GridMaze", "--episodes", 2)
    before = contents(tmp_path / "out")
    with pytest.raises(UserError, match=r'another "seed".*it has 0, not 1'):
        record(tmp_path / "out", *arguments, "--seed", 1)
    with pytest.raises(UserError, match="holds files that are not a dataset's"):
        record(tmp_path, *arguments)
    fcntl.flock(held := os.open(tmp_path / "out", os.O_RDONLY), fcntl.LOCK_EX)
    with pytest.raises(UserError, match="Another orebench command is recording"):
        record(tmp_path / "out", *arguments)
    os.close(held)
    monkeypatch.setattr("orebench.demos.writer.__version__", "99")
    with pytest.raises(UserError, match=f"begun by Orebench {orebench.__version__}"):
        record(tmp_path / "out", *arguments)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("GridMaze", "either --episodes or --frames"),
        ("GridMaze --episodes 1 --frames 1", "either --episodes or --frames"),
        ("GridMase --episodes 1", 'Did you mean "GridMaze"'),
        ("GridMaze --episodes 1 --skill 0.5", "no skill setting"),
        ("Treechop --episodes 1 --skill nan", "--skill must be from 0 to 1"),
        ("TreechopVectorObf --episodes 1 --key 3", "under the public key"),
        ("GridMaze --episodes 1 --option hieght=9", 'Did you mean "height"'),
        ("GridMaze --episodes 1 --option threads=1", "cannot change threads"),
        ("GridMaze --episodes 1 --option variant=1", "Use --variant"),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_folder(tmp_path, arguments, cause):
    with pytest.raises(UserError, match=cause):
        record(tmp_path / "out", *arguments.split())
    assert not (tmp_path / "out").exists()
