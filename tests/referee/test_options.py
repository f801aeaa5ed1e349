"""Options that are not the default: in the results, and against the demonstrations."""

import html
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import SyncVectorEnv

from orebench import demos
from orebench.referee import report
from orebench.referee.competition import Competition
from orebench.referee.environments import load_callable
from orebench.referee.errors import UserError
from orebench.referee.store import Store

WORLD = """
import gymnasium
import numpy as np
from gymnasium import spaces

class Mine(gymnasium.Env):
    def __init__(self, break_speed=1.0, actions="dict", strengths=None, size=(2, 3)):
        self.observation_space, dig = spaces.Discrete(1), spaces.Discrete(2)
        self.action_space = dig if actions == "discrete" else spaces.Dict(dig=dig)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 1.0, True, False, {}
"""
STRENGTHS = {"textures": 0.125, "actions": 0}
DOMAIN = {
    "env": "mine.py:Mine",
    "options": {"break_speed": 1, "size": [2, 3], "actions": "discrete", "strengths": STRENGTHS},
    "auxiliary": [
        {"env": "CartPole-v1", "options": {"max_episode_steps": 500, "sutton_barto_reward": True}},
        {"env": "toy.py:Echo", "options": {"max_episode_steps": 4321}, "demos": {"policy": "toy.py:echo"}},
    ],
}
ON_THE_PAGE = [
    'actions = "discrete", strengths = { textures = 0.125, actions = 0 }',
    "CartPole-v1 with <code>sutton_barto_reward = true",
    "toy.py:Echo with <code>max_episode_steps = 4321",
]


@pytest.fixture(autouse=True)
def _mine(arena):
    (arena.root / "mine.py").write_text(WORLD)


def page(arena, audience="public"):
    return html.unescape((arena.out / audience / "index.html").read_text())


def assert_options_are_shown(arena, audience):
    (domain,) = json.loads((arena.out / audience / "results.json").read_text())["rounds"][0]["domains"]
    assert domain["options"] == {"actions": "discrete", "strengths": STRENGTHS}
    assert [(task["env"], task["options"]) for task in domain["auxiliary"]] == [
        ("CartPole-v1", {"sutton_barto_reward": True}),
        ("toy.py:Echo", {"max_episode_steps": 4321}),
    ]
    assert [text for text in ON_THE_PAGE if text not in page(arena, audience)] == []


def test_a_hidden_round_shows_its_options_only_when_released(arena):
    arena.run(arena.competition(DOMAIN), arena.entry("e", "load = lambda *_: lambda obs, *_: obs"))
    public = "".join(file.read_text() for file in (arena.out / "public").iterdir())
    assert [text for text in ("discrete", "strengths", "CartPole", "Echo", "4321") if text in public] == []
    assert (arena.public()["variant"], arena.public()["key"]) == (None, None)
    assert_options_are_shown(arena, "private")
    report.release(Store(arena.out))
    assert_options_are_shown(arena, "public")
    assert "Of toy.py:Echo: 100 agent episodes" in page(arena)


def test_an_open_round_shows_its_options_at_once(arena):
    arena.run(arena.competition(DOMAIN, retrain=False))
    assert_options_are_shown(arena, "public")


def test_an_open_round_shows_the_variant_and_key_that_it_names(arena):
    arena.run(arena.competition(retrain=False, obfuscate=True, variant=0, key=77))
    assert (arena.public()["variant"], arena.public()["key"]) == (0, 77)
    assert "public key. Variant: <code>0</code>. Key: <code>77</code>." in page(arena)
    assert "Options" not in page(arena)


def test_an_infinite_option_is_recorded(arena):
    file = arena.competition({"env": "mine.py:Mine", "options": {"break_speed": 77}}, retrain=False).path
    file.write_text(file.read_text().replace("77", "inf"))
    arena.run(Competition.read(file))
    assert arena.public()["domains"][0]["options"] == {"break_speed": "Infinity"}


def with_dataset(arena, metadata, options):
    env = load_callable("mine.py:Mine", arena.root)()
    spaces = env.observation_space, env.action_space
    with demos.Writer(
        arena.root / "given", *spaces, env="mine.py:Mine", source="scripted", metadata=metadata
    ) as writer:
        episode = writer.episode(0, 0)
        episode.add({"dig": 1}, 1.0, 0)
        episode.finish(terminated=True)
    return {"env": "mine.py:Mine", "options": options, "demos": {"path": "given"}}


@pytest.mark.parametrize("auxiliary", [False, True])
@pytest.mark.parametrize(
    ("metadata", "options", "cause"),
    [
        ({}, {"break_speed": 100}, "with the default break_speed, and the round has break_speed = 100"),
        ({"options": {"break_speed": 5}}, {}, "with break_speed = 5, and the round has the default"),
        ({"options": {"strengths": {"textures": 1}}}, {"strengths": STRENGTHS}, "{ textures = 1 }, and"),
        ({}, {"actions": "discrete"}, 'the round has actions = "discrete"'),
        ({"options": "fast"}, {}, "must be a dict"),
    ],
)
def test_a_dataset_with_other_options_is_refused_before_any_work(arena, metadata, options, cause, auxiliary):
    task = with_dataset(arena, metadata, options)
    with pytest.raises(UserError) as refusal:
        arena.run(arena.competition({"auxiliary": [task]} if auxiliary else task), arena.entry("e"))
    assert cause in str(refusal.value)
    assert not arena.out.exists()


def test_defaults_and_step_limits_do_not_count_against_a_dataset(arena):
    recorded = {"break_speed": 5.0, "actions": "dict", "max_episode_steps": 9, "render_mode": "rgb_array"}
    task = with_dataset(arena, {"options": recorded}, {"break_speed": 5, "max_episode_steps": 3})
    code = (
        "def train(task, _): note(episodes=len(task.demos))\nload = lambda *_: lambda obs, *_: {'dig': obs}"
    )
    assert arena.run(arena.competition(task), arena.entry("e", code))["e"]["status"] == "scored"
    assert arena.notes("e") == [{"episodes": 1}]


def test_a_demonstrator_that_cannot_play_under_the_options_is_refused_before_any_work(arena, monkeypatch):
    class Mines(SyncVectorEnv):
        def __init__(self, num_envs, autoreset_mode, actions="dict", **_):
            super().__init__([lambda: mine(actions=actions)] * num_envs, autoreset_mode=autoreset_mode)

        def demonstrator(self):
            return lambda: {"dig": np.ones(self.num_envs, np.int64)}

    mine = load_callable("mine.py:Mine", arena.root)
    spec = EnvSpec("orebench/Mine-v0", mine, vector_entry_point=Mines)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    domain = {"env": spec.id, "options": {"actions": "discrete"}, "demos": {"episodes": 2}}
    with pytest.raises(UserError, match='demonstrator cannot play with actions = "discrete"'):
        arena.run(arena.competition(domain), arena.entry("e"))
    assert not arena.out.exists()
