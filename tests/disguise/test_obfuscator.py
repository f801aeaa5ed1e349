import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector.utils import batch_space
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.demos.spaces import Layout
from orebench.disguise import Obfuscator

KEYS = [0, 2020, 2**256 - 1]


def samples(space, count, seed=0):
    """Uniform values, with the lowest and highest first. Images are black, to save time."""
    rng, layout, leaves = np.random.default_rng(seed), Layout(space), []
    for leaf in layout.leaves:
        shape, box = (count, *leaf.shape), batch_space(leaf.space, 1)
        low, high = (box.low, box.high) if isinstance(box, gs.Box) else (box.start, box.start + box.nvec - 1)
        if leaf.name == "pov":
            leaves.append(np.broadcast_to(np.uint8(0), shape))
            continue
        real = leaf.dtype.kind == "f"
        values = rng.uniform(low, high, shape) if real else rng.integers(low, high, shape, leaf.dtype, True)
        values[:1], values[1:2] = low, high
        leaves.append(values.astype(leaf.dtype))
    return layout.unflatten(leaves)


def round_trip_error(space, values, encode, decode):
    """The worst field's mean squared error on a scale of [-1, 1]. Fails unless integers are exact."""
    encoded, layout, worst = encode(values), Layout(space), 0.0
    assert encoded["vector"].dtype == np.float32
    assert np.abs(encoded["vector"]).max() <= 1
    pairs = zip(layout.leaves, layout.flatten(values), layout.flatten(decode(encoded)), strict=True)
    for leaf, before, after in pairs:
        assert (after.dtype, after.shape) == (leaf.dtype, before.shape)
        if leaf.dtype.kind == "f":
            half = np.maximum((leaf.space.high.astype(float) - leaf.space.low) / 2, 1e-300)
            worst = max(worst, np.mean(((after.astype(float) - before) / half) ** 2))
        else:
            assert after is before or np.array_equal(after, before)
    return worst


@pytest.mark.smoke
@pytest.mark.parametrize("key", KEYS)
def test_round_trips(plain_spaces, key):
    observations, actions = plain_spaces
    o = pickle.loads(pickle.dumps(Obfuscator(*plain_spaces, key)))
    values = samples(observations, 20_000), samples(actions, 20_000)
    assert round_trip_error(observations, values[0], o.encode_observation, o.decode_observation) <= 1e-12
    assert round_trip_error(actions, values[1], o.encode_action, o.decode_action) <= 1e-12


def float_box(low, width, shape, dtype):
    return gs.Box(dtype(low), dtype(low + width), shape, dtype)


SHAPES = st.sampled_from([(), (1,), (3,), (2, 2)])
LEAVES = st.one_of(
    st.builds(gs.Discrete, st.integers(1, 12) | st.integers(1, 10**6), start=st.integers(-5, 5)),
    st.builds(gs.MultiDiscrete, st.lists(st.integers(1, 40), min_size=1, max_size=3)),
    st.builds(gs.MultiBinary, st.sampled_from([1, 4, (2, 2)])),
    st.builds(
        float_box,
        st.sampled_from([0, -1e-9, -1, 3, -180, 1e4, -1e9]),
        st.sampled_from([0, 2e-9, 1, 360, 2e9]),
        SHAPES,
        st.sampled_from([np.float32, np.float64]),
    ).filter(lambda box: (box.low == box.high).all() or (box.high - box.low > 1e-3 * abs(box.low)).all()),
    st.builds(
        lambda ends, shape: gs.Box(min(ends), max(ends), shape, np.int64),
        st.tuples(*[st.integers(-5000, 5000) | st.integers(-(2**63), 2**63 - 1)] * 2),
        SHAPES,
    ),
    st.sampled_from(
        [
            gs.Box(0, 255, (2,), np.uint8),
            gs.Box(0, 1, (2,), np.bool),
            gs.Box(-128, 127, (), np.int8),
            gs.Box(0, 2**64 - 1, (1,), np.uint64),
        ]
    ),
)
SPACES = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(gs.Tuple, st.lists(inner, min_size=1, max_size=3))
        | st.builds(gs.Dict, st.dictionaries(st.sampled_from("abc"), inner, min_size=1))
    ),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(SPACES, st.integers(0, 2**256), st.sampled_from([255, 256]))
