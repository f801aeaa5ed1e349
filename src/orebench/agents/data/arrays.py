"""Names for the arrays that the parts exchange."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Images = NDArray[np.uint8]
type Rows = NDArray[np.float32]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool]
type Weights = NDArray[np.float64]


class Seen(NamedTuple):
    """What an agent knows when it decides, for each of a batch of decisions."""

    images: Images
    """[batch, stack, height, width, channels], oldest first."""
    vectors: Rows
    previous: Indices
    """Its last action. The number of actions stands for none."""
    stages: Indices


class Shape(NamedTuple):
    """What training found out about a task, and so all that it takes to build a network for it again."""

    image: tuple[int, ...]
    """Height, width and channels of a frame. They are zero if there is none."""
    vector: int
    actions: int
    bounds: tuple[float, ...] = ()
    """The accumulated rewards at which the stages after the first begin."""
    skip: int = 1
    """The most steps that one decision lasts."""
    stack: int = 1

    @property
    def stages(self) -> int:
        return len(self.bounds) + 1

    @property
    def size(self) -> int:
        """The bytes of one observation."""
        return math.prod(self.image) + 4 * self.vector

    @property
    def has_image(self) -> bool:
        return all(self.image)

    def stage_at(self, earned: Weights) -> Indices:
        return np.searchsorted(self.bounds, earned, "right")


NO_IMAGE = (0, 0, 0)


def run_positions(starts: Mask) -> Indices:
    """For each element, how far it is from the last start. The first element must be one."""
    positions: Indices = np.arange(len(starts)) - np.flatnonzero(starts)[starts.cumsum() - 1]
    return positions
