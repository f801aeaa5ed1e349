"""A folder of episodes, read as a sequence or in batches."""

import os
from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from orebench.demos import spaces
from orebench.demos.batches import Order, load
from orebench.demos.episode import Episode
from orebench.demos.format import DatasetError, Source, episode_indices, read_manifest
from orebench.demos.planning import Bounds, Spans, limits
from orebench.demos.reading import SUMMARY, Files
from orebench.demos.shelf import Batch, Form, Transitions
from orebench.demos.streams import Schema

MEMORY = 512 * 2**20
PREFETCH = 2


def open_dataset(folder: str | os.PathLike[str]) -> Dataset:
    """The episodes that are finished in `folder`, in the order of their indices."""
    return Dataset(folder)


class Dataset(Sequence[Episode]):
    """Recorded episodes. It holds no open file and no decoded step, so it pickles and is safe to share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = Path(folder).absolute()
        manifest = read_manifest(self.path)
        self.env: str = manifest["env"]
        self.versions: dict[str, Any] = manifest["versions"]
        self.source: Source = manifest["source"]
        self.metadata: dict[str, Any] = manifest["metadata"]
        self.observation_space = spaces.restore(manifest["observation_space"])
        self.action_space = spaces.restore(manifest["action_space"])
        schema = Schema(self.observation_space, self.action_space)
        self._files = Files(self.path, schema, manifest["checksum"])
        self.indices = np.array(episode_indices(self.path), np.int64)

    def __len__(self) -> int:
        return len(self.indices)

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r}: {len(self)} {self.source} episodes of {self.env})"

    @overload
    def __getitem__(self, key: int) -> Episode: ...
    @overload
    def __getitem__(self, key: slice) -> list[Episode]: ...
    def __getitem__(self, key: int | slice) -> Episode | list[Episode]:
        if isinstance(key, slice):
            return [self[position] for position in range(len(self))[key]]
        if not -len(self) <= key < len(self):
            raise IndexError(f"episode {key} is out of range for {len(self)} episodes")
        return Episode(self._files, int(self.indices[key]))

    @cached_property
    def _summaries(self) -> NDArray[Any]:
        return np.fromiter((self._files.summary(int(number))[0] for number in self.indices), SUMMARY)

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each episode's number of actions."""
        return self._summaries["steps"].copy()

    @property
    def returns(self) -> NDArray[np.float64]:
        """Each episode's sum of rewards."""
        return self._summaries["total_reward"].copy()

    @property
    def steps(self) -> int:
        """The number of actions in all episodes."""
        return int(self.lengths.sum())

    @property
    def checksums(self) -> list[int]:
        """Of the manifest, then of each episode. They change if any content does."""
        return [self._files.checksum, *self._summaries["checksum"].tolist()]

    def batches(
        self,
        batch_size: int,
        length: int,
        *,
        skip: int = 1,
        consecutive: bool = False,
        epochs: int | None = None,
        seed: int | None = None,
        stack: int | None = None,
        episodes: ArrayLike | None = None,
        returns: Bounds | None = None,
        stage: Bounds | None = None,
        shard: tuple[int, int] = (0, 1),
        memory: int = MEMORY,
        prefetch: int = PREFETCH,
    ) -> Generator[Batch]:
        """Batches of `batch_size` rows of `length` steps. `first` marks where an episode starts in a row.

        skip: keep every `skip`-th observation and action, and sum the rewards between them.
        consecutive: each row goes on where it stopped in the batch before, as recurrent networks need.
            Otherwise rows are shuffled, and the very last batch may have fewer.
        epochs: passes over the data, or None for no end.
        stack: give each field of an observation its last `stack` values, oldest first, on a new axis.
        episodes: only the episodes at these positions, or where this mask is true.
        returns: only episodes whose return is at least the first number, and less than the second.
        stage: only steps before which the accumulated reward has reached the first, but never the second.
        shard: (i, n) gives the ith of n parts of each epoch. All parts need the same seed.
        memory: bytes for the decoded steps that short rows are drawn from.
        prefetch: batches to read ahead on another thread.
        """
        form = Form(self._files, length, skip, stack, with_next=False)
        order = Order(batch_size, consecutive, epochs, seed, shard, memory, prefetch)
        return load(form, order, self._spans(skip, episodes, returns, stage), form.batch)

    def transitions(
        self,
        batch_size: int,
        *,
        skip: int = 1,
        epochs: int | None = None,
        seed: int | None = None,
        stack: int | None = None,
        episodes: ArrayLike | None = None,
        returns: Bounds | None = None,
        stage: Bounds | None = None,
        shard: tuple[int, int] = (0, 1),
        memory: int = MEMORY,
        prefetch: int = PREFETCH,
    ) -> Generator[Transitions]:
        """Shuffled single steps, each with the observation that followed. The options are as in `batches`."""
        form = Form(self._files, 1, skip, stack, with_next=True)
        order = Order(batch_size, False, epochs, seed, shard, memory, prefetch)
        return load(form, order, self._spans(skip, episodes, returns, stage), form.transitions)

    def _spans(
        self, skip: int, episodes: ArrayLike | None, returns: Bounds | None, stage: Bounds | None
    ) -> Spans:
        if not self.steps:
            raise DatasetError(self.path, "it has no steps to make batches from")
        chosen = self._summaries
        if episodes is not None:
            chosen = chosen[np.ravel(episodes) if np.size(episodes) else []]
        low, high = limits("returns", returns)
        chosen = chosen[(low <= chosen["total_reward"]) & (chosen["total_reward"] < high)]
        if not len(spans := Spans(self._files, chosen, skip, stage)):
            known = f"Its returns run from {self.returns.min():g} to {self.returns.max():g}"
            raise DatasetError(self.path, f"no step is left by episodes, returns and stage. {known}")
        return spans
