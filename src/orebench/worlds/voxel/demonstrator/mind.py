"""What the demonstrator keeps in mind from one tick to the next."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix
from orebench.worlds.records import Record, blank
from orebench.worlds.voxel.controls import Intent
from orebench.worlds.voxel.demonstrator.memory import SLOTS, Memory
from orebench.worlds.voxel.demonstrator.style import Style, draw_style
from orebench.worlds.voxel.physics.bodies import cell_holding
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.tables.blocks import BLOCK_COUNT
from orebench.worlds.voxel.tables.items import ITEM_COUNT
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

HEADINGS = ((0, 1), (-1, 0), (0, -1), (1, 0))  # (x, z), each a quarter turn to the right of the last
MOST_WAYPOINTS, LONGEST_ROUTE = 1024, 64


class Spot(Record):
    """A cell."""

    x: int
    y: int
    z: int


class Place(Record):
    """Something seen or remembered."""

    known: bool
    what: int  # a block, a dropped item or a breed
    point: Annotated[NDArray[np.float64], 3]
    spent: int  # ticks of work on it


class Crosshair(Record):
    block: int  # air if there is none within reach
    cell: Spot
    beside: Spot  # the cell in front of the face that is looked at
    distance: float


class Hands(Record):
    error: Annotated[NDArray[np.float64], 2]  # of pitch and yaw, which the mouse is to remove
    speed: Annotated[NDArray[np.float64], 2]  # of the mouse
    turning: bool
    swung_at: int  # the last tick of work on a block
    attack_until: int  # ticks until which these keys stay down
    jump_until: int
    sneak_until: int
    idle_until: int


class Waypoint(Record):
    """A place to stand, and the stride that leads there."""

    cell: Spot
    heading: int
    slope: int
    previous: int
    cost: float


class Route(Record):
    """A search for the way into a box of cells, and how far along that way the player has come."""

    low: Spot
    high: Spot
    closest: float  # to the box so far, and when
    closest_at: int
    moved_at: int  # the last tick at which a walk or a stride was getting anywhere
    pursued_at: int
    left: int  # strides
    way: Annotated[NDArray[np.int64], LONGEST_ROUTE]  # their waypoints, last first
    count: int
    waypoints: Annotated[Sequence[Waypoint], MOST_WAYPOINTS]
    promise: Annotated[NDArray[np.float64], MOST_WAYPOINTS]  # the likely cost through each that is untried
    found: Annotated[NDArray[np.uint16], SLOTS]  # by a cell's slot, the waypoint that may be in it


class Mind(Record):
    seed: int
    tick: int
    skill: float
    crafts: bool
    navigates: bool
    style: Style
    intent: Intent
    hands: Hands
    # What it feels and sees now.
    footing: Spot  # the cell that it last stood or swam in
    swimming: bool
    needle: float
    crosshair: Crosshair
    # What it wants.
    has_wood: bool  # enough to go underground for good
    ranges: Annotated[NDArray[np.float64], BLOCK_COUNT]  # how far it would go for each kind of block
    wanted_items: Annotated[NDArray[np.uint8], ITEM_COUNT]
    pickaxe: int  # the one to dig with, or air
    iron_is_worn: bool
    can_mine_diamond: bool
    filler: int  # what to build a bridge with, or air
    # What it has seen or done.
    quarry: Place  # the handiest block of those that it wants
    diamond: Place
    foliage: Place  # of a tree too far off to show its trunk
    loot: Place  # a drop
    owed: int  # how many such drops lie about
    loot_held: int  # how many it had at the last tick
    waited: int  # ticks within reach of the loot
    monster: Place  # the nearest
    monster_seen_at: int
    table: Place
    furnace: Place
    placing: int  # ticks spent trying to set one of those two down
    torch: Spot  # the latest
    surveyed: Spot  # where it last looked round a cave
    shore: Spot  # where it last stood on dry land
    # What it is doing.
    destination: Place  # of a walk overland
    setbacks: int  # legs of such a walk that were given up
    detours: int  # legs left of going round what caused the last
    heading: int
    frontier: int  # how far along that heading the next stretch of tunnel ends
    side: float  # 1 to walk round things on the right, or -1
    searched: float  # degrees turned in looking round
    diving: bool
    alarmed_until: int  # it is looking round for an attacker
    fighting: int  # ticks since it was last hurt
    truce_until: int
    fleeing_until: int
    lapse: int
    lapse_until: int
    route: Route
    memory: Memory


@kernel
def wake(mind: Mind, world_seed: int, tick: int, skill: float, crafts: bool, navigates: bool) -> None:
    """Start a tick. A new episode, or a jump back in time, starts with a clear head."""
    seed = mix(world_seed, Purpose.DEMONSTRATOR)
    if tick == 0 or tick < mind.tick or seed != mind.seed:
        blank(mind)
        draw_style(mind.style, mix(seed, -1))
        mind.seed, mind.heading, mind.side = seed, below(seed, -2, len(HEADINGS)), 1.0
    mind.tick, mind.skill, mind.crafts, mind.navigates = tick, skill, crafts, navigates


@kernel
def luck_of(mind: Mind) -> int:
    """The seed of this tick's draws."""
    return mix(mind.seed, mind.tick)


@kernel
def cell_at(spot: Spot) -> Cell:
    return spot.x, spot.y, spot.z


@kernel
def mark(spot: Spot, cell: Cell) -> None:
    spot.x, spot.y, spot.z = cell


@kernel
def note(place: Place, what: int, point: Point) -> None:
    if not place.known or place.what != what:
        place.spent = 0
    place.known, place.what = True, what
    place.point[X], place.point[Y], place.point[Z] = point


@kernel
def point_of(place: Place) -> Point:
    return place.point[X], place.point[Y], place.point[Z]


@kernel
def cell_of(place: Place) -> Cell:
    return cell_holding(point_of(place))


@kernel
def middle_of(cell: Cell) -> Point:
    return cell[X] + 0.5, cell[Y] + 0.5, cell[Z] + 0.5


@kernel
def ahead_of(cell: Cell, heading: int, cells: int) -> Cell:
    east, south = HEADINGS[heading]
    return cell[X] + east * cells, cell[Y], cell[Z] + south * cells
