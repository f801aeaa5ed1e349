"""The block that the player is looking at."""

import math
from typing import NamedTuple

from orebench.kernels import kernel
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.physics.movement import eye_of
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import Cell, Point, Terrain, X, Y, Z, block_at, is_liquid
from orebench.worlds.voxel.view.camera import facing

REACH = 4.5


class Target(NamedTuple):
    block: int  # air if there is none within reach
    cell: Cell
    beside: Cell  # the cell in front of the face that is looked at
    distance: float


@kernel
def torch_box(x: int, y: int, z: int) -> tuple[Point, Point]:
    return (x + 7 / 16, y + 0.0, z + 7 / 16), (x + 9 / 16, y + 10 / 16, z + 9 / 16)


@kernel
def enter_box(start: Point, direction: Point, low: Point, high: Point) -> tuple[float, int]:
    """When, and along which axis, a ray enters a box. The time is infinite if it never does."""
    entry, leaving, entry_axis = 0.0, math.inf, X
    for axis in range(3):
        first, second = (
            (low[axis] - start[axis]) / direction[axis],
            (high[axis] - start[axis]) / direction[axis],
        )
        if min(first, second) > entry:
            entry, entry_axis = min(first, second), axis
        leaving = min(leaving, max(first, second))
    return entry if 0.0 < entry <= leaving else math.inf, entry_axis


@kernel
def _exit_time(start: float, direction: float, cell: int) -> float:
    return (cell + (direction > 0.0) - start) / direction if direction else math.inf


@kernel
def target_of(player: Player, terrain: Terrain) -> Target:
    return first_block(terrain, eye_of(player), facing(player.yaw, player.pitch), REACH)


@kernel
def first_block(terrain: Terrain, start: Point, direction: Point, reach: float) -> Target:
    """Along a line through prepared cells. It passes through liquids."""
    x, y, z = cell_holding(start)
    beside, distance = (x, y, z), 0.0
    while distance <= reach:
        block = block_at(terrain, x, y, z)
        if block == Block.TORCH:
            low, high = torch_box(x, y, z)
            if enter_box(start, direction, low, high)[0] <= reach:
                return Target(block, (x, y, z), beside, distance)
        elif block != Block.AIR and not is_liquid(block):
            return Target(block, (x, y, z), beside, distance)
        beside = (x, y, z)
        exit_x, exit_y = _exit_time(start[X], direction[X], x), _exit_time(start[Y], direction[Y], y)
        distance = min(exit_x, exit_y, _exit_time(start[Z], direction[Z], z))
        if distance == exit_x:
            x += 1 if direction[X] > 0.0 else -1
        elif distance == exit_y:
            y += 1 if direction[Y] > 0.0 else -1
        else:
            z += 1 if direction[Z] > 0.0 else -1
    return Target(Block.AIR.value, (x, y, z), beside, math.inf)
