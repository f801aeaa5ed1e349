"""Training a critic of images from rewards, then a mask of what it values (Melnik 2021)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from orebench import kit
from orebench.agents import runtime
from orebench.agents.data.arrays import Indices, Mask, Weights, run_positions
from orebench.agents.data.experience import Experience
from orebench.agents.data.pool import Lottery, Pool
from orebench.agents.data.sources import Sampling, related_tasks
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses.representation import swap_loss, swap_masked
from orebench.agents.networks.masking import MaskLens

_CHUNK = 512


@dataclass(frozen=True)
class Masking:
    frames: int = 100_000
    discount: float = 0.98
    dropped: int = 35
    """Frames after each reward that are left out, as what earned it may still be in view."""
    roll: int = 12
    """Images are rolled sideways by less than this many pixels."""
    high: float = 0.7
    low: float = 0.3
    """The critic's values above and below which a frame counts as such. A tenth always do."""
    size_weight: float = 0.5
    critic_weight: float = 5.0


def nearness_of_reward(rewards: Weights, first: Mask, discount: float) -> Weights:
    """`discount` to the power of the steps until the episode's next reward, or 0 if none comes."""
    waits = run_positions(((rewards > 0) | np.roll(first, -1))[::-1])[::-1]
    nearness: Weights = discount**waits * (rewards[np.arange(len(rewards)) + waits] > 0)
    return nearness


class MaskLessons:
    """On the task whose demonstrations earn rewards most often."""

    def __init__(self, task: kit.Task, lens: MaskLens, masking: Masking, rng: np.random.Generator) -> None:
        self._lens, self._masking, self._rng, self._device = lens, masking, rng, task.device
        richest = max(
            related_tasks(task), key=lambda each: np.mean([np.mean(e.rewards > 0) for e in each.demos[:16]])
        )
        data = Experience(richest, Sampling(steps=3 * masking.frames, memory_share=0.2), rng)
        is_after_reward = np.roll(data.rewards > 0, 1) & ~data.first
        since = run_positions(data.first | is_after_reward)
        is_dropped = (since < masking.dropped) & is_after_reward[np.arange(len(data)) - since]
        self._pool = Pool.of(data, np.where(is_dropped, 1e-3, 1.0), masking.frames)
        targets = nearness_of_reward(data.rewards, data.first, masking.discount)[self._pool.steps]
        self._targets, self._lottery = targets.astype(np.float32), Lottery(self._pool.weights, rng)
        self.size = self._lottery.size
        self._high = self._low = np.arange(len(targets))

    def _batch(self, rows: Indices) -> tuple[Tensor, Tensor]:
        images, targets = runtime.tensors(
            self._device, self._pool.images.take(rows, axis=0), self._targets[rows]
        )
        roll = int(self._rng.integers(1 - self._masking.roll, self._masking.roll))
        return self._lens.pixels(images.roll(roll, 2)), targets

    def critic(self, count: int, progress: float) -> Terms:
        pixels, targets = self._batch(self._lottery.draw(count))
        return {"critic_loss": (self._lens.value(pixels) - targets).square()}

    @torch.no_grad()
    def sort_frames(self) -> None:
        """By the critic's values, once it has been trained."""
        rows = np.unique(self._lottery.draw(len(self._targets)))
        chunks = (self._pool.images[some] for some in np.array_split(rows, len(rows) // _CHUNK + 1))
        lens, masking = self._lens, self._masking
        values = runtime.array(
            torch.cat([lens.value(lens.pixels(*runtime.tensors(self._device, c))) for c in chunks])
        )
        lowest, highest = np.quantile(values, [0.1, 0.9])
        self._high = rows[values >= min(masking.high, highest)]
        self._low = rows[values <= max(masking.low, lowest)]

    def mask(self, count: int, progress: float) -> Terms:
        lens, masking, choose = self._lens, self._masking, self._rng.choice
        mixed, targets = self._batch(
            np.concatenate([choose(self._high, count // 2), choose(self._low, count - count // 2)])
        )
        poor, _ = self._batch(choose(self._low, count))
        mask = lens.mask(mixed)
        values = lens.value(torch.cat([mixed, poor, *swap_masked(mixed, poor, mask)])).chunk(4)
        return {
            "swap_loss": swap_loss(*values),
            "mask_size_loss": masking.size_weight * mask.mean((1, 2, 3)),
            "anchor_loss": masking.critic_weight * (values[0] - targets).square(),
        }
