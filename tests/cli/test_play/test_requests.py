"""The server's answers to the page and to anyone else, and what it keeps when something fails."""

import http.client
import json
import shutil
import struct
from contextlib import closing
from urllib.parse import urlsplit

import gymnasium

from orebench import demos
from orebench.demos.episode_file import EpisodeFile


class Client:
    def __init__(self, url):
        self.address = urlsplit(url)
        self._attending = self._connect()
        self._attending.request("POST", f"{self.address.path}join")
        self._reply = self._attending.getresponse()
        self.player = self._reply.headers["Player"]

    def _connect(self):
        return http.client.HTTPConnection(self.address.netloc)

    def request(self, route, body="{}", *, method="POST", prefix=None, **headers):
        with closing(self._connect()) as connection:
            path = (prefix or self.address.path) + route
            connection.request(method, path, body, {"Player": self.player, **headers})
            reply = connection.getresponse()
            return reply.status, reply.read()

    def status(self, route="look", action=None):
        code, body = self.request(route, json.dumps(action or {}))
        assert code == 200, body
        return json.loads(body[4 : 4 + struct.unpack_from("<I", body)[0]])


def test_only_the_games_own_page_is_served(host):
    hosted = host("Treechop")
    assert hosted.server.socket.getsockname()[0] == "127.0.0.1"
    client = Client(hosted.url)
    strangers = [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
        {"Host": "localhost.example.com", "Origin": "http://localhost.example.com"},
        {"prefix": "/"},
        {"prefix": "/guess/"},
    ]
    for stranger in strangers:
        for route in ("step", "join", "quit"):
            assert client.request(route, **stranger)[0] == 403
        assert client.request("", None, method="GET", **stranger)[0] == 403
    assert client.request("step", Player="someone")[0] == 409
    for route in ("step", "../handler.py"):
        assert client.request(route, None, method="GET")[0] == 404
    assert client.request("step", Host="localhost:9000", Origin="http://localhost:9000")[0] == 200
    assert client.status()["steps"] == 1


def test_bad_requests_are_refused_and_move_nothing(host):
    client = Client(host("ObtainDiamond").url)
    causes = {
        "{": b"must be JSON",
        "[]": b"JSON object",
        '{"fly": 1}': b"no action 'fly'",
        '{"jump": 2}': b"'jump' cannot be 2",
        '{"jump": [1]}': b"'jump' cannot be [1]",
        '{"craft": "diamond"}': b"'craft' cannot be 'diamond'",
        '{"camera": [0, NaN]}': b"'camera' cannot be",
        '{"camera": [181, 0]}': b"'camera' cannot be",
        '{"camera": "ab"}': b"'camera' cannot be",
    }
    for body, cause in causes.items():
        code, reason = client.request("step", body)
        assert (code, cause in reason) == (400, True), reason
    assert client.request("step", None, **{"Content-Length": str(10**9)})[0] == 413
    assert client.request("step", None, **{"Content-Length": "-1"})[0] == 411
    assert client.status()["steps"] == 0


def test_steps_after_the_end_are_ignored(host, replayed):
    client = Client(host("Treechop", "max_episode_steps=2").url)
    endings = [client.status("step", {"camera": [0.1, 1 / 3]})["ending"] for _ in range(3)]
    assert endings == [None, "truncated", "truncated"]
    assert [len(episode) for episode in replayed()] == [2]


def test_two_games_record_into_one_folder(host, replayed):
    clients = [Client(host("Treechop", seed=seed).url) for seed in (1, 2)]
    for client in [*clients, clients[1]]:
        client.status("step", {"forward": 1})
    assert [client.status("stop")["savedAs"] for client in reversed(clients)] == [1, 0]
    assert [(episode.metadata["seed"], len(episode)) for episode in replayed()] == [(1, 1), (2, 2)]


def test_play_stops_before_the_disk_is_full_and_keeps_the_episode(host, replayed, folder, monkeypatch):
    hosted = host("Treechop")
    client = Client(hosted.url)
    client.status("step")
    nearly_full = shutil.disk_usage(folder)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    code, reason = client.request("step")
    hosted.wait()
    assert (code, reason.decode()) == (500, str(hosted.failure))
    assert b"less than 32 MiB are free" in reason
    assert [(len(episode), episode.truncated) for episode in replayed()] == [(1, True)]


def test_a_failed_write_stops_play_and_spares_earlier_episodes(host, replayed, monkeypatch):
    def fail(file, *_):
        raise demos.DatasetError(file.path, "cannot be written: Input/output error")

    hosted = host("Treechop")
    client = Client(hosted.url)
    client.status("step")
    client.status("next")
    monkeypatch.setattr(EpisodeFile, "add_block", fail)
    while client.request("step")[0] == 200:
        pass
    hosted.wait()
    assert "episode-000001.ore: cannot be written" in str(hosted.failure)
    assert [len(episode) for episode in replayed()] == [1]


class Faulty(gymnasium.Wrapper):
    def step(self, action):
        if action["jump"]:
            raise RuntimeError("the world broke")
        return self.env.step(action)


def test_a_fault_in_the_world_keeps_what_was_played(host, replayed):
    hosted = host("Treechop", wrapper=Faulty)
    client = Client(hosted.url)
    client.status("step")
    assert client.request("step", '{"jump": 1}') == (500, b"the world broke")
    hosted.wait()
    assert isinstance(hosted.failure, RuntimeError)
    assert [len(episode) for episode in replayed()] == [1]


def test_each_ending_is_reported_in_the_terminal(host, said):
    client = Client(host("Treechop", seed=7).url)
    score = client.status("step")["score"]
    assert client.status("next")["seed"] == "8"
    assert said == [f"Seed 7: reward {score:g}, stopped at step 1. Saved as episode 0."]
