"""Training one learner for each stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from orebench.agents.agent import Agent
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Own
from orebench.agents.learning.learner import Learner
from orebench.agents.learning.trainer import Lesson, Schedule, Terms, fit
from orebench.agents.networks.lenses import Lens


def fit_each(agent: Agent[Any], learners: Sequence[Learner], schedule: Schedule) -> None:
    """One after another, on demonstrations. They share the time by the root of their data's size."""
    sizes = [learner.sampler.size for learner in learners]
    claims = np.sqrt(sizes) / np.sqrt(sizes).sum() * schedule.share
    for index, (learner, size) in enumerate(zip(learners, sizes, strict=True)):
        share = claims[index] / (1 - claims[:index].sum())
        fit(agent, learner, replace(schedule, share=share), size, learner.network)


def where_the_agent_is(
    replay: Replay, rng: np.random.Generator, lessons: Sequence[Sequence[Lesson]]
) -> Lesson:
    """Each update goes to one of a stage's `lessons`. Stages get them by their recent decisions."""
    recent = Own(replay, rng, latest=10_000)

    def lesson(count: int, progress: float) -> Terms:
        choices = lessons[int(replay.stages[recent.draw(1, progress).slots].max(initial=0))]
        return choices[int(rng.integers(len(choices)))](count, progress)

    return lesson


def look_through(lens: Lens, replay: Replay, device: str) -> None:
    """Replace the replay's observations with what the lens makes of them."""
    count = replay.demonstrated
    replay.images, replay.vectors = lens.through(
        replay.images[:count], replay.vectors[:count], device, replay.capacity
    )
    replay.shape = lens.shape
