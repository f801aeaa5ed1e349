"""The voxel tasks, for the commands that work only on those."""

from collections.abc import Mapping
from typing import Any

import gymnasium

from orebench.referee.errors import UserError


def voxel_tasks() -> dict[str, str]:
    """The plain ids, by name."""
    return {
        spec.name: spec.id
        for spec in gymnasium.registry.values()
        if str(spec.entry_point).startswith("orebench.worlds.voxel")
    }


def make_task(env: str, options: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    try:
        return gymnasium.make(env, **options)
    except (TypeError, ValueError) as error:
        cause = str(error).partition(" was raised from the environment creator")[0]
        raise UserError(f"{env} cannot be made with these options: {cause}") from error
