"""The costs that are not steps: a reset, a world's memory, and the wait for the first frame."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
import psutil
from workloads import DIAMOND

EPISODES, STEPS, ROWS = 1_000, 50, 4
FIRST_FRAME = f"import gymnasium, orebench; gymnasium.make({DIAMOND!r}).reset(seed=0)"


def _first_frame() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", FIRST_FRAME], check=True)
    return time.perf_counter() - started


def figures() -> Iterator[str]:
    gym.make(DIAMOND).reset()
    yield f"First frame: {statistics.median(_first_frame() for _ in range(5)):.2f} s after Python starts"
    before = psutil.Process().memory_info().rss
    envs = gym.make_vec(DIAMOND, ROWS, threads=1)
    envs.action_space.seed(0)
    actions, resets, memory = [envs.action_space.sample() for _ in range(STEPS)], [], []
    for episode in range(EPISODES):
        started = time.perf_counter()
        envs.reset(seed=episode * ROWS)
        resets.append((time.perf_counter() - started) / ROWS * 1e3)
        for action in actions:
            envs.step(action)
        memory.append((psutil.Process().memory_info().rss - before) / ROWS / 1e6)
    for name, part in (("1 to 100", slice(100)), ("901 to 1,000", slice(-100, None))):
        median, slow = np.percentile(resets[part], (50, 95))
        reset = f"a reset takes {median:.1f} ms (95th percentile {slow:.1f})"
        yield f"Episodes {name}: {reset}, and a world at most {max(memory[part]):.1f} MB"
