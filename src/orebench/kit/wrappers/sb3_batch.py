"""A Gymnasium vector environment behind Stable-Baselines3's own interface."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorWrapper
from gymnasium.wrappers.vector import DictInfoToList
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from orebench.demos.spaces import Layout
from orebench.kit.wrappers.layer import Envs
from orebench.kit.wrappers.rows import Info, autoreset_mode, reset_rows


class Batch(VecEnv):
    """Stable-Baselines3 wants same-step resets. In other modes this makes them, at the same cost."""

    def __init__(self, envs: Envs) -> None:
        self._envs: Envs = DictInfoToList(envs)
        self._layout, self._mode = Layout(envs.single_observation_space), autoreset_mode(envs)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        if any(options != self._options[0] for options in self._options):
            raise ValueError("A vector environment takes the same reset options for all its rows.")
        seeds: Any = None if self._seeds[0] is None else self._seeds
        observations, infos = self._envs.reset(seed=seeds, options=self._options[0] or None)
        self.reset_infos = _rows(infos)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool], list[Info]]:
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos, ended = _rows(info), terminated | truncated
        rows = np.flatnonzero(ended).tolist()
        if self._mode is AutoresetMode.SAME_STEP:
            for row in rows:
                self.reset_infos[row] = both = infos[row]
                infos[row] = both.pop("final_info", {}) | {"terminal_observation": both.pop("final_obs")}
        elif rows:
            leaves = self._layout.flatten(observations)
            for row in rows:
                last = self._layout.unflatten([leaf[row].copy() for leaf in leaves])
                infos[row]["terminal_observation"] = last
            observations, info = reset_rows(self._envs, self._layout, ended, observations)
            for row in rows:
                self.reset_infos[row] = _rows(info)[row]
        for row_info, timed_out in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            row_info["TimeLimit.truncated"] = timed_out
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Any:
        return self._envs.render()

    def _holder(self, name: str) -> Envs:
        """The outermost wrapper that has the attribute, or else the batch itself."""
        envs = self._envs
        while isinstance(envs, VectorWrapper) and not hasattr(envs, name):
            envs = envs.env
        return envs

    def _require_all(self, indices: VecEnvIndices) -> None:
        if sorted(self._get_indices(indices)) != list(range(self.num_envs)):
            raise ValueError("The rows of a vector environment are one object, so leave out the indices.")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._holder(attr_name), attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(indices)
        setattr(self._holder(attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        self._require_all(indices)
        return [self.get_attr(method_name)[0](*method_args, **method_kwargs)] * self.num_envs

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        # These wrap single environments, which a batch does not show.
        return [False for _ in self._get_indices(indices)]


def _rows(infos: Any) -> list[Info]:
    """DictInfoToList is annotated as if it gave a dict."""
    return list(infos)
