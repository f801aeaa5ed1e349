"""Each half of the disguise defeats a script that was written for the public world."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np

import orebench.cli
from orebench.referee.entry import find_entry

HARD_CODED = Path(orebench.cli.__file__).parent / "bundled" / "demo" / "hard-coded"
PLAIN_SCRIPT = Path(__file__).parents[2] / "examples" / "plain-script"
DOMAIN = {"env": "orebench/ObtainDiamond-v0", "options": {"max_episode_steps": 2000}}


def score(arena, folder, **settings):
    competition = arena.competition(DOMAIN, episodes=16, eval_batch=16, **settings)
    (result,) = arena.run(competition, find_entry(str(folder)), out=arena.root / str(settings)).values()
    assert (result["status"], result["forfeited"]) == ("scored", 0)
    return result["score"]


def test_the_demos_vectors_are_its_actions_under_the_public_key():
    env = gym.make("orebench/ObtainDiamondVectorObf-v0")
    for line in json.loads((HARD_CODED / "script.json").read_text()):
        vector = env.get_wrapper_attr("encode_action")(line["action"])["vector"]
        assert np.array_equal(vector, np.float32(line["vector"]))


def test_a_secret_key_alone_defeats_hard_coded_vectors(arena):
    assert score(arena, HARD_CODED, retrain=False, obfuscate=True) >= 2
    assert score(arena, HARD_CODED, obfuscate=True, randomize=False) < 0.5


def test_a_variant_alone_defeats_plain_actions(arena):
    assert score(arena, PLAIN_SCRIPT, randomize=False) >= 2
    assert score(arena, PLAIN_SCRIPT, randomize=True) < 0.5
