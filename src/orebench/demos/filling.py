"""The blocks that the rows of a batch are filling."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from orebench.demos.episode_file import EpisodeFile
from orebench.demos.streams import Bytes, Stream


class Filling:
    """One block a row of each of `streams`, which advance together. A full block goes to its row's file."""

    def __init__(self, streams: Sequence[Stream], files: Mapping[int, EpisodeFile], rows: int) -> None:
        self._files = files
        self._blocks = [(stream, np.empty((rows, stream.run, stream.size), np.uint8)) for stream in streams]
        self._shortest_run = min((stream.run for stream in streams), default=1)  # It divides the others.
        self.counts = np.zeros(rows, np.intp)

    def add(self, rows: NDArray[np.intp], records: Sequence[Bytes]) -> None:
        """Append one step to each of `rows`. `records` has every row of the batch."""
        chosen, counts = slice(None) if len(rows) == len(self.counts) else rows, self.counts[rows]
        for (stream, blocks), values in zip(self._blocks, records, strict=True):
            blocks[rows, counts % stream.run] = values[chosen]
        self.counts[rows] = counts = counts + 1
        for row in rows[counts % self._shortest_run == 0].tolist():
            self._pass_on_full(row)

    def room(self, row: int) -> int:
        """The most steps that `extend` can take."""
        return self._shortest_run - int(self.counts[row]) % self._shortest_run

    def extend(self, row: int, records: Sequence[Bytes], steps: int) -> None:
        count = int(self.counts[row])
        for (stream, blocks), values in zip(self._blocks, records, strict=True):
            blocks[row, count % stream.run :][:steps] = values
        self.counts[row] = count + steps
        self._pass_on_full(row)

    def _pass_on_full(self, row: int) -> None:
        count = int(self.counts[row])
        for stream, blocks in self._blocks:
            if count % stream.run == 0:
                self._files[row].add_block(stream, blocks[row].tobytes())

    def flush(self, row: int) -> None:
        for stream, blocks in self._blocks:
            if filled := self.counts[row] % stream.run:
                self._files[row].add_block(stream, blocks[row, :filled].tobytes())
        self.counts[row] = 0
