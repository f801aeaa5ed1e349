"""Putting rows of play into batches: in order, or shuffled within a fixed amount of memory.

Frames decode only a block at a time, so a short row is never read alone. A window of neighbouring rows is
decoded onto a shelf, and each batch takes at most one row from each window there.
"""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orebench.demos.planning import Cuts, Spans, Window, check_whole, consecutive_windows
from orebench.demos.prefetching import prefetched
from orebench.demos.shelf import Form, Rows, Shelf

_WINDOW_STEPS = 48
_LEAST_SLOTS_A_ROW = 2
_ENOUGH_SLOTS = 2048


@dataclass(frozen=True)
class Order:
    """How rows are dealt into batches. `Dataset.batches` explains each setting."""

    batch_size: int
    consecutive: bool
    epochs: int | None
    seed: int | None
    shard: tuple[int, int]
    memory: int
    prefetch: int

    def __post_init__(self) -> None:
        check_whole(1, batch_size=self.batch_size, epochs=1 if self.epochs is None else self.epochs)
        check_whole(0, memory=self.memory, prefetch=self.prefetch, seed=self.seed or 0)
        match self.shard:
            case (0, 1):
                return
            case (int(part), int(parts)) if 0 <= part < parts:
                if self.consecutive:
                    raise ValueError("consecutive batches cannot be shared out between shards or workers")
                if self.seed is None:
                    raise ValueError("shard needs a seed, and the same one in every part")
            case _:
                raise ValueError(f"shard must be (i, n) with i from 0 to n - 1, not {self.shard!r}")


def load[T](form: Form, order: Order, spans: Spans, unpack: Callable[[Rows], T]) -> Generator[T]:
    rows = (_consecutive if order.consecutive else _shuffled)(form, order, spans)
    return prefetched(map(unpack, rows), order.prefetch)


def _width(form: Form, slots: int, memory: int) -> int:
    """The most steps in a window, of whole rows, if that many `slots` must fit."""
    widths = range(form.length, _WINDOW_STEPS + 1, form.length)
    return max((w for w in widths if slots * form.window_bytes(w) <= memory), default=form.length)


def _loaded(form: Form, windows: Sequence[Window], width: int) -> Shelf:
    shelf = Shelf(form, len(windows), width)
    for slot, window in enumerate(windows):
        shelf.load(slot, window)
    return shelf


def _consecutive(form: Form, order: Order, spans: Spans) -> Iterator[Rows]:
    width, rng = _width(form, order.batch_size, order.memory), np.random.default_rng(order.seed)
    for windows, used in consecutive_windows(spans, order.batch_size, width, order.epochs, rng):
        if width == form.length:
            yield _loaded(form, windows, width).give_up()
            continue
        shelf = _loaded(form, windows, width)
        for start in range(0, used, form.length):
            yield shelf.take(np.arange(order.batch_size), start)
        del shelf  # before the next is made


def _shuffled(form: Form, order: Order, spans: Spans) -> Iterator[Rows]:
    width = _width(form, _LEAST_SLOTS_A_ROW * order.batch_size, order.memory)
    cuts, (part, parts) = Cuts(spans, form.length, width), order.shard
    if cuts.count <= part:
        return
    # All shards must cut alike, however many numbers each then draws for mixing.
    *mixing, cutting = np.random.default_rng(order.seed).spawn(parts + 1)
    epochs = itertools.count() if order.epochs is None else range(order.epochs)
    plans = (cuts.shuffled(cutting, order.shard) for _ in epochs)
    if width == form.length:
        for windows in itertools.batched(
            itertools.chain.from_iterable(plans), order.batch_size, strict=False
        ):
            yield _loaded(form, windows, width).give_up()
    else:
        fitting = order.memory // form.window_bytes(width)
        shelf = Shelf(form, min(fitting, max(_ENOUGH_SLOTS, 4 * order.batch_size), cuts.count), width)
        yield from _Mixer(shelf, order.batch_size, mixing[part]).batches(plans)


class _Mixer:
    """Draws rows from random slots, and loads a new window into each slot that runs out."""

    def __init__(self, shelf: Shelf, batch_size: int, rng: np.random.Generator) -> None:
        self._shelf, self._batch_size, self._rng = shelf, batch_size, rng
        self._left = np.zeros(shelf.slots, np.intp)
        self._starts = np.zeros((shelf.slots, shelf.width // shelf.form.length), np.intp)

    def batches(self, epochs: Iterable[Iterator[Window]]) -> Iterator[Rows]:
        parts: list[Rows] = []
        wanted = self._batch_size
        for windows in epochs:
            while (more_to_come := self._restock(windows)) or self._left.any():
                slots = self._choose(wanted, more_to_come)
                self._left[slots] -= 1
                parts.append(self._shelf.take(slots, self._starts[slots, self._left[slots]]))
                wanted -= len(slots)
                if not wanted:
                    yield _drain(parts)
                    wanted = self._batch_size
        if parts:
            yield _drain(parts)

    def _restock(self, windows: Iterator[Window]) -> bool:
        """Returns whether every slot is in use."""
        length = self._shelf.form.length
        for slot, window in zip(np.flatnonzero(self._left == 0).tolist(), windows, strict=False):
            self._left[slot] = rows = self._shelf.load(slot, window) // length
            self._starts[slot, :rows] = self._rng.permutation(rows) * length
        return bool(self._left.all())

    def _choose(self, wanted: int, more_to_come: bool) -> NDArray[np.intp]:
        stocked = np.flatnonzero(self._left)
        keys = self._rng.exponential(size=len(stocked))
        if not more_to_come:
            # Fuller slots go first, or the epoch's last batches would come from only a few of them.
            left = self._left[stocked]
            keys *= (1 + (left.sum() - wanted) // self._batch_size) / left - 1
        return stocked[keys.argsort(stable=True)[:wanted]]


def _drain(parts: list[Rows]) -> Rows:
    rows = parts[0] if len(parts) == 1 else [np.concatenate(each) for each in zip(*parts, strict=True)]
    parts.clear()
    return rows
