"""A game served from a thread, and the check that a recording replays."""

import threading
from contextlib import ExitStack, closing

import gymnasium
import numpy as np
import pytest

from orebench import demos
from orebench.cli.playing.game import Game, count_seeds
from orebench.cli.playing.recorder import Recorder
from orebench.cli.playing.server import Server
from orebench.cli.playing.setting import Setting
from orebench.demos.spaces import Layout


class Hosted:
    def __init__(self, server, game):
        self.server, self.url, self.failure = server, server.url, None
        self._thread = threading.Thread(target=self._host, args=(game,))
        self._thread.start()

    def _host(self, game):
        try:
            self.server.host(game)
        except Exception as error:
            self.failure = error

    def wait(self):
        self._thread.join()

    def stop(self):
        self.server.stop()
        self.wait()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "played"


@pytest.fixture
def said():
    return []


@pytest.fixture
def host(folder, said):
    with ExitStack() as stack:

        def host(task, *options, seed=2**64 - 1, variant=None, wrapper=gymnasium.Wrapper):
            setting = Setting.parse(task, variant, list(options))
            env = wrapper(setting.make(96))
            recorder = stack.enter_context(closing(Recorder(folder, setting, env)))
            game = Game(env, setting, count_seeds(seed), recorder, said.append)
            hosted = Hosted(stack.enter_context(Server(0)), game)
            stack.callback(hosted.stop)
            return hosted

        yield host


@pytest.fixture
def replayed(folder):
    """Opens the dataset, once what it stores has been shown to give every observation and reward again."""

    def replayed():
        dataset = demos.open(folder)
        assert dataset.source == "human"
        env = gymnasium.make(dataset.env, variant=dataset.metadata["variant"], **dataset.metadata["options"])
        observations, actions = Layout(env.observation_space), Layout(env.action_space)
        for episode in dataset:
            seen, rewards, terminated = [env.reset(seed=episode.metadata["seed"])[0]], [], False
            for leaves in zip(*actions.flatten(episode.actions), strict=True):
                observation, reward, terminated, _, _ = env.step(actions.unflatten(leaves))
                seen.append(observation)
                rewards.append(reward)
            again = zip(*map(observations.flatten, seen), strict=True)
            for recorded, values in zip(observations.flatten(episode.observations), again, strict=True):
                np.testing.assert_array_equal(recorded, values)
            assert (episode.rewards.tolist(), episode.terminated) == (rewards, terminated)
        return dataset

    return replayed
