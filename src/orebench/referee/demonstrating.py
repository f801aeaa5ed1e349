"""The one loop that records a world's demonstrator, for rounds and for `orebench demos record`."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from orebench import demos
from orebench.kit.task import Policy
from orebench.referee.episodes import Episodes, episode_seed
from orebench.referee.errors import UserError
from orebench.referee.machine import available_cores
from orebench.referee.players import ROWS, demonstrator, named_policy
from orebench.referee.quota import Quota
from orebench.referee.secret import Secret
from orebench.referee.space import require_room
from orebench.referee.world import World

_ROWS_A_CORE, _MOST_ROWS = 32, 256  # More rows share the cost of a step's Python, and take more memory.
_STEPS_BETWEEN_NEWS = 50
_FRAMES_BETWEEN_CHECKS = 10_000
_TYPICAL_AFTER = 32
"""Episodes. Until that many have ended, the frames so far are mostly openings, which take more room."""


def demonstrate(
    world: World,
    secret: Secret,
    writer: demos.Writer,
    tell: Callable[[float, int], None],
    *,
    with_seeds: bool = False,
) -> None:
    """Add the episodes that `writer`'s dataset lacks. `tell` hears the share done, and this run's frames.

    A script's episode depends on its seed alone, so neither cores nor interruptions change the data.
    """
    settings, codec, cores = world.settings.demos, world.traits.codec, len(available_cores())
    assert settings is not None
    quota = Quota(settings, world.traits.step_limit, _take_over(writer))
    if quota.is_met:
        return
    require_room(writer.path)
    rows = quota.rows(ROWS if settings.policy else min(_ROWS_A_CORE * cores, _MOST_ROWS))
    steps = frames = finished = checked = 0
    with Episodes(world, secret, rows, cores, numbers=quota) as episodes:
        policy, batch, rewards = _player(world, episodes), writer.batch(rows), np.zeros(rows)
        while not quota.is_met:
            first = np.zeros(rows, np.bool)
            if begun := episodes.refill(quota.wants_another):
                first[begun], rewards[begun] = True, 0.0
                observations = codec.encode_observation(episodes.observations)
                for row in begun:
                    number = episodes.numbers[row]
                    seed = {"seed": episode_seed(world, secret, number)} if with_seeds else {}
                    batch.start(row, number, observations, metadata=seed)
            actions = codec.encode_action(policy(episodes.observations, rewards, first))
            steps, frames = steps + 1, frames + int(episodes.playing.sum())
            # Encoding rounds. The world gets what the stored action means, so that replays are exact.
            rewards, terminated, ended, _ = episodes.step(codec.decode_action(actions))
            batch.add(actions, rewards, codec.encode_observation(episodes.observations))
            for row in ended:
                batch.finish(row, terminated=terminated[row], publish=False)
                for number in quota.finish(episodes.numbers[row], int(episodes.lengths[row])):
                    writer.publish(number)
                finished += 1
            if ended or steps % _STEPS_BETWEEN_NEWS == 1:
                in_play = int(episodes.lengths[episodes.playing].sum())
                tell(quota.share_done(in_play), frames)
                if frames >= checked + _FRAMES_BETWEEN_CHECKS:
                    size = quota.frames_to_come(in_play) * writer.bytes_written / frames
                    require_room(writer.path, size if finished >= _TYPICAL_AFTER else size / 2)
                    checked = frames


def _take_over(writer: demos.Writer) -> dict[int, int]:
    """Clear away what an interrupted recording left unfinished, and return the finished episodes' lengths."""
    dataset = demos.open(writer.path)
    if dataset.versions != writer.versions:
        raise demos.DatasetError(
            writer.path,
            f"it was begun by Orebench {dataset.versions['orebench']}, whose demonstrator may play "
            "differently. Finish it with that version, or delete it",
        )
    try:
        lengths = dict(zip(dataset.indices.tolist(), dataset.lengths.tolist(), strict=True))
    except demos.DatasetError as error:
        path, cause = error.args
        raise demos.DatasetError(path, f"{cause}. Delete it to have it played again") from error
    for unfinished in writer.path.glob("episode-*.partial"):
        unfinished.unlink()
    return lengths


def script(world: World, episodes: Episodes) -> Callable[[], Any]:
    """The world's own demonstrator, at the skill that its settings ask for."""
    make = episodes.envs.unwrapped.demonstrator  # type: ignore[attr-defined]
    if world.settings.demos is None or (skill := world.settings.demos.skill) == 1:
        return make()  # type: ignore[no-any-return]
    if "skill" not in inspect.signature(make).parameters:
        raise UserError("its demonstrator has no skill setting. Only those of the voxel tasks do.")
    return make(skill=skill)  # type: ignore[no-any-return]


def _player(world: World, episodes: Episodes) -> Policy:
    if named_policy(world):
        return demonstrator(world, episodes)
    choose = script(world, episodes)
    return lambda *_: choose()
