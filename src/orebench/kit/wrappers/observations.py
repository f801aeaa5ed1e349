"""Changes to each observation that need no memory."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import VectorWrapper
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout, Leaf
from orebench.kit.task import Policy, Task
from orebench.kit.wrappers.layer import Env, Envs, Layer, PolicyMaker
from orebench.kit.wrappers.rows import Info


def FlatKeys[T: (Env, Envs, Task)](env: T, keys: Sequence[str] | None = None) -> T:  # noqa: N802
    """Observations become a dict of one level, with keys such as "inventory/log".

    keys: the fields to keep, such as ["pov", "inventory"]; all if None.
    """
    return _FlatKeys(env, keys).around(env)


class ObservationLayer(Layer):
    @abstractmethod
    def observe(self, observation: Any) -> Any:
        """Takes one observation or a batch."""

    def around_env(self, env: Env) -> Env:
        return gymnasium.wrappers.TransformObservation(env, self.observe, self.observation_space)

    def around_envs(self, envs: Envs) -> Envs:
        return _ObservingEnvs(envs, self)

    def around_policy(self, make: PolicyMaker) -> Policy:
        policy = make()
        return lambda obs, reward, first: policy(self.observe(obs), reward, first)


class _ObservingEnvs(VectorWrapper[Any, Any, Any, Any, Any]):
    """Gymnasium's own refuses same-step mode, as it leaves final observations unchanged."""

    def __init__(self, envs: Envs, layer: ObservationLayer) -> None:
        super().__init__(envs)
        self._observe = layer.observe
        self.single_observation_space = layer.observation_space
        self.observation_space = batch_space(layer.observation_space, envs.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self._observe(observations), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(info["_final_obs"]):
                final[row] = self._observe(info["final_obs"][row])
            info = info | {"final_obs": final}
        return self._observe(observations), rewards, terminated, truncated, info


def _is_scalar(leaf: Leaf) -> bool:
    """Networks cannot flatten a field that has no axis, so it gets one."""
    return isinstance(leaf.space, Box) and not leaf.shape


def _is_under(name: str, key: str) -> bool:
    return f"{name}/".startswith(f"{key}/")


class _FlatKeys(ObservationLayer):
    def __init__(self, target: Env | Envs | Task, keys: Sequence[str] | None) -> None:
        super().__init__(target)
        self._layout = Layout(self.observation_space)
        names = [leaf.name for leaf in self._layout.leaves]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"Two fields of the observation would both be named {name!r}.")
        if keys is None:
            keys = names
        elif isinstance(keys, str) or not keys:
            raise ValueError(f"keys must be a list of at least one field, not {keys!r}.")
        for key in keys:
            if not any(_is_under(name, key) for name in names):
                raise ValueError(f"The observation has no field {key!r}, only {', '.join(names)}.")
        self._kept = [
            (index, leaf.name, _is_scalar(leaf))
            for index, leaf in enumerate(self._layout.leaves)
            if any(_is_under(leaf.name, key) for key in keys)
        ]
        spaces = [leaf.space for leaf in self._layout.leaves]
        self.observation_space = Dict(
            [
                (name, batch_space(spaces[index], 1) if scalar else spaces[index])
                for index, name, scalar in self._kept
            ]
        )

    def observe(self, observation: Any) -> Any:
        values = self._layout.flatten(observation)
        return {
            name: np.asarray(values[index])[..., None] if scalar else values[index]
            for index, name, scalar in self._kept
        }