def test_any_bounded_space(space, key, size):
    o, values, layout = Obfuscator(space, space, key, size=size), samples(space, 70), Layout(space)
    assert round_trip_error(space, values, o.encode_observation, o.decode_observation) <= 1e-12
    assert round_trip_error(space, values, o.encode_action, o.decode_action) <= 1e-12
    single = layout.map(lambda leaf: leaf[5], values)
    assert np.array_equal(o.encode_action(single)["vector"], o.encode_action(values)["vector"][5])
    for vector in np.random.default_rng(0).uniform(-1, 1, (5, size)):
        assert o.decode_action({"vector": vector}) in space


def test_unbounded_observations_stay_in_the_cube():
    space = gs.Box(np.float32([-np.inf, 0, np.finfo("f4").min]), np.float32([np.inf, np.inf, 1]))
    o = Obfuscator(space, gs.Discrete(2), 3)
    values = np.float32([[0, 0, 0], [0.01, 2, -3], [-50, 1e3, 0.5], [-np.inf, np.inf, -1e38]])
    encoded = o.encode_observation(values)
    assert np.abs(encoded["vector"]).max() <= 1
    assert encoded["pov"].shape == (4, 64, 64, 3)
    assert not encoded["pov"].any()
    np.testing.assert_allclose(o.decode_observation(encoded)[:3], values[:3], rtol=1e-4, atol=1e-6)


def test_an_encoded_no_op_never_drifts(plain_spaces):
    for key in range(100):
        o = Obfuscator(*plain_spaces, key)
        action = o.decode_action(o.encode_action({}))
        assert action in plain_spaces[1]
        assert not any(np.any(value) for value in action.values())
        still = samples(plain_spaces[1], 50, key) | {"camera": np.zeros((50, 2))}
        assert not o.decode_action(o.encode_action(still))["camera"].any()


@pytest.mark.parametrize("key", KEYS)
def test_the_whole_cube_is_valid_and_uniform_vectors_explore(plain_spaces, key):
    o, actions = Obfuscator(*plain_spaces, key), plain_spaces[1]
    uniform = np.random.default_rng(0).uniform(-1, 1, (5000, 64))
    for vectors in np.sign(uniform), uniform * 1e-3, uniform:
        decoded = o.decode_action({"vector": vectors})
        assert decoded in batch_space(actions, len(vectors))
    for name, space in actions.items():
        if name != "camera":
            assert np.bincount(decoded[name], minlength=space.n).min() > 0.6 * len(uniform) / space.n
    for axis in decoded["camera"].T:
        assert np.histogram(axis, 12, (-180, 180))[0].min() > 0.5 * len(uniform) / 12


def test_vectors_are_clipped_and_left_unchanged(plain_spaces):
    o = Obfuscator(*plain_spaces, 1)
    wild = np.random.default_rng(0).normal(0, 3, (9, 64))
    wild[0, :2] = np.inf, -np.inf
    wild.flags.writeable = False
    assert data_equivalence(
        o.decode_action({"vector": wild}), o.decode_action({"vector": wild.clip(-1, 1)}), True
    )


def test_equal_inputs_give_equal_bits_in_any_batch(plain_spaces):
    o, layout = Obfuscator(*plain_spaces, 5), Layout(plain_spaces[1])
    actions = samples(plain_spaces[1], 200)
    whole = o.encode_action(actions)["vector"]
    camera = o.decode_action({"vector": whole * 3})["camera"]
    for rows in [7, slice(0, 0), slice(3, 4), slice(1, 8), slice(60, 190), np.arange(12).reshape(3, 4)]:
        assert (
            o.encode_action(layout.map(lambda leaf, rows=rows: leaf[rows], actions))["vector"].tobytes()
            == whole[rows].tobytes()
        )
        assert o.decode_action({"vector": whole[rows] * 3})["camera"].tobytes() == camera[rows].tobytes()


