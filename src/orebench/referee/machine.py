"""This machine, and the cores and GPUs of it that one job may use."""

import importlib.util
import os
import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from orebench.referee.competition import Budget
from orebench.referee.units import format_size

_EXTRAS = {"agents": "torch", "atari": "ale_py"}


def available_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0) if sys.platform == "linux" else range(os.cpu_count() or 1))


def available_gpus() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [device for device in visible.split(",") if device and device != "-1"]
    return [str(index) for index, _ in enumerate(Path("/dev").glob("nvidia[0-9]*"))]


def describe_machine() -> str:
    extras = [name for name, module in _EXTRAS.items() if importlib.util.find_spec(module)]
    return (
        f"Cores: {len(available_cores())}. GPUs: {len(available_gpus())}. "
        f"Memory: {format_size(psutil.virtual_memory().total)}. "
        f"Free disk: {format_size(shutil.disk_usage(Path.cwd()).free)}.\n"
        f"Python {platform.python_version()}. Extras installed: {', '.join(extras) or 'none'}."
    )


@dataclass(frozen=True)
class Share:
    cores: list[int]
    gpus: list[str]


def share(budget: Budget, slot: int = 0) -> Share:
    """Job number `slot` gets devices of its own, as far as the machine has enough."""

    def take[T](devices: list[T], wanted: int) -> list[T]:
        count = min(wanted, len(devices))
        return [devices[(slot * count + offset) % len(devices)] for offset in range(count)]

    return Share(take(available_cores(), budget.cores), take(available_gpus(), budget.gpus))
