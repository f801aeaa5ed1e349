"""The obfuscator's conditions, on the spaces of the bundled domains and of well-known outside ones."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector.utils import batch_space

import orebench
from orebench.demos.spaces import Layout
from orebench.disguise import Obfuscator, TooWideError


def spaces_of(name, **options):
    env = gym.make(name, **options)
    return env.observation_space, env.action_space


def unbounded(*shape):
    return gs.Box(-np.inf, np.inf, shape, np.float64)


DOMAINS = {
    "GridMaze": lambda: spaces_of("orebench/GridMaze-v0"),
    "smallest GridMaze": lambda: spaces_of("orebench/GridMaze-v0", height=5, width=5),
    "MazeRooms": lambda: spaces_of("orebench/MazeRooms-v0"),
    "CartPole": lambda: spaces_of("orebench/CartPole-v0"),
    "Enduro": lambda: (gs.Box(0, 255, (4, 105, 80), np.uint8), gs.Discrete(9)),
    "Pendulum": lambda: spaces_of("Pendulum-v1"),
    "MiniGrid": lambda: (
        gs.Dict(image=gs.Box(0, 255, (7, 7, 3), np.uint8), way=gs.Discrete(4)),
        gs.Discrete(7),
    ),
    "DeepMind Control": lambda: (
        gs.Dict(height=unbounded(), orientations=unbounded(14), velocity=unbounded(9)),
        gs.Box(-1, 1, (6,), np.float64),
    ),
}


def samples(space, count):
    batch = batch_space(space, count)
    batch.seed(0)
    return batch.sample()


@pytest.mark.parametrize("domain", DOMAINS)
def test_round_trips_stay_in_the_cube(domain):
    observations, actions = DOMAINS[domain]()
    o = Obfuscator(observations, actions, 2020)
    inexact = {placement.field for placement in o.describe() if not placement.exact}
    assert bool(inexact) == (domain == "Enduro")
    for space, encode, decode, skipped in (
        (observations, o.encode_observation, o.decode_observation, inexact),
        (actions, o.encode_action, o.decode_action, ()),
    ):
        values, layout = samples(space, 100), Layout(space)
        encoded = encode(values)
        assert np.abs(encoded["vector"]).max() <= 1
        assert data_equivalence(
            encode(layout.map(lambda x: x[7], values)), {k: v[7] for k, v in encoded.items()}, True
        )
        for leaf, before, after in zip(
            layout.leaves, *map(layout.flatten, (values, decode(encoded))), strict=True
        ):
            if leaf.name not in skipped:
                # An unbounded field counts as spanning what it was seen to.
                assert np.mean(((after * 1.0 - before) * 2 / np.ptp(before)) ** 2) <= 1e-12


@pytest.mark.parametrize("domain", DOMAINS)
def test_uniform_vectors_explore_and_a_no_op_stays_one(domain):
    observations, actions = DOMAINS[domain]()
    for key in range(10):
        o = Obfuscator(observations, actions, key)
        decoded = o.decode_action({"vector": np.random.default_rng(key).uniform(-1, 1, (2000, 64))})
        assert decoded in batch_space(actions, 2000)
        if isinstance(actions, gs.Discrete):
            assert np.bincount(decoded, minlength=actions.n).min() > 0.5 * 2000 / actions.n
        else:
            assert np.histogram(decoded[:, 0], 8, (actions.low[0], actions.high[0]))[0].min() > 0.4 * 2000 / 8
        assert not o.decode_action(o.encode_action(np.zeros(actions.shape))).any()


@pytest.mark.parametrize("domain", ["GridMaze", "CartPole", "Enduro"])
def test_another_key_does_no_better_than_chance(domain):
    observations, actions = DOMAINS[domain]()
    intended = np.arange(actions.n)
    vectors = Obfuscator(observations, actions, 2020).encode_action(intended)
    hits = [
        np.mean(Obfuscator(actions, actions, key).decode_action(vectors) == intended) for key in range(100)
    ]
    assert np.mean(hits) < 1 / actions.n + 3 * np.std(hits) / 10


def test_a_maze_shows_whole_or_is_refused():
    envs = orebench.obfuscate(gym.make_vec("orebench/GridMaze-v0", 4, height=63, width=63), 1)
    pov = envs.reset(seed=0)[0]["pov"]
    assert (pov[..., 1:] == 255).sum((1, 2)).tolist() == [[1, 1]] * 4
    with pytest.raises(TooWideError, match="could hide a cell"):
        orebench.obfuscate(gym.make("orebench/GridMaze-v0", height=65, width=21), 1)
