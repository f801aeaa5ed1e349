import gymnasium
import pytest

from orebench import demos
from orebench.cli import app


@pytest.fixture
def command(capsys):
    """Runs `orebench demos ...`, and gives what it printed."""

    def command(*arguments):
        app(["demos", *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr().out

    return command


@pytest.fixture
def sampled(tmp_path):
    """Writes a dataset of random values. An episode is its rewards, and those of odd length terminate."""

    def sampled(spaces, *episodes, name="given", **metadata):
        env = "Custom-v0"
        if isinstance(spaces, str):
            env, made = spaces, gymnasium.make(spaces)
            spaces = made.observation_space, made.action_space
        for space in spaces:
            space.seed(0)
        seen, done = spaces
        with demos.Writer(tmp_path / name, *spaces, env=env, source="agent", metadata=metadata) as writer:
            for index, rewards in enumerate(episodes):
                episode = writer.episode(index, seen.sample(), metadata={"seed": 2**64 - 1 - index})
                for reward in rewards:
                    episode.add(done.sample(), reward, seen.sample())
                episode.finish(terminated=len(rewards) % 2 == 1)
        return demos.open(tmp_path / name)

    return sampled
