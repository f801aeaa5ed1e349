"""Networks small enough to train in minutes on two cores."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class ImageEncoder(nn.Module):
    """uint8 images [batch, height, width, channels] to features [batch, width].

    The first layer reads patches that do not overlap, which is far cheaper than the usual 8x8 filters.
    """

    def __init__(self, shape: tuple[int, ...], width: int) -> None:
        super().__init__()
        rows, columns, channels = shape
        patch = max(1, min(rows, columns) // 16)
        self.convolutions = nn.Sequential(
            nn.Conv2d(channels, 32, patch, stride=patch),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 32, 3, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 64, 3, stride=2, padding=1),
            nn.ReLU(inplace=True),
        ).to(memory_format=torch.channels_last)
        self.dense = nn.Linear(self.convolutions(torch.zeros(1, channels, rows, columns)).numel(), width)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")

    def forward(self, images: Tensor) -> Tensor:
        kind = images.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        pixels = images.to(dtype).sub_(96).mul_(1 / 64).permute(0, 3, 1, 2)
        features: Tensor = self.dense(self.convolutions(pixels).permute(0, 2, 3, 1).flatten(1))
        return features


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

    def fit(self, vectors: Tensor, weights: Tensor, floor: float = 1e-4) -> None:
        """Directions with less than `floor` of the largest variance are mostly noise, and stay small."""
        shares = (weights / weights.sum()).double()
        parts = list(zip(torch.split(vectors, 65_536), torch.split(shares, 65_536), strict=True))
        mean = torch.stack([share @ part.double() for part, share in parts]).sum(0)
        covariance = torch.stack([(part - mean).T * share @ (part - mean) for part, share in parts]).sum(0)
        variances, directions = torch.linalg.eigh(covariance)
        self.mean.copy_(mean)
        self.matrix.copy_(directions * (variances.abs() + floor * variances.max() + 1e-12).rsqrt())

    def forward(self, vectors: Tensor) -> Tensor:
        # bfloat16 would round away the small changes. asinh tames values that training never saw.
        with torch.autocast(vectors.device.type, enabled=False):
            return torch.asinh((vectors - self.mean) @ self.matrix)


class ObservationEncoder(nn.Module):
    """An image, unless its shape is empty, and a vector, to features [batch, width]."""

    def __init__(self, image_shape: tuple[int, ...], vector_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.whitening = Whitening(vector_size)
        self.vector = nn.Sequential(nn.Linear(vector_size, width), nn.ReLU(), nn.Linear(width, width))
        self.image = None
        if all(image_shape):
            self.image = nn.Sequential(ImageEncoder(image_shape, width), nn.Dropout(dropout))

    def forward(self, images: Tensor, vectors: Tensor) -> Tensor:
        features: Tensor = self.vector(self.whitening(vectors))
        return features if self.image is None else features + self.image(images)


class Shape(NamedTuple):
    """All that it takes to rebuild a `HoldingNetwork`."""

    image: tuple[int, ...]
    vector: int
    actions: int
    holds: tuple[int, ...]
    width: int


class HoldingNetwork(nn.Module):
    """Which action to take, and whether each action would last for each of the `holds`."""

    holds: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.register_buffer("holds", torch.tensor(shape.holds))
        self.encoder = ObservationEncoder(shape.image, shape.vector, shape.width, dropout)
        self.previous = nn.Embedding(shape.actions + 1, shape.width)
        nn.init.normal_(self.previous.weight, std=0.3)
        self.trunk = nn.Sequential(nn.ReLU(), nn.Linear(shape.width, shape.width), nn.ReLU())
        self.action = nn.Linear(shape.width, shape.actions)
        self.hold = nn.Linear(shape.width, shape.actions * len(shape.holds))

    def forward(self, images: Tensor, vectors: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and [batch, actions, holds]. A `previous` of `actions` means unknown."""
        hidden = self.trunk(self.encoder(images, vectors) + self.previous(previous))
        return self.action(hidden).float(), self.hold(hidden).unflatten(1, (self.shape.actions, -1))
