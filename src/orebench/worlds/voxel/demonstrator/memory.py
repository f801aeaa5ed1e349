"""The blocks that the demonstrator has seen close by. A cell is forgotten when one 32 away takes its slot."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import Cell

SLOTS = 32**3
UNKNOWN = Block.UNMADE.value
_BLOCK, _SHUNNED = 0x7F, 0x80


class Memory(Record):
    cells: Annotated[NDArray[np.uint32], SLOTS]  # which cell is in the slot, whether it is shunned, its block


@kernel
def slot_of(cell: Cell) -> int:
    x, y, z = cell
    return (y & 31) << 10 | (z & 31) << 5 | x & 31


@kernel
def _stamp(cell: Cell) -> int:
    x, y, z = cell
    return (y >> 5 & 3) << 30 | (z >> 5 & 0x7FF) << 19 | (x >> 5 & 0x7FF) << 8


@kernel
def _entry(memory: Memory, cell: Cell) -> int:
    entry = word(memory.cells[slot_of(cell)]) ^ _stamp(cell)
    return entry if entry <= _BLOCK | _SHUNNED else UNKNOWN


@kernel
def recall(memory: Memory, cell: Cell) -> int:
    return _entry(memory, cell) & _BLOCK


@kernel
def remember(memory: Memory, cell: Cell, block: int) -> None:
    memory.cells[slot_of(cell)] = _stamp(cell) | _entry(memory, cell) & _SHUNNED | block


@kernel
def shun(memory: Memory, cell: Cell) -> None:
    """Give up on a cell, as something to get or as somewhere to stand."""
    memory.cells[slot_of(cell)] = _stamp(cell) | _entry(memory, cell) | _SHUNNED


@kernel
def is_shunned(memory: Memory, cell: Cell) -> bool:
    return _entry(memory, cell) & _SHUNNED != 0


@kernel
def is_open(block: int) -> bool:
    """Whether a body can safely be in it. A cell that is unknown is neither open nor solid."""
    return Block.AIR <= block <= Block.WATER


@kernel
def is_solid(block: int) -> bool:
    return block > Block.LAVA


@kernel
def above(cell: Cell, layers: int) -> Cell:
    return cell[0], cell[1] + layers, cell[2]