FINGERPRINT = """
import hashlib, numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from orebench.disguise import Obfuscator
space = Dict(a=Box(-180, 180, (2,), np.float64), b=Discrete(7), c=Box(0, 2304, (), np.int32))
o = Obfuscator(space, space, 2**200 + 1)
plain = o.decode_action({"vector": (np.arange(6400).reshape(100, 64) * 7919 % 2001 - 1000) / 1000})
parts = [*plain.values(), o.encode_action(plain)["vector"], o.encode_observation(plain)["vector"]]
print(hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:16])
"""


@pytest.mark.parametrize(
    "setting", [{}, {"NUMBA_CPU_NAME": "generic", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}]
)
def test_a_key_means_the_same_on_every_processor(setting):
    """If this fingerprint changes, every obfuscated dataset and trained model is invalid."""
    output = subprocess.check_output([sys.executable, "-c", FINGERPRINT], env=os.environ | setting, text=True)
    assert output.strip() == "74b857a791c44ef4"


@pytest.mark.parametrize("key", KEYS)
def test_one_more_item_is_visible_at_any_count(plain_spaces, key):
    o = Obfuscator(*plain_spaces, key)
    for others in np.zeros(2305, int), np.full(2305, 2304):
        observation = Layout(plain_spaces[0]).map(
            lambda leaf: leaf[:1].repeat(2305, 0), samples(plain_spaces[0], 2)
        )
        for item in observation["inventory"]:
            inventory = dict.fromkeys(observation["inventory"], others) | {item: np.arange(2305)}
            vectors = o.encode_observation(observation | {"inventory": inventory})["vector"]
            assert not np.isclose(vectors[1:], vectors[:-1]).all(axis=1).any()


def test_every_bit_of_the_key_counts():
    space = gs.Discrete(4)
    vectors = np.array([Obfuscator(space, space, 2**bit).encode_action(0)["vector"] for bit in range(257)])
    assert np.linalg.norm(vectors[:, None] - vectors, axis=-1)[~np.eye(257, dtype=bool)].min() > 0.5


def test_tasks_of_a_family_share_their_vectors(plain_spaces):
    observations, actions = plain_spaces
    own_actions = gs.Dict(attack=actions["attack"], camera=actions["camera"], place=gs.Discrete(2))
    small = Obfuscator(gs.Dict(pov=observations["pov"]), own_actions, 9, family_spaces=plain_spaces)
    full = Obfuscator(*plain_spaces, 9)
    action = {"attack": 1, "camera": [2.0, -3.0], "place": 1}
    assert data_equivalence(small.encode_action(action), full.encode_action(action), True)
    decoded = small.decode_action(full.encode_action({"attack": 1, "craft": "thing2", "place": "thing5"}))
    assert (decoded.keys(), decoded["attack"], decoded["place"]) == (own_actions.keys(), 1, 0)
    pov = np.zeros((3, 64, 64, 3), np.uint8)
    encoded = small.encode_observation({"pov": pov})
    assert encoded["pov"] is pov
    assert not any(leaf.any() for leaf in Layout(observations).flatten(full.decode_observation(encoded)))
    with pytest.raises(ValueError, match=r"'place' is Discrete.* in its family"):
        Obfuscator(observations, gs.Dict(place=gs.Discrete(8)), 9, family_spaces=plain_spaces)


def test_names_stand_for_their_indices(plain_spaces):
    o = Obfuscator(*plain_spaces, 2)
    by_name, by_index = o.encode_action({"craft": ["thing3", "none"]}), o.encode_action({"craft": [3, 0]})
    assert data_equivalence(by_name, by_index, True)


