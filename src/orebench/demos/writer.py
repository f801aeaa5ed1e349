"""Recording episodes as they are played, one at a time or a batch at once."""

import json
import operator
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

from orebench.demos import format, spaces
from orebench.demos.episode_file import EpisodeFile, reserve_index, run_length, writing
from orebench.demos.format import Column, DatasetError, Source


class Writer:
    """Creates a dataset in `folder`, or adds to the same one if it is already there.

    Nothing but the arguments is stored, so a dataset holds no seed or key unless `metadata` does.
    Leaving the `with` block drops the episodes that were not finished.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        observation_space: Space[Any],
        action_space: Space[Any],
        *,
        env: str,
        source: Source,
        metadata: dict[str, Any] | None = None,
        threads: int = 2,
    ) -> None:
        if source not in format.SOURCES:
            raise ValueError(f"source must be one of {', '.join(format.SOURCES)}, not {source!r}")
        self.path = Path(folder)
        self.observations, self.actions = spaces.Layout(observation_space), spaces.Layout(action_space)
        self.observation_columns = format.columns("observations", self.observations)
        self.step_columns = [*format.columns("actions", self.actions), format.REWARDS]
        self._manifest = format.seal(
            {
                "env": env,
                "source": source,
                "metadata": json.loads(format.canonical(metadata or {})),
                "observation_space": spaces.describe(observation_space),
                "action_space": spaces.describe(action_space),
            }
        )
        self._write_manifest()
        self._pool = ThreadPoolExecutor(threads, "orebench-demos")
        self._open: dict[Path, EpisodeFile] = {}

    def _write_manifest(self) -> None:
        path = self.path / format.MANIFEST
        if path.exists():
            format.require_same(path, format.read_manifest(self.path), self._manifest)
            return
        if self.finished:
            raise DatasetError(self.path, f"it has episodes but no {format.MANIFEST}")
        with writing(path):
            self.path.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}.partial")
            partial.write_text(json.dumps(self._manifest) + "\n")
            partial.replace(path)

    @property
    def finished(self) -> list[int]:
        """The indices of the episodes on disk."""
        return format.episode_indices(self.path)

    def reserve(self) -> int:
        """An index after all others, which `reserve` gives to no other writer in any process."""
        return reserve_index(self.path)

    def episode(
        self, index: int, observation: Any, *, metadata: dict[str, Any] | None = None
    ) -> EpisodeWriter:
        """Begin episode `index` at its first observation."""
        return EpisodeWriter(self, index, observation, metadata)

    def batch(self, rows: int) -> BatchWriter:
        """A recorder for a vector environment of `rows` environments."""
        return BatchWriter(self, rows)

    def _begin(self, index: int) -> EpisodeFile:
        if operator.index(index) < 0:
            raise ValueError(f"an episode's index cannot be negative, as {index} is")
        path = format.episode_path(self.path, index)
        if path in self._open or path.exists():
            raise DatasetError(path, f"episode {index} is already there")
        self._open[path] = EpisodeFile(path, self.observation_columns + self.step_columns, self._pool)
        return self._open[path]

    def _finish(self, file: EpisodeFile, **facts: Any) -> None:
        file.finish(dataset=self._manifest["checksum"], **facts)
        del self._open[file.path]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        while self._open:
            self._open.popitem()[1].discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Blocks:
    """The block that each row is filling, for columns that advance together."""

    def __init__(self, columns: list[Column], files: dict[int, EpisodeFile], rows: int) -> None:
        self._columns, self._files = columns, files
        self._buffers = [np.empty((rows, run_length(c), *c.shape), c.dtype) for c in columns]
        self._runs = {run_length(column) for column in columns}
        self.counts = np.zeros(rows, np.intp)

    def add(self, rows: NDArray[np.intp], values: Sequence[NDArray[Any]]) -> None:
        """Append one step to `rows`. `values` has every row of the batch."""
        chosen = slice(None) if len(rows) == len(self.counts) else rows
        places = {run: self.counts[rows] % run for run in self._runs}
        full = {run: rows[place == run - 1].tolist() for run, place in places.items()}
        for column, buffer, value in zip(self._columns, self._buffers, values, strict=True):
            run = buffer.shape[1]
            buffer[rows, places[run]] = value[chosen]
            for row in full[run]:
                self._files[row].add_block(column, buffer[row].tobytes())
        self.counts[rows] += 1

    def flush(self, row: int) -> None:
        for column, buffer in zip(self._columns, self._buffers, strict=True):
            if filled := self.counts[row] % buffer.shape[1]:
                self._files[row].add_block(column, buffer[row, :filled].tobytes())
        self.counts[row] = 0


class BatchWriter:
    """Records the rows of a vector environment. All values are whole batches; idle rows are ignored."""

    def __init__(self, writer: Writer, rows: int) -> None:
        self._writer, self._shape = writer, (rows,)
        self._files: dict[int, EpisodeFile] = {}
        self._metadata: dict[int, Any] = {}
        self._active = np.empty(0, np.intp)
        self._observations = _Blocks(writer.observation_columns, self._files, rows)
        self._steps = _Blocks(writer.step_columns, self._files, rows)

    def start(
        self, row: int, index: int, observations: Any, *, metadata: dict[str, Any] | None = None
    ) -> None:
        """Begin episode `index` in `row`, at that row of `observations`."""
        if row in self._files or not 0 <= row < self._shape[0]:
            raise ValueError(f"row {row} is not an idle row of this batch of {self._shape[0]}")
        arrays = self._writer.observations.arrays(observations, self._shape)
        self._metadata[row] = json.loads(format.canonical(metadata or {}))
        self._files[row] = self._writer._begin(index)
        self._active = np.array(sorted(self._files), np.intp)
        self._observations.add(np.array([row]), arrays)

    def add(self, actions: Any, rewards: ArrayLike, observations: Any) -> None:
        """Append a step to every row that has an episode."""
        rewards = np.asarray(rewards, np.float64)
        if rewards.shape != self._shape:
            raise ValueError(f"rewards have shape {rewards.shape}, not {self._shape}")
        step = [*self._writer.actions.arrays(actions, self._shape), rewards]
        self._observations.add(self._active, self._writer.observations.arrays(observations, self._shape))
        self._steps.add(self._active, step)

    def finish(self, row: int, *, terminated: bool) -> None:
        """Put the episode of `row` on disk. One that did not terminate counts as truncated."""
        if row not in self._files:
            raise ValueError(f"row {row} has no episode to finish")
        steps = int(self._steps.counts[row])
        self._observations.flush(row)
        self._steps.flush(row)
        file, metadata = self._files.pop(row), self._metadata.pop(row)
        self._active = self._active[self._active != row]
        self._writer._finish(file, steps=steps, terminated=bool(terminated), metadata=metadata)


class EpisodeWriter:
    """Records one episode from unbatched values."""

    def __init__(self, writer: Writer, index: int, observation: Any, metadata: dict[str, Any] | None) -> None:
        self._writer, self._index, self._finished = writer, index, False
        self._batch = writer.batch(1)
        self._batch.start(0, index, _as_batch(writer.observations, observation), metadata=metadata)

    def add(self, action: Any, reward: float, observation: Any) -> None:
        """Append an action, with the reward and observation that followed it."""
        self._check_unfinished()
        actions = _as_batch(self._writer.actions, action)
        self._batch.add(actions, [reward], _as_batch(self._writer.observations, observation))

    def finish(self, *, terminated: bool) -> None:
        """Put the episode on disk. One that did not terminate counts as truncated."""
        self._check_unfinished()
        self._batch.finish(0, terminated=terminated)
        self._finished = True

    def _check_unfinished(self) -> None:
        if self._finished:
            raise ValueError(f"episode {self._index} is already finished")


def _as_batch(layout: spaces.Layout, value: Any) -> Any:
    return layout.unflatten([array[None] for array in layout.arrays(value)])
