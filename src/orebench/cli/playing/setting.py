"""Which world is played: everything besides seeds and actions that a replay needs."""

import json
import tomllib
from dataclasses import dataclass
from typing import Any, Self

import gymnasium

from orebench.cli.playing.controls import check_playable
from orebench.referee.errors import UserError, suggestion

_FLAGS = {"variant": "--variant", "render_size": "--size"}


@dataclass(frozen=True)
class Setting:
    env: str
    variant: int | None
    options: dict[str, Any]

    @classmethod
    def parse(cls, name: str, variant: int | None, options: list[str]) -> Self:
        env = _find_task(name)
        parsed = dict(map(_parse_option, options))
        for option in parsed:
            if option in _FLAGS:
                raise UserError(f"Use {_FLAGS[option]} in place of --option {option}.")
            if option == "render_mode" or option in gymnasium.spec(env).kwargs:
                raise UserError(f"--option cannot change {option}.")
        limit = parsed.get("max_episode_steps", 1)
        if type(limit) is not int or limit < 1:
            raise UserError(f"max_episode_steps must be a whole number of at least 1, not {limit!r}.")
        return cls(env, variant, parsed)

    def make(self, view_size: int) -> gymnasium.Env[Any, Any]:
        try:
            env = gymnasium.make(
                self.env, variant=self.variant, render_mode="rgb_array", render_size=view_size, **self.options
            )
        except (TypeError, ValueError) as error:
            cause = str(error).partition(" was raised from the environment creator")[0]
            raise UserError(f"{self.env} cannot be made with these options: {cause}") from error
        check_playable(env.action_space)
        return env


def _find_task(name: str) -> str:
    """The id of the voxel task that `name` spells, with or without its namespace and version."""
    tasks = {
        spec.name: spec.id
        for spec in gymnasium.registry.values()
        if str(spec.entry_point).startswith("orebench.worlds.voxel")
    }
    spelling = name.lower().removeprefix("orebench/")
    for task, env in tasks.items():
        spellings = task.lower(), env.lower().removeprefix("orebench/")
        if spelling in spellings:
            return env
        if spelling.replace("vectorobf", "") in spellings:
            raise UserError(
                f'"{name}" takes vectors, not keys. Play {task}: a round encodes its recordings itself.'
            )
    raise UserError(f'There is no voxel task "{name}". {suggestion(name.rpartition("/")[2], tasks)}')


def _parse_option(text: str) -> tuple[str, Any]:
    """The value is read as in a competition file, except that text needs no quotes."""
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise UserError(f'--option takes NAME=VALUE, such as max_episode_steps=1200, not "{text}".')
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
        json.dumps(parsed, allow_nan=False)
    except tomllib.TOMLDecodeError:
        return name, value
    except TypeError, ValueError:
        raise UserError(f"--option {name} cannot be {value}: a dataset could not record it.") from None
    return name, parsed
