"""Trains the autoencoder on the voxel spaces, and holds it to the conditions that the flow meets.

Run `python benchmarks/autoencoder.py [KEYS]`. Each figure is the worst of that many keys. The rows on human
play need OREBENCH_REAL_DATA to name a folder with human-actions.npz.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from scipy.cluster.vq import kmeans2

import orebench  # noqa: F401
from orebench.demos.spaces import Layout
from orebench.disguise import Obfuscator
from orebench.disguise.fields import bounds

type Figures = Iterator[tuple[str, Callable[..., float], float]]

ROWS = 100_000
rng = np.random.default_rng(0)


def draw(space: gym.Space, *, sparse: bool = False) -> Any:
    """Uniform values, or else small ones of which 70% are zero."""
    layout, leaves = Layout(space), []
    for leaf in layout.leaves:
        (low, high), shape = bounds(leaf.space), (ROWS, *leaf.shape)
        if sparse:
            low, high = low.clip(-64), high.clip(max=64)
        values = (
            rng.uniform(low, high, shape) if leaf.dtype.kind == "f" else rng.integers(low, high + 1, shape)
        )
        leaves.append((values * (rng.random(shape) > 0.7 * sparse)).astype(leaf.dtype))
    return layout.unflatten(leaves)


def round_trips(name: str, space: gym.Space, encode: Any, decode: Any) -> Figures:
    layout, errors, wrong, largest = Layout(space), [0.0], 0, 0.0
    for sparse in False, True:
        values = draw(space, sparse=sparse)
        vectors = encode(values)["vector"]
        largest = max(largest, np.abs(vectors).max())
        returned = layout.flatten(decode({"vector": vectors}))
        for leaf, before, after in zip(layout.leaves, layout.flatten(values), returned, strict=True):
            if leaf.dtype.kind == "f":
                errors.append(
                    np.mean(((after - before.astype(float)) * 2 / (leaf.space.high - leaf.space.low)) ** 2)
                )
            else:
                wrong += np.sum(after != before)
    yield f"{name}: mean squared error of the worst field", max, max(errors)
    yield f"{name}: wrong integers and choices", max, wrong
    yield f"{name}: largest coordinate", max, largest


def exploration(obfuscator: Obfuscator, actions: Dict) -> Figures:
    no_op = obfuscator.decode_action(obfuscator.encode_action({}))
    yield "Camera of an encoded no-op", max, np.abs(no_op["camera"]).max()
    decoded = obfuscator.decode_action({"vector": rng.uniform(-1, 1, (ROWS, 64))})
    shares = [
        np.bincount(decoded[name], minlength=each.n).min() * each.n
        for name, each in actions.items()
        if not isinstance(each, Box)
    ]
    yield "Uniform vectors: rarest choice, of an even share", min, min(shares) / ROWS
    counts = [np.histogram(axis, 12, (-180, 180))[0] for axis in decoded["camera"].T]
    yield "Uniform vectors: least share in 30 degrees of camera", min, np.min(counts) / ROWS


def human_play(obfuscator: Obfuscator, human: dict[str, Any]) -> Figures:
    vectors = obfuscator.encode_action(human)["vector"].astype(float)
    centres, labels = kmeans2(vectors, 60, iter=15, minit="++", rng=rng)
    result = obfuscator.decode_action({"vector": centres[labels]})
    kept = np.all([human[name] == result[name] for name in human if name != "camera"], axis=0)
    yield "60 centres: steps that keep their keys", min, kept.mean()
    unexplained = np.mean((result["camera"] - human["camera"]) ** 2) / human["camera"].var(0).mean()
    yield "60 centres: camera variance explained", min, 1 - unexplained


def figures(observations: Dict, actions: Dict, key: int, method: str) -> Figures:
    make, started = partial(Obfuscator, observations, actions, key), time.perf_counter()
    obfuscator = make(method=method, weights=make().train_autoencoder() if method == "autoencoder" else None)
    yield "Seconds to make", max, time.perf_counter() - started
    yield from round_trips("Actions", actions, obfuscator.encode_action, obfuscator.decode_action)
    yield from round_trips(
        "Observations", observations, obfuscator.encode_observation, obfuscator.decode_observation
    )
    yield from exploration(obfuscator, actions)
    if folder := os.environ.get("OREBENCH_REAL_DATA"):
        with np.load(Path(folder, "human-actions.npz")) as human:
            yield from human_play(obfuscator, dict(human))


def main(keys: int) -> None:
    observations, actions = gym.make("orebench/ObtainDiamond-v0").metadata["family_spaces"]
    observations = Dict({name: space for name, space in observations.items() if name != "pov"})
    table: dict[str, list[float]] = {}
    for method in "flow", "autoencoder":
        for row in zip(*(figures(observations, actions, key, method) for key in range(keys)), strict=True):
            (name, *_), (worst, *_), values = zip(*row, strict=True)
            table.setdefault(name, []).append(worst(values))
    print(f"{'':<56}{'Flow':>12}{'Autoencoder':>12}")
    for name, (flow, autoencoder) in table.items():
        print(f"{name:<56}{flow:12.3g}{autoencoder:12.3g}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
