"""Finding the environments and policies that a competition file names."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from orebench.referee.competition import TaskSettings, hash_file
from orebench.referee.errors import UserError, suggestion
from orebench.referee.options import check_options, creator_of, step_limit

_LOCAL = "Local-v0"


def _run(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"organiser_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), vars(module))
    except ModuleNotFoundError as error:
        if any((path.parent / f"{error.name}{ending}").exists() for ending in (".py", "/__init__.py")):
            raise UserError(
                f"{path.name} cannot import its neighbour {error.name}, as only the one file is hashed into "
                "the results. Put all the code in it, or install the environment as a package."
            ) from error
        raise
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
        return EnvSpec(_LOCAL, load_callable(env, folder))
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


def package_hashes(spec: EnvSpec) -> dict[str, str]:
    """The SHA-256 of the file in which an outside package defines an environment."""
    creator = creator_of(spec)
    module = inspect.getmodule(creator.func if isinstance(creator, partial) else creator)
    if spec.namespace == "orebench" or spec.id == _LOCAL or not (file := getattr(module, "__file__", None)):
        return {}
    assert module is not None
    return {module.__name__: hash_file(Path(file))}


def find_spec(settings: TaskSettings, folder: Path) -> EnvSpec:
    """The environment with its options and its step limit filled in."""
    spec = registered_spec(settings.env, folder)
    check_options(spec, settings.options)
    options = dict(settings.options)
    limit = options.pop("max_episode_steps", step_limit(spec))
    return replace(spec, kwargs=spec.kwargs | options, max_episode_steps=limit, disable_env_checker=True)
