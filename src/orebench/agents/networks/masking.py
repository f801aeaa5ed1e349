"""A critic of images, and a U-Net on its encoder that marks what the critic values (Melnik 2021)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from orebench.agents.data.arrays import Shape
from orebench.agents.networks.layers import Dropout, FlattenPixels, Pixels, Quick
from orebench.agents.networks.lenses import Lens

_DOWN, _UP, _CODE, _LAST = (8, 8, 8, 16), (16, 8, 8, 8), 32, 16


def _convolution(inputs: int, outputs: int, *after: nn.Module) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
    return Quick(convolution, *after).to(memory_format=torch.channels_last)


class MaskLens(Lens):
    """Adds the mask to an image as one more channel. It works on the image shrunk by `shrink`."""

    def __init__(self, shape: Shape, shrink: int, dropout: float) -> None:
        super().__init__()
        height, width, channels = shape.image
        self.shape = shape._replace(image=(height, width, channels + 1))
        self._shrink = shrink if min(height, width) >= 16 * shrink else 1
        self.scaling = Pixels()
        self.down = nn.ModuleList(
            _convolution(*sizes, nn.MaxPool2d(2, ceil_mode=True), nn.ReLU())
            for sizes in pairwise((channels, *_DOWN))
        )
        deepest = self._levels(self.pixels(torch.zeros((1, *shape.image), dtype=torch.uint8)))[-1]
        self.code = nn.Sequential(FlattenPixels(), nn.Linear(deepest.numel(), _CODE), nn.ReLU())
        self.judge = nn.Sequential(nn.Linear(_CODE, _CODE), nn.ReLU(), Dropout(dropout), nn.Linear(_CODE, 1))
        sizes = zip((_CODE, *_UP[:-1]), reversed(_DOWN), _UP, strict=True)
        self.up = nn.ModuleList(_convolution(below + skip, out, nn.LeakyReLU()) for below, skip, out in sizes)
        self.last = _convolution(_UP[-1] + channels, _LAST, nn.LeakyReLU(), nn.Conv2d(_LAST, 1, 1))

    def pixels(self, images: Tensor) -> Tensor:
        """What `value` and `mask` take."""
        return functional.avg_pool2d(self.scaling(images), self._shrink)

    def _levels(self, pixels: Tensor) -> list[Tensor]:
        levels = [pixels]
        for layer in self.down:
            levels.append(layer(levels[-1]))
        return levels

    def value(self, pixels: Tensor) -> Tensor:
        """[batch], from 0 to 1."""
        return torch.sigmoid(self.judge(self.code(self._levels(pixels)[-1])))[:, 0]

    def mask(self, pixels: Tensor) -> Tensor:
        """[batch, 1, height, width], from 0 to 1."""
        levels = self._levels(pixels)
        maps = self.code(levels[-1])[:, :, None, None]
        for layer, level in zip([*self.up, self.last], reversed(levels), strict=True):
            enlarged = functional.interpolate(maps, level.shape[2:]).contiguous(
                memory_format=torch.channels_last
            )
            maps = layer(torch.cat([enlarged, level], 1))
        return torch.sigmoid(maps)

    def forward(self, images: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        mask = (self.mask(self.pixels(images)) * 255).byte()
        return torch.cat([images, functional.interpolate(mask, images.shape[1:3]).movedim(1, 3)], 3), vectors
