"""The state of one world, and the rules that a batch of worlds shares."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.atlas import Atlas
from orebench.worlds.voxel.blocks import BLOCK_COUNT
from orebench.worlds.voxel.bodies import Body
from orebench.worlds.voxel.controls import Intent, Wiring
from orebench.worlds.voxel.inventory import Inventory
from orebench.worlds.voxel.items import ITEM_COUNT
from orebench.worlds.voxel.picture import Picture
from orebench.worlds.voxel.window import Terrain

MAX_DROPS = 256


class Dynamics(Record):
    pace: float  # multiplies the player's acceleration
    jump_speed: float
    gravity: float
    hardness: Annotated[NDArray[np.float32], BLOCK_COUNT]


class Rules(Record):
    """A task and a variant, as the kernels read them."""

    step_limit: int
    goal: int
    goal_count: int
    start_with: int
    all_forest: bool
    crafting: bool
    paid_units: int  # of each item
    rewards: Annotated[NDArray[np.float64], ITEM_COUNT]
    milestones: Annotated[NDArray[np.int64], ITEM_COUNT]  # their items, in order
    wiring: Wiring
    dynamics: Dynamics
    atlas: Atlas


class Digging(Record):
    cell: Annotated[NDArray[np.int64], 3]
    tool: int
    progress: np.float32
    pause: int  # ticks left after a break
    recoil: int  # ticks left after a swing at nothing


class Player(Record):
    body: Body
    yaw: float
    pitch: float
    zoom: float  # multiplies the field of view
    sneaking: bool
    sprinting: bool
    was_forward: bool
    double_tap: int  # ticks left in which a second press of forward sprints
    jump_wait: int
    digging: Digging
    inventory: Inventory


class Drop(Record):
    body: Body
    item: int
    born: int  # the tick
    in_view: bool  # whether the last observation showed any of it


class World(Record):
    next_seed: int
    tick: int
    score: float
    intent: Intent
    player: Player
    drop_count: int
    drops: Annotated[Sequence[Drop], MAX_DROPS]  # oldest first
    viewpoint: Annotated[NDArray[np.float64], 7]  # all that `picture` depends on, when it was taken
    picture: Picture
    terrain: Terrain
