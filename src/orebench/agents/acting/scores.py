"""Reporting the returns of training episodes."""

import time

import numpy as np

from orebench import kit
from orebench.agents.data.arrays import Mask, Weights

_LEAST_SECONDS, _GROWTH = 2.0, 1 / 200  # Reports thin out, so that days of training make only thousands.


class Scores:
    def __init__(self, task: kit.Task, rows: int) -> None:
        self._task, self._returns = task, np.zeros(rows)
        self._finished: list[float] = []
        self._started = self._reported = time.monotonic()

    def add(self, rewards: Weights, ended: Mask) -> None:
        self._returns += rewards
        if ended.any():
            self._finished += self._returns[ended].tolist()
            self._returns[ended] = 0
            now = time.monotonic()
            if now - self._reported >= max(_LEAST_SECONDS, _GROWTH * (now - self._started)):
                self._task.report(episode_return=np.mean(self._finished))
                self._finished, self._reported = [], now
