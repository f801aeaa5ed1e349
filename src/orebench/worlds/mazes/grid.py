"""Directions and tiles. Every grid is a flat array, row after row, and a place is an index into it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel

type Tiles = NDArray[np.uint8]
type Scratch = NDArray[np.int32]

DIRECTIONS = ("up", "down", "left", "right")
UP, DOWN, LEFT, RIGHT = range(4)
NOWHERE = -1

# The lowest bit says whether a tile blocks the way, and is all that an observation shows of it.
FREE, WALL = 0, 1


@kernel
def corridor(direction: int) -> int:
    """The tile in a room's wall that leads this way."""
    return 2 + 2 * direction


@kernel
def stride(direction: int, width: int) -> int:
    """What one move adds to a place."""
    return (2 * (direction & 1) - 1) * (width if direction < LEFT else 1)


@kernel
def beside(place: int, direction: int, height: int, width: int) -> int:
    """The next place in this direction, or `NOWHERE` past the grid's edge."""
    along, length = (place // width, height) if direction < LEFT else (place % width, width)
    return NOWHERE if along == (direction & 1) * (length - 1) else place + stride(direction, width)


@kernel
def fill(grid: NDArray[Any], count: int, value: int) -> None:
    for place in range(count):
        grid[place] = value


@kernel
def frame(grid: NDArray[Any], height: int, width: int, edge: int, inside: int) -> None:
    fill(grid, height * width, inside)
    for x in range(width):
        grid[x] = grid[(height - 1) * width + x] = edge
    for y in range(height):
        grid[y * width] = grid[y * width + width - 1] = edge
