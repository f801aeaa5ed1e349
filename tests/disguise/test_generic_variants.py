"""Generic variants of any environment."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space, iterate
from hypothesis import given, settings
from hypothesis import strategies as st

import orebench
from orebench.disguise import Variator

NUMBERS = Box(-1, 1, (3,))
INT64 = np.iinfo(np.int64)
EXACT_LEAVES = [
    Discrete(2),
    Discrete(7, start=-3),
    Discrete(200, dtype=np.uint8),
    Discrete(10**12),
    MultiDiscrete([[3, 3], [2, 5]], start=[[0, 0], [1, -2]]),
    MultiBinary(1),
    MultiBinary([2, 3]),
    Box(-2, 2, ()),
    Box(-1, 1, (2, 2), np.float64),
    Box(-np.inf, np.inf, (3,)),
    Box(0, np.inf, (1,)),
    Box(3, 250, (2,), np.uint8),
    Box(0, 1, (2,), np.bool),
    Box(5, 2**40, (1,), np.uint64),
    Box(INT64.min + 1, INT64.max - 1, (2,), np.int64),
]
SPACES = st.recursive(
    st.sampled_from(EXACT_LEAVES),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3).map(Tuple)
        | st.dictionaries(st.sampled_from("abc"), inner, min_size=1).map(Dict)
    ),
    max_leaves=5,
)


class Canvas(gym.Env):
    """Shows noise, and the action that it was given."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012
    render_mode = "rgb_array"

    def __init__(self):
        self.observation_space = Dict(image=Box(0, 255, (6, 8, 3), np.uint8), last=Discrete(5), note=Text(4))
        self.action_space = Discrete(5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.step(0)[0], {}

    def step(self, action):
        self.image = self.np_random.integers(0, 256, (6, 8, 3), np.uint8)
        return (
            {"image": self.image, "last": action, "note": "ok"},
            float(action),
            bool(action == 4),
            False,
            {},
        )

    def render(self):
        return self.image


@settings(max_examples=60, derandomize=True, deadline=None)
@given(SPACES, st.integers(0, 2**80), st.sampled_from([0.01, 0.5, 1.0]))
def test_actions_change_within_their_space_and_come_back(space, variant, strength):
    variator = Variator(NUMBERS, space, variant, {"actions": strength})
    batches = batch_space(space, 1)
    space.seed(0)
    controls = [space.sample() for _ in range(8)]
    effects = [variator.effect_of(control) for control in controls]
    assert all(effect in space for effect in effects)
    assert data_equivalence([variator.control_for(effect) for effect in effects], controls, exact=True)
    assert strength < 1 or not data_equivalence(effects, controls, exact=True)
    batches.seed(0)
    batch = batches.sample()
    (control,), (effect,) = iterate(batches, batch), iterate(batches, variator.effect_of(batch))
    np.testing.assert_equal(effect, variator.effect_of(control))


@pytest.mark.parametrize("strength", [0.01, 1.0])
def test_every_effect_keeps_exactly_one_control(strength):
    every = np.array(list(itertools.product(range(3), range(3), range(2), range(2), range(1))))
    space, seen = MultiDiscrete([3, 3, 2, 2, 1]), set()
    for variant in range(20):
        effects = Variator(NUMBERS, space, variant, {"actions": strength}).effect_of(every)
        assert sorted(effects.tolist()) == every.tolist() != effects.tolist()
        seen.add(effects.tobytes())
    assert len(seen) > 3


def test_uneven_bounds_come_back_to_within_rounding():
    space = Box(
        np.array([0.1, 0.1, -7, 3, -np.inf]), np.array([0.7, 0.7, 1e-3, 3, 5]), dtype=np.float64, seed=0
    )
    controls = np.array([space.high, *(space.sample() for _ in range(50))])
    for variant in range(8):
        variator = Variator(NUMBERS, space, variant)
        effects = variator.effect_of(controls)
        assert all(effect in space for effect in effects)
        np.testing.assert_allclose(variator.control_for(effects), controls, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    "shape", [(16, 16), (16, 16, 1), (16, 16, 3), (3, 16, 16), (4, 16, 16), (2, 16, 16, 3)]
)
@pytest.mark.parametrize("strength", [0.1, 1.0])
def test_images_change_and_lose_nothing(shape, strength):
    space = Box(0, 255, shape, np.uint8, seed=0)
    images = np.array([space.sample(), np.zeros(shape, np.uint8), np.full(shape, 255, np.uint8)])
    for variant in range(10):
        variator = Variator(space, Discrete(2), variant, {"textures": strength})
        varied = variator.vary_observation(images)
        assert (varied != images).mean() > 0.6
        assert np.array_equal(variator.plain_observation(varied), images)
        assert np.array_equal(variator.vary_observation(images[0]), varied[0])
        assert np.abs(varied[1].astype(int) - varied[2]).min() >= 225


def test_channels_first_and_last_get_the_same_colours():
    image = Box(0, 255, (5, 6, 3), np.uint8, seed=0).sample()
    last = Variator(Box(0, 255, (5, 6, 3), np.uint8), Discrete(2), 4).vary_observation(image)
    first = Variator(Box(0, 255, (3, 5, 6), np.uint8), Discrete(2), 4).vary_observation(
        image.transpose(2, 0, 1)
    )
    assert np.array_equal(first, last.transpose(2, 0, 1))


def test_other_fields_are_untouched():
    space = Tuple(
        [Box(0, 255, (128,), np.uint8), Box(0, 1, (3, 9, 9), np.uint8), Box(0, 255, (9, 9, 3)), Text(3)]
    )
    variator = Variator(space, Dict(say=Text(3), move=Discrete(2)), 1)
    observation = space.sample()
    assert variator.changed == ("actions",)
    assert variator.vary_observation(observation) is observation
    assert variator.effect_of({"say": "hi", "move": 0}) == {"say": "hi", "move": 1}


def test_a_plain_policy_plays_the_same_episode_through_its_controls():
    plain, varied = gym.make("Pendulum-v1"), orebench.vary(gym.make("Pendulum-v1"), 3)
    assert np.array_equal(plain.reset(seed=0)[0], varied.reset(seed=0)[0])
    plain.action_space.seed(0)
    for _ in range(20):
        action = plain.action_space.sample()
        assert data_equivalence(plain.step(action), varied.step(varied.control_for(action)), exact=True)
    assert not np.array_equal(plain.step(action)[0], varied.step(action)[0])
    again = gym.make(varied.spec)
    assert again.effect_of(action) == varied.effect_of(action)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_varied_batch_equals_a_batch_of_varied_environments(mode):
    outside = orebench.vary(SyncVectorEnv([Canvas] * 3, autoreset_mode=mode), 9)
    inside = SyncVectorEnv([lambda: orebench.vary(Canvas(), 9)] * 3, autoreset_mode=mode)
    assert data_equivalence(outside.reset(seed=1), inside.reset(seed=1), exact=True)
    for actions in np.random.default_rng(0).integers(0, 5, (20, 3)):
        stepped = outside.step(actions)
        assert data_equivalence(stepped, inside.step(actions), exact=True)
        assert np.array_equal(outside.render(), stepped[0]["image"])
        assert not np.array_equal(outside.render(), outside.env.render())


@pytest.mark.parametrize(
    ("variant", "strengths"), [(None, None), (5, {"actions": 0, "textures": 0, "dynamics": 0})]
)
def test_no_variant_or_no_strength_changes_nothing(variant, strengths):
    plain, varied = Canvas(), orebench.vary(Canvas(), variant, strengths)
    assert data_equivalence(plain.reset(seed=0), varied.reset(seed=0), exact=True)
    assert data_equivalence(plain.step(2), varied.step(2), exact=True)
    assert np.array_equal(plain.render(), varied.render())


@pytest.mark.parametrize(
    ("actions", "variant", "strengths", "message"),
    [
        (Discrete(2), -1, None, "whole number"),
        (Discrete(2), 1, {"dynamics": 0.5}, "cannot change dynamics"),
        (Discrete(2), 1, {"actions": 0}, "strength of actions is 0, and the observations hold no image"),
        (Discrete(1), 1, None, "would change nothing"),
        (Text(3), 1, None, "would change nothing"),
    ],
)
def test_a_variant_that_cannot_be_made_is_refused(actions, variant, strengths, message):
    with pytest.raises(ValueError, match=message):
        Variator(NUMBERS, actions, variant, strengths)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"move": 3, "aim": [0, 0]}, "action/move holds a value outside"),
        ({"move": -1, "aim": [0, 0]}, "action/move holds a value outside"),
        ({"move": 0.5, "aim": [0, 0]}, "action/move holds a value outside"),
        ({"move": 0, "aim": [0]}, r"action/aim must hold numbers in the shape \(2,\)"),
        ({"move": 0}, "action/aim is missing"),
    ],
)
def test_a_bad_action_names_its_field(action, message):
    with pytest.raises(ValueError, match=message):
        Variator(NUMBERS, Dict(move=Discrete(3), aim=Box(-1, 1, (2,))), 0).effect_of(action)
