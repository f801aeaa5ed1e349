"""A training loop that fits itself into the time left, and saves and reports as it goes."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from orebench import kit
from orebench.agents import runtime


@dataclass(frozen=True)
class Schedule:
    learning_rate: float = 1.5e-3
    """The peak. It falls to zero along a cosine, over the updates or the time, whichever ends first."""
    warmup: int = 50
    """Updates over which the rate rises."""
    weight_decay: float = 0.05
    save_every: float = 60.0
    """Seconds."""
    report_every: float = 5.0
    """Seconds, at least. A long run makes at most about 500 reports."""
    reserve: float = 2.0
    """Seconds kept back for the last save."""


def fit(
    task: kit.Task,
    network: nn.Module,
    losses: Callable[[], dict[str, Tensor]],
    updates: int,
    schedule: Schedule,
    save: Callable[[], None],
) -> None:
    """Minimise the sum of the named per-sample `losses`, each call of which draws a new batch."""
    optimiser = torch.optim.AdamW(
        network.train().parameters(), weight_decay=schedule.weight_decay, fused=True
    )
    seconds = max(task.seconds_left - schedule.reserve, task.seconds_left / 2, 1e-9)
    started = saved = time.monotonic()
    meter = _Meter(task)
    try:
        for update in range(updates):
            now = time.monotonic()
            if (progress := max(update / updates, (now - started) / seconds)) >= 1:
                break
            rate = min(1, (update + 1) / max(1, schedule.warmup)) * (1 + math.cos(math.pi * progress)) / 2
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * rate
            with runtime.mixed_precision(task.device):
                terms = losses()
            optimiser.zero_grad()
            torch.autograd.backward([term.mean() for term in terms.values()])
            optimiser.step()
            meter.add(terms)
            if now - meter.since >= schedule.report_every and progress - meter.progress >= 1 / 500:
                meter.report(progress)
            if now - saved >= schedule.save_every:
                save()
                saved = now
    except kit.BudgetExhausted:
        pass  # An update overran the limit. There is still time to save.
    save()
    meter.report(1.0)


class _Meter:
    """Mean losses and speed since the last report."""

    def __init__(self, task: kit.Task) -> None:
        self._task, self._updates, self._samples = task, 0, 0
        self._sums: dict[str, Tensor] = defaultdict(lambda: torch.zeros((), device=task.device))
        self.since, self.progress = time.monotonic(), 0.0

    def add(self, terms: dict[str, Tensor]) -> None:
        for name, term in terms.items():
            self._sums[name] += term.detach().sum()
        self._updates += 1
        self._samples += len(next(iter(terms.values())))

    def report(self, progress: float) -> None:
        now = time.monotonic()
        if self._samples:
            means = {name: total.item() / self._samples for name, total in self._sums.items()}
            speed = self._samples / (now - self.since)
            self._task.report(**means, updates=self._updates, samples_per_second=speed)
        self._sums.clear()
        self._samples, self.since, self.progress = 0, now, progress
