from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import gymnasium
import typer
from gymnasium.envs.registration import EnvSpec

from orebench.cli.demos.common import DatasetFolder, counted, explaining, refuse_collection, telling
from orebench.referee.errors import UserError
from orebench.referee.progress import Update

if TYPE_CHECKING:
    from orebench.demos import Dataset


def export_minari(
    folder: DatasetFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The Minari dataset to make.")],
    name: Annotated[
        str | None,
        typer.Option("--id", metavar="ID", help="Minari's id for it. The default is from --out's name."),
    ] = None,
) -> None:
    """Write a dataset in Minari's HDF5 format, losslessly."""
    from orebench import demos
    from orebench.cli.display import Display

    with _needing_minari():
        from orebench.demos import minari

    refuse_collection(folder)
    with explaining(), Display() as display:
        dataset, activity = demos.open(folder), f"{folder} into {out}"
        episodes = minari.export_minari(dataset, out, name, _spec_of(dataset), telling(display, activity))
        note = f"{counted(episodes, 'episode')}, {counted(dataset.steps, 'step')}"
        note += f" (left out {len(dataset) - episodes:,} without steps)" * (episodes < len(dataset))
        display(Update(activity, 1, note, finished=True))


def import_minari(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A Minari dataset's folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset to make.")],
    env: Annotated[
        str | None, typer.Option(metavar="ID", help="Its environment. The default is the one that it names.")
    ] = None,
) -> None:
    """Import a Minari dataset. Run it again to resume."""
    from orebench import demos
    from orebench.cli.display import Display, say

    with _needing_minari():
        from orebench.demos import minari

    with explaining(), Display() as display:
        given, activity = minari.MinariSource(source), f"{source} into {out}"
        if not (env := env or given.env):
            raise UserError(f"{source} names no environment. Give its id with --env.")
        given.import_into(out, env, telling(display, activity))
        dataset = demos.open(out)
        note = f"{counted(len(dataset), 'episode')}, {counted(dataset.steps, 'step')}"
        display(Update(activity, 1, note, finished=True))
    if given.is_lossy:
        say("Minari held the images as JPEG, so they are not exactly those that the environment showed.")


@contextmanager
def _needing_minari() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"This command needs the minari extra ({error}). Install it with pip install 'orebench[minari]', "
            "on Python 3.14: h5py has no build for 3.15 yet."
        ) from error


def _spec_of(dataset: Dataset) -> EnvSpec | None:
    """What lets Minari make the environment again, if the dataset shows one that Gymnasium can make."""
    metadata, spec = dataset.metadata, gymnasium.registry.get(dataset.env)
    if spec is None or not isinstance(spec.entry_point, str) or not metadata.get("video", True):
        return None
    if metadata.get("key") is not None or metadata.get("anonymised") or metadata.get("wrappers"):
        return None
    options = dict(metadata.get("options") or {})
    if metadata.get("variant") is not None:
        options["variant"] = metadata["variant"]
    limit = options.pop("max_episode_steps", spec.max_episode_steps)
    return replace(spec, kwargs=spec.kwargs | options, max_episode_steps=limit)
