"""Residual feature detectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from orebench.agents.networks.vision import Canvas


class ImpalaBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        first, second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        self.branch = nn.Sequential(nn.ReLU(), first, nn.ReLU(inplace=True), second)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.branch(maps)
        return maps + change


class FixupBlock(nn.Module):
    """Starts as the identity, and so trains at depth with no normalisation (Amiranashvili 2020)."""

    def __init__(self, channels: int, blocks: int) -> None:
        super().__init__()
        # The convolutions' own biases are the second and the fourth of Fixup's four.
        self.first, self.second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))
        self.before_first, self.before_second = (nn.Parameter(torch.zeros(channels, 1, 1)) for _ in range(2))
        self.scale = nn.Parameter(torch.ones(channels, 1, 1, 1))
        with torch.no_grad():
            self.first.weight.mul_(blocks**-0.5)
            for parameter in self.first.bias, *self.second.parameters():
                if parameter is not None:
                    parameter.zero_()

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps.relu()
        inner = self.first(maps + self.before_first.to(maps.dtype)).relu_()
        inner = inner + self.before_second.to(maps.dtype)
        # Scaling the filters is the same as scaling their output, and far less work.
        return maps + torch.conv2d(inner, self.scale * self.second.weight, self.second.bias, padding=1)


@dataclass(frozen=True)
class Stages:
    """The layout of IMPALA's ResNet (Espeholt 2018): each stage halves the image, and has some blocks."""

    widths: tuple[int, ...]
    blocks: int = 2
    last_blocks: int = 0
    """Further ones at the end."""
    light: bool = False
    """Strides stand in for pooling, and the image is first cut into 16 patches a side."""

    def layers(self, canvas: Canvas, block: Callable[[int], nn.Module]) -> list[nn.Module]:
        layers: list[nn.Module] = []
        channels = canvas.channels
        if self.light:
            patch, channels = canvas.patch(16), 32
            layers += [nn.Conv2d(canvas.channels, channels, patch, patch), nn.ReLU(inplace=True)]
        for width in self.widths:
            layers.append(nn.Conv2d(channels, width, 3, stride=2 if self.light else 1, padding=1))
            layers += [] if self.light else [nn.MaxPool2d(3, stride=2, padding=1)]
            layers += [block(width) for _ in range(self.blocks)]
            channels = width
        return [*layers, *(block(channels) for _ in range(self.last_blocks)), nn.ReLU()]


class Impala(Stages):
    def __call__(self, canvas: Canvas) -> list[nn.Module]:
        return self.layers(canvas, ImpalaBlock)


class Fixup(Stages):
    def __call__(self, canvas: Canvas) -> list[nn.Module]:
        count = self.blocks * len(self.widths) + self.last_blocks
        return self.layers(canvas, lambda channels: FixupBlock(channels, count))


def _normalised(inputs: int, outputs: int, size: int, stride: int = 1, gain: float = 1.0) -> list[nn.Module]:
    convolution, norm = (
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
    )
    nn.init.kaiming_normal_(convolution.weight, mode="fan_out", nonlinearity="relu")
    nn.init.constant_(norm.weight, gain)
    return [convolution, norm]


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *_normalised(inputs, width, 1),
            nn.ReLU(inplace=True),
            *_normalised(width, width, 3, stride),
            nn.ReLU(inplace=True),
            *_normalised(width, 4 * width, 1, gain=0.0),
        )
        fits = (inputs, stride) == (4 * width, 1)
        self.shortcut = nn.Sequential(*([] if fits else _normalised(inputs, 4 * width, 1, stride)))

    def forward(self, maps: Tensor) -> Tensor:
        total: Tensor = self.branch(maps) + self.shortcut(maps)
        return total.relu_()


@dataclass(frozen=True)
class ResNet50:
    """He 2015. A `width` of 64 is the original."""

    width: int = 64
    blocks: Sequence[int] = (3, 4, 6, 3)

    def __call__(self, canvas: Canvas) -> list[nn.Module]:
        channels = self.width
        layers = [*_normalised(canvas.channels, channels, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
        for stage, count in enumerate(self.blocks):
            for block in range(count):
                layers.append(Bottleneck(channels, self.width << stage, 2 if stage and not block else 1))
                channels = 4 * self.width << stage
        return [*layers, nn.AdaptiveAvgPool2d(1)]
