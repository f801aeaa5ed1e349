"""Comparing what environments return."""

import numpy as np


def assert_same(ours, theirs):
    """In structure, shape, dtype and value."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for name in theirs:
            assert_same(ours[name], theirs[name])
    elif isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.object_:
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        one, other = np.asarray(ours), np.asarray(theirs)
        if one.dtype != other.dtype or not np.array_equal(one, other):  # NumPy's own check is slow
            np.testing.assert_array_equal(one, other, strict=True)


def row_of(batched, row):
    if isinstance(batched, dict):
        return {name: row_of(value, row) for name, value in batched.items() if not name.startswith("_")}
    return tuple(row_of(part, row) for part in batched) if isinstance(batched, tuple) else batched[row]


def sampled_steps(env, steps=20, seed=0):
    """What random actions lead to. They are the same for all environments with the same action space."""
    env.action_space.seed(seed)
    return [env.step(env.action_space.sample()) for _ in range(steps)]
