"""Obfuscation as a wrapper of any Gymnasium environment, single or batched."""

import warnings
from collections.abc import Iterable
from typing import Any, SupportsFloat, TypedDict, Unpack, overload

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout
from orebench.disguise.autoencoder.weights import Weights
from orebench.disguise.obfuscator import Disguised, Method, Obfuscator, part

type Info = dict[str, Any]
type AnyEnv = gym.Env[Any, Any]
type AnyVectorEnv = VectorEnv[Any, Any, Any]


class Options(TypedDict, total=False):
    """As `Obfuscator` describes them."""

    size: int
    fields: Iterable[str] | None
    pixels: bool
    method: Method
    weights: Weights | None


def obfuscator_for(env: AnyEnv | AnyVectorEnv, key: int, **options: Unpack[Options]) -> Obfuscator:
    """The obfuscator that `obfuscate` would put around `env`."""
    if isinstance(env, VectorEnv):
        spaces = env.single_observation_space, env.single_action_space
    elif isinstance(env, gym.Env):
        spaces = env.observation_space, env.action_space
    else:
        raise TypeError(f"only a Gymnasium environment can be obfuscated, not {type(env).__name__}")
    family = env.metadata.get("family_spaces")
    # A wrapper that changes a space passes the metadata on all the same.
    if family and not all(_outline(own) <= _outline(all_) for own, all_ in zip(spaces, family, strict=True)):
        family = None
    return Obfuscator(*spaces, key, **options, family_spaces=family)


def _outline(space: gym.Space[Any]) -> set[object]:
    return {(leaf.keys, leaf.shape, leaf.dtype) for leaf in Layout(space).leaves}


class _Disguise:
    """What the single and the batched wrapper share."""

    def _disguise(self, obfuscator: Obfuscator, batch: tuple[int, ...]) -> None:
        self.obfuscator = obfuscator
        self.encode_action = obfuscator.encode_action
        self.decode_action = obfuscator.decode_action
        self.encode_observation = obfuscator.encode_observation
        self.decode_observation = obfuscator.decode_observation
        self._action_shape = (*batch, obfuscator.size)

    def _plain_action(self, action: Disguised) -> Any:
        vector = part(action, "vector", "action")
        shape = vector.shape if type(vector) is np.ndarray else np.shape(vector)
        if shape != self._action_shape:
            raise ValueError(f"the action vector has shape {shape}, not {self._action_shape}")
        return self.decode_action(action)


def _without_family(metadata: Info) -> Info:
    """The family's spaces describe the plain environment, not the wrapper."""
    return {name: value for name, value in metadata.items() if name != "family_spaces"}


class ObfuscatedEnv(_Disguise, gym.Wrapper[Disguised, Disguised, Any, Any], gym.utils.RecordConstructorArgs):
    """One environment behind a key. Rewards and `info` pass through."""

    def __init__(self, env: AnyEnv, key: int, **options: Unpack[Options]) -> None:
        if isinstance(fields := options.get("fields"), Iterable) and not isinstance(fields, str):
            options["fields"] = tuple(fields)  # To be recorded after it has been read.
        self._disguise(obfuscator_for(env, key, **options), ())
        gym.utils.RecordConstructorArgs.__init__(self, key=key, **options)
        gym.Wrapper.__init__(self, env)
        self.observation_space = self.obfuscator.observation_space
        self.action_space = self.obfuscator.action_space
        self.metadata = _without_family(env.metadata)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Disguised, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self.encode_observation(observation), info

    def step(self, action: Disguised) -> tuple[Disguised, SupportsFloat, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(self._plain_action(action))
        return self.encode_observation(observation), reward, terminated, truncated, info


class ObfuscatedVectorEnv(_Disguise, VectorWrapper[Disguised, Disguised, Any, Any, Any]):
    """A batch of environments behind one key, in any autoreset mode."""

    def __init__(self, env: AnyVectorEnv, key: int, **options: Unpack[Options]) -> None:
        VectorWrapper.__init__(self, env)
        self._disguise(obfuscator_for(env, key, **options), (env.num_envs,))
        self.single_observation_space = self.obfuscator.observation_space
        self.single_action_space = self.obfuscator.action_space
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)
        self.action_space = batch_space(self.single_action_space, env.num_envs)
        self.metadata = _without_family(env.metadata)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Disguised, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self.encode_observation(observations), info

    def step(self, actions: Disguised) -> tuple[Disguised, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(self._plain_action(actions))
        if "final_obs" in info:
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(info.get("_final_obs", terminated | truncated)):
                final[row] = self.encode_observation(info["final_obs"][row])
            info = {**info, "final_obs": final}
        return self.encode_observation(observations), rewards, terminated, truncated, info


@overload
def obfuscate(env: AnyEnv, key: int, **options: Unpack[Options]) -> ObfuscatedEnv: ...
@overload
def obfuscate(env: AnyVectorEnv, key: int, **options: Unpack[Options]) -> ObfuscatedVectorEnv: ...
def obfuscate(
    env: AnyEnv | AnyVectorEnv, key: int, **options: Unpack[Options]
) -> ObfuscatedEnv | ObfuscatedVectorEnv:
    """Wrap `env` so that it observes {"pov", "vector"} and acts on {"vector"}.

    key: any whole number from 0 up. Equal keys give equal vectors on every machine.
    size: the length of both vectors.
    fields: the observation fields to keep, such as ["pov", "inventory/log"]; all if None.
    pixels: whether to disguise `pov` too.
    method: "flow", or "autoencoder" for the paper's trained networks.
    weights: the autoencoder's. If None, they come from the user's cache, and are trained the first time.
    """
    disguised: ObfuscatedEnv | ObfuscatedVectorEnv
    if isinstance(env, VectorEnv):
        disguised = ObfuscatedVectorEnv(env, key, **options)
    else:
        disguised = ObfuscatedEnv(env, key, **options)
    if not type(env.unwrapped).__module__.startswith("orebench."):
        for loss in disguised.obfuscator.losses():
            warnings.warn(str(loss), stacklevel=2)
    return disguised


def _take_ours(options: Info) -> Any:
    return {name: options.pop(name) for name in Options.__optional_keys__ if name in options}


def make_obfuscated(plain_id: str, key: int, **options: Any) -> ObfuscatedEnv:
    """The entry point of the VectorObf ids. `gym.make` adds the time limit around this."""
    ours = _take_ours(options)
    plain = gym.make(plain_id, max_episode_steps=-1, disable_env_checker=True, **options)
    return obfuscate(plain.unwrapped, key, **ours)


def make_obfuscated_vec(
    num_envs: int,
    plain_id: str,
    key: int,
    **options: Any,
) -> ObfuscatedVectorEnv:
    """The vector entry point of the VectorObf ids."""
    ours = _take_ours(options)
    return obfuscate(gym.make_vec(plain_id, num_envs, **options), key, **ours)
