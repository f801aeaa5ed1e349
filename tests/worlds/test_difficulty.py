"""A short run of `benchmarks/difficulty.py`."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from orebench.worlds.voxel.actions import ActionReader
from orebench.worlds.voxel.tables.tasks import TASKS

from .scenes import Scene

difficulty = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/difficulty.py")))


def play(player, task, episodes):
    game = difficulty.Game(task)
    return [game.play(player, seed) for seed in range(episodes)]


def test_random_play_earns_under_one_on_obtain_diamond_and_the_night_kills_it():
    episodes = play(difficulty.uniform, "ObtainDiamond", 10)
    assert np.mean([episode.score for episode in episodes]) < 1
    assert sum(episode.ending in ("blow", "arrow", "blast") for episode in episodes) >= 5


def test_a_blind_crafting_script_sometimes_reaches_cobblestone_and_mostly_fails():
    scores = [episode.score for episode in play(difficulty.plough_then_craft, "ObtainDiamond", 30)]
    assert max(scores) == 35
    assert np.median(scores) <= 1


def test_following_the_compass_comes_close_but_does_not_always_arrive():
    episodes = play(difficulty.follow_compass, "NavigateDense", 10)
    assert np.mean([episode.score for episode in episodes]) > 30
    assert {"goal", "time"} <= {episode.ending for episode in episodes}


@pytest.mark.parametrize("clock", [0, 8_000], ids=["day", "night"])
def test_the_rules_do_not_depend_on_what_is_drawn(clock):
    game, scene = difficulty.Game("ObtainDiamond"), Scene(seed=2)
    controls = next(difficulty.simplified(game, np.random.default_rng(0)))[:1_500]

    def player(game, _rng):
        game.world["tick"] = clock
        yield controls

    game.play(player, 2)
    scene.set_clock(clock)
    reader = ActionReader(TASKS["ObtainDiamond"].interface, ())
    for row in controls:
        scene.step(**reader.write(row[None]))
    assert scene.terrain["edit_count"] == game.world["terrain"]["edit_count"] > 0
    assert scene.player.tobytes() == game.world["player"].tobytes()
    unseen = game.world["creatures"][: game.world["creature_count"]]
    np.testing.assert_array_equal(scene.creatures["body"]["position"], unseen["body"]["position"])
