"""`minerl.data`, over Orebench's demonstrations."""

import itertools
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from orebench import demos
from orebench.demos.spaces import Layout
from orebench.kit.minerl import sources
from orebench.kit.minerl.spaces import old_space, translator
from orebench.kit.minerl.templates import DATA_FOLDER

type Folder = str | os.PathLike[str]
type Sarsd = list[Any]
"""Observation, action, reward, next observation and done."""
type Span = tuple[demos.Episode, int, int]

_PIECE = 128
"""Steps that are decoded at once."""
_MILLISECONDS_A_STEP = 50


def _root(folder: Folder | None) -> Path:
    return Path(folder or os.environ.get("MINERL_DATA_ROOT", DATA_FOLDER))


class DataPipeline:
    def __init__(self, data_directory: Folder, environment: str, *_: Any, **__: Any) -> None:
        self.data_dir, self.environment = str(data_directory), environment
        self.dataset = dataset = sources.current().dataset(environment, Path(data_directory).parent)
        self.observation_space = old_space(dataset.observation_space)
        self.action_space = old_space(dataset.action_space)
        self._observed, self._acted = Layout(dataset.observation_space), Layout(dataset.action_space)
        self._positions = {f"v4_{dataset.source}_{index}": at for at, index in enumerate(dataset.indices)}

    def get_trajectory_names(self) -> list[str]:
        return random.sample(list(self._positions), len(self._positions))

    def _episode(self, stream_name: Folder) -> demos.Episode:
        if (name := Path(stream_name).name) not in self._positions:
            raise FileNotFoundError(f"{self.environment} has no trajectory {name!r} here.")
        return self.dataset[self._positions[name]]

    def _read(self, episode: demos.Episode, start: int, stop: int) -> list[Any]:
        """Flat: the leaves of observations, of next observations and of actions, then rewards and done."""
        seen = [leaf[start : stop + 1] for leaf in self._observed.flatten(episode.observations)]
        return [
            *(leaf[:-1] for leaf in seen),
            *(leaf[1:] for leaf in seen),
            *(leaf[start:stop] for leaf in self._acted.flatten(episode.actions)),
            episode.rewards[start:stop].astype(np.float32),
            np.arange(start, stop) == len(episode) - 1,
        ]

    def _nested(self, rows: Iterator[Sequence[Any]]) -> Iterator[Sarsd]:
        count = len(self._observed.leaves)
        observation, action = translator(self._observed.space), translator(self._acted.space)
        for flat in rows:
            now, then = (observation(self._observed.unflatten(flat[at : at + count])) for at in (0, count))
            yield [now, action(self._acted.unflatten(flat[2 * count : -2])), flat[-2], then, flat[-1]]

    def _runs(self, spans: Sequence[Span], length: int) -> Iterator[list[Any]]:
        """Consecutive runs of `length` steps through `spans`. They are views, which overlap."""
        held: list[Any] = []
        for episode, first, last in spans:
            for start in range(first, last, size := max(length, _PIECE)):
                piece = self._read(episode, start, min(start + size, last))
                held = list(map(np.concatenate, zip(held, piece, strict=True))) if held else piece
                whole = len(held[0]) // length * length
                for at in range(0, whole, length):
                    yield [leaf[at : at + length] for leaf in held]
                held = [leaf[whole:] for leaf in held] if whole < len(held[0]) else []

    def load_data(
        self, stream_name: Folder, skip_interval: int = 0, include_metadata: bool = False
    ) -> Iterator[Sarsd]:
        episode = self._episode(stream_name)
        extra = [_metadata(episode, stream_name)] * include_metadata
        steps = ([leaf[0].copy() for leaf in run] for run in self._runs([(episode, 0, len(episode))], 1))
        return (step + extra for step in self._nested(steps))

    def batch_iter(
        self,
        batch_size: int,
        seq_len: int,
        num_epochs: int = -1,
        preload_buffer_size: int = 2,
        seed: int | None = None,
    ) -> Iterator[Sarsd]:
        """An epoch strings the trajectories together in a new order, and gives each row an equal part."""
        episodes, steps = list(self.dataset), self.dataset.steps
        if min(batch_size, seq_len) < 1 or batch_size * seq_len > steps:
            raise ValueError(f"{steps:,} steps of demonstrations fill no batch of {batch_size} x {seq_len}.")
        share = steps // (batch_size * seq_len) * seq_len
        order = random.Random(np.random.randint(2**31) if seed is None else seed)
        for _ in range(num_epochs) if num_epochs > 0 else itertools.count():
            order.shuffle(episodes)
            rows = [self._runs(_part(episodes, row * share, share), seq_len) for row in range(batch_size)]
            batches = (list(map(np.stack, zip(*runs, strict=True))) for runs in zip(*rows, strict=True))
            yield from self._nested(batches)

    def seq_iter(self, *_: Any, **__: Any) -> None:
        raise DeprecationWarning("MineRL 0.3 replaced seq_iter and sarsd_iter with batch_iter.")

    sarsd_iter = seq_iter

    @staticmethod
    def _load_data_pyfunc(
        file_dir: Folder,
        max_seq_len: int,
        data_queue: Any,
        env_str: str = "",
        skip_interval: int = 0,
        include_metadata: bool = False,
    ) -> Sarsd | None:
        """Returns the first `max_seq_len` steps, or puts all on the queue in parts of that many."""
        pipeline = DataPipeline(Path(file_dir).parent, Path(file_dir).parent.name)
        episode = pipeline._episode(file_dir)
        size = len(episode) if max_seq_len == -1 else max_seq_len
        parts = (
            pipeline._read(episode, at, min(at + size, len(episode))) for at in range(0, len(episode), size)
        )
        for part in pipeline._nested([leaf.copy() for leaf in flat] for flat in parts):
            part += [_metadata(episode, file_dir)] * include_metadata
            if data_queue is None:
                return part
            data_queue.put(part)
        return None

    @staticmethod
    def _get_all_valid_recordings(path: Folder) -> list[str]:
        return [str(Path(path, name)) for name in DataPipeline(path, Path(path).name).get_trajectory_names()]


