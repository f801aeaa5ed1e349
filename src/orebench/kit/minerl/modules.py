"""The names that each stand-in offers."""

import logging
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import gymnasium
import numpy as np

from orebench.kit.minerl import data, envs, events, spaces, wrappers


def _refusal(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError(reason)

    return refuse


def _named(*things: Any) -> dict[str, Any]:
    return {thing.__name__: thing for thing in things}


def _np_random(seed: int | None = None) -> tuple[np.random.RandomState, int | None]:
    return np.random.RandomState(np.random.PCG64(seed)), seed


_NO_KEY = _refusal("The key is secret, so vectors cannot be made from actions or turned back into them.")
_KEYED = dict.fromkeys(("wrap_action", "unwrap_action", "wrap_observation", "unwrap_observation"), _NO_KEY)
_CORE = _named(
    wrappers.Env,
    wrappers.Wrapper,
    wrappers.ObservationWrapper,
    wrappers.ActionWrapper,
    wrappers.RewardWrapper,
)
_SPACES = _named(
    *(spaces.Box, spaces.Discrete, spaces.Dict, gymnasium.Space, gymnasium.spaces.Tuple),
    *(gymnasium.spaces.MultiBinary, gymnasium.spaces.MultiDiscrete),
    *(gymnasium.spaces.flatdim, gymnasium.spaces.flatten, gymnasium.spaces.unflatten),
)
_REGISTRY = _named(envs.make, envs.register, envs.spec)
_LOGGER = logging.getLogger("gym")
_LEVELS = {"DEBUG": 10, "INFO": 20, "WARN": 30, "ERROR": 40, "DISABLED": 50}

_MODULES: dict[str, dict[str, Any]] = {
    "gym": {"__version__": "0.19.0", "Space": gymnasium.Space, **_CORE, **_REGISTRY},
    "gym.core": _CORE,
    "gym.envs": _REGISTRY,
    "gym.envs.registration": _REGISTRY | _named(envs.EnvSpec),
    "gym.error": _named(gymnasium.error.Error, gymnasium.error.UnregisteredEnv, gymnasium.error.ResetNeeded),
    "gym.logger": {"set_level": _LOGGER.setLevel, "warn": _LOGGER.warning, **_LEVELS}
    | _named(_LOGGER.debug, _LOGGER.info, _LOGGER.error),
    "gym.spaces": _SPACES,
    "gym.spaces.box": _named(spaces.Box),
    "gym.spaces.dict": _named(spaces.Dict),
    "gym.spaces.discrete": _named(spaces.Discrete),
    "gym.utils": {},
    "gym.utils.seeding": {"np_random": _np_random},
    "gym.wrappers": _named(wrappers.TimeLimit, wrappers.RecordEpisodeStatistics, wrappers.Monitor),
    "gym.wrappers.monitor": _named(wrappers.Monitor),
    "gym.wrappers.monitoring": {},
    "gym.wrappers.monitoring.stats_recorder": {"StatsRecorder": type("StatsRecorder", (), {})},
    "gym.wrappers.time_limit": _named(wrappers.TimeLimit),
    "minerl": {"__version__": "0.4.4"},
    "minerl.data": _named(data.make, data.download, data.DataPipeline, data.BufferedBatchIter),
    "minerl.data.buffered_batch_iter": _named(data.BufferedBatchIter),
    "minerl.data.data_pipeline": _named(data.DataPipeline),
    "minerl.data.util": {"minibatch_gen": _refusal("minibatch_gen has no stand-in. Use batch_iter.")},
    "minerl.env": {},
    "minerl.env.malmo": {"launch_instance_manager": _refusal("There is no Minecraft here to manage.")},
    "minerl.herobraine": {},
    "minerl.herobraine.envs": {
        f"MINERL_{task}_OBF_V0": SimpleNamespace(**_KEYED)
        for task in ("TREECHOP", "NAVIGATE", "OBTAIN_IRON_PICKAXE", "OBTAIN_DIAMOND", "OBTAIN_DIAMOND_DENSE")
    },
    "minerl.herobraine.hero": {},
    "minerl.herobraine.hero.spaces": _SPACES | _named(spaces.Enum),
    "aicrowd_gym": _named(envs.make),
    "crowdai_api": {},
    "crowdai_api.events": _named(events.CrowdAIEvents),
}


def publish(package: str) -> None:
    """Fill in a stand-in that is being imported, and make its submodules importable."""
    for name, contents in _MODULES.items():
        if name.partition(".")[0] == package:
            module = sys.modules.setdefault(name, ModuleType(name))
            vars(module).update(contents, __path__=[])
            if name != package:
                parent, _, child = name.rpartition(".")
                setattr(sys.modules[parent], child, module)
