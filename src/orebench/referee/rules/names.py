"""The names of a round's items and actions."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from gymnasium import Space
from gymnasium.spaces import Dict, Tuple
from gymnasium.vector import AutoresetMode

from orebench.referee.stage import Stage

_SAY_NOTHING = {
    "action",
    "angle",
    "damage",
    "none",
    "noop",
    "other",
    "pov",
    "torch",
    "type",
    "value",
    "vector",
}
"""Any entry may have these for reasons of its own."""


def _names_in(space: Space[Any], *, keys: bool) -> Iterator[str]:
    """The values of enumerations, the keys of inner dictionaries, and the outermost `keys` if wanted."""
    yield from getattr(space, "names", ())
    if isinstance(space, Dict | Tuple):
        if keys and isinstance(space, Dict):
            yield from space.keys()
        for child in space.values() if isinstance(space, Dict) else space:
            yield from _names_in(child, keys=True)


def public_names(stage: Stage) -> frozenset[str]:
    """Of what the public is told of. A finding about anything else would confirm an entrant's guess."""
    names: set[str] = set()
    for domain in stage.domains:
        if domain.settings.secret:
            continue
        for world in domain.worlds[:1] if stage.round.retrain else domain.worlds:
            with stage.blaming(world), closing(world.make_plain(1, AutoresetMode.DISABLED, 1)) as envs:
                own = envs.single_observation_space, envs.single_action_space
                observations, actions = envs.metadata.get("family_spaces", own)
                names.update(_names_in(observations, keys=False), _names_in(actions, keys=True))
                names.update(envs.metadata.get("milestones", ()))
    return frozenset(map(str, names)) - _SAY_NOTHING
