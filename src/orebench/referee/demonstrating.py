"""The one loop that records a world's demonstrator, for rounds and for `orebench demos record`."""

import inspect
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any

import numpy as np

from orebench import demos
from orebench.demos.writer import BatchWriter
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
_MOST_LANES = 8  # More would queue for the interpreter.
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
    settings, cores = world.settings.demos, len(available_cores())
    assert settings is not None
    quota = Quota(settings, world.traits.step_limit, _take_over(writer))
    if quota.is_met:
        return None
    require_room(writer.path)
    recording = _Recording(world, secret, writer, quota, tell, with_seeds)
    rows = quota.rows(ROWS if settings.policy else min(_ROWS_A_CORE * cores, _MOST_ROWS))
    if settings.policy or not world.is_voxel:
        return recording.play(rows, cores)
    # A batch for each core never waits for another, as one batch on all cores does twice in each step.
    lanes = min(cores, _MOST_LANES, rows)
    with ThreadPoolExecutor(lanes, "orebench-recording") as pool:
        try:
            for lane in as_completed(
                pool.submit(recording.play, -(-rows // lanes), cores // lanes) for _ in range(lanes)
            ):
                lane.result()
        finally:
            recording.is_stopped = True
    return None


@dataclass
class _Recording:
    """Several threads can play for it at once."""

    world: World
    secret: Secret
    writer: demos.Writer
    quota: Quota
    tell: Callable[[float, int], None]
    with_seeds: bool
    is_stopped: bool = False

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._batches: list[Episodes] = []
        self._finished = self._finished_frames = self._in_play = self._checked = 0

    def play(self, rows: int, threads: int) -> None:
        codec, quota, steps = self.world.traits.codec, self.quota, 0
        with Episodes(self.world, self.secret, rows, threads, numbers=quota) as episodes:
            self._batches.append(episodes)
            policy, batch, rewards = _player(self.world, episodes), self.writer.batch(rows), np.zeros(rows)
            while not (quota.is_met or self.is_stopped):
                first = np.zeros(rows, np.bool)
                with self._lock:
                    if begun := episodes.refill(lambda: quota.wants_another(self._in_play)):
                        first[begun], rewards[begun] = True, 0.0
                        self._start(episodes, batch, begun)
                if not episodes.playing.any():
                    return
                actions = codec.encode_action(policy(episodes.observations, rewards, first))
                # Encoding rounds. The world gets what the stored action means, so that replays are exact.
                rewards, terminated, ended, _ = episodes.step(codec.decode_action(actions))
                batch.add(actions, rewards, codec.encode_observation(episodes.observations))
                for row in ended:
                    batch.finish(row, terminated=terminated[row], publish=False)
                if ended or steps % _STEPS_BETWEEN_NEWS == 0:
                    with self._lock:
                        self._account(episodes, ended)
                steps += 1

    def _start(self, episodes: Episodes, batch: BatchWriter, rows: list[int]) -> None:
        observations = self.world.traits.codec.encode_observation(episodes.observations)
        for row in rows:
            number = episodes.numbers[row]
            seed = {"seed": episode_seed(self.world, self.secret, number)} if self.with_seeds else {}
            batch.start(row, number, observations, metadata=seed)

    def _account(self, episodes: Episodes, ended: list[int]) -> None:
        for row in ended:
            length = int(episodes.lengths[row])
            self._finished, self._finished_frames = self._finished + 1, self._finished_frames + length
            for number in self.quota.finish(episodes.numbers[row], length):
                self.writer.publish(number)
        self._in_play = in_play = sum(int(each.lengths @ each.playing) for each in self._batches)
        frames = self._finished_frames + in_play
        self.tell(self.quota.share_done(in_play), frames)
        if frames >= self._checked + _FRAMES_BETWEEN_CHECKS:
            size = self.quota.frames_to_come(in_play) * self.writer.bytes_written / frames
            require_room(self.writer.path, size if self._finished >= _TYPICAL_AFTER else size / 2)
            self._checked = frames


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
