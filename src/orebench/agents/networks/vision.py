"""Convolutional feature detectors. Each is a function from an image's size to layers."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import nn

from orebench.agents.networks.layers import FlattenPixels, Pixels, Quick


class Canvas(NamedTuple):
    height: int
    width: int
    channels: int

    def patch(self, side: int) -> int:
        """The size of the patches that cut the image into about `side` by `side`."""
        return max(1, min(self.height, self.width) // side)


type Vision = Callable[[Canvas], list[nn.Module]]


class Filters(NamedTuple):
    channels: int
    size: int
    stride: int
    padding: int = 0


def _plain(canvas: Canvas, *stack: Filters) -> list[nn.Module]:
    layers: list[nn.Module] = []
    reach, channels = 1, canvas.channels
    for filters in reversed(stack):
        reach = (reach - 1) * filters.stride + filters.size - 2 * filters.padding
    if (factor := math.ceil(reach / min(canvas.height, canvas.width))) > 1:
        layers.append(nn.Upsample(scale_factor=factor))
    for filters in stack:
        convolution = nn.Conv2d(channels, filters.channels, filters.size, filters.stride, filters.padding)
        nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
        layers += [convolution, nn.ReLU(inplace=True)]
        channels = filters.channels
    return layers


def patches(canvas: Canvas) -> list[nn.Module]:
    """Its first layer reads patches that do not overlap, which is far cheaper than the usual 8x8 filters."""
    patch = canvas.patch(16)
    return _plain(canvas, Filters(32, patch, patch), Filters(32, 3, 2, 1), Filters(64, 3, 2, 1))


def nature(canvas: Canvas) -> list[nn.Module]:
    """DQN's (Mnih 2015)."""
    return _plain(canvas, Filters(32, 8, 4), Filters(64, 4, 2), Filters(64, 3, 1))


def atari(canvas: Canvas) -> list[nn.Module]:
    """That of FeUdal Networks (Vezhnevets 2017)."""
    return _plain(canvas, Filters(16, 8, 4), Filters(32, 4, 2))


def maze(canvas: Canvas) -> list[nn.Module]:
    """STRAW's (Vezhnevets 2016)."""
    return _plain(canvas, Filters(16, 3, 1, 1), Filters(32, 3, 1, 1))


class Eye(Quick):
    """uint8 images [batch, height, width, channels] to features [batch, size]."""

    def __init__(self, canvas: Canvas, vision: Vision) -> None:
        super().__init__(Pixels(), *vision(canvas), FlattenPixels())
        self.to(memory_format=torch.channels_last)
        with torch.no_grad():
            self.size: int = self.eval()(torch.zeros((1, *canvas), dtype=torch.uint8)).shape[1]
