"""Batches for PyTorch's `DataLoader`. PyTorch is looked up among the loaded modules, and never imported."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


class TorchDataset[T]:
    """An iterable dataset of whole batches, for `DataLoader(..., batch_size=None)`.

    `source` is a dataset's `batches` or `transitions`, and the other arguments are that method's. Each pass
    is one epoch unless `epochs` says otherwise, in a new order, and workers share it out between them.
    """

    def __init__(
        self, source: Callable[..., Iterator[T]], *arguments: int, seed: int | None = None, **options: Any
    ) -> None:
        self._source, self._arguments, self._options = source, arguments, {"epochs": 1} | options
        self._entropy, self._passes = np.random.SeedSequence(seed).entropy, 0
        self._start(0, (0, 1))  # Mistakes show here, and workers inherit the episodes' summaries.
        if data := sys.modules.get("torch.utils.data"):
            data.IterableDataset.register(type(self))

    def __iter__(self) -> Iterator[T]:
        self._passes += 1
        data = sys.modules.get("torch.utils.data")
        if worker := data and data.get_worker_info():
            # A new worker has not counted earlier passes, but its loader gives each pass another seed.
            return self._start(worker.seed - worker.id, (worker.id, worker.num_workers))
        return self._start(0, (0, 1))

    def _start(self, loader_seed: int, shard: tuple[int, int]) -> Iterator[T]:
        sequence = np.random.SeedSequence(self._entropy, spawn_key=(self._passes, loader_seed))
        seed = int(sequence.generate_state(1, np.uint64)[0])
        return self._source(*self._arguments, seed=seed, shard=shard, **self._options)
