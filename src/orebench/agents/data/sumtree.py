"""Drawing by weights that keep changing."""

import numpy as np

from orebench.agents.data.arrays import Indices, Weights

_FAN = 32  # Wide and shallow, since NumPy costs more for each call than for each number.


class SumTree:
    def __init__(self, size: int) -> None:
        self._levels: list[Weights] = []
        while not self._levels or size > 1:
            size = -(-size // _FAN)
            self._levels.append(np.zeros((size, _FAN)))

    @property
    def total(self) -> float:
        return float(self._levels[-1].sum())

    def __getitem__(self, indices: Indices) -> Weights:
        return self._levels[0].reshape(-1)[indices]

    def __setitem__(self, indices: Indices, weights: Weights) -> None:
        for level in self._levels:
            level.reshape(-1)[indices] = weights
            indices = indices // _FAN
            if len(indices) > len(level):
                indices = np.arange(len(level))
            weights = level[indices].sum(1)

    def find(self, shares: Weights) -> Indices:
        """The indices that lie at these shares of the total, from 0 to below 1. None has a weight of 0."""
        masses, rows = shares * self.total, np.arange(len(shares))
        indices = np.zeros(len(shares), np.intp)
        for level in reversed(self._levels):
            children = level[indices]
            cumulative = children.cumsum(1)
            masses = np.clip(masses, 0, cumulative[:, -1] * (1 - 1e-12))
            child = (cumulative > masses[:, None]).argmax(1)
            masses -= (cumulative - children)[rows, child]
            indices = indices * _FAN + child
        return indices
