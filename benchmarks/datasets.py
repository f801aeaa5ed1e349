"""Times recording demonstrations, and reading them beside Minari's lossless HDF5.

python benchmarks/datasets.py read     200,000 frames, on one core. `make bench` has these rows too.
python benchmarks/datasets.py record   1 and 10 million frames, on two cores. It needs up to 25 GB.
python benchmarks/datasets.py memory   The loader's peak, on 200,000 frames and on 60 million.

Datasets go into a temporary folder, which TMPDIR chooses, and are deleted afterwards.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from timing import Comparison, confined_to

from orebench import demos

ENV = "ObtainDiamondVectorObf"
READ_FRAMES, TURNS = 200_000, 3
PEER = "Minari HDF5"

READINGS: dict[str, tuple[Callable[[demos.Dataset], Any], float | None]] = {
    "sequences, 32 x 64": (lambda data: data.batches(32, 64, epochs=1), 4.0),
    "consecutive, 32 x 64": (lambda data: data.batches(32, 64, consecutive=True, epochs=1), None),
    "sequences, 32 x 8": (lambda data: data.batches(32, 8, epochs=1), None),
    "transitions, 256": (lambda data: data.transitions(256, epochs=1), 2.0),
    "transitions, 32": (lambda data: data.transitions(32, epochs=1), None),
    "transitions, 256, stack of 4": (lambda data: data.transitions(256, stack=4, epochs=1), None),
}


class Recording(NamedTuple):
    frames: int
    seconds: float
    size: int
    peak_memory: int


def record(env: str, folder: Path, *amount: str) -> Recording:
    """The whole command, from Python's start to its exit."""
    command = [sys.executable, "-m", "orebench.cli", "demos", "record", env, "--out", str(folder), *amount]
    with confined_to(2):
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit("Recording failed.")
    size = sum(file.stat().st_size for file in folder.iterdir())
    return Recording(demos.open(folder).steps, seconds, size, usage.ru_maxrss * 1024)


def print_recordings(env: str, counts: list[int]) -> None:
    row = "{:>12}{:>10}{:>10}{:>15}{:>17}"
    print(row.format("Frames", "Seconds", "Frames/s", "Bytes a frame", "Peak memory, MB"), flush=True)
    with tempfile.TemporaryDirectory() as parent:
        record(env, Path(parent, "compiling"), "--episodes", "1", "--option", "max_episode_steps=1")
        for count in counts:
            frames, seconds, size, peak = record(env, folder := Path(parent, "data"), "--frames", str(count))
            figures = frames, seconds, frames / seconds, size / frames, peak / 1e6
            print(row.format(*(f"{figure:,.0f}" for figure in figures)), flush=True)
            shutil.rmtree(folder)


def _peak_of_reading(folder: Path) -> tuple[int, float, int]:
    started = time.perf_counter()
    dataset = demos.open(folder)
    batches = dataset.transitions(256)
    next(batches)
    wait = time.perf_counter() - started
    for _ in range(READ_FRAMES // 256):
        next(batches)
    return dataset.steps, wait, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def print_peaks(env: str, counts: list[int]) -> None:
    """A large dataset is made of links to the episodes of a small one. Each is read by a new process."""
    with tempfile.TemporaryDirectory() as parent, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        record(env, folder := Path(parent, "data"), "--frames", str(min(*counts, READ_FRAMES)))
        originals, lengths = sorted(folder.glob("*.ore")), demos.open(folder).lengths.tolist()
        for count in sorted(counts):
            while sum(lengths) < count:
                original = len(lengths) % len(originals)
                (folder / f"episode-{len(lengths):06d}.ore").hardlink_to(originals[original])
                lengths.append(lengths[original])
            frames, wait, peak = pool.submit(_peak_of_reading, folder).result()
            print(f"{frames:>12,} frames: first batch after {wait:.1f} s, and at most {peak / 1e6:,.0f} MB")


def as_minari(dataset: demos.Dataset, folder: Path) -> Any:
    import minari
    from minari.data_collector import EpisodeBuffer

    layout = demos.spaces.Layout(dataset.observation_space)
    with patch.dict(os.environ, MINARI_DATASETS_PATH=str(folder)), warnings.catch_warnings(action="ignore"):
        copy = minari.create_dataset_from_buffers(
            "benchmark/copy-v0",
            [],
            observation_space=dataset.observation_space,
            action_space=dataset.action_space,
            data_format="hdf5",
            jpeg_encoding=False,
        )
    for episode in dataset:
        last = np.arange(len(episode)) == len(episode) - 1
        buffer = EpisodeBuffer(
            observations=layout.map(np.asarray, episode.observations),
            actions=episode.actions,
            rewards=episode.rewards,
            terminations=last & episode.terminated,
            truncations=last & episode.truncated,
        )
        copy.update_dataset_from_buffer([buffer])
    return copy


@cache
def reading_rates(env: str = ENV, frames: int = READ_FRAMES, turns: int = TURNS) -> dict[str, float]:
    """Medians of whole epochs, taken in turns, from files that the system has cached."""
    with tempfile.TemporaryDirectory() as parent:
        record(env, folder := Path(parent, "ours"), "--frames", str(frames))
        theirs = as_minari(demos.open(folder), Path(parent, "theirs"))
        epochs = {name: lambda read=read: read(demos.open(folder)) for name, (read, _) in READINGS.items()}
        epochs[PEER] = theirs.iterate_episodes
        rates: dict[str, list[float]] = {name: [] for name in epochs}
        with confined_to(1):
            for name, epoch in list(epochs.items()) * turns:
                started = time.perf_counter()
                steps = sum(batch.rewards.size for batch in epoch())
                rates[name].append(steps / (time.perf_counter() - started))
    return {name: statistics.median(each) for name, each in rates.items()}


def comparisons() -> list[Comparison]:
    def measure(name: str) -> tuple[float, float]:
        return reading_rates()[name], reading_rates()[PEER]

    return [
        Comparison(f"Dataset: {name}", PEER, partial(measure, name), aim)
        for name, (_, aim) in READINGS.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", choices=["read", "record", "memory"])
    parser.add_argument("--env", default=ENV)
    parser.add_argument("--frames", type=int, nargs="+")
    parser.add_argument("--turns", type=int, default=TURNS)
    arguments = parser.parse_args()
    if arguments.work == "record":
        print_recordings(arguments.env, arguments.frames or [1_000_000, 10_000_000])
    elif arguments.work == "memory":
        print_peaks(arguments.env, arguments.frames or [READ_FRAMES, 60_000_000])
    else:
        for frames in arguments.frames or [READ_FRAMES]:
            rates = reading_rates(arguments.env, frames, arguments.turns)
            for name, rate in rates.items():
                print(f"{name:<30}{rate:>10,.0f} steps/s{rate / rates[PEER]:>7.1f} times")


if __name__ == "__main__":
    main()
