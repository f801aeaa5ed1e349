"""Writing an episode that already exists elsewhere, a part at a time."""

import itertools
from collections.abc import Callable, Iterator
from operator import itemgetter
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
    observations: Iterator[Any],
    actions: Any,
    rewards: NDArray[Any],
    *,
    terminated: bool,
    metadata: dict[str, Any] | None = None,
) -> None:
    """`observations` come in batches of `PART` steps, as from `parts_of`. The rest is whole."""
    seen, done, first = writer.observations, writer.actions, next(observations)
    episode = writer.episode(index, seen.map(itemgetter(0), first), metadata=metadata)
    parts = itertools.chain([seen.map(itemgetter(slice(1, None)), first)], observations)
    for start, part in zip(range(0, len(rewards) + 1, PART), parts, strict=True):
        steps = slice(max(start - 1, 0), start + PART - 1)
        episode.extend(done.map(itemgetter(steps), actions), rewards[steps], part)
    episode.finish(terminated=terminated)
