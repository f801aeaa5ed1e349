"""What the demonstrator keeps in mind from one tick to the next."""

from enum import IntEnum, auto
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, uniform
from orebench.worlds.records import Record
from orebench.worlds.voxel.controls import COMMAND_COUNT, KEY_COUNT, NOTHING, Intent
from orebench.worlds.voxel.seeds import Purpose
from orebench.worlds.voxel.tables.blocks import BLOCK_COUNT
from orebench.worlds.voxel.tables.items import ITEM_COUNT
from orebench.worlds.voxel.terrain.window import LAVA_LEVEL, Cell, Point, X, Y, Z

HEADINGS = ((0, 1), (-1, 0), (0, -1), (1, 0))  # (x, z), each a quarter turn to the right of the last


class Errand(IntEnum):
    NONE = 0
    BREAK = auto()  # the block at `goal`
    FETCH = auto()  # the drop at `goal`
    PLACE = auto()  # a station
    ROAM = auto()  # towards `goal`, in search of trees, dry land or the diamond block


class Place(Record):
    """Something seen or remembered."""

    known: bool
    what: int  # a block, or a dropped item
    point: Annotated[NDArray[np.float64], 3]


class Style(Record):
    """Drawn afresh for each episode."""

    fastest_turn: float  # degrees a tick
    reaction: int  # ticks between one command and the next
    chopping_distance: float
    planks_wanted: int
    mining_level: int
    sprints: bool


class Stride(Record):
    """A move to a neighbouring cell, digging the way."""

    under_way: bool
    origin: Annotated[NDArray[np.int64], 3]
    heading: int
    rise: int  # 1 climbs along the heading, 0 stays level and -1 goes straight down
    cleared: int  # how many of the cells in the way are known to be clear
    started: int


class Mind(Record):
    seed: int
    tick: int
    crafts: bool
    navigates: bool
    needle: float
    swimming: bool
    alarmed: int  # ticks left of looking round for an attacker
    balked: int  # strides given up in a row
    style: Style
    intent: Intent
    resting: int
    wanted_blocks: Annotated[NDArray[np.uint8], BLOCK_COUNT]
    wanted_items: Annotated[NDArray[np.uint8], ITEM_COUNT]
    has_wood: bool  # enough to go underground for good
    nearest_block: Place  # of the wanted ones in view
    nearest_drop: Place
    monster: Place  # the nearest one that is close
    lava: Place  # the nearest
    table: Place
    furnace: Place
    diamond: Place
    errand: int
    goal: Place
    started: int
    held_at_start: int  # of the item being fetched or placed
    closest: float  # to the goal so far, and when
    closest_at: int
    drops_since: int  # older ones have been given up
    heading: int
    searched: float  # degrees turned without seeing a tree
    stride: Stride
    hitting: bool  # whether the last tick's swing was at the cell being cleared


@kernel
def wake(mind: Mind, world_seed: int, tick: int, crafts: bool, navigates: bool) -> None:
    """Start a tick with hands off the controls, and a new episode with a clear head."""
    seed = mix(world_seed, Purpose.DEMONSTRATOR)
    if tick == 0 or seed != mind.seed:
        _forget(mind, seed)
    mind.tick, mind.crafts, mind.navigates = tick, crafts, navigates
    for key in range(KEY_COUNT):
        mind.intent.keys[key] = 0
    for command in range(COMMAND_COUNT):
        mind.intent.commands[command] = NOTHING
    mind.intent.turn[:] = 0.0


@kernel
def _forget(mind: Mind, seed: int) -> None:
    style = mind.style
    style.fastest_turn = 12.0 + 10.0 * uniform(seed, 0)
    style.reaction = 2 + below(seed, 1, 4)
    style.chopping_distance = 1.2 + 0.6 * uniform(seed, 2)
    style.planks_wanted = 26 + 4 * below(seed, 3, 2)
    style.mining_level = LAVA_LEVEL + 1 + below(seed, 4, 2)
    style.sprints = uniform(seed, 5) < 0.5
    mind.seed, mind.heading, mind.errand = seed, below(seed, 6, len(HEADINGS)), Errand.NONE
    mind.resting = mind.drops_since = mind.alarmed = mind.balked = 0
    mind.searched = 0.0
    mind.has_wood = mind.hitting = mind.stride.under_way = False
    mind.table.known = mind.furnace.known = mind.diamond.known = False


@kernel
def note(place: Place, what: int, point: Point) -> None:
    place.known, place.what = True, what
    place.point[X], place.point[Y], place.point[Z] = point


@kernel
def point_of(place: Place) -> Point:
    return place.point[X], place.point[Y], place.point[Z]


@kernel
def middle_of(cell: Cell) -> Point:
    return cell[X] + 0.5, cell[Y] + 0.5, cell[Z] + 0.5
