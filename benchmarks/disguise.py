"""What obfuscation costs. Run `python benchmarks/disguise.py` on an otherwise idle machine.

A plain and an obfuscated voxel world play the same episodes in turns of a few milliseconds, so that a noisy
machine slows both alike. The plain one gets the actions that the other's random vectors decode to.
"""

import time
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.vector.utils import batch_space

import orebench
from orebench.disguise import Obfuscator, obfuscator_for

TURNS = 150
STEPS_A_TURN = 100
PICTURES = {
    "Maze planes, 5x5": Box(0, 1, (3, 5, 5), np.uint8),
    "Maze planes, 21x21": Box(0, 1, (3, 21, 21), np.uint8),
    "Maze planes, 63x63": Box(0, 1, (3, 63, 63), np.uint8),
    "A 21x21 room and a 5x5 map": Dict(
        room=Box(0, 1, (3, 21, 21), np.uint8), map=Box(0, 1, (3, 5, 5), np.uint8)
    ),
    "Four grey frames, 105x80": Box(0, 255, (4, 105, 80), np.uint8),
    "RGB, 96x96": Box(0, 255, (96, 96, 3), np.uint8),
}


def make(task: str, rows: int | None, **options: Any) -> Any:
    name = f"orebench/{task}-v0"
    return gym.make(name, **options) if rows is None else gym.make_vec(name, rows, threads=1, **options)


def play(env: Any, actions: list[Any]) -> float:
    started = time.perf_counter()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated is True or truncated is True:
            env.reset()
    return time.perf_counter() - started


def step_times(task: str, rows: int | None, **options: Any) -> tuple[float, float]:
    """Microseconds a step of one world, plain and obfuscated."""
    plain = make(task, rows)
    hidden = make(f"{task}VectorObf", rows, **options)
    decode = obfuscator_for(plain, orebench.PUBLIC_KEY, **options).decode_action
    count = max(2, STEPS_A_TURN // (rows or 1))
    plain.reset(seed=0), hidden.reset(seed=0), hidden.action_space.seed(0)
    times = []
    for turn in range(TURNS + 1):
        vectors = [hidden.action_space.sample() for _ in range(count)]
        sides = [(plain, [decode(vector) for vector in vectors]), (hidden, vectors)]
        order = 1 if turn % 2 else -1
        times.append([play(*side) for side in sides[::order]][::order])
    plain.close(), hidden.close()
    return tuple(np.mean(times[1:], axis=0) * 1e6 / count / (rows or 1))


def picture_time(space: gym.Space, rows: int, **options: Any) -> float:
    """Microseconds a row, to encode an observation."""
    encode = Obfuscator(space, Discrete(4), 7, **options).encode_observation
    values, times = batch_space(space, rows).sample(), []
    for _ in range(100):
        started = time.perf_counter()
        encode(values)
        times.append(time.perf_counter() - started)
    return np.median(times) * 1e6 / rows


def main() -> None:
    print(f"{'Microseconds a step, on one core':<52}{'Plain':>8}{'Hidden':>8}{'Cost':>8}")
    cases = [("ObtainDiamond", rows, {}) for rows in (None, 1, 16, 64, 256)]
    cases += [(task, None, {}) for task in ("Treechop", "Navigate")]
    for options in {"pixels": True}, {"method": "autoencoder"}:
        cases += [("ObtainDiamond", rows, options) for rows in (None, 64)]
    for task, rows, options in cases:
        plain, hidden = step_times(task, rows, **options)
        words = [task, f"batch of {rows}" if rows else "single", *(f"{k}={v}" for k, v in options.items())]
        print(f"{', '.join(words):<52}{plain:8.1f}{hidden:8.1f}{hidden / plain - 1:8.1%}", flush=True)
    print(f"\n{'Microseconds an observation, in a batch of 64':<52}{'Clear':>8}{'Pixels':>8}")
    for name, space in PICTURES.items():
        print(f"{name:<52}{picture_time(space, 64):8.2f}{picture_time(space, 64, pixels=True):8.2f}")


if __name__ == "__main__":
    main()
