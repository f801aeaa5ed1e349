"""A generic variant as a wrapper of any Gymnasium environment, single or batched."""

from collections.abc import Mapping
from typing import Any, SupportsFloat, overload

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from orebench.disguise.variator import Variator

type Info = dict[str, Any]
type Strengths = Mapping[str, float] | None


class _Varied:
    """What the single and the batched wrapper share."""

    env: Any

    def _vary(self, variator: Variator) -> None:
        self.variator = variator
        self.effect_of = variator.effect_of
        self.control_for = variator.control_for
        self.vary_observation = variator.vary_observation
        self.plain_observation = variator.plain_observation

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self.vary_observation(observation), info

    def render(self) -> Any:
        return self.variator.vary_rendering(self.env.render())


class VariedEnv(_Varied, gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """One environment in a variant. Its spaces, rewards and `info` stay as they are."""

    def __init__(self, env: gym.Env[Any, Any], variant: int | None, strengths: Strengths = None) -> None:
        self._vary(Variator(env.observation_space, env.action_space, variant, strengths))
        gym.utils.RecordConstructorArgs.__init__(self, variant=variant, strengths=strengths)
        gym.Wrapper.__init__(self, env)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(self.effect_of(action))
        return self.vary_observation(observation), reward, terminated, truncated, info


class VariedVectorEnv(_Varied, VectorWrapper[Any, Any, Any, Any, Any]):
    """A batch of environments in one variant, in any autoreset mode."""

    def __init__(
        self, env: VectorEnv[Any, Any, Any], variant: int | None, strengths: Strengths = None
    ) -> None:
        VectorWrapper.__init__(self, env)
        self._vary(Variator(env.single_observation_space, env.single_action_space, variant, strengths))

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(self.effect_of(actions))
        if "final_obs" in info:
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(info.get("_final_obs", terminated | truncated)):
                final[row] = self.vary_observation(info["final_obs"][row])
            info = {**info, "final_obs": final}
        return self.vary_observation(observations), rewards, terminated, truncated, info


@overload
def vary(env: gym.Env[Any, Any], variant: int | None, strengths: Strengths = None) -> VariedEnv: ...
@overload
def vary(
    env: VectorEnv[Any, Any, Any], variant: int | None, strengths: Strengths = None
) -> VariedVectorEnv: ...
def vary(
    env: gym.Env[Any, Any] | VectorEnv[Any, Any, Any], variant: int | None, strengths: Strengths = None
) -> VariedEnv | VariedVectorEnv:
    """Wrap `env` so that its actions have other effects and its images other colours.

    variant: any whole number from 0 up, or None to change nothing.
    strengths: how much "actions" and "textures" change, each from 0 to 1; 1 if left out.
    """
    if isinstance(env, VectorEnv):
        return VariedVectorEnv(env, variant, strengths)
    if isinstance(env, gym.Env):
        return VariedEnv(env, variant, strengths)
    raise TypeError(f"only a Gymnasium environment can be varied, not {type(env).__name__}")
