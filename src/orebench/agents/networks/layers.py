"""Layers that several networks use."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from orebench.agents.runtime import has_bfloat16

_SMALL_BATCH = 64


class Quick(nn.Sequential):
    """Layers that run in bfloat16 where the hardware has it. They give float32.

    Only hidden layers belong here: bfloat16 would round away the differences between actions' values.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        kind = inputs.device.type
        with torch.autocast(kind, torch.bfloat16, enabled=has_bfloat16(kind)):
            outputs: Tensor = super().forward(inputs)  # type: ignore[no-untyped-call]
        return outputs if torch.is_autocast_enabled(kind) else outputs.float()


class Pixels(nn.Module):
    """uint8 [batch, height, width, channels] to about unit spread, channels first but last in memory."""

    def forward(self, images: Tensor) -> Tensor:
        dtype = torch.bfloat16 if torch.is_autocast_enabled(images.device.type) else torch.float32
        return images.to(dtype, copy=True).sub_(96).mul_(1 / 64).permute(0, 3, 1, 2)


class FlattenPixels(nn.Module):
    """In the order of the memory, which takes no copy."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


class Whitening(nn.Module):
    """Gives every direction in which vectors vary about unit spread.

    An obfuscated vector mixes all its fields, so a small change to one is invisible until this undoes that.
    """

    mean: Tensor
    matrix: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("matrix", torch.eye(size))

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.asinh((vectors - self.mean) @ self.matrix)  # It tames values that training never saw.


def fit_whitening(network: nn.Module, vectors: Tensor, weights: Tensor, floor: float = 1e-4) -> None:
    """Directions with less than `floor` of the largest variance are mostly noise, and stay small."""
    shares = (weights / weights.sum()).double()
    parts = list(zip(torch.split(vectors, 65_536), torch.split(shares, 65_536), strict=True))
    mean = torch.stack([share @ part.double() for part, share in parts]).sum(0)
    covariance = torch.stack([(part - mean).T * share @ (part - mean) for part, share in parts]).sum(0)
    variances, directions = torch.linalg.eigh(covariance)
    for layer in network.modules():
        if isinstance(layer, Whitening):
            layer.mean.copy_(mean)
            layer.matrix.copy_(directions * (variances.abs() + floor * variances.max() + 1e-12).rsqrt())


class NoisyLinear(nn.Module):
    """Explores by factorised noise on its weights, of a learned size (Fortunato 2018)."""

    def __init__(self, inputs: int, outputs: int, sigma: float = 0.5) -> None:
        super().__init__()
        self.mean, self.spread = nn.Linear(inputs, outputs), nn.Linear(inputs, outputs)
        for parameter in self.spread.parameters():
            nn.init.constant_(parameter, sigma / math.sqrt(inputs))

    def forward(self, inputs: Tensor) -> Tensor:
        sizes = self.mean.in_features, self.mean.out_features
        normal = torch.randn(sum(sizes), device=inputs.device)
        before, after = normal.abs().sqrt().copysign(normal).to(inputs.dtype).split_with_sizes(sizes)
        if len(inputs) > _SMALL_BATCH:
            weights = torch.addcmul(self.mean.weight, self.spread.weight, after.outer(before))
            return functional.linear(inputs, weights, torch.addcmul(self.mean.bias, self.spread.bias, after))
        # Scaling inputs and outputs comes to the same, and for a few rows is less work than new weights.
        noise: Tensor = self.spread(inputs * before)
        return torch.addcmul(self.mean(inputs), noise, after.to(noise.dtype))


class Regulariser(nn.Module):
    """Hides part of its input where gradients flow, so acting and targets need no switch of modes."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    @property
    def is_active(self) -> bool:
        return bool(self.rate) and self.training and torch.is_grad_enabled()


class Dropout(Regulariser):
    def forward(self, features: Tensor) -> Tensor:
        return functional.dropout(features, self.rate, self.is_active)


class Forgetting(Regulariser):
    """Sometimes gives `unknown` instead of an index."""

    def __init__(self, rate: float, unknown: int) -> None:
        super().__init__(rate)
        self._unknown = unknown

    def forward(self, indices: Tensor) -> Tensor:
        if not self.is_active:
            return indices
        return indices.masked_fill(torch.rand(len(indices), device=indices.device) < self.rate, self._unknown)


def stop_regularising(*networks: nn.Module) -> None:
    """A policy gradient must be taken of the very policy that played."""
    for layer in nn.ModuleList(networks).modules():
        if isinstance(layer, Regulariser):
            layer.rate = 0.0
