"""Reinforcement-learning competitions that hard-coding, compute and luck cannot win.

An entry's process sees only part of this package, so nothing here imports a subpackage until it is asked
for, and environments are registered by name.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from orebench import demos, kit, wrappers
    from orebench.disguise import obfuscate, vary

__all__ = ["PUBLIC_KEY", "demos", "kit", "obfuscate", "vary", "wrappers"]

__version__ = "0.1.0"

PUBLIC_KEY = 2020
"""The key of the VectorObf environments and of open rounds."""

_VOXEL_STEP_LIMITS = {
    "Treechop": 8_000,
    **dict.fromkeys(("Navigate", "NavigateDense", "NavigateExtreme", "NavigateExtremeDense"), 6_000),
    **dict.fromkeys(("ObtainIronPickaxe", "ObtainIronPickaxeDense"), 6_000),
    **dict.fromkeys(("ObtainDiamond", "ObtainDiamondDense"), 18_000),
}

for _task, _step_limit in _VOXEL_STEP_LIMITS.items():
    gymnasium.register(
        f"orebench/{_task}-v0",
        entry_point="orebench.worlds.voxel:VoxelEnv",
        vector_entry_point="orebench.worlds.voxel:VoxelVectorEnv",
        max_episode_steps=_step_limit,
        kwargs={"task": _task},
        # The world checks its own use, and each wrapper costs a step about a microsecond.
        disable_env_checker=True,
        order_enforce=False,
    )
    gymnasium.register(
        f"orebench/{_task}VectorObf-v0",
        entry_point="orebench.disguise:make_obfuscated",
        vector_entry_point="orebench.disguise:make_obfuscated_vec",
        max_episode_steps=_step_limit,
        kwargs={"plain_id": f"orebench/{_task}-v0", "key": PUBLIC_KEY},
        disable_env_checker=True,
        order_enforce=False,
    )

for _maze in ("GridMaze", "MazeRooms"):
    gymnasium.register(
        f"orebench/{_maze}-v0",
        entry_point=f"orebench.worlds.mazes:{_maze}Env",
        vector_entry_point=f"orebench.worlds.mazes:{_maze}VectorEnv",
        max_episode_steps=200,  # enough for the longest way through any maze of 21x21
    )

for _game, _step_limit in {"CartPole": 200, "Enduro": 27_000}.items():
    gymnasium.register(
        f"orebench/{_game}-v0",
        entry_point=f"orebench.worlds.classic.{_game.lower()}:{_game}Env",
        vector_entry_point=f"orebench.worlds.classic.{_game.lower()}:{_game}VectorEnv",
        max_episode_steps=_step_limit,
    )


def __getattr__(name: str) -> Any:
    if name in ("obfuscate", "vary"):
        return getattr(import_module("orebench.disguise"), name)
    if name in ("demos", "kit", "wrappers"):
        return import_module(f"orebench.{name}")
    raise AttributeError(f"module 'orebench' has no attribute {name!r}")
