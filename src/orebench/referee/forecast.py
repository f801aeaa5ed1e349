"""What a round will cost on this machine, projected from a few seconds of play."""

import itertools
import math
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode

from orebench import demos
from orebench.referee.competition import Demos
from orebench.referee.machine import available_cores
from orebench.referee.options import DEFAULT_STEP_LIMIT
from orebench.referee.players import ROWS
from orebench.referee.quota import EPISODES_OF_A_POLICY
from orebench.referee.recording import record
from orebench.referee.secret import PRACTICE
from orebench.referee.workspace import size_on_disk
from orebench.referee.world import World

SPEED_ROWS = 16
_TIMED_SECONDS = 1.0
_TRIAL_SECONDS = 2.0


class Pace(NamedTuple):
    steps_per_second: float
    longest_episode: int
    """The step limit. Without one of its own, the usual length under random play, if episodes ended."""


def measure_pace(world: World, cores: int) -> Pace:
    """As an entry in training would get them, under random actions, resets included."""
    threads = min(cores, len(available_cores()))
    with closing(world.make_encoded(SPEED_ROWS, AutoresetMode.NEXT_STEP, threads)) as envs:
        envs.action_space.seed(0)
        actions = itertools.cycle([envs.action_space.sample() for _ in range(64)])
        envs.reset(seed=0)
        envs.step(next(actions))
        steps, ended, started = 0, 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < _TIMED_SECONDS:
            _, _, terminated, truncated, _ = envs.step(next(actions))
            steps, ended = steps + SPEED_ROWS, ended + int(np.sum(terminated | truncated))
    limit = world.traits.step_limit
    return Pace(steps / elapsed, math.ceil(steps / ended) if ended and limit == DEFAULT_STEP_LIMIT else limit)


class Recording(NamedTuple):
    frames: int
    seconds: float
    size: int
    at_most: bool
    """Whether episodes were too long to see them end, so that each counts as reaching the step limit."""


def project_recording(world: World, wanted: Demos, rate: float) -> Recording:
    """Records a few episodes, cut short to fit the time that a world of this `rate` is given."""
    limit = world.traits.step_limit
    cut = min(limit, max(10, math.ceil(rate * _TRIAL_SECONDS / ROWS)))
    update = {
        "options": world.settings.options | {"max_episode_steps": cut},
        "demos": Demos(episodes=ROWS, policy=wanted.policy, skill=wanted.skill),
    }
    trial = replace(world, settings=world.settings.model_copy(update=update))
    _ = trial.traits
    with tempfile.TemporaryDirectory() as parent:
        folder, moments = Path(parent, "trial"), [time.perf_counter()]
        record(
            trial,
            folder,
            secret=PRACTICE,
            name="trial",
            activity="",
            watcher=lambda _: moments.append(time.perf_counter()),
        )
        size = size_on_disk(folder)
        lengths = np.array([len(episode) for episode in demos.open(folder)])
    unfinished = (lengths == cut) & (cut < limit)
    usual_length = np.where(unfinished, limit, lengths).mean()
    frames = wanted.frames or round((wanted.episodes or EPISODES_OF_A_POLICY) * usual_length)
    times = frames / int(lengths.sum())
    # Making the environments, before the first news of progress, is paid only once.
    seconds = moments[1] - moments[0] + (moments[-1] - moments[1]) * times
    return Recording(frames, seconds, round(size * times), unfinished.any() and not wanted.frames)
