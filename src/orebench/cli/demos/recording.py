"""The work of `orebench demos record`."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gymnasium

from orebench import demos
from orebench.cli.display import Display, say
from orebench.cli.parsing import parse_options
from orebench.demos.format import MANIFEST, episode_indices
from orebench.referee.blame import blaming
from orebench.referee.competition import REFEREES_OPTIONS, Demos, TaskSettings
from orebench.referee.demonstrating import demonstrate
from orebench.referee.errors import UserError, suggestion
from orebench.referee.progress import Update
from orebench.referee.recording import check_source, summarise
from orebench.referee.secret import PRACTICE
from orebench.referee.space import require_room
from orebench.referee.units import format_size
from orebench.referee.workspace import size_on_disk
from orebench.referee.world import Obfuscation, World


def world_of(name: str, texts: list[str], variant: int | None, key: int | None, wanted: Demos) -> World:
    """A VectorObf task is its plain task under the public key."""
    bundled = {spec.name: spec for spec in gymnasium.registry.values() if spec.namespace == "orebench"}
    spelling = name.lower().removeprefix("orebench/")
    found = [s for s in bundled.values() if spelling in (s.name.lower(), f"{s.name.lower()}-v{s.version}")]
    if not found:
        plain = (each for each in bundled if "VectorObf" not in each)
        raise UserError(f'There is no bundled environment "{name}". {suggestion(name.split("/")[-1], plain)}')
    env = found[0].kwargs.get("plain_id", found[0].id)
    if env != found[0].id:
        if key not in (None, public_key := found[0].kwargs["key"]):
            raise UserError(f"{found[0].name} is under the public key. For another --key, record {env}.")
        key = public_key
    options = parse_options(env, texts, {"variant": "--variant", "key": "--key", "skill": "--skill"})
    for option in options.keys() & REFEREES_OPTIONS:
        raise UserError(f"--option cannot change {option}.")
    settings = TaskSettings(env=env, options=options, demos=wanted)
    return World(settings, Path(), variant, None if key is None else Obfuscation(key))


def record_script(world: World, seed: int, out: Path) -> None:
    env, wanted = world.settings.env, world.settings.demos
    assert wanted is not None
    if not (out / MANIFEST).exists() and any(out.glob("[!.]*")):
        raise UserError(f"{out} holds files that are not a dataset's. Choose another --out folder.")
    with blaming(env, Path()):
        check_source(world)
    metadata = {
        "variant": world.variant,
        "options": world.settings.options,
        "key": world.obfuscation.key if world.obfuscation else None,
        "seed": seed,
        "skill": wanted.skill,
    }
    spaces, activity = world.traits.codec, f"Recording {env}"
    try:
        require_room(out)
        with (
            _claimed(out),
            demos.Writer(
                out,
                spaces.observation_space,
                spaces.action_space,
                env=env,
                source="scripted",
                metadata=metadata,
            ) as writer,
            Display() as display,
        ):
            _announce_resuming(writer)

            def tell(fraction: float, frames: int) -> None:
                display(Update(activity, fraction, f"{frames:,} frames"))

            demonstrate(world, PRACTICE.derive("recording", seed), writer, tell, with_seeds=True)
            display(Update(activity, 1, finished=True))
    except demos.DatasetError as error:
        raise UserError(f"{error}.{_survivors(out)}") from error
    except KeyboardInterrupt, SystemExit:
        say(f"Stopped.{_survivors(out)} Repeat the command to resume.")
        raise
    say(f"{out}: {summarise(out)}, {format_size(size_on_disk(out))}")


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise UserError(f"Another orebench command is recording in {folder}.") from error
        yield
    finally:
        os.close(descriptor)


def _announce_resuming(writer: demos.Writer) -> None:
    if kept := len(writer.finished):
        say(f"Finished episodes already in {writer.path}: {kept:,}.")
    if unfinished := sorted(writer.path.glob("episode-*.partial")):
        others = f" and {len(unfinished) - 1:,} more" * (len(unfinished) > 1)
        say(f"An interrupted recording left {unfinished[0]}{others} unfinished, to be played again.")


def _survivors(folder: Path) -> str:
    kept = len(episode_indices(folder))
    return f" Finished episodes kept in {folder}: {kept:,}." * bool(kept)
