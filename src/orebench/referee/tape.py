"""The decoded actions of evaluation episodes. With its seed, they replay an episode."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space

from orebench.demos.spaces import Layout


class Tape:
    """Writes an .npz archive. Its array "episode-N" has a record a step, with a field for each leaf."""

    def __init__(self, path: Path, action_space: Space[Any], rows: int) -> None:
        self._layout = Layout(action_space)
        self._archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._steps = np.zeros(
            (rows, 256), [(leaf.name, leaf.dtype, leaf.shape) for leaf in self._layout.leaves]
        )
        self._rows = np.arange(rows)

    def add(self, actions: Any, positions: Any) -> None:
        """`positions` says how many steps each row has already played."""
        if positions.max() == self._steps.shape[1]:
            self._steps = np.concatenate([self._steps, np.zeros_like(self._steps)], axis=1)
        for leaf, values in zip(self._layout.leaves, self._layout.flatten(actions), strict=True):
            self._steps[leaf.name][self._rows, positions] = values

    def finish(self, row: int, episode: int, length: int) -> None:
        with self._archive.open(f"episode-{episode}.npy", "w", force_zip64=True) as file:
            np.save(file, self._steps[row, :length], allow_pickle=False)

    def close(self) -> None:
        self._archive.close()


def read_actions(path: Path, action_space: Space[Any], episode: int) -> Iterator[Any]:
    layout = Layout(action_space)
    with np.load(path) as archive:
        steps = archive[f"episode-{episode}"]
    for step in steps:
        yield layout.unflatten([step[leaf.name].copy() for leaf in layout.leaves])
