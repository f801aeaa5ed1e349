"""Finding the environments and policies that a competition file names."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from orebench.referee.competition import TaskSettings
from orebench.referee.errors import UserError, suggestion
from orebench.referee.options import check_options, step_limit


def _run(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"organiser_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module


_run_once = cache(_run)


def load_callable(reference: str, folder: Path, *, fresh: bool = False) -> Callable[..., Any]:
    """What "file.py:name" refers to. If `fresh`, the file runs anew, so no earlier call has left a trace."""
    file, _, name = reference.rpartition(":")
    path = folder / file
    if not path.is_file():
        nearby = (neighbour.name for neighbour in path.parent.glob("*.py"))
        raise UserError(
            f"there is no file {file} beside the competition file. {suggestion(path.name, nearby)}"
        )
    module = (_run if fresh else _run_once)(path, path.read_bytes())
    found: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(found):
        own = (
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__
        )
        raise UserError(f'{file} has no class or function "{name}". {suggestion(name, own)}')
    return found


def registered_spec(env: str, folder: Path) -> EnvSpec:
    """The environment as it is without a round's options."""
    module, _, name = env.rpartition(":")
    if module.endswith(".py"):
        return EnvSpec("Local-v0", load_callable(env, folder))
    if module:
        importlib.import_module(module)
    if name.endswith(".py"):
        raise UserError(f'name the class or function too, as in "{name}:MyEnv".')
    if name not in gymnasium.registry:
        raise UserError(f"Gymnasium has no environment of this id. {suggestion(name, gymnasium.registry)}")
    spec = gymnasium.registry[name]
    if spec.namespace == "orebench" and (plain := spec.kwargs.get("plain_id")):
        raise UserError(f'the round does the obfuscating, under its own key. Name "{plain}" instead.')
    return spec


def find_spec(settings: TaskSettings, folder: Path) -> EnvSpec:
    """The environment with its options and its step limit filled in."""
    spec = registered_spec(settings.env, folder)
    check_options(spec, settings.options)
    options = dict(settings.options)
    limit = options.pop("max_episode_steps", step_limit(spec))
    return replace(spec, kwargs=spec.kwargs | options, max_episode_steps=limit, disable_env_checker=True)
