"""A training loop that fits itself into the time and samples left, and saves and reports as it goes."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from orebench import kit
from orebench.agents.agent import Agent
from orebench.agents.runtime import flushing_denormals

type Terms = dict[str, Tensor]
"""Values for each sample, by name. The mean of each is reported, and minimised if it has a gradient."""
type Lesson = Callable[[int, float], Terms]
"""Draws a new batch of the given size. It is also told the share of the training that is done."""
type Optimiser = Callable[[Iterable[nn.Parameter]], Optimizer]

_SAVE_SECONDS, _REPORT_SECONDS, _MOST_REPORTS = 60.0, 5.0, 500
_RESERVE_SECONDS = 2.0


def adam(weight_decay: float = 0.0, epsilon: float = 1e-8) -> Optimiser:
    """With the decay apart from the gradient, as in AdamW."""
    return partial(torch.optim.AdamW, weight_decay=weight_decay, eps=epsilon, fused=True)


def rmsprop(smoothing: float, epsilon: float, weight_decay: float = 0.0) -> Optimiser:
    return partial(torch.optim.RMSprop, alpha=smoothing, eps=epsilon, weight_decay=weight_decay, foreach=True)


@dataclass(frozen=True)
class Schedule:
    """One phase of training. It ends with its time, its updates or the samples, whichever ends first."""

    learning_rate: float = 1.5e-3
    batch_size: int = 128
    optimiser: Optimiser = adam(weight_decay=0.05)
    decay: bool = True
    """Whether the rate falls to zero along a cosine."""
    warmup: int = 50
    """Updates over which the rate rises."""
    clip: float | None = None
    """The largest norm of a gradient."""
    share: float = 1.0
    """Of the time that is left when the phase begins."""
    updates: float = math.inf
    epochs: float = math.inf
    """Passes over the demonstrations, allowing for their weights."""
    least_updates: int = 300
    """However few demonstrations there are."""
    patience: float = math.inf
    """Stop once the mean loss over this many updates is no lower than over the ones before."""


def fit(
    agent: Agent[Any],
    lesson: Lesson,
    schedule: Schedule,
    size: float = math.inf,
    part: nn.Module | None = None,
) -> None:
    """Train `part`, or else the agent's whole network. An epoch has `size` samples."""
    task, network = agent.task, part or agent.network
    optimiser = schedule.optimiser(network.train().parameters())
    by_epochs = max(schedule.least_updates, schedule.epochs * size / schedule.batch_size)
    pace, meter = _Pace(task, schedule.share, min(schedule.updates, by_epochs)), _Meter(task)
    plateau, saved = _Plateau(schedule.patience), time.monotonic()
    try:
        while (progress := pace.progress(meter.updates)) < 1:
            rate = schedule.learning_rate * min(1, (meter.updates + 1) / max(1, schedule.warmup))
            optimiser.param_groups[0]["lr"] = rate * (1 + math.cos(math.pi * progress * schedule.decay)) / 2
            terms = lesson(schedule.batch_size, progress)
            means = [term.mean() for term in terms.values()]
            loss = torch.stack([mean for mean in means if mean.requires_grad]).sum()
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            if schedule.clip:
                nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], schedule.clip, foreach=True)
            with flushing_denormals():
                optimiser.step()
            meter.add(dict(zip(terms, means, strict=True)), next(iter(terms.values())).numel(), progress)
            if plateau.is_reached(loss):
                break
            if time.monotonic() - saved >= _SAVE_SECONDS:
                agent.save()
                saved = time.monotonic()
    except kit.BudgetExhausted:
        pass  # The samples are spent, or an update overran the limit. There is still time to save.
    network.eval()
    agent.save()
    meter.report(1.0)


class _Pace:
    def __init__(self, task: kit.Task, share: float, updates: float) -> None:
        self._task, self._updates, self._samples = task, updates, task.samples_left
        self._seconds = share * max(task.seconds_left - _RESERVE_SECONDS, task.seconds_left / 2)
        self._started = time.monotonic()

    def progress(self, updates: int) -> float:
        if not self._updates or not self._seconds:
            return 1.0
        spent = 1 - self._task.samples_left / self._samples if self._samples else 0.0
        return max(updates / self._updates, (time.monotonic() - self._started) / self._seconds, spent)


class _Plateau:
    def __init__(self, window: float) -> None:
        self._window, self._last = window, math.inf
        self._losses: list[Tensor] = []

    def is_reached(self, loss: Tensor) -> bool:
        if self._window < math.inf:
            self._losses.append(loss.detach())
        if len(self._losses) < self._window:
            return False
        before, self._last, self._losses = self._last, torch.stack(self._losses).mean().item(), []
        return self._last >= before


class _Meter:
    """Mean losses and speed since the last report."""

    def __init__(self, task: kit.Task) -> None:
        self._task, self.updates, self._samples = task, 0, 0
        self._sums: dict[str, tuple[Tensor, int]] = {}
        self._since, self._progress = time.monotonic(), 0.0

    def add(self, means: Terms, samples: int, progress: float) -> None:
        for name, mean in means.items():
            total, count = self._sums.get(name, (0, 0))
            self._sums[name] = mean.detach() + total, count + 1
        self.updates, self._samples = self.updates + 1, self._samples + samples
        if (
            time.monotonic() - self._since >= _REPORT_SECONDS
            and progress - self._progress >= 1 / _MOST_REPORTS
        ):
            self.report(progress)

    def report(self, progress: float) -> None:
        now = time.monotonic()
        if self._samples:
            means = {name: total.item() / count for name, (total, count) in self._sums.items()}
            self._task.report(
                **means, updates=self.updates, samples_per_second=self._samples / (now - self._since)
            )
        self._sums, self._samples, self._since, self._progress = {}, 0, now, progress
