"""Which steps go into which batch, and reading them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.demos.format import REWARDS, Index, columns
from orebench.demos.spaces import Layout


class Batch(NamedTuple):
    """Arrays shaped (batch, length, ...). Each observation is the one that its action was chosen from."""

    observations: Any
    actions: Any
    rewards: NDArray[np.float32]
    first: NDArray[np.bool]
    terminated: NDArray[np.bool]
    truncated: NDArray[np.bool]


class Stretch(NamedTuple):
    """Neighbouring steps of one episode, counted after skipping."""

    episode: int
    start: int
    size: int


type Row = list[Stretch]


def shuffled_rows(
    sizes: Sequence[int], length: int, epochs: int | None, rng: np.random.Generator
) -> Iterator[Row]:
    """Each epoch joins the episodes in a new order, cuts them into rows and shuffles those."""
    for _ in itertools.count() if epochs is None else range(epochs):
        order = rng.permutation(np.flatnonzero(sizes))
        ends = np.cumsum(np.asarray(sizes)[order])
        for window in rng.permutation(-(-int(ends[-1]) // length)):
            row: Row = []
            position, stop = int(window) * length, int(window + 1) * length
            while position < stop:
                wrapped = position % int(ends[-1])  # The last row is filled up from the first episode.
                place = ends.searchsorted(wrapped, "right")
                episode, left = int(order[place]), int(ends[place]) - wrapped
                row.append(Stretch(episode, sizes[episode] - left, min(left, stop - position)))
                position += row[-1].size
            yield row


def consecutive_rows(
    sizes: Sequence[int], batch_size: int, length: int, epochs: int | None, rng: np.random.Generator
) -> Iterator[Row]:
    """Each row of a batch plays whole episodes, one after another, until every epoch's have ended."""
    playable = np.flatnonzero(sizes)
    queue = enumerate(int(episode) for _ in itertools.count() for episode in rng.permutation(playable))
    wanted = np.inf if epochs is None else epochs * len(playable)
    lanes = [(*next(queue), 0) for _ in range(batch_size)]
    while any(turn < wanted for turn, _, _ in lanes):
        for lane, (turn, episode, start) in enumerate(lanes):
            row: Row = []
            left = length
            while left:
                count = min(left, sizes[episode] - start)
                row.append(Stretch(episode, start, count))
                left, start = left - count, start + count
                if start == sizes[episode]:
                    (turn, episode), start = next(queue), 0
            lanes[lane] = turn, episode, start
            yield row


def read_batches(
    episodes: Sequence[Index], observations: Layout, actions: Layout, plan: Iterator[Sequence[Row]], skip: int
) -> Iterator[Batch]:
    fields = columns("observations", observations) + columns("actions", actions)
    split = len(observations.leaves)
    for rows in plan:
        shape = len(rows), sum(stretch.size for stretch in rows[0])
        arrays = [np.empty((*shape, *column.shape), column.dtype) for column in fields]
        rewards = np.empty(shape, np.float32)
        first, terminated, truncated = np.zeros((3, *shape), np.bool)
        for row, stretches in enumerate(rows):
            at = 0
            for episode, start, count in stretches:
                index = episodes[episode]
                steps = range(start * skip, min((start + count) * skip, index.steps))
                each_reward = np.zeros(count * skip)
                with index.path.open("rb") as file:
                    for column, array in zip(fields, arrays, strict=True):
                        index.read_into(array[row, at : at + count], file, column, steps[::skip])
                    index.read_into(each_reward, file, REWARDS, steps)
                rewards[row, at : at + count] = each_reward.reshape(count, skip).sum(1)
                first[row, at] = start == 0
                at += count
                (terminated if index.terminated else truncated)[row, at - 1] = steps.stop == index.steps
        nested = observations.unflatten(arrays[:split]), actions.unflatten(arrays[split:])
        yield Batch(*nested, rewards, first, terminated, truncated)
