import json
import pickle

import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.utils.env_checker import data_equivalence

from orebench.demos import spaces

SPACES = [
    gs.Box(0, 255, (64, 64, 3), np.uint8),
    gs.Box(-np.inf, np.inf, (2,), np.float64),
    gs.Box(np.float32([[-0.1, -np.inf], [0, 1]]), np.float32([[0.1, 3], [np.inf, 1]])),
    gs.Box(-(2**62) - 1, 2**62 + 1, (), np.int64),
    gs.Box(0, 1, (3,), np.bool),
    gs.Discrete(5, start=-2, dtype=np.int32),
    spaces.Enumeration(["none", "torch"]),
    gs.MultiDiscrete([[2, 3], [4, 5]], start=[[0, 1], [-1, 0]]),
    gs.MultiBinary(3),
    gs.MultiBinary([2, 3]),
    gs.Dict(
        [("z", gs.Discrete(2)), ("a", gs.Tuple([gs.MultiBinary(2), gs.Dict(b=gs.Box(0, 1)), gs.Dict()]))]
    ),
]


@pytest.mark.smoke
@pytest.mark.parametrize("space", SPACES)
def test_a_space_and_its_values_survive(space):
    restored = spaces.restore(json.loads(json.dumps(spaces.describe(space), allow_nan=False)))
    assert restored == space
    assert spaces.describe(restored) == spaces.describe(space)
    assert getattr(restored, "names", None) == getattr(space, "names", None)
    layout = pickle.loads(pickle.dumps(spaces.Layout(restored)))
    value = space.sample()
    assert data_equivalence(layout.unflatten(layout.flatten(value)), value, exact=True)


def test_leaves_keep_the_order_of_their_space():
    assert [leaf.name for leaf in spaces.Layout(SPACES[-1]).leaves] == ["z", "a/0", "a/1/b"]


def test_errors_name_the_field():
    with pytest.raises(TypeError, match="'chat/0' is a Text space"):
        spaces.describe(gs.Dict(chat=gs.Tuple([gs.Text(5)])))
    layout = spaces.Layout(gs.Dict(a=gs.Discrete(2), b=gs.Dict(c=gs.Box(0, 1, (2,)))))
    with pytest.raises(ValueError, match="'b/c' is missing"):
        layout.flatten({"a": 0})
    with pytest.raises(ValueError, match=r"'b/c' has shape \(3,\), not \(2,\)"):
        layout.arrays({"a": 0, "b": {"c": [0, 0, 0]}})
    with pytest.raises(ValueError, match="'a' must hold int64"):
        layout.arrays({"a": "on", "b": {"c": [0, 0]}})
