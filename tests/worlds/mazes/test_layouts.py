"""Every maze and every set of rooms meets the paper's conditions."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from .reading import AGENT, GOAL, GRID, MOVES, ROOMS, WALL, is_connected, painted, where

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**64 - 100)
SIDES = st.integers(2, 20).map(lambda cells: 2 * cells + 1)


def assert_is_a_maze(walls):
    free = walls == 0
    assert not free[[0, -1]].any()
    assert not free[:, [0, -1]].any()
    assert not free[::2, ::2].any()
    assert free[1::2, 1::2].all()
    assert is_connected(free)
    links = (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum()
    assert links == free.sum() - 1, "a connected graph with more links has a cycle"


def assert_agent_and_goal_are_free_and_apart(planes):
    agent, goal = where(planes[AGENT]), where(planes[GOAL])
    assert agent != goal
    assert planes[WALL][agent] == planes[WALL][goal] == 0


def counts_of(samples):
    return np.unique(np.packbits(samples.reshape(len(samples), -1), axis=1), axis=0, return_counts=True)[1]


@pytest.mark.parametrize(("height", "width", "mazes"), [(7, 7, 192), (5, 9, 56), (5, 5, 4)])
def test_all_mazes_are_equally_likely(height, width, mazes):
    envs = gym.make_vec(GRID, 200 * mazes, height=height, width=width)
    for seed in (0, None):  # from seeds that count up, and from the episodes that follow those
        counts = counts_of(envs.reset(seed=seed)[0][:, WALL])
        assert len(counts) == mazes
        assert stats.chisquare(counts).pvalue > 0.001


def test_so_are_all_starts_and_goals():
    counts = counts_of(gym.make_vec(GRID, 20_000, height=5, width=5).reset(seed=0)[0])
    assert len(counts) == 4 * 7 * 6
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.smoke
@seeded
@given(SIDES, SIDES, seeds)
def test_a_grid_maze_is_a_tree_inside_walls(height, width, seed):
    for planes in gym.make_vec(GRID, 4, height=height, width=width).reset(seed=seed)[0]:
        assert_is_a_maze(planes[WALL])
        assert_agent_and_goal_are_free_and_apart(planes)


@pytest.mark.parametrize(("height", "width"), [(501, 501), (5, 2_001), (2_001, 5)])
def test_so_is_a_large_one(height, width):
    planes, _ = gym.make(GRID, height=height, width=width).reset(seed=0)
    assert_is_a_maze(planes[WALL])
    assert_agent_and_goal_are_free_and_apart(planes)


@st.composite
def room_options(draw):
    """At most 41 tiles across, as the marks in a picture of more are larger than a tile."""
    size = 2 * draw(st.integers(2, 6)) + 1
    options = {
        "rooms": draw(st.integers(1, 40 // (size - 1))),
        "room_size": size,
        "interior": draw(st.sampled_from(["empty", "obstacles", "obstacles", "maze"])),
    }
    if options["interior"] == "obstacles":
        most = (size - 3) ** 2
        options["obstacles"] = draw(st.integers(0, most) | st.just(most))
    return options


def make_with_overview(options):
    """An environment, and a function that gives its whole layout at one pixel a tile."""
    tiles = options["rooms"] * (options["room_size"] - 1) + 1
    env = gym.make(ROOMS, render_mode="rgb_array", render_size=max(5 * tiles, 48), **options)

    def overview():
        image = env.render()
        middles = (2 * np.arange(tiles) + 1) * len(image) // (2 * tiles)
        return image[np.ix_(middles, middles)]

    return env, overview


def room_of(whole, place, size):
    y, x = np.multiply(place, size - 1)
    return whole[y : y + size, x : x + size]


@seeded
@given(room_options(), seeds)
def test_rooms_hang_together_and_hold_what_was_asked(options, seed):
    env, overview = make_with_overview(options)
    observation, _ = env.reset(seed=seed)
    present, whole = observation["map"][WALL] == 0, overview()
    free = ~painted(whole, "wall") & ~painted(whole, "paper")
    assert is_connected(present)
    assert (~present).sum() <= present.size // 3
    assert is_connected(free)
    assert present[where(observation["map"][AGENT])]
    assert present[where(observation["map"][GOAL])]
    assert where(painted(whole, "agent")) != where(painted(whole, "goal"))
    for place in np.argwhere(~present):
        assert not room_of(free, place, options["room_size"]).any()
    for place in np.argwhere(present):
        room = room_of(free, place, options["room_size"])
        neighbours = [np.pad(present, 1)[tuple(place + 1 + move)] for move in MOVES]
        assert [wall.sum() for wall in (room[0], room[-1], room[:, 0], room[:, -1])] == neighbours
        assert is_connected(room)
        floor = room[1:-1, 1:-1]
        assert is_connected(floor)
        if options["interior"] == "maze":
            assert_is_a_maze(~np.pad(floor, 1))
        else:
            assert (~floor).sum() <= options.get("obstacles", 0)


@seeded
@given(room_options(), seeds)
def test_a_walk_through_the_rooms_is_a_walk_on_the_whole_layout(options, seed):
    env, overview = make_with_overview(options)
    observation, _ = env.reset(seed=seed)
    whole, size = overview(), options["room_size"]
    walls, goal = painted(whole, "wall"), painted(whole, "goal")
    position, room = np.array(where(painted(whole, "agent"))), where(observation["map"][AGENT])
    demonstrator, rng = env.unwrapped.demonstrator(), np.random.default_rng(seed)
    for _ in range(60):
        action = demonstrator() if rng.random() < 0.5 else rng.integers(4)
        observation, reward, terminated, *_ = env.step(action)
        if not (bumped := walls[tuple(position + MOVES[action])]):
            position += MOVES[action]
            room = tuple((position + MOVES[action] / 2) // (size - 1))  # a corridor is the room ahead
        assert terminated == goal[tuple(position)]
        assert reward == (0.01 if terminated else -0.02 if bumped else -0.01)
        assert where(observation["map"][AGENT]) == room
        room = where(observation["map"][AGENT])
        assert where(observation["room"][AGENT]) == tuple(position - np.multiply(room, size - 1))
        assert np.array_equal(observation["room"][WALL], room_of(walls, room, size))
        assert np.array_equal(observation["room"][GOAL], room_of(goal, room, size))
        if terminated:
            break


@pytest.mark.parametrize(("size", "obstacles"), [(7, None), (7, 8), (21, 100)])
def test_a_room_with_space_gets_all_its_obstacles(size, obstacles):
    rooms = gym.make_vec(ROOMS, 500, rooms=2, room_size=size, obstacles=obstacles).reset(seed=0)[0]["room"]
    assert set(rooms[:, WALL, 1:-1, 1:-1].sum(axis=(1, 2)).tolist()) == {obstacles or 3}


def test_obstacles_take_every_arrangement_that_cuts_nothing_off():
    options = {"rooms": 1, "room_size": 5, "obstacles": 4}
    floors = gym.make_vec(ROOMS, 5_000, **options).reset(seed=0)[0]["room"][:, WALL, 1:-1, 1:-1]
    every = (np.array([bits >> tile & 1 for tile in range(9)], np.uint8) for bits in range(2**9))
    allowed = {each.tobytes() for each in every if each.sum() == 4 and is_connected(each.reshape(3, 3) == 0)}
    assert {floor.tobytes() for floor in floors if floor.sum() == 4} == allowed


def test_from_none_to_a_third_of_the_rooms_are_missing():
    missing = gym.make_vec(ROOMS, 1_000).reset(seed=0)[0]["map"][:, WALL]
    assert set(missing.sum(axis=(1, 2)).tolist()) == {0, 1, 2, 3}
    assert missing.any(axis=0).all()
