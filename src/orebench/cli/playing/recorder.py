"""Played episodes as human demonstrations."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gymnasium

from orebench import demos
from orebench.cli.playing.setting import Setting
from orebench.referee.errors import UserError

_SPARE_BYTES = 32 * 2**20
"""Play stops at this much free space, while the episode can still be finished."""


class Recorder:
    """Adds episodes to the dataset in `folder`, after refusing one that is damaged or of another world."""

    def __init__(self, folder: Path, setting: Setting, env: gymnasium.Env[Any, Any]) -> None:
        self.folder = folder
        self._episode: demos.EpisodeWriter | None = None
        self._index = 0
        with self._explaining():
            self._writer = demos.Writer(
                folder,
                env.observation_space,
                env.action_space,
                env=setting.env,
                source="human",
                metadata={"variant": setting.variant, "options": setting.options},
            )
            _ = demos.open(folder).steps
        if not os.access(folder, os.W_OK):
            raise UserError(f"Cannot record in {folder}: it is read-only.")
        self.check_space()

    def summary(self) -> str:
        count = len(self._writer.finished)
        return f"{self.folder}, which holds {count:,} episode{'s' * (count != 1)}"

    def check_space(self) -> None:
        if shutil.disk_usage(self.folder).free < _SPARE_BYTES:
            raise UserError(f"Cannot record in {self.folder}: less than {_SPARE_BYTES >> 20} MiB are free.")

    def add(self, seed: int, before: Any, action: Any, reward: float, after: Any) -> None:
        """An episode begins at its first step, so that a world which was only looked at leaves nothing."""
        with self._explaining():
            if self._episode is None:
                self._index = self._writer.reserve()
                self._episode = self._writer.episode(self._index, before, metadata={"seed": seed})
            self._episode.add(action, reward, after)

    def finish(self, *, terminated: bool) -> int | None:
        """The episode's index in the dataset, or None if there was nothing to save."""
        episode, self._episode = self._episode, None
        if episode is None:
            return None
        with self._explaining():
            episode.finish(terminated=terminated)
        return self._index

    def close(self) -> None:
        self._writer.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except demos.DatasetError as error:
            self._episode = None  # A step that is half written must not become part of the dataset.
            raise UserError(f"Cannot record in {error}.") from error
