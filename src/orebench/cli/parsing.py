"""Reads the voxel task, and its options, that a command line names."""

import json
import tomllib
from typing import Any

import gymnasium

from orebench.referee.errors import UserError, suggestion
from orebench.referee.tasks import voxel_tasks


def find_task(name: str, if_obfuscated: str) -> str:
    """The id of the task that `name` spells, with or without its namespace and version.

    `if_obfuscated` is the refusal of a VectorObf task, with a place for the plain `{task}`.
    """
    tasks, spelling = voxel_tasks(), name.lower().removeprefix("orebench/")
    for task, env in tasks.items():
        spellings = task.lower(), env.lower().removeprefix("orebench/")
        if spelling in spellings:
            return env
        if spelling.replace("vectorobf", "") in spellings:
            raise UserError(f'"{name}" {if_obfuscated.format(task=task)}')
    raise UserError(f'There is no voxel task "{name}". {suggestion(name.rpartition("/")[2], tasks)}')


def parse_options(env: str, texts: list[str], flags: dict[str, str]) -> dict[str, Any]:
    """`flags` has the command's own flag for each option that --option must leave alone."""
    options = dict(parse_pair(text, "--option", "max_episode_steps=1200") for text in texts)
    for option in options:
        if option in flags:
            raise UserError(f"Use {flags[option]} in place of --option {option}.")
        if option in ("render_mode", "render_size", *gymnasium.spec(env).kwargs):
            raise UserError(f"--option cannot change {option}.")
    limit = options.get("max_episode_steps", 1)
    if type(limit) is not int or limit < 1:
        raise UserError(f"max_episode_steps must be a whole number of at least 1, not {limit!r}.")
    return options


def parse_pair(text: str, flag: str, example: str) -> tuple[str, Any]:
    """The value is read as in a competition file, except that text needs no quotes."""
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise UserError(f'{flag} takes NAME=VALUE, such as {example}, not "{text}".')
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
        json.dumps(parsed, allow_nan=False)
    except tomllib.TOMLDecodeError:
        return name, value
    except TypeError, ValueError:
        raise UserError(f"{flag} {name} cannot be {value}: it could not be recorded.") from None
    return name, parsed
