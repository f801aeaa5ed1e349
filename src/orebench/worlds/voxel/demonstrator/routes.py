"""Finding a way into a box of cells: a short, greedy A* search over strides."""

import math

from orebench.kernels import kernel
from orebench.worlds.numerics import length, word
from orebench.worlds.voxel.demonstrator.memory import slot_of
from orebench.worlds.voxel.demonstrator.mind import (
    HEADINGS,
    LONGEST_ROUTE,
    MOST_WAYPOINTS,
    Mind,
    Route,
    cell_at,
    mark,
)
from orebench.worlds.voxel.demonstrator.strides import OBSTACLES, Slope, cost_of_unknown, weigh_stride
from orebench.worlds.voxel.terrain.window import LAVA_LEVEL, Cell, X, Y, Z

_HORIZON = 10  # cells
_TURNING = 4.0  # ticks
_HEIGHT_WEIGHT = 2.0
_OPTIMISM = 1.5  # a cell of distance is reckoned at this many unknown blocks
_STALLED_FOR_DOUBLE = 200  # ticks without progress that make a straight line seem twice as good
_STRIDES_FROM_A_CELL = len(OBSTACLES) * len(HEADINGS)


@kernel
def gap_from(route: Route, cell: Cell) -> float:
    """How far a cell is from the route's box."""
    low, high, (x, y, z) = route.low, route.high, cell
    east, south = max(low.x - x, x - high.x, 0), max(low.z - z, z - high.z, 0)
    return length(float(east), 0.0, float(south)) + _HEIGHT_WEIGHT * max(low.y - y, y - high.y, 0)


@kernel
def find_route(mind: Mind, facing: int) -> bool:
    """Plan strides to the box, or as far towards it as the search sees. Returns whether there are any."""
    route, start = mind.route, cell_at(mind.footing)
    haste = _OPTIMISM * cost_of_unknown(mind) * (1.0 + (mind.tick - route.closest_at) / _STALLED_FOR_DOUBLE)
    route.count = route.left = 0
    _reach(route, start, 0, facing, Slope.LEVEL, 0.0, 0.0)
    while True:
        best = word(route.promise[: route.count].argmin())
        if route.promise[best] == math.inf:
            return False
        cell = cell_at(route.waypoints[best].cell)
        away = max(abs(cell[X] - start[X]), abs(cell[Y] - start[Y]), abs(cell[Z] - start[Z]))
        is_full = route.count + _STRIDES_FROM_A_CELL > MOST_WAYPOINTS
        if best and (is_full or away >= _HORIZON or gap_from(route, cell) == 0.0):
            _trace_back(route, best)
            return True
        route.promise[best] = math.inf
        _try_strides(mind, best, haste)


@kernel
def _try_strides(mind: Mind, index: int, haste: float) -> None:
    route, here = mind.route, mind.route.waypoints[index]
    origin = cell_at(here.cell)
    lowest = min(LAVA_LEVEL + 1, route.low.y, origin[Y])
    is_stranded = mind.tick - route.closest_at > _STALLED_FOR_DOUBLE  # perhaps on top of its own pillar
    may_sink = origin[Y] > mind.style.stairs_from and (origin[Y] > route.high.y or is_stranded)
    for heading in range(len(HEADINGS)):
        for slope in range(len(OBSTACLES) if heading == here.heading else Slope.SHAFT.value):
            if slope == Slope.SHAFT and not may_sink:
                continue
            end, cost = weigh_stride(mind, origin, heading, slope)
            if cost < math.inf and end[Y] >= lowest:
                cost += here.cost + _TURNING * (heading != here.heading)
                _reach(route, end, index, heading, slope, cost, haste)


@kernel
def _reach(
    route: Route, cell: Cell, previous: int, heading: int, slope: int, cost: float, haste: float
) -> None:
    """Make a waypoint of a cell, unless there is already as good a way there."""
    index = word(route.found[slot_of(cell)])
    if index >= route.count or cell_at(route.waypoints[index].cell) != cell:
        index = route.count
        route.found[slot_of(cell)], route.count = index, index + 1
    elif route.promise[index] == math.inf or route.waypoints[index].cost <= cost:
        return
    waypoint = route.waypoints[index]
    mark(waypoint.cell, cell)
    waypoint.heading, waypoint.slope, waypoint.previous, waypoint.cost = heading, slope, previous, cost
    route.promise[index] = cost + haste * gap_from(route, cell)


@kernel
def _trace_back(route: Route, index: int) -> None:
    """Of a way that is too long to hold, the start is kept."""
    while index:
        route.way[route.left % LONGEST_ROUTE] = index
        route.left, index = route.left % LONGEST_ROUTE + 1, route.waypoints[index].previous
