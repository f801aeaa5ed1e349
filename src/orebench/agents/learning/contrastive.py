"""Augmented temporal contrast (Stooke 2020): features that tell which frame comes soon after which."""

import copy
from dataclasses import dataclass

import torch
from torch import nn

from orebench.agents.data.augment import Shift, augmented
from orebench.agents.data.samplers import Demonstrated
from orebench.agents.learning.trainer import Terms
from orebench.agents.losses.representation import contrastive_loss
from orebench.agents.networks.encoder import Inputs
from orebench.agents.networks.layers import Quick
from orebench.agents.networks.vision import Eye


@dataclass(frozen=True)
class Contrast:
    gap: int = 1
    """Decisions between the two frames of a pair."""
    width: int = 256
    hidden: int = 512
    momentum: float = 0.01
    """How far the encoder of the later frames moves towards the other at each update."""
    shift: int = 4


class TemporalContrast(nn.Module):
    """A lesson, with the layers that only it needs."""

    def __init__(self, eye: Eye, sampler: Demonstrated, contrast: Contrast, device: str) -> None:
        super().__init__()
        self._sampler, self._contrast, self._device, width = sampler, contrast, device, contrast.width
        self.encoder = Quick(eye, nn.Linear(eye.size, width))
        self.follower = copy.deepcopy(self.encoder).requires_grad_(False)
        self.predictor = Quick(
            nn.Linear(width, contrast.hidden), nn.ReLU(), nn.Linear(contrast.hidden, width)
        )
        self.similarity = nn.Linear(width, width, bias=False)
        self.to(device)

    def forward(self, count: int, progress: float) -> Terms:
        replay, shift = self._sampler.replay, [Shift(self._contrast.shift)]
        path, real = replay.walk(self._sampler.draw(count, progress).slots, self._contrast.gap)
        earlier, later = (
            Inputs.of(augmented(replay.seen(slots), shift, self._sampler.rng), self._device).images
            for slots in (path[0], path[-1])
        )
        with torch.no_grad():
            for mine, theirs in zip(self.follower.parameters(), self.encoder.parameters(), strict=True):
                mine.lerp_(theirs, self._contrast.momentum)
        codes = self.encoder(earlier)
        losses = contrastive_loss(self.similarity(codes + self.predictor(codes)), self.follower(later))
        return {"contrast_loss": losses * torch.from_numpy(real[-1]).to(self._device)}
