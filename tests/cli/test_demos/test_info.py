import json

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

from orebench import demos
from orebench.demos import summary
from orebench.demos.spaces import Enumeration
from orebench.referee.errors import UserError

SEEN = Dict(inventory=Dict(log=Box(0, 9, (), np.int32), coal=Box(0, 9, (), np.int32)))
DONE = Dict(jump=Discrete(2), craft=Enumeration(["none", "stick"]), camera=Box(-9, 9, (2,)))


def test_the_figures_are_those_of_the_episodes(command, tmp_path):
    with demos.Writer(tmp_path, SEEN, DONE, env="Toy-v0", source="human", metadata={"by": "[red]"}) as writer:
        for index, rewards in enumerate([[1], [1, 2], [0, 0, 0, 0, 11]]):
            episode = writer.episode(index, {"inventory": {"log": 0, "coal": 0}})
            for step, reward in enumerate(rewards):
                action = {"jump": step == 0, "craft": reward == 2, "camera": [0, -3 * (step == 4)]}
                episode.add(action, reward, {"inventory": {"log": step == 1, "coal": 0}})
            episode.finish(terminated=index == 2)
    figures = json.loads(command("info", tmp_path, "--json"))
    assert [figures[key] for key in ("env", "episodes", "steps", "terminated")] == ["Toy-v0", 3, 8, 1]
    assert figures["bytes"] == sum(file.stat().st_size for file in tmp_path.iterdir())
    assert [figures["return"][key] for key in ("min", "median", "mean", "max")] == [1, 3, 5, 11]
    assert [figures["length"][key] for key in ("min", "median", "max")] == [1, 2, 5]
    assert figures["actions"]["craft"]["shares"] == {"none": 7 / 8, "stick": 1 / 8}
    assert [figures["actions"]["camera"][key] for key in ("zero", "min", "max")] == [7 / 8, -3, 0]
    assert figures["items"] == {"log": 2 / 3, "coal": 0}
    text = " ".join(command("info", tmp_path).split())
    for line in (
        '{"by": "[red]"}',
        "jump pressed in 37.5% of steps",
        "none: 87.5%, stick: 12.5%",
        "log 66.7%",
    ):
        assert line in text


def test_a_large_dataset_has_its_actions_sampled_and_says_so(command, sampled, monkeypatch):
    monkeypatch.setattr(summary, "SAMPLED_STEPS", 4)
    dataset = sampled((SEEN, DONE), *[[0, number] for number in range(5)])
    figures = json.loads(command("info", dataset.path, "--json"))
    assert (figures["sampled_episodes"], figures["return"]["mean"]) == (2, 2)
    assert "from a sample of 2" in command("info", dataset.path)


@pytest.mark.parametrize("episodes", [[], [[]]])
def test_a_dataset_with_nothing_to_measure_is_still_described(command, sampled, episodes):
    dataset = sampled((SEEN, DONE), *episodes)
    assert json.loads(command("info", dataset.path, "--json"))["episodes"] == len(episodes)
    assert "Custom-v0" in command("info", dataset.path)


@pytest.mark.parametrize("name", ["info", "view"])
def test_a_folder_that_is_no_dataset_is_named(command, tmp_path, name):
    with pytest.raises(UserError, match=f"{tmp_path.name}: not a dataset"):
        command(name, tmp_path)
