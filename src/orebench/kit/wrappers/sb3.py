"""The way into Stable-Baselines3, which is imported only when it is asked for."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import gymnasium
from gymnasium.spaces import Dict, Tuple
from gymnasium.vector import VectorEnv

from orebench.kit.wrappers.layer import Env, Envs

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def to_sb3(env: Env | Envs) -> VecEnv:
    """One environment, or a batch in any autoreset mode, as a VecEnv that reports episodes' returns."""
    if isinstance(env, VectorEnv):
        observed, acted = env.single_observation_space, env.single_action_space
    elif isinstance(env, gymnasium.Env):
        observed, acted = env.observation_space, env.action_space
    else:
        raise TypeError(f"to_sb3 takes an environment, such as task.make_vec(8), not a {type(env).__name__}.")
    parts = observed.values() if isinstance(observed, Dict) else [observed]
    if any(isinstance(part, Dict | Tuple) for part in parts):
        raise ValueError("Stable-Baselines3 cannot take nested observations. Wrap them in FlatKeys first.")
    if isinstance(acted, Dict | Tuple):
        raise ValueError(
            f"Stable-Baselines3 cannot take {type(acted).__name__} actions. "
            "Wrap them in BoxActions or DiscreteActions first."
        )
    if find_spec("stable_baselines3") is None:
        raise ModuleNotFoundError("to_sb3 needs Stable-Baselines3: pip install stable-baselines3")
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

    from orebench.kit.wrappers.sb3_batch import Batch

    return VecMonitor(Batch(env) if isinstance(env, VectorEnv) else DummyVecEnv([lambda: env]))