def test_fields_choose_what_is_observed(plain_spaces):
    space = gs.Dict(plain_spaces[0].spaces | {"chat": gs.Text(9)})
    o, observation = (
        Obfuscator(space, plain_spaces[1], 4, fields=["inventory/item3", "compass"]),
        space.sample(),
    )
    encoded = o.encode_observation(observation)
    decoded = o.decode_observation(encoded)
    assert not encoded["pov"].any()
    assert decoded.keys() == {"compass", "inventory"}
    assert decoded["inventory"] == {"item3": observation["inventory"]["item3"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": -1}, "key must be a whole number"),
        ({"key": "7"}, "key must be a whole number"),
        ({"size": 1}, "size must be a whole number"),
        ({"fields": ["speed"]}, "no observation field 'speed'"),
        ({"observation_space": gs.Dict(chat=gs.Text(4))}, "'chat' is a Text space"),
        ({"observation_space": gs.Dict(chat=gs.Text(4), x=gs.Discrete(2))}, r"'chat'.*fields=\['x'\]"),
        (
            {"observation_space": gs.Dict(depth=gs.Box(0, np.inf, (900, 900)))},
            "810000 of them for field 'depth'",
        ),
        ({"observation_space": gs.Dict(map=gs.Box(0, 1, (3, 65, 65), np.uint8))}, "'map'.*too large"),
        ({"observation_space": gs.Dict(joints=gs.Box(0, 1, (70,)))}, "70 of them for field 'joints'"),
        ({"action_space": gs.Dict(force=gs.Box(0, np.inf))}, "'force' has no bounds"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Obfuscator(
            **{"observation_space": gs.Discrete(2), "action_space": gs.Discrete(2), "key": 0} | options
        )


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("decode_action", {"vector": [[0] * 64, [np.nan] * 64]}, "row 1 holds NaN"),
        ("decode_action", {"vector": np.zeros(63)}, r"64 numbers, not shape \(63,\)"),
        ("decode_action", {"vector": "forward"}, "array of numbers"),
        ("decode_action", np.zeros(64), "dict with the key 'vector'"),
        ("encode_action", {"atack": 1}, "no field 'atack'"),
        ("encode_action", {"craft": "sword"}, "'craft' must be one of none, thing1.*not 'sword'"),
        ("encode_action", {"craft": 5}, "'craft' holds a value outside"),
        ("encode_action", {"jump": 0.5}, "'jump' holds a value outside"),
        ("encode_action", {"camera": [0, np.nan]}, "'camera' holds NaN"),
        ("encode_action", {"camera": [0, 0, 0]}, r"'camera' has shape \(3,\)"),
        ("encode_observation", {}, "'pov' is missing"),
    ],
)
def test_bad_values_are_named(plain_spaces, method, value, message):
    with pytest.raises(ValueError, match=message):
        getattr(Obfuscator(*plain_spaces, 0), method)(value)


def test_vectors_are_fresh_when_observations_repeat(plain_spaces):
    o, observation = Obfuscator(*plain_spaces, 0), plain_spaces[0].sample()
    first = o.encode_observation(observation)["vector"]
    expected = first.copy()
    first[:] = 0
    assert np.array_equal(o.encode_observation(observation)["vector"], expected)
    observation["inventory"]["item3"] ^= 1
    assert not np.array_equal(o.encode_observation(observation)["vector"], expected)


@pytest.mark.parametrize(
    ("jump", "sneak"), [(1, [1]), ([1], 1), ([1, 0], [1]), ([1, 0], [[1, 0]]), (1, np.ones(1))]
)
def test_fields_must_share_their_batch(jump, sneak):
    space = gs.Dict(jump=gs.Discrete(2), sneak=gs.Discrete(2))
    with pytest.raises(ValueError, match="'sneak' has shape"):
        Obfuscator(space, space, 0).encode_action({"jump": jump, "sneak": sneak})
