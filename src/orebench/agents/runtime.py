"""Making PyTorch fast on the machine that a task names."""

import ctypes
import platform
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from orebench import kit

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def configure(task: kit.Task) -> None:
    """Seed PyTorch and give it the task's cores."""
    torch.manual_seed(task.seed)
    torch.set_num_threads(task.cores)
    if platform.libc_ver()[0] == "glibc":
        # By default glibc hands each large tensor back to the system, and every update faults it in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


def mixed_precision(device: str) -> torch.autocast:
    """Computes in bfloat16 where the hardware has it. Emulating it is slower than float32."""
    kind = torch.device(device).type
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = kind == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(kind, torch.bfloat16, enabled=native)


def tensors(device: str, *arrays: NDArray[Any]) -> list[Tensor]:
    return [torch.from_numpy(array).to(device) for array in arrays]
