"""A folder of episodes, read as a sequence."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np

from orebench.demos import spaces
from orebench.demos.batches import Batch, consecutive_rows, read_batches, shuffled_rows
from orebench.demos.episode import Episode
from orebench.demos.format import DatasetError, Index, Source, episode_indices, episode_path, read_manifest


def open_dataset(folder: str | os.PathLike[str]) -> Dataset:
    """The episodes that are finished in `folder`, in the order of their indices."""
    return Dataset(folder)


class Dataset(Sequence[Episode]):
    """Recorded episodes. It holds no open file and no decoded step, so it pickles and is safe to share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = Path(folder).absolute()
        manifest = read_manifest(self.path)
        self.env: str = manifest["env"]
        self.source: Source = manifest["source"]
        self.metadata: dict[str, Any] = manifest["metadata"]
        self.observation_space = spaces.restore(manifest["observation_space"])
        self.action_space = spaces.restore(manifest["action_space"])
        self._layouts = spaces.Layout(self.observation_space), spaces.Layout(self.action_space)
        self._checksum: int = manifest["checksum"]
        self._numbers = episode_indices(self.path)
        self._indexes: dict[int, Index] = {}

    def __len__(self) -> int:
        return len(self._numbers)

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
        number = self._numbers[key]
        return Episode(number, self._index(number), *self._layouts)

    def _index(self, number: int) -> Index:
        if number not in self._indexes:
            self._indexes[number] = Index.read(episode_path(self.path, number), self._checksum)
        return self._indexes[number]

    @property
    def steps(self) -> int:
        """The number of actions in all episodes."""
        return sum(self._index(number).steps for number in self._numbers)

    @property
    def checksums(self) -> list[int]:
        """Of the manifest, then of each episode. They change if any content does."""
        return [self._checksum, *(self._index(number).checksum for number in self._numbers)]

    def batches(
        self,
        batch_size: int,
        length: int,
        *,
        skip: int = 1,
        consecutive: bool = False,
        epochs: int | None = None,
        seed: int | None = None,
    ) -> Iterator[Batch]:
        """Batches of `batch_size` rows of `length` steps. `first` marks where an episode starts in a row.

        skip: keep every `skip`-th observation and action, and sum the rewards between them.
        consecutive: each row goes on where it stopped in the batch before, as recurrent networks need.
            Otherwise rows are shuffled, and the very last batch may have fewer.
        epochs: passes over the data, or None for no end.
        """
        counts = {"batch_size": batch_size, "length": length, "skip": skip}
        for name, value in (counts if epochs is None else counts | {"epochs": epochs}).items():
            if not isinstance(value, int | np.integer) or value < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
        if not self.steps:
            raise DatasetError(self.path, "it has no steps to make batches from")
        episodes = [self._index(number) for number in self._numbers]
        sizes = [-(-episode.steps // skip) for episode in episodes]
        rng = np.random.default_rng(seed)
        if consecutive:
            rows = consecutive_rows(sizes, batch_size, length, epochs, rng)
        else:
            rows = shuffled_rows(sizes, length, epochs, rng)
        return read_batches(episodes, *self._layouts, itertools.batched(rows, batch_size, strict=False), skip)
