"""Times the commands that import, export and describe datasets, from start to exit, beside their peers.

    python benchmarks/importing.py VIDEO [FRAMES ...]

VIDEO is a recording.mp4 of MineRL's. Copies of it, with random ObtainDiamond arrays, make up each source.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import gymnasium
import minari
import numpy as np
from gymnasium.vector.utils import batch_space

from orebench import demos
from orebench.demos.spaces import Layout


def decode(video: Path) -> int:
    with av.open(video) as container:
        return len([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def make_source(folder: Path, video: Path, frames: int, copies: int) -> Path:
    env, steps = gymnasium.make("orebench/ObtainDiamond-v0"), frames - 1
    arrays = {"reward": np.zeros(steps, np.float32)}
    for group, space, count in (
        ("observation", env.observation_space, frames),
        ("action", env.action_space, steps),
    ):
        space.seed(0)
        for leaf in Layout(space).leaves:
            if leaf.name != "pov":
                values, names = batch_space(leaf.space, count).sample(), getattr(leaf.space, "names", None)
                arrays["$".join([group, *leaf.keys])] = np.array(names)[values] if names else values
    first = folder / "source" / "MineRLObtainDiamond-v0" / "v3_copy_0"
    first.mkdir(parents=True)
    np.savez_compressed(first / "rendered.npz", **arrays)
    (first / "metadata.json").write_text(json.dumps({"true_video_frame_count": frames}))
    shutil.copy(video, first / "recording.mp4")
    for number in range(1, copies):
        shutil.copytree(first, first.with_name(f"v3_copy_{number}"))
    return Path(shutil.make_archive(str(folder / "source"), "tar", folder / "source"))


def main(video: Path, wanted: int, folder: Path) -> None:
    frames = decode(video)
    copies = max(round(wanted / frames), 1)
    source, total = make_source(folder, video, frames, copies), copies * frames
    print(f"{total:,} frames in {copies:,} trajectories")

    def timed(name: str, work: Callable[[], object]) -> None:
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
        print(f"  {name:<36}{seconds:6.2f} s {total / seconds:10,.0f} frames/s")

    def command(*arguments: object) -> Callable[[], object]:
        line = [sys.executable, "-m", "orebench.cli", "demos", *map(str, arguments)]
        return lambda: subprocess.run(line, stdout=subprocess.DEVNULL, check=True)

    ours, theirs = folder / "ours", folder / "theirs"
    timed("import-minerl", command("import-minerl", source, "--out", ours))
    timed("  PyAV's decoding alone", lambda: [decode(video) for _ in range(copies)])
    timed("export-minari", command("export-minari", ours, "--out", theirs))
    timed("import-minari", command("import-minari", theirs, "--out", folder / "back"))
    episode, dataset = minari.MinariDataset(theirs / "data")[0], demos.open(ours)
    shutil.rmtree(theirs)
    columns = {name: value for name, value in vars(episode).items() if name != "id"}
    storage = minari.dataset.minari_storage.MinariStorage.new(
        theirs, dataset.observation_space, dataset.action_space, jpeg_encoding=False
    )
    buffers = [minari.data_collector.EpisodeBuffer(**columns)] * copies
    timed("  Minari's writing alone", lambda: storage.update_episodes(buffers))
    timed("info", command("info", ours))


if __name__ == "__main__":
    print(f"{os.process_cpu_count()} cores")
    for size in map(int, sys.argv[2:] or (1, 100_000)):
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(sys.argv[1]), size, Path(scratch))
