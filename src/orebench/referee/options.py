"""An environment's options: which it has, and which of a round's are not the default."""

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

from gymnasium.envs.registration import EnvSpec, load_env_creator
from pydantic_core import to_json

from orebench.referee.errors import UserError, suggestion

DEFAULT_STEP_LIMIT = 100_000
"""For environments that have none: evaluation must end, whatever a policy does."""


def step_limit(spec: EnvSpec) -> int:
    return spec.max_episode_steps or DEFAULT_STEP_LIMIT


def creator_of(spec: EnvSpec) -> Callable[..., Any]:
    creator = load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point
    assert creator is not None
    return creator


def parameters_of(spec: EnvSpec) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(creator_of(spec)).parameters


def check_options(spec: EnvSpec, options: Mapping[str, Any]) -> None:
    parameters = parameters_of(spec)
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        known = {*parameters, "max_episode_steps", "strengths"}
        for option in options.keys() - known:
            raise UserError(f'there is no option "{option}". {suggestion(option, known)}')


def _as_json(value: Any) -> object:
    """So that a default tuple equals a list from a file, and an infinity survives in results.json."""
    return json.loads(to_json(value, inf_nan_mode="strings", bytes_mode="hex", fallback=repr))


def changed_options(spec: EnvSpec, options: Mapping[str, Any]) -> dict[str, object]:
    """Those that differ from the registered environment's, or have no known default, as JSON data."""
    defaults = {
        name: parameter.default
        for name, parameter in parameters_of(spec).items()
        if parameter.default is not parameter.empty
    }
    defaults |= spec.kwargs | {"max_episode_steps": step_limit(spec)}
    return {
        name: _as_json(value)
        for name, value in options.items()
        if name not in defaults or _as_json(value) != _as_json(defaults[name])
    }


def format_options(options: Mapping[str, object]) -> str:
    """As a competition file has them."""

    def written(value: object) -> str:
        if isinstance(value, dict):
            return f"{{ {format_options(value)} }}"
        return json.dumps(value, ensure_ascii=False)

    return ", ".join(f"{name} = {written(value)}" for name, value in options.items())
