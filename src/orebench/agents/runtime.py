"""Making PyTorch fast on the machine that a task names."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from orebench import kit

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def configure(task: kit.Task) -> np.random.Generator:
    """Seed PyTorch and give it the task's cores. Returns a seeded generator for all else."""
    torch.manual_seed(task.seed)
    torch.set_num_threads(task.cores)
    if platform.libc_ver()[0] == "glibc":
        # By default glibc hands each large tensor back to the system, and every update faults it in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
    return np.random.default_rng(task.seed)


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """An optimiser's moments decay towards zero, where some processors are many times slower."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@cache
def has_bfloat16(kind: str) -> bool:
    """Whether this kind of device computes in it. Emulating it is slower than float32."""
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return kind == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def tensors(device: str, *arrays: NDArray[Any]) -> list[Tensor]:
    return [torch.from_numpy(array).to(device) for array in arrays]


def array(tensor: Tensor) -> NDArray[Any]:
    values: NDArray[Any] = tensor.numpy(force=True)
    return values
