"""Learning while playing."""

from contextlib import closing
from dataclasses import replace

from torch import nn

from orebench import kit
from orebench.agents.acting.collector import Collector, Playing
from orebench.agents.acting.player import Player
from orebench.agents.data.replay import Replay
from orebench.agents.learning.trainer import Lesson, Schedule, Terms, fit


def before_playing(task: kit.Task, schedule: Schedule) -> Schedule:
    """With no samples, as on the il-only track, the phase before the playing gets all of the time."""
    return schedule if task.samples_left else replace(schedule, share=1)


def fit_by_playing(
    player: Player,
    replay: Replay,
    lesson: Lesson,
    playing: Playing,
    schedule: Schedule,
    part: nn.Module | None = None,
) -> None:
    """The player adds to the replay before each update. With no samples, nothing is learned."""
    if player.agent.task.samples_left < playing.envs:
        return
    with closing(Collector(player, replay, playing)) as collector:

        def play_and_learn(count: int, progress: float) -> Terms:
            collector.catch_up()
            return lesson(count, progress)

        fit(player.agent, play_and_learn, schedule, part=part)
