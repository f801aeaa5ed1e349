"""A round's demonstrations: played in its variant and encoded with its key, which they do not reveal."""

import math
import shutil
from pathlib import Path

import numpy as np

from orebench import demos
from orebench.referee.adopting import Tell, adopt
from orebench.referee.episodes import Episodes
from orebench.referee.errors import UserError
from orebench.referee.machine import available_cores
from orebench.referee.matching import open_matching, played_options
from orebench.referee.options import format_options
from orebench.referee.players import ROWS, action_port, demonstrator
from orebench.referee.progress import Update, Watcher
from orebench.referee.secret import PRACTICE, Secret
from orebench.referee.world import World

EPISODES_OF_A_POLICY = 100


def check_source(world: World) -> None:
    """Raise if the world's demonstrations could not be made."""
    if (settings := world.settings.demos) is None:
        return
    if settings.path is not None:
        open_matching(world, settings.path)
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
            actions = episodes.envs.unwrapped.demonstrator()()  # type: ignore[attr-defined]
            action_port(world, 1).write(actions)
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
    shutil.rmtree(draft, ignore_errors=True)

    def tell(fraction: float, frames: int) -> None:
        watcher(Update(activity, min(fraction, 1), f"{frames:,} frames"))

    with demos.Writer(
        draft,
        codec.observation_space,
        codec.action_space,
        env=name,
        source=source if given is None else given.source,
        metadata={"anonymised": True},
    ) as writer:
        if given is not None:
            adopt(given, world, writer, tell)
        elif settings:
            _play(world, secret, writer, tell)
    draft.rename(folder)
    if settings:
        watcher(Update(activity, 1, summarise(folder), finished=True))


def summarise(folder: Path) -> str:
    dataset = demos.open(folder)
    if not dataset:
        return ""
    return f"{len(dataset):,} {dataset.source} episodes, {dataset.steps:,} frames"


def _play(world: World, secret: Secret, writer: demos.Writer, tell: Tell) -> None:
    settings, codec, step_limit = world.settings.demos, world.traits.codec, world.traits.step_limit
    assert settings is not None
    frames_wanted, episodes_wanted = settings.frames, settings.episodes or EPISODES_OF_A_POLICY
    rows = min(ROWS, math.ceil(frames_wanted / step_limit) if frames_wanted else episodes_wanted)
    finished = finished_frames = frames = 0

    with Episodes(world, secret, rows, threads=len(available_cores())) as episodes:

        def usual_length() -> float:
            return finished_frames / finished if finished else step_limit

        def wanted() -> bool:
            if frames_wanted:
                return bool(finished_frames + episodes.playing.sum() * usual_length() < frames_wanted)
            return episodes.started < episodes_wanted

        policy, batch, rewards = demonstrator(world, episodes), writer.batch(rows), np.zeros(rows)
        while (begun := episodes.refill(wanted)) or episodes.playing.any():
            first = np.zeros(rows, np.bool)
            if begun:
                first[begun], rewards[begun] = True, 0.0
                observations = codec.encode_observation(episodes.observations)
                for row in begun:
                    batch.start(row, episodes.numbers[row], observations)
            actions = policy(episodes.observations, rewards, first)
            frames += int(episodes.playing.sum())
            rewards, terminated, ended, _ = episodes.step(actions)
            batch.add(codec.encode_action(actions), rewards, codec.encode_observation(episodes.observations))
            for row in ended:
                batch.finish(row, terminated=terminated[row])
                finished, finished_frames = finished + 1, finished_frames + int(episodes.lengths[row])
            if ended or episodes.lengths.max() % 50 == 1:
                tell(
                    frames / frames_wanted if frames_wanted else episodes.progress() / episodes_wanted, frames
                )
