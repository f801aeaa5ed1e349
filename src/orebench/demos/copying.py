"""Writing an episode that already exists elsewhere, a part at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numpy.typing import NDArray

from orebench.demos.spaces import Layout
from orebench.demos.writer import Writer

type Tell = Callable[[float, int], None]
"""Hears the share that is done, and the frames so far."""

PART = 256
"""Steps in memory at once."""


def parts_of(layout: Layout, values: Any, count: int) -> Iterator[Any]:
    """Nested arrays of `count` steps, cut into batches."""
    leaves = layout.flatten(values)
    for start in range(0, count, PART):
        yield layout.unflatten([leaf[start : start + PART] for leaf in leaves])


def write_episode(
    writer: Writer,
    index: int,
    observations: Iterable[Any],
    actions: Iterable[Any],
    rewards: NDArray[Any],
    *,
    terminated: bool,
    metadata: dict[str, Any] | None = None,
) -> None:
    """`observations` and `actions` come in batches of `PART` steps, as from `parts_of`."""
    seen = _steps(writer.observations, observations, len(rewards) + 1)
    done = _steps(writer.actions, actions, len(rewards))
    episode = writer.episode(index, next(seen), metadata=metadata)
    for action, reward, observation in zip(done, rewards, seen, strict=True):
        episode.add(action, reward, observation)
    episode.finish(terminated=terminated)


def _steps(layout: Layout, parts: Iterable[Any], count: int) -> Iterator[Any]:
    for start, part in zip(range(0, count, PART), parts, strict=True):
        size = min(PART, count - start)
        leaves = layout.arrays(part, (size,))
        for step in range(size):
            yield layout.unflatten([leaf[step] for leaf in leaves])
