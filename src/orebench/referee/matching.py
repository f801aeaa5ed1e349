"""Whether a dataset shows the very world that a round plays, or can be made to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gymnasium import Space

from orebench import demos
from orebench.demos import minerl
from orebench.demos.spaces import describe
from orebench.disguise.selection import select
from orebench.referee.competition import REFEREES_OPTIONS
from orebench.referee.environments import registered_spec
from orebench.referee.errors import UserError
from orebench.referee.options import changed_options, format_options
from orebench.referee.replaying import MismatchError, Replay, needs_replay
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
    # A bundled world's recordings are replayed at the round's strengths.
    for name in sorted((theirs.keys() | ours.keys()) - ({"strengths"} if world.is_ours else set())):
        if (name in theirs, theirs.get(name)) != (name in ours, ours.get(name)):
            had, has = (
                format_options({name: side[name]}) if name in side else f"the default {name}"
                for side in (theirs, ours)
            )
            return f"were recorded with {had}, and the round has {has}. Change that, or record new ones"
    return ""


def _problem(world: World, dataset: demos.Dataset) -> str:
    key, variant, traits = dataset.metadata.get("key"), dataset.metadata.get("variant"), world.traits
    expected = traits.plain if key is None else traits.codec
    if dataset.metadata.get("anonymised"):
        return "are an entry's copy, which does not say what world it shows. Record them again"
    if key == minerl.KEY:
        return (
            "are MineRL's VectorObf data, whose vectors are under MineRL's own key, and the round has "
            "another. Import MineRL's plain data, which the round encodes"
        )
    if dataset.env != world.settings.env:
        return f'are of the env "{dataset.env}"'
    if dataset.metadata.get("video") is False:
        return "were imported with --no-video, and so have no frames. Import them with their videos"
    if world.has_generic_variant and (key, variant) != (None, None):
        return "have a key or a variant. Use plain ones of the unchanged env, which the round disguises"
    if not (world.has_generic_variant or world.is_ours) and variant != world.variant:
        return "are of another variant. Set randomize = false or name their variant, or record new ones"
    if mismatch := _options_problem(world, dataset.metadata.get("options", {})):
        return mismatch
    if key is not None and (world.obfuscation is None or world.obfuscation.key != key):
        return "are under another key. Use plain ones, which the round encodes, or name their key"
    if key is not None and (world.obfuscation != Obfuscation(key) or world.settings.fields):
        return "are obfuscated, and the round obfuscates in another way. Use plain ones"
    if key is not None and needs_replay(dataset, world):
        return "are obfuscated, and of another variant or other strengths. Use plain ones, which it replays"
    if not (
        _shows(world, expected.observation_space, dataset.observation_space)
        and describe(dataset.action_space) == describe(expected.action_space)
    ):
        return "have other spaces than the env. Check its options, and the key in their metadata"
    return "" if dataset else "hold no episode"


@contextmanager
def naming_mismatch(world: World) -> Iterator[None]:
    assert world.settings.demos is not None
    try:
        yield
    except MismatchError as error:
        path = world.settings.demos.path
        raise UserError(f'the demonstrations in "{path}" do not match this round: they {error}.') from error
    except demos.DatasetError as error:
        raise UserError(f"cannot use the demonstrations in {error}.") from error


def open_matching(world: World, path: str) -> demos.Dataset:
    with naming_mismatch(world):
        dataset = demos.open(world.folder / path)
        _ = dataset.steps
        if problem := _problem(world, dataset):
            raise MismatchError(problem)
    return dataset


def check_matching(world: World, path: str) -> None:
    """Raise if the dataset cannot serve the world, as far as that is quick to find."""
    dataset = open_matching(world, path)
    if needs_replay(dataset, world):
        with naming_mismatch(world):
            Replay(dataset, world).try_out()
