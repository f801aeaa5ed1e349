"""Wilson's algorithm, which makes every maze of a size equally likely.

From "Generating Random Spanning Trees More Quickly than the Cover Time" (Wilson, 1996).
"""

import numpy as np

from orebench.kernels import kernel
from orebench.worlds.mazes.grid import FREE, WALL, Scratch, Tiles, fill, frame, stride
from orebench.worlds.numerics import mix

# Any other mark is the direction in which a walk last left the cell.
_JOINED, _OUTSIDE = 4, 5
_MOVES_PER_DRAW = 32


@kernel
def carve_maze(tiles: Tiles, height: int, width: int, seed: int, marks: Scratch) -> None:
    """Cells are the tiles at odd coordinates. `marks` holds one number for each, inside a border."""
    down, across = height // 2 + 2, width // 2 + 2
    fill(tiles, height * width, WALL)
    frame(marks, down, across, _OUTSIDE, 0)
    # Any root gives the same distribution, and walks find the middle soonest.
    marks[down // 2 * across + across // 2] = _JOINED
    tiles[(down // 2 * 2 - 1) * width + across // 2 * 2 - 1] = FREE
    for y in range(1, down - 1):
        for x in range(1, across - 1):
            cell, tile = y * across + x, (2 * y - 1) * width + 2 * x - 1
            if marks[cell] == _JOINED:
                continue
            _wander(marks, cell, across, mix(seed, cell))
            # Following each cell's last exit leaves out the walk's loops.
            while marks[cell] != _JOINED:
                direction, marks[cell] = marks[cell], _JOINED
                tiles[tile] = tiles[tile + stride(direction, width)] = FREE
                cell, tile = cell + stride(direction, across), tile + 2 * stride(direction, width)


@kernel
def _wander(marks: Scratch, cell: int, across: int, seed: int) -> None:
    """Walk at random until the maze is met. Unsigned indices spare Numba its test for negative ones."""
    draw = 0
    while True:
        bits = mix(seed, draw)
        for _ in range(_MOVES_PER_DRAW):
            direction, bits = bits & 3, bits >> 2
            marks[np.uint64(cell)] = direction
            onward = cell + stride(direction, across)
            mark = marks[np.uint64(onward)]
            if mark == _JOINED:
                return
            cell = cell if mark == _OUTSIDE else onward
        draw += 1
