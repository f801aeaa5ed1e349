"""Moves and rewards, the demonstrators, and variants."""

import gymnasium as gym
import numpy as np
import pytest

from ..alike import assert_same, row_of, sampled_steps
from .reading import (
    AGENT,
    GOAL,
    GRID,
    MOVES,
    ROOMS,
    WALL,
    demonstrated,
    distances,
    returns_and_wins,
    where,
)

BOTH = pytest.mark.parametrize("env_id", [GRID, ROOMS])
NO_CHANGE = {"textures": 0, "actions": 0, "dynamics": 0}


def test_moves_bumps_and_the_goal_pay_as_in_the_paper():
    env, rng, paid = gym.make(GRID, height=5, width=7), np.random.default_rng(0), set()
    planes, _ = env.reset(seed=0)
    for action in rng.integers(4, size=500):
        ahead, expected = tuple(where(planes[AGENT]) + MOVES[action]), planes.copy()
        if not planes[WALL][ahead]:
            expected[AGENT], expected[AGENT][ahead] = 0, 1
        after, reward, terminated, truncated, info = env.step(action)
        assert_same((after, terminated, info), (expected, bool(planes[GOAL][ahead]), {}))
        assert reward == (0.01 if terminated else -0.02 if planes[WALL][ahead] else -0.01)
        paid.add(reward)
        planes = env.reset()[0] if terminated or truncated else after
    assert len(paid) == 3


@BOTH
def test_nothing_happens_after_the_goal(env_id):
    env = gym.make(env_id)
    env.reset(seed=0)
    demonstrator = env.unwrapped.demonstrator()
    while not (last := env.step(demonstrator()))[2]:
        assert not last[3]
    for action in (0, 1, 2, 3, demonstrator()):
        assert_same(env.step(action), (last[0], 0.0, True, False, {}))


@pytest.mark.smoke
def test_the_demonstrator_takes_the_shortest_way_through_a_maze():
    options = {"height": 21, "width": 15}
    mazes, _ = gym.make_vec(GRID, 40, **options).reset(seed=0)
    shortest = np.array([distances(each[WALL] == 0, where(each[GOAL]))[where(each[AGENT])] for each in mazes])
    returns, wins = demonstrated(GRID, 40, **options)
    assert wins.all()
    assert returns == pytest.approx(0.01 - 0.01 * (shortest - 1))


@pytest.mark.parametrize("variant", [None, 0, 1, 2**80])
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GRID, {}),
        (GRID, {"height": 51, "width": 51, "max_episode_steps": 1_020}),
        (ROOMS, {}),
        (ROOMS, {"interior": "empty", "rooms": 1}),
        (ROOMS, {"interior": "maze"}),
        (ROOMS, {"rooms": 8, "obstacles": 16, "max_episode_steps": 980}),
    ],
)
def test_the_demonstrator_always_reaches_the_goal(env_id, options, variant):
    assert demonstrated(env_id, variant=variant, **options)[1].all()


def test_the_demonstrator_of_rooms_acts_on_what_is_in_view():
    """In small worlds, the same view comes up with other rooms behind it, and after other pasts."""
    envs = gym.make_vec(ROOMS, 300, rooms=2, room_size=5, interior="empty")
    observations, _ = envs.reset(seed=0)
    demonstrator, chosen, rng = envs.unwrapped.demonstrator(), {}, np.random.default_rng(0)
    for _ in range(60):
        actions = demonstrator()
        for chart, room, action in zip(observations["map"], observations["room"], actions, strict=True):
            assert chosen.setdefault(chart.tobytes() + room.tobytes(), action) == action
        observations, *_ = envs.step(np.where(rng.random(300) < 0.5, actions, rng.integers(4, size=300)))
    assert len(chosen) < 300 * 60 / 3


@BOTH
def test_a_demonstrator_can_join_at_any_time_and_is_the_same_in_both_forms(env_id):
    env, envs = gym.make(env_id, variant=4), gym.make_vec(env_id, 3, variant=4)
    env.reset(seed=2)
    envs.reset(seed=0)
    demonstrator, episodes = envs.unwrapped.demonstrator(), 0
    for _ in range(100):
        actions, action = demonstrator(), env.unwrapped.demonstrator()()
        assert action in env.action_space
        assert action == actions[2]
        observation, _, terminated, *_ = env.step(action)
        assert_same(row_of(envs.step(actions)[0], 2), observation)
        if terminated:
            episodes += 1
            env.reset()
            envs.step(demonstrator())
    assert episodes >= 3


