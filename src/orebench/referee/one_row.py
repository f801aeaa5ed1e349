"""A single environment where the meter expects a batch. Its step takes a third less time than a batch's."""

from operator import itemgetter
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from orebench.demos.spaces import Layout

_FIRST = itemgetter(0)


class OneRow(VectorEnv[Any, Any, Any]):
    """Never resets by itself. Observations lack the batch's axis, which a write into buffers supplies."""

    num_envs = 1

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env, self._actions = env, Layout(env.action_space)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        return self._env.reset(seed=seed and seed[0])[0], {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        observation, reward, terminated, truncated, _ = self._env.step(self._actions.map(_FIRST, actions))
        return observation, reward, np.array([terminated], np.bool), truncated, {}

    def close_extras(self, **_: Any) -> None:
        self._env.close()
