"""How much a variant changes, and what it says it changed."""

import gymnasium as gym
import numpy as np
import pytest

from .alike import assert_same
from .play import play_alone
from .scenes import DIAMOND, TREECHOP

PARTS = {"textures": "atlas", "actions": "wiring", "dynamics": "dynamics"}
NONE = dict.fromkeys(PARTS, 0)


def world(variant=None, env_id=DIAMOND, **strengths):
    return gym.make(env_id, variant=variant, strengths=NONE | strengths if strengths else None).unwrapped


def test_no_strength_is_the_unchanged_world():
    env = world(7, **NONE)
    assert play_alone(env, 0) == play_alone(world(), 0)
    assert vars(env.changes()) == vars(world().changes()) == {kind: {} for kind in PARTS}


@pytest.mark.parametrize("strength", [0.01, 1])
@pytest.mark.parametrize("kind", PARTS)
def test_each_kind_of_change_comes_alone(kind, strength):
    env, usual = world(7, **{kind: strength}), world().batch.rules[0]
    rules = env.batch.rules[0]
    assert [name for name, part in PARTS.items() if rules[part].tobytes() != usual[part].tobytes()] == [kind]
    assert [name for name, changed in vars(env.changes()).items() if changed] == [kind]


def test_a_kind_that_is_left_out_has_full_strength():
    partly = gym.make(DIAMOND, variant=7, strengths={"textures": 0}).unwrapped.changes()
    fully = world(7).changes()
    assert (partly.textures, partly.actions, partly.dynamics) == ({}, fully.actions, fully.dynamics)


@pytest.mark.parametrize("variant", range(3))
def test_changes_grow_with_strength(variant):
    def sizes(strength):
        changes = world(variant, **dict.fromkeys(PARTS, strength)).changes()
        return (
            sum(np.abs(before.astype(int) - after).sum() for before, after in changes.textures.values()),
            len(changes.actions),
            sum(abs(after / before - 1) for before, after in changes.dynamics.values()),
        )

    assert (np.diff([sizes(strength) for strength in (0, 0.1, 0.5, 1)], axis=0) > 0).all()


def test_the_changes_are_those_that_a_player_meets():
    env = world(7)
    changes, keys = (
        env.changes(),
        [key for key in env.action_space if env.action_space[key] == gym.spaces.Discrete(2)],
    )
    env.reset(seed=0)
    for key in keys:
        env.step({key: 1})
        assert changes.actions[key] == (key, keys[env.batch.worlds[0]["intent"]["keys"].argmax()])
    assert changes.dynamics["gravity"] == (0.08, env.batch.rules[0]["dynamics"]["gravity"])
    assert {"dirt", "grass top", "torch", "dropped diamond", "zombie face"} <= changes.textures.keys()
    assert_same(np.shape(changes.textures["dirt"]), (2, 16, 16, 3))


@pytest.mark.parametrize("strength", [0.2, 0.5, 1])
def test_the_demonstrator_still_fells_trees(strength):
    envs = gym.make_vec(TREECHOP, 3, variant=11, strengths=dict.fromkeys(PARTS, strength))
    envs.reset(seed=0)
    play, logs = envs.demonstrator(), np.zeros(3)
    for _ in range(1_000):
        if (logs := logs + envs.step(play())[1]).sum() >= 6:
            break
    assert logs.sum() >= 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strengths": {"textures": 0.5}}, "needs a variant"),
        ({"variant": 1, "strengths": {"colours": 1}}, "no 'colours'. It takes textures, actions, dynamics"),
        ({"variant": 1, "strengths": {"actions": 1.5}}, "strength of actions must be a number from 0 to 1"),
        ({"variant": 1, "strengths": {"actions": np.nan}}, "from 0 to 1, not nan"),
        ({"variant": 1, "strengths": {"actions": True}}, "from 0 to 1, not True"),
    ],
)
def test_wrong_strengths_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(DIAMOND, **options)
