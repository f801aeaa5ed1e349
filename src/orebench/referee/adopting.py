"""Turning an organiser's dataset into the copy that entries get."""

from collections.abc import Callable
from typing import Any

from orebench import demos
from orebench.demos.spaces import Layout
from orebench.referee.world import World

type Tell = Callable[[float, int], None]
"""Hears the share that is done, and the frames so far."""

_COPIED_AT_ONCE = 256


def adopt(dataset: demos.Dataset, world: World, writer: demos.Writer, tell: Tell) -> None:
    """Write the episodes again without their metadata, encoding them if they are plain."""
    codec = world.traits.codec if dataset.metadata.get("key") is None else world.traits.plain
    frames, total = 0, dataset.steps

    def rows_of(values: Any, count: int, given: Layout, encode: Callable[[Any], Any], written: Layout) -> Any:
        for start in range(0, count, _COPIED_AT_ONCE):
            part = given.unflatten([leaf[start : start + _COPIED_AT_ONCE] for leaf in given.flatten(values)])
            yield from map(written.unflatten, zip(*written.flatten(encode(part)), strict=True))

    observed, acted = Layout(dataset.observation_space), Layout(dataset.action_space)
    for number, episode in enumerate(dataset):
        steps = len(episode)
        observations = rows_of(
            episode.observations, steps + 1, observed, codec.encode_observation, writer.observations
        )
        actions = rows_of(episode.actions, steps, acted, codec.encode_action, writer.actions)
        copy = writer.episode(number, next(observations))
        for action, reward, observation in zip(actions, episode.rewards, observations, strict=True):
            copy.add(action, reward, observation)
        copy.finish(terminated=episode.terminated)
        frames += steps
        tell(frames / max(total, 1), frames)