@BOTH
def test_a_variant_without_strength_changes_nothing(env_id):
    results = []
    for options in ({}, {"variant": 5, "strengths": NO_CHANGE}):
        env = gym.make(env_id, render_mode="rgb_array", **options)
        results.append([env.reset(seed=0), *sampled_steps(env), env.render()])
        assert env.unwrapped.changes() == {}
    assert_same(*results)


@pytest.mark.parametrize("variant", range(8))
def test_textures_change_the_planes_as_is_told_and_the_colours(variant):
    strengths = NO_CHANGE | {"textures": 1}
    plain = gym.make(ROOMS, render_mode="rgb_array")
    varied = gym.make(ROOMS, render_mode="rgb_array", variant=variant, strengths=strengths)
    (before, _), (after, _) = plain.reset(seed=0), varied.reset(seed=0)
    changes = varied.unwrapped.changes()
    assert changes.keys() == {"map planes", "room planes"}
    assert after in varied.observation_space
    for view in ("map", "room"):
        was, now = changes[f"{view} planes"]
        planes = dict(zip(was, before[view], strict=True)) | {"free": 1 - before[view][WALL]}
        assert all(one != other for one, other in zip(was, now, strict=True))
        assert_same(after[view], np.stack([planes[name] for name in now]))
    assert (plain.render() != varied.render()).any(axis=-1).mean() > 0.9


@pytest.mark.parametrize(("strength", "moved"), [(0.1, 2), (0.75, 3), (1, 4)])
def test_actions_trade_directions_as_is_told(strength, moved):
    plain = gym.make(GRID)
    varied = gym.make(GRID, variant=3, strengths=NO_CHANGE | {"actions": strength})
    was, now = varied.unwrapped.changes()["actions"]
    assert was == ("up", "down", "left", "right")
    assert sum(one != other for one, other in zip(was, now, strict=True)) == moved
    assert_same(varied.reset(seed=0), plain.reset(seed=0))
    for action in np.random.default_rng(0).integers(4, size=40):
        assert_same(varied.step(action), plain.step(was.index(now[action])))


@pytest.mark.parametrize("strength", [0.5, 1])
def test_moves_slip_as_often_as_is_told(strength):
    options = {"rooms": 1, "room_size": 11, "interior": "empty"}
    envs = gym.make_vec(ROOMS, 40_000, variant=1, strengths=NO_CHANGE | {"dynamics": strength}, **options)
    _, slip = envs.unwrapped.changes()["slip"]
    assert 0.05 * strength <= slip <= 0.15 * strength
    before = np.argwhere(envs.reset(seed=0)[0]["room"][:, AGENT])[:, 1:]
    after = np.argwhere(envs.step(np.zeros(40_000, int))[0]["room"][:, AGENT])[:, 1:]
    moves = (after - before)[((before > 1) & (before < 9)).all(axis=1)]
    shares = [(moves == move).all(axis=1).mean() for move in MOVES]
    assert shares == pytest.approx([1 - 0.75 * slip, *[slip / 4] * 3], abs=0.008)  # four deviations


def plain_solver(mazes):
    """Perfect in the unchanged world."""
    actions = []
    for planes in mazes:
        if planes[AGENT].sum() != 1 or planes[GOAL].sum() != 1:
            actions.append(0)
            continue
        found = distances(planes[WALL] == 0, where(planes[GOAL])).astype(np.uint16)
        actions.append(np.argmin([found[tuple(where(planes[AGENT]) + move)] for move in MOVES]))
    return np.array(actions)


@pytest.mark.parametrize("kind", ["textures", "actions"])
def test_a_solver_of_the_plain_world_fails_in_variants(kind):
    def wins(**options):
        return returns_and_wins(gym.make_vec(GRID, 12, max_episode_steps=24, **options), plain_solver)[
            1
        ].mean()

    assert wins() == 1
    assert np.mean([wins(variant=variant, strengths=NO_CHANGE | {kind: 1}) for variant in range(3)]) < 0.2


@BOTH
@pytest.mark.parametrize(("strengths", "most"), [({}, 0.1), (NO_CHANGE | {"dynamics": 1}, 0.7)])
def test_so_does_a_recording_of_its_actions(env_id, strengths, most):
    plain, varied = gym.make_vec(env_id, 200), gym.make_vec(env_id, 200, variant=0, strengths=strengths)
    demonstrator, wins, playing = plain.unwrapped.demonstrator(), [], np.ones(200, bool)
    plain.reset(seed=0)
    varied.reset(seed=0)
    while playing.any():
        actions = demonstrator()
        wins.append(varied.step(actions)[2] & playing)
        playing &= ~plain.step(actions)[2]
    assert np.any(wins, axis=0).mean() < most
