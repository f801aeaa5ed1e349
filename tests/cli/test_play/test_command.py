"""`orebench play` as a user starts and stops it."""

import re
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
import webbrowser

import gymnasium
import pytest
from gymnasium.spaces import Discrete

from orebench.cli.play import play
from orebench.cli.playing import server
from orebench.cli.playing.controls import check_playable
from orebench.cli.playing.setting import Setting
from orebench.referee.errors import UserError

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def post(url, body=b"{}", **headers):
    return DIRECT.open(urllib.request.Request(url, body, headers))


@pytest.mark.parametrize("name", [pytest.param("SIGINT", marks=pytest.mark.smoke), "SIGTERM", "SIGHUP"])
def test_a_signal_in_mid_episode_keeps_what_was_played(folder, replayed, name):
    arguments = ["Treechop", "--record", folder, "--seed", "9", "--variant", "4", "--size", "64"]
    arguments += ["--option", "max_episode_steps=50", "--port", "0", "--no-browser"]
    # A runner started with nohup would pass its deafness on.
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    process = subprocess.Popen(
        [sys.executable, "-m", "orebench.cli", "play", *arguments], stdout=subprocess.PIPE
    )
    signal.signal(signal.SIGHUP, before)
    try:
        url = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line.decode())))
        with post(f"{url}join") as joined:
            for _ in range(20):
                post(
                    f"{url}step", b'{"forward": 1, "camera": [0, 3]}', Player=joined.headers["Player"]
                ).read()
            process.send_signal(signal.Signals[name])
            process.send_signal(signal.Signals[name])
            assert b"Saved as episode 0." in process.stdout.read()
    finally:
        process.kill()
        process.communicate()
    dataset = replayed()
    assert (dataset.env, dataset.metadata) == (
        "orebench/Treechop-v0",
        {"variant": 4, "options": {"max_episode_steps": 50}},
    )
    assert [(e.metadata, len(e), e.truncated) for e in dataset] == [({"seed": 9}, 20, True)]
    assert sorted(contents(folder)) == ["dataset.json", "episode-000000.ore"]


@pytest.fixture
def play_a_step(monkeypatch):
    """Runs the command with a stand-in for the browser, which takes one step and quits."""
    quitters = []

    def browse(url):
        quitters.append(threading.current_thread())
        with post(f"{url}join") as joined:
            for route in ("step", "quit"):
                post(url + route, Player=joined.headers["Player"]).read()

    monkeypatch.setattr(webbrowser, "open", browse)

    def play_a_step(env, **options):
        play(env, **{"size": 64, "port": 0, **options})
        quitters.pop().join()

    return play_a_step


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_matching_dataset_is_added_to_and_any_other_is_refused(play_a_step, folder, replayed):
    play_a_step("Treechop", record=folder)
    (folder / "episode-000001.partial").write_bytes(b"left by a kill")
    before = contents(folder)
    play_a_step("Treechop", record=folder)
    assert before.items() < contents(folder).items()
    first, second = replayed()
    assert (first.index, second.index) == (0, 2)
    assert first.metadata["seed"] != second.metadata["seed"]

    before = contents(folder)
    for env, options, reason in [
        ("ObtainDiamond", {}, 'it has "orebench/Treechop-v0", not "orebench/ObtainDiamond-v0"'),
        ("Treechop", {"variant": 2}, '"variant".*it has null, not 2'),
        ("Treechop", {"option": ["max_episode_steps=9"]}, '"options".*not {"max_episode_steps": 9}'),
    ]:
        with pytest.raises(UserError, match=reason):
            play_a_step(env, record=folder, **options)
    assert contents(folder) == before

    (folder / "episode-000000.ore").write_bytes(b"cut")
    with pytest.raises(UserError, match=r"episode-000000\.ore: truncated"):
        play_a_step("Treechop", record=folder)
    with pytest.raises(UserError, match="cannot be written"):
        play_a_step("Treechop", record=folder / "episode-000000.ore")


def test_without_record_nothing_is_written(play_a_step, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    play_a_step("Treechop", seed=3)
    assert re.search(r"Seed 3: reward \S+, stopped at step 1\.\n", capsys.readouterr().out)
    assert not contents(tmp_path)


@pytest.mark.parametrize("name", ["ObtainDiamond", "obtaindiamond-v0", "orebench/ObtainDiamond-v0"])
def test_a_task_has_several_spellings(name):
    assert Setting.parse(name, None, []).env == "orebench/ObtainDiamond-v0"


def test_every_plain_voxel_task_can_be_played():
    tasks = [spec.id for spec in gymnasium.registry.values() if "voxel" in str(spec.entry_point)]
    assert len(tasks) >= 2
    for task in tasks:
        assert Setting.parse(task, None, []).make(64).spec.max_episode_steps > 0
    with pytest.raises(UserError, match="cannot play this action space"):
        check_playable(Discrete(5))


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        ("ObtainDiamonds", {}, 'no voxel task "ObtainDiamonds". Did you mean "ObtainDiamond"'),
        ("Treechop-v9", {}, 'Did you mean "Treechop"'),
        ("CartPole-v1", {}, "The choices are: .*Treechop"),
        ("TreechopVectorObf-v0", {}, "takes vectors, not keys. Play Treechop"),
        ("Treechop", {"seed": -1}, "--seed must be from 0"),
        ("Treechop", {"seed": 2**64}, "--seed must be from 0"),
        ("Treechop", {"option": ["fast"]}, "NAME=VALUE"),
        ("Treechop", {"option": ["fast=true"]}, "cannot be made with these options.*'fast'"),
        ("Treechop", {"option": ["fast=nan"]}, "could not be recorded"),
        ("Treechop", {"option": ["max_episode_steps=0"]}, "at least 1, not 0"),
        ("Treechop", {"option": ["variant=1"]}, "Use --variant"),
        ("Treechop", {"option": ["task=ObtainDiamond"]}, "cannot change task"),
    ],
)
def test_mistakes_are_named_and_leave_no_dataset(play_a_step, folder, env, options, message):
    with pytest.raises(UserError, match=message):
        play_a_step(env, record=folder, **options)
    assert not folder.exists()


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(play_a_step, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(UserError, match=f"Cannot use port {port}"):
            play_a_step("Treechop", port=port)
        monkeypatch.setattr(server, "_USUAL_PORT", port)
        with server.Server(None) as elsewhere:
            assert elsewhere.server_address[1] not in (0, port)