def _part(episodes: Sequence[demos.Episode], start: int, steps: int) -> list[Span]:
    """Of the episodes laid end to end."""
    spans = []
    for episode in episodes:
        if (first := max(start, 0)) < (last := min(start + steps, len(episode))):
            spans.append((episode, first, last))
        start -= len(episode)
    return spans


def _metadata(episode: demos.Episode, name: Folder) -> dict[str, Any]:
    return {
        "success": episode.terminated and bool(episode.rewards[-1:].sum() > 0),
        "duration_ms": len(episode) * _MILLISECONDS_A_STEP,
        "duration_steps": len(episode),
        "total_reward": float(episode.rewards.sum()),
        "stream_name": Path(name).name,
        "true_video_frame_count": len(episode) + 1,
    }


class BufferedBatchIter:
    def __init__(self, data_pipeline: DataPipeline, buffer_target_size: int = 50_000) -> None:
        self.data_pipeline = data_pipeline

    def buffered_batch_iter(
        self, batch_size: int, num_epochs: int | None = None, num_batches: int | None = None
    ) -> Iterator[Sarsd]:
        if (num_epochs is None) == (num_batches is None):
            raise ValueError("Give either num_epochs or num_batches.")
        dataset = self.data_pipeline.dataset
        observation, action = translator(dataset.observation_space), translator(dataset.action_space)
        batches = dataset.transitions(batch_size, epochs=num_epochs, seed=np.random.randint(2**31))
        full = (each for each in batches if len(each.rewards) == batch_size or dataset.steps < batch_size)
        for each in itertools.islice(full, num_batches):
            now, then = observation(each.observations), observation(each.next_observations)
            rewards, done = each.rewards.astype(np.float32), each.terminated | each.truncated
            yield [now, action(each.actions), rewards, then, done]


def make(environment: str, data_dir: Folder | None = None, *_: Any, **__: Any) -> DataPipeline:
    """The other arguments tuned MineRL's video decoders."""
    return DataPipeline(_root(data_dir) / environment, environment)


def lay_out(root: Path, env_id: str) -> None:
    """An empty folder for each trajectory, as some code lists them and not the pipeline's names."""
    pipeline = make(env_id, root)
    if pipeline.dataset.path != (root / env_id).absolute():
        (root / env_id).mkdir(parents=True, exist_ok=True)
        for name in pipeline.get_trajectory_names():
            (root / env_id / name).mkdir(exist_ok=True)


def download(
    directory: Folder | None = None,
    *_: Any,
    environment: str | None = None,
    experiment: str | None = None,
    **__: Any,
) -> str:
    usual = [sources.id_of(name, obfuscated=sources.current().obfuscated) for name in sources.USUAL_DATA]
    for env_id in [named] if (named := environment or experiment) else usual:
        lay_out(_root(directory), env_id)
    return str(_root(directory))
