"""The arrays through which an entry and the referee exchange a batch, laid out in one block of memory."""

import ctypes
import math
import mmap
import os
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import DTypeLike, NDArray

from orebench.demos.spaces import Layout

# Linux's numbers, which not every build of Python names.
_MFD_CLOEXEC_AND_SEALING = 0x1 | 0x2
_F_ADD_SEALS = 1033
_SEAL_SEALS_AND_SIZE = 0x1 | 0x2 | 0x4
_CACHE_LINE = 64


def create_memory(size: int) -> int:
    """A descriptor of nameless memory. Its size is sealed: shrinking it would crash the referee."""
    if sys.platform == "linux":
        import fcntl  # Windows has none, and the wrappers must import there.

        descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(
            b"orebench", _MFD_CLOEXEC_AND_SEALING
        )
        if descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        os.ftruncate(descriptor, size)
        fcntl.fcntl(descriptor, _F_ADD_SEALS, _SEAL_SEALS_AND_SIZE)
    else:
        with tempfile.TemporaryFile() as file:
            file.truncate(size)
            descriptor = os.dup(file.fileno())
    return descriptor


def map_memory(descriptor: int) -> mmap.mmap:
    return mmap.mmap(descriptor, 0, trackfd=False)


class Buffers:
    """Both sides build the same layout from the spaces. `allocate` gives memory of the size asked for."""

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        rows: int,
        allocate: Callable[[int], mmap.mmap | bytearray] = bytearray,
    ) -> None:
        self.rows = rows
        self.observation_layout, self.action_layout = Layout(observation_space), Layout(action_space)
        observed = [(leaf.shape, leaf.dtype) for leaf in self.observation_layout.leaves]
        acted = [(leaf.shape, leaf.dtype) for leaf in self.action_layout.leaves]
        # Flags are bytes, because the other side could put values in a bool that NumPy does not expect.
        scalars = [((), dtype) for dtype in (np.float64, np.uint64, *[np.uint8] * 5)]
        fields: list[tuple[tuple[int, ...], DTypeLike]] = [*scalars, *acted, *observed, *observed]
        offsets = [0]
        for shape, dtype in fields:
            size = rows * math.prod(shape) * np.dtype(dtype).itemsize
            offsets.append(offsets[-1] + -(-size // _CACHE_LINE) * _CACHE_LINE)
        memory = allocate(offsets.pop())
        arrays: list[NDArray[Any]] = [
            np.ndarray((rows, *shape), dtype, memory, offset)
            for (shape, dtype), offset in zip(fields, offsets, strict=True)
        ]
        self.rewards, self.seeds, self.seeded, self.terminated, self.truncated, self.first, self.chosen = (
            arrays[: len(scalars)]
        )
        self.actions = arrays[len(scalars) : len(scalars) + len(acted)]
        self.observations = arrays[-2 * len(observed) : -len(observed)]
        self.final_observations = arrays[-len(observed) :]

    def write_observations(self, observations: Any, rows: NDArray[np.bool] | None = None) -> None:
        for buffer, values in zip(
            self.observations, self.observation_layout.flatten(observations), strict=True
        ):
            if rows is None:
                buffer[...] = values
            else:
                buffer[rows] = values[rows]

    def read_observations(self) -> Any:
        return self.observation_layout.unflatten([buffer.copy() for buffer in self.observations])
