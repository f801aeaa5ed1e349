"""Which episodes to learn from: the task's demonstrations, those of its auxiliary tasks, or random play."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from orebench import kit
from orebench.agents.data.arrays import Weights
from orebench.demos.spaces import Layout

_EPISODES_COMPARED = 32
_RANDOM_STEPS = 2_000


@dataclass(frozen=True)
class Sampling:
    """Which demonstrated steps to read, and how often to train on each."""

    auxiliary: bool = False
    """Also read the auxiliary tasks that have the same spaces."""
    successful: bool = False
    """Only episodes with at least their task's median return."""
    early: float = 1.0
    """Only the steps before an episode has earned this share of its number of rewards."""
    event_weight: float = 3.0
    """Multiplies the weight of steps that earn a reward or change the observation's vector."""
    early_weight: float = 1.0
    """Weights fall as (1 + rewards earned) to minus this power, since late stages need the early ones."""
    memory_share: float = 0.5
    """Of `task.memory`, for frames. If they do not all fit, the heavier steps are likelier to be kept."""
    steps: float = math.inf
    """The most to read, if memory and time allow."""


class Episode(Protocol):
    @property
    def observations(self) -> Any: ...
    @property
    def actions(self) -> Any: ...
    @property
    def rewards(self) -> Weights: ...
    @property
    def terminated(self) -> bool: ...


class Place(NamedTuple):
    """An episode that is not decoded yet."""

    episodes: Sequence[Episode]
    position: int
    has_stages: bool = True
    """Whether its rewards mark the main task's stages. If not, all of it counts as the first stage."""

    def open(self) -> Episode:
        return self.episodes[self.position]


def earned_before(rewards: Weights) -> Weights:
    """The positive rewards accumulated before each step."""
    return np.concatenate([[0.0], np.maximum(rewards[:-1], 0).cumsum()])


def related_tasks(task: kit.Task) -> list[kit.Task]:
    """The task, and those of its auxiliary tasks that one network can play, if they have demonstrations."""
    spaces = task.observation_space, task.action_space
    alike = (each for each in task.auxiliary if (each.observation_space, each.action_space) == spaces)
    return [each for each in (task, *alike) if each.demos.steps]


def demonstrations(task: kit.Task, sampling: Sampling, rng: np.random.Generator) -> list[Place]:
    """In random order."""
    places = []
    for source in related_tasks(task):
        if source is task or sampling.auxiliary:
            demos, has_stages = source.demos, source is task or _shares_stages(source, task)
            least = np.median(demos.returns) if sampling.successful else -math.inf
            chosen = np.flatnonzero((demos.lengths > 0) & (demos.returns >= least))
            places += [Place(demos, position, has_stages) for position in chosen.tolist()]
    if not places:
        raise ValueError("This entry learns from demonstrations, and the round has none.")
    return [places[index] for index in rng.permutation(len(places))]


def _shares_stages(other: kit.Task, task: kit.Task) -> bool:
    theirs, ours = (
        np.concatenate([[0.0], *(earned_before(each.rewards) for each in source.demos[:_EPISODES_COMPARED])])
        for source in (other, task)
    )
    return bool(np.isin(theirs, ours).mean() > 0.9)


class _Played(NamedTuple):
    observations: Any
    actions: Any
    rewards: Weights
    terminated: bool


def random_play(task: kit.Task) -> list[Place]:
    """A few episodes, for a round without demonstrations. They cost at most a tenth of the samples."""
    episodes = list(_play(task, min(_RANDOM_STEPS, max(2, task.samples_left // 20))))
    return [Place(episodes, position) for position in range(len(episodes))]


def _play(task: kit.Task, steps_left: int) -> Iterator[_Played]:
    def stacked(layout: Layout, values: list[Any]) -> Any:
        return layout.unflatten([np.stack(leaf) for leaf in zip(*map(layout.flatten, values), strict=True)])

    space, layouts = (
        copy.deepcopy(task.action_space),
        map(Layout, (task.observation_space, task.action_space)),
    )
    space.seed(task.seed)
    seeing, doing = layouts
    with task.make() as env:
        while steps_left:
            observations, actions, rewards = [env.reset()[0]], [], []
            terminated = truncated = False
            while steps_left and not (terminated or truncated):
                actions.append(space.sample())
                observation, reward, terminated, truncated, _ = env.step(actions[-1])
                observations.append(observation)
                rewards.append(float(reward))
                steps_left -= 1
            yield _Played(
                stacked(seeing, observations), stacked(doing, actions), np.array(rewards), terminated
            )
