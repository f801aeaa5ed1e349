"""Which steps are read, and in which order. Steps are counted after skipping."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.demos.reading import Files, Summary

type Bounds = tuple[float | None, float | None]
"""At least the first, and less than the second. None leaves that side open."""

_FEISTEL_ROUNDS = 6
_PERMUTED_AT_ONCE = 4096


def check_whole(least: int, **values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, int | np.integer) or value < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def limits(name: str, bounds: Bounds | None) -> tuple[float, float]:
    try:
        low, high = (None, None) if bounds is None else bounds
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        if low < high:
            return low, high
    except TypeError, ValueError:
        pass
    raise ValueError(f"{name} must be (at least, less than), such as (35, None), not {bounds!r}")


class Span(NamedTuple):
    """The part of an episode that is wanted."""

    episode: Summary
    start: int
    stop: int


class Stretch(NamedTuple):
    span: Span
    start: int
    size: int


type Window = list[Stretch]
"""Steps that are read together. Only its first stretch can start in the middle of a span."""


class Spans:
    """Those that have steps, as arrays, since there can be millions."""

    def __init__(self, files: Files, episodes: NDArray[Any], skip: int, stage: Bounds | None) -> None:
        edges = np.stack([np.zeros_like(episodes["steps"]), episodes["steps"]], axis=1)
        if stage is not None:
            bounds = limits("stage", stage)
            for place, episode in enumerate(episodes):
                earned = np.concatenate([[0.0], files.rewards(Summary(*episode.item())).cumsum()])
                edges[place] = np.maximum.accumulate(earned[:-1]).searchsorted(bounds)
        edges = -(-edges // skip)
        playable = edges[:, 1] > edges[:, 0]
        self._episodes, self._edges = episodes[playable], edges[playable]
        self.sizes = self._edges[:, 1] - self._edges[:, 0]

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, place: int) -> Span:
        return Span(Summary(*self._episodes.item(place)), *self._edges[place].tolist())


def permutation(count: int, rng: np.random.Generator) -> Iterator[int]:
    """`range(count)` in random order, from a Feistel network, which needs only about its root in memory."""
    bits = max(4, math.ceil(int(count).bit_length() / 2))
    tables = rng.integers(1 << bits, size=(_FEISTEL_ROUNDS, 1 << bits))
    for start in range(0, 4**bits, _PERMUTED_AT_ONCE):
        left, right = np.divmod(np.arange(start, min(start + _PERMUTED_AT_ONCE, 4**bits)), 1 << bits)
        for table in tables:
            left, right = right, left ^ table[right]
        values = left << bits | right
        yield from values[values < count].tolist()


class Cuts:
    """An epoch: the spans joined in a new order, and cut into windows of whole rows of `length` steps."""

    def __init__(self, spans: Spans, length: int, width: int) -> None:
        self._spans, self._width = spans, width
        # Single steps need no joining. Giving each span whole windows leaves room for a next observation.
        self._sizes = -(-spans.sizes // width) * width if length == 1 else spans.sizes
        self._total = int(self._sizes.sum())
        self._end = -(-self._total // length) * length
        self.count = -(-self._end // width)

    def shuffled(self, rng: np.random.Generator, shard: tuple[int, int]) -> Iterator[Window]:
        order = rng.permutation(len(self._spans))
        starts = np.cumsum(self._sizes[order]) - self._sizes[order]
        for number in itertools.islice(permutation(self.count, rng), shard[0], None, shard[1]):
            window: Window = []
            position, stop = number * self._width, min((number + 1) * self._width, self._end)
            while position < stop:
                wrapped = position % self._total  # The last row is filled up from the first span.
                place = int(starts.searchsorted(wrapped, "right")) - 1
                span, offset = self._spans[order.item(place)], wrapped - starts.item(place)
                start, room = span.start + offset, stop - position
                window.append(Stretch(span, start, min(span.stop - start, room)))
                position += min(self._sizes.item(order.item(place)) - offset, room)
            yield window


def consecutive_windows(
    spans: Spans, lanes: int, width: int, epochs: int | None, rng: np.random.Generator
) -> Iterator[tuple[list[Window], int]]:
    """Each lane plays whole spans, one after another, until every epoch's have ended.

    Gives each lane's next window, and the steps after which nothing more is wanted of any of them.
    """
    queue = enumerate(spans[int(place)] for _ in itertools.count() for place in rng.permutation(len(spans)))
    wanted = math.inf if epochs is None else epochs * len(spans)
    playing = [(turn, span, span.start) for turn, span in itertools.islice(queue, lanes)]
    while any(turn < wanted for turn, _, _ in playing):
        windows: list[Window] = [[] for _ in playing]
        used = 0
        for lane, (turn, span, start) in enumerate(playing):
            filled = 0
            while filled < width:
                size = min(width - filled, span.stop - start)
                windows[lane].append(Stretch(span, start, size))
                filled, start = filled + size, start + size
                used = max(used, filled * (turn < wanted))
                if start == span.stop:
                    turn, span = next(queue)
                    start = span.start
            playing[lane] = turn, span, start
        yield windows, width if any(turn < wanted for turn, _, _ in playing) else used
