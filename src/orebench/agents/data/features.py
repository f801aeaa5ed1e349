"""Values of any space as rows of numbers, and as an image where there is one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Discrete, MultiDiscrete

from orebench.agents.data.arrays import NO_IMAGE, Images, Indices, Rows
from orebench.demos.spaces import Layout, Leaf


def leaf_rows(leaf: Leaf, values: Any) -> Rows:
    """A batch of one leaf: choices one-hot, and integers on a log scale, where small counts stand apart."""
    flat = np.asarray(values).reshape(len(values), -1)
    if isinstance(leaf.space, Discrete | MultiDiscrete):
        counts = np.ravel(leaf.space.n if isinstance(leaf.space, Discrete) else leaf.space.nvec).astype(int)
        rows = np.zeros((len(flat), counts.sum()), np.float32)
        offsets = counts.cumsum() - counts - np.ravel(leaf.space.start).astype(int)
        np.put_along_axis(rows, flat.astype(int) + offsets, 1, axis=1)
        return rows
    numbers: Rows = flat.astype(np.float32)
    return numbers if leaf.dtype.kind == "f" else np.copysign(np.log1p(np.abs(numbers)), numbers)


def join(parts: Sequence[Rows], count: int) -> Rows:
    """Side by side. With no parts there is one column of zeros, so that networks need no special case."""
    return np.concatenate(parts, axis=1) if parts else np.zeros((count, 1), np.float32)


class Observations:
    """Splits batched observations into the largest uint8 image, if any, and a vector of all the rest."""

    def __init__(self, space: Space[Any]) -> None:
        self._layout = Layout(space)
        leaves = self._layout.leaves
        images = (i for i, leaf in enumerate(leaves) if len(leaf.shape) == 3 and leaf.dtype == np.uint8)
        self._image = max(images, key=lambda i: math.prod(leaves[i].shape), default=None)
        self._planes, self._brightness = False, 1
        self.image_shape: tuple[int, ...] = NO_IMAGE
        """Height, width and channels."""
        if self._image is not None:
            leaf = leaves[self._image]
            self._planes = leaf.shape[0] < leaf.shape[2]
            self._brightness = 255 // max(1, int(leaf.space.high.max()))
            self.image_shape = (*leaf.shape[1:], leaf.shape[0]) if self._planes else leaf.shape

    def images(self, observations: Any, rows: Indices) -> Images:
        """The chosen rows' images, channels last, spanning 0 to 255. Other rows are not decoded."""
        if self._image is None:
            return np.empty((len(rows), *NO_IMAGE), np.uint8)
        images: Images = self._layout.flatten(observations)[self._image][rows]
        images = np.moveaxis(images, 1, -1) if self._planes else images
        return images if self._brightness == 1 else images * np.uint8(self._brightness)

    def vectors(self, observations: Any) -> Rows:
        values = self._layout.flatten(observations)
        parts = [leaf_rows(leaf, values[i]) for i, leaf in enumerate(self._layout.leaves) if i != self._image]
        return join(parts, len(values[0]))
