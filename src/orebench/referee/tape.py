"""The decoded actions of evaluation episodes. With its seed, they replay an episode."""

import copy
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete

from orebench.demos.spaces import Layout
from orebench.kit.actions import ActionPort
from orebench.kit.shared import Buffers

ACTIONS = "actions.npz"
_CHUNK = 256


def _step_type(layout: Layout) -> np.dtype[np.void]:
    return np.dtype([(leaf.name, leaf.dtype, leaf.shape) for leaf in layout.leaves])


class Tape:
    """Writes an .npz archive. Its array "episode-N" has a record a step, with a field for each leaf."""

    def __init__(self, path: Path, action_space: Space[Any], rows: int) -> None:
        self._layout = Layout(action_space)
        self._archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._steps = np.zeros((rows, _CHUNK), _step_type(self._layout))
        self._rows = np.arange(rows)

    def add(self, actions: Any, positions: Any) -> None:
        """`positions` says how many steps each row has already played."""
        if positions.max() == self._steps.shape[1]:
            self._steps = np.concatenate([self._steps, np.zeros_like(self._steps)], axis=1)
        for leaf, values in zip(self._layout.leaves, self._layout.flatten(actions), strict=True):
            self._steps[leaf.name][self._rows, positions] = values

    def for_another_batch(self, rows: int) -> Tape:
        """It writes into the same archive."""
        other = copy.copy(self)
        other._steps, other._rows = np.zeros_like(self._steps, shape=(rows, _CHUNK)), np.arange(rows)
        return other

    def finish(self, row: int, episode: int, length: int) -> None:
        with self._archive.open(f"episode-{episode}.npy", "w", force_zip64=True) as file:
            np.save(file, self._steps[row, :length], allow_pickle=False)

    def close(self) -> None:
        self._archive.close()


class Playback:
    """Reads a tape for a batch. It may be a stranger's, so it is streamed, and only as plain numbers."""

    def __init__(self, path: Path, action_space: Space[Any], rows: int) -> None:
        self._layout, self._archive = Layout(action_space), zipfile.ZipFile(path)
        self._steps = np.zeros((rows, _CHUNK), _step_type(self._layout))
        self._port = ActionPort(Buffers(Discrete(1), action_space, rows))
        self._streams: dict[int, IO[bytes]] = {}
        self._rows, self._steps_read = np.arange(rows), np.zeros(rows, np.int64)

    def begin(self, row: int, episode: int) -> None:
        if row in self._streams:
            self._streams[row].close()
        stream = self._streams[row] = self._archive.open(f"episode-{episode}.npy")
        # Only the first version's header has a small limit to its length.
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"episode {episode} is not an array of version 1.0.")
        if np.lib.format.read_array_header_1_0(stream)[2] != self._steps.dtype:
            raise ValueError(f"episode {episode} does not hold actions of this environment.")
        self._steps_read[row] = 0

    def actions(self, positions: Any, playing: Any) -> Any:
        """Each row's action after so many steps, clipped as an entry's is."""
        for row in np.flatnonzero(playing & (positions == self._steps_read)).tolist():
            chunk = np.frombuffer(self._streams[row].read(self._steps[row].nbytes), self._steps.dtype)
            if not len(chunk):
                raise ValueError("an episode goes on after its last recorded action.")
            self._steps[row, : len(chunk)] = chunk
            self._steps_read[row] += len(chunk)
        steps = self._steps[self._rows, positions % _CHUNK]
        self._port.write(self._layout.unflatten([steps[leaf.name] for leaf in self._layout.leaves]))
        return self._port.read(playing)

    def close(self) -> None:
        for stream in self._streams.values():
            stream.close()
        self._archive.close()


def read_actions(path: Path, action_space: Space[Any], episode: int) -> Iterator[Any]:
    layout = Layout(action_space)
    with np.load(path) as archive:
        steps = archive[f"episode-{episode}"]
    for step in steps:
        yield layout.unflatten([step[leaf.name].copy() for leaf in layout.leaves])
