"""Whether a dataset shows the very world that a round plays."""

from collections.abc import Mapping
from typing import Any

from gymnasium import Space

from orebench import demos
from orebench.demos.spaces import describe
from orebench.disguise.selection import select
from orebench.referee.competition import REFEREES_OPTIONS
from orebench.referee.environments import registered_spec
from orebench.referee.errors import UserError
from orebench.referee.options import changed_options, format_options
from orebench.referee.world import Obfuscation, World

_HARMLESS_OPTIONS = {"max_episode_steps", *REFEREES_OPTIONS}
"""These change nothing of what a step does or shows, so demonstrations need not match them."""


def played_options(world: World, options: Mapping[str, Any]) -> dict[str, object]:
    changed = changed_options(registered_spec(world.settings.env, world.folder), options)
    # A generic variant is applied to the demonstrations afterwards, at whatever strengths.
    harmless = _HARMLESS_OPTIONS | ({"strengths"} if world.has_generic_variant else set())
    return {name: value for name, value in changed.items() if name not in harmless}


def _shows(world: World, space: Space[Any], recorded: Space[Any]) -> bool:
    """Whether a dataset's observations are the world's, with at least the fields that the round keeps."""
    if world.settings.fields:
        space, recorded = (select(world.settings.fields, each, space)[0] for each in (space, recorded))
    return describe(space) == describe(recorded)


def _options_problem(world: World, recorded: Any) -> str:
    if not isinstance(recorded, dict):
        return f'have {recorded!r} for "options" in their metadata, which must be a dict'
    theirs, ours = played_options(world, recorded), played_options(world, world.settings.options)
    for name in sorted(theirs.keys() | ours.keys()):
        if (name in theirs, theirs.get(name)) != (name in ours, ours.get(name)):
            had, has = (
                format_options({name: side[name]}) if name in side else f"the default {name}"
                for side in (theirs, ours)
            )
            return f"were recorded with {had}, and the round has {has}. Change that, or record new ones"
    return ""


def open_matching(world: World, path: str) -> demos.Dataset:
    try:
        dataset = demos.open(world.folder / path)
        _ = dataset.steps
    except demos.DatasetError as error:
        raise UserError(f"cannot use the demonstrations in {error}.") from error
    key, traits = dataset.metadata.get("key"), world.traits
    expected = traits.plain if key is None else traits.codec
    if dataset.metadata.get("anonymised"):
        problem = "are an entry's copy, which does not say what world it shows. Record them again"
    elif dataset.env != world.settings.env:
        problem = f'are of the env "{dataset.env}"'
    elif world.has_generic_variant and (key, dataset.metadata.get("variant")) != (None, None):
        problem = "have a key or a variant. Use plain ones of the unchanged env, which the round disguises"
    elif not world.has_generic_variant and dataset.metadata.get("variant") != world.variant:
        problem = "are of another variant. Set randomize = false or name their variant, or record new ones"
    elif mismatch := _options_problem(world, dataset.metadata.get("options", {})):
        problem = mismatch
    elif key is not None and (world.obfuscation is None or world.obfuscation.key != key):
        problem = "are under another key. Use plain ones, which the round encodes, or name their key"
    elif key is not None and (world.obfuscation != Obfuscation(key) or world.settings.fields):
        problem = "are obfuscated, and the round obfuscates in another way. Use plain ones"
    elif not (
        _shows(world, expected.observation_space, dataset.observation_space)
        and describe(dataset.action_space) == describe(expected.action_space)
    ):
        problem = "have other spaces than the env. Check its options, and the key in their metadata"
    elif not dataset:
        problem = "hold no episode"
    else:
        return dataset
    raise UserError(f'the demonstrations in "{path}" do not match this round: they {problem}.')
