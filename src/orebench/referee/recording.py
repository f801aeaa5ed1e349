"""A round's demonstrations: played in its variant and encoded with its key, which they do not reveal."""

import shutil
from pathlib import Path

import numpy as np

from orebench import demos
from orebench.referee.adopting import adopt
from orebench.referee.demonstrating import demonstrate, script
from orebench.referee.episodes import Episodes
from orebench.referee.errors import UserError
from orebench.referee.matching import check_matching, open_matching, played_options
from orebench.referee.options import format_options
from orebench.referee.players import action_port, demonstrator
from orebench.referee.progress import Update, Watcher
from orebench.referee.secret import PRACTICE, Secret
from orebench.referee.space import require_room
from orebench.referee.workspace import size_on_disk
from orebench.referee.world import World


def check_source(world: World) -> None:
    """Raise if the world's demonstrations could not be made."""
    if (settings := world.settings.demos) is None:
        return
    if settings.path is not None:
        check_matching(world, settings.path)
    elif settings.policy is not None:
        with Episodes(world, PRACTICE, rows=2, threads=1) as episodes:
            episodes.refill(lambda: True)
            demonstrator(world, episodes)(episodes.observations, np.zeros(2), np.ones(2, np.bool))
    elif not world.traits.has_demonstrator:
        raise UserError('it has no scripted demonstrator. Give demos a policy = "file.py:name" or a path.')
    else:
        check_script(world)


def check_script(world: World) -> None:
    """Options can change the actions that a world takes, and a script may know only the usual ones."""
    with Episodes(world, PRACTICE, rows=1, threads=1) as episodes:
        episodes.refill(lambda: True)
        try:
            action_port(world, 1).write(script(world, episodes)())
        except ValueError as error:
            options = format_options(played_options(world, world.settings.options))
            raise UserError(
                f"its scripted demonstrator cannot play with {options or 'the default options'}. {error} "
                'Change the options, or give demos a policy = "file.py:name" or a path.'
            ) from error


def record(world: World, folder: Path, *, secret: Secret, name: str, activity: str, watcher: Watcher) -> None:
    """`folder` appears only when it is whole. A world without demonstrations gets an empty dataset."""
    settings, codec = world.settings.demos, world.traits.codec
    given = open_matching(world, settings.path) if settings and settings.path is not None else None
    source: demos.Source = "agent" if settings and settings.policy else "scripted"
    draft = folder.with_suffix(".partial")
    if given is not None or source == "agent":
        # Only a script resumes. What a policy does can depend on all that it has played before.
        shutil.rmtree(draft, ignore_errors=True)

    def tell(fraction: float, frames: int) -> None:
        watcher(Update(activity, min(fraction, 1), f"{frames:,} frames"))

    try:
        with demos.Writer(
            draft,
            codec.observation_space,
            codec.action_space,
            env=name,
            source=source if given is None else given.source,
            metadata={"anonymised": True},
        ) as writer:
            if given is not None:
                require_room(draft, size_on_disk(given.path))
                adopt(given, world, writer, tell)
            elif settings:
                demonstrate(world, secret, writer, tell)
    except demos.DatasetError as error:
        raise UserError(f"cannot record the demonstrations. {error}.") from error
    draft.rename(folder)
    if settings:
        watcher(Update(activity, 1, summarise(folder), finished=True))


def summarise(folder: Path) -> str:
    dataset = demos.open(folder)
    if not dataset:
        return ""
    return f"{len(dataset):,} {dataset.source} episodes, {dataset.steps:,} frames"
