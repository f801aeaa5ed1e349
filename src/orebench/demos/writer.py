"""Recording episodes as they are played, one at a time or a batch at once."""

import json
import operator
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

from orebench import __version__
from orebench.demos import format, spaces
from orebench.demos.episode_file import EpisodeFile, reserve_index, writing
from orebench.demos.filling import Filling
from orebench.demos.format import DatasetError, Source
from orebench.demos.streams import REWARDS, Bytes, Schema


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
        self.schema = Schema(observation_space, action_space)
        self.observations, self.actions = self.schema.observations.layout, self.schema.actions.layout
        numbered = re.search(r"-v([0-9]+)$", env)
        self.versions = {"env": numbered and int(numbered[1]), "orebench": __version__}
        self._manifest = format.seal(
            {
                "env": env,
                "versions": self.versions,
                "source": source,
                "metadata": json.loads(format.canonical(metadata or {})),
                "observation_space": spaces.describe(observation_space),
                "action_space": spaces.describe(action_space),
                "streams": [stream.describe() for stream in self.schema.streams],
            }
        )
        self._write_manifest()
        self._pool = ThreadPoolExecutor(threads, "orebench-demos")
        self._open: dict[int, EpisodeFile] = {}
        self._reserved: set[int] = set()
        self._published_bytes = 0

    def _write_manifest(self) -> None:
        path = self.path / format.MANIFEST
        if path.exists():
            existing = format.read_manifest(self.path)
            format.require_same(path, existing, self._manifest)
            self._manifest = existing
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

    @property
    def bytes_written(self) -> int:
        """By this writer, unfinished episodes included."""
        return self._published_bytes + sum(file.size for file in self._open.values())

    def reserve(self) -> int:
        """An index after all others, which `reserve` gives to no other writer in any process."""
        self._reserved.add(index := reserve_index(self.path))
        return index

    def episode(
        self, index: int, observation: Any, *, metadata: dict[str, Any] | None = None
    ) -> EpisodeWriter:
        """Begin episode `index` at its first observation."""
        return EpisodeWriter(self, index, observation, metadata)

    def batch(self, rows: int) -> BatchWriter:
        """A recorder for a vector environment of `rows` environments."""
        return BatchWriter(self, rows)

    def publish(self, index: int) -> None:
        """Add an episode that was finished with `publish=False` to the dataset."""
        self._open[index].publish()
        self._published_bytes += self._open.pop(index).size

    def _begin(self, index: int) -> EpisodeFile:
        if operator.index(index) < 0:
            raise ValueError(f"an episode's index cannot be negative, as {index} is")
        path = format.episode_path(self.path, index)
        if index in self._open or path.exists():
            raise DatasetError(path, f"episode {index} is already there")
        is_reserved = index in self._reserved
        self._open[index] = EpisodeFile(path, self.schema.streams, self._pool, is_reserved=is_reserved)
        self._reserved.discard(index)
        return self._open[index]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        while self._open:
            self._open.popitem()[1].discard()
        while self._reserved:
            format.episode_path(self.path, self._reserved.pop()).with_suffix(".partial").unlink(
                missing_ok=True
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class BatchWriter:
    """Records the rows of a vector environment. All values are whole batches; idle rows are ignored."""

    def __init__(self, writer: Writer, rows: int) -> None:
        self._writer, self._schema, self._rows = writer, writer.schema, rows
        self._files: dict[int, EpisodeFile] = {}
        self._episodes: dict[int, tuple[int, Any]] = {}  # Each row's index and metadata.
        self._active = np.empty(0, np.intp)
        self._observations = Filling(self._schema.observations.streams, self._files, rows)
        self._steps = Filling([*self._schema.actions.streams, REWARDS], self._files, rows)

    def start(
        self, row: int, index: int, observations: Any, *, metadata: dict[str, Any] | None = None
    ) -> None:
        """Begin episode `index` in `row`, at that row of `observations`."""
        if row in self._files or not 0 <= row < self._rows:
            raise ValueError(f"row {row} is not an idle row of this batch of {self._rows}")
        seen = self._schema.observations.pack(observations, (self._rows,))
        self._episodes[row] = index, json.loads(format.canonical(metadata or {}))
        self._files[row] = self._writer._begin(index)
        self._active = np.array(sorted(self._files), np.intp)
        self._observations.extend(row, [records[row : row + 1] for records in seen], 1)

    def add(self, actions: Any, rewards: ArrayLike, observations: Any) -> None:
        """Append a step to every row that has an episode."""
        step, seen = self._pack(actions, rewards, observations, (self._rows,), self._active)
        self._observations.add(self._active, seen)
        self._steps.add(self._active, step)

    def _extend(
        self, row: int, actions: Any, rewards: ArrayLike, observations: Any, shape: tuple[int, ...]
    ) -> None:
        step, seen = self._pack(actions, rewards, observations, shape, slice(None))
        count, done = len(step[-1]), 0
        while done < count:
            # In pieces that end where a block can, so that the file is the same as from single steps.
            stop = min(count, done + self._observations.room(row), done + self._steps.room(row))
            self._observations.extend(row, [records[done:stop] for records in seen], stop - done)
            self._steps.extend(row, [records[done:stop] for records in step], stop - done)
            done = stop

    def _pack(
        self,
        actions: Any,
        rewards: ArrayLike,
        observations: Any,
        shape: tuple[int, ...],
        used: NDArray[np.intp] | slice,
    ) -> tuple[list[Bytes], list[Bytes]]:
        rewards = np.array(rewards, "<f8")
        if rewards.shape != shape:
            raise ValueError(f"rewards have shape {rewards.shape}, not {shape}")
        if not np.isfinite(rewards.reshape(-1)[used]).all():
            raise ValueError("a reward must be a finite number")
        step = [*self._schema.actions.pack(actions, shape), rewards.reshape(-1, 1).view(np.uint8)]
        return step, self._schema.observations.pack(observations, shape)

    def finish(self, row: int, *, terminated: bool, publish: bool = True) -> None:
        """Put the episode of `row` on disk. One that did not terminate counts as truncated.

        Without `publish`, it joins the dataset only if `Writer.publish` is called before the writer closes.
        """
        if row not in self._files:
            raise ValueError(f"row {row} has no episode to finish")
        steps = int(self._steps.counts[row])
        self._observations.flush(row)
        self._steps.flush(row)
        file, (index, metadata) = self._files.pop(row), self._episodes.pop(row)
        self._active = self._active[self._active != row]
        manifest = self._writer._manifest
        facts = {"steps": steps, "terminated": bool(terminated), "metadata": metadata}
        file.seal(facts | {"dataset": manifest["checksum"]}, irreplaceable=manifest["source"] == "human")
        if publish:
            self._writer.publish(index)


class EpisodeWriter:
    """Records one episode from unbatched values."""

    def __init__(self, writer: Writer, index: int, observation: Any, metadata: dict[str, Any] | None) -> None:
        self._index, self._finished, self._batch = index, False, writer.batch(1)
        layout = writer.observations
        observations = layout.unflatten([array[None] for array in layout.arrays(observation)])
        self._batch.start(0, index, observations, metadata=metadata)

    def add(self, action: Any, reward: float, observation: Any) -> None:
        """Append an action, with the reward and observation that followed it."""
        self._check_unfinished()
        self._batch._extend(0, action, reward, observation, ())

    def extend(self, actions: Any, rewards: ArrayLike, observations: Any) -> None:
        """Append many steps, given along the first axis. This is much quicker than adding each."""
        self._check_unfinished()
        self._batch._extend(0, actions, rewards, observations, (np.size(rewards),))

    def finish(self, *, terminated: bool) -> None:
        """Put the episode on disk. One that did not terminate counts as truncated."""
        self._check_unfinished()
        self._batch.finish(0, terminated=terminated)
        self._finished = True

    def _check_unfinished(self) -> None:
        if self._finished:
            raise ValueError(f"episode {self._index} is already finished")
