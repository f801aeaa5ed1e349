"""The state of one world, and the rules that a batch of worlds shares."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.controls import Intent, Wiring
from orebench.worlds.voxel.physics.bodies import Body
from orebench.worlds.voxel.physics.inventory import Inventory
from orebench.worlds.voxel.tables.blocks import BLOCK_COUNT
from orebench.worlds.voxel.tables.items import ITEM_COUNT
from orebench.worlds.voxel.terrain.window import Terrain
from orebench.worlds.voxel.view.atlas import Atlas
from orebench.worlds.voxel.view.picture import Picture

MAX_DROPS = 256
MAX_FALLING = 64
MAX_STIRRED = 512
MAX_CREATURES = 64
MAX_ARROWS = 16


class Dynamics(Record):
    pace: float  # multiplies the player's acceleration
    jump_speed: float
    gravity: float
    break_speed: float
    hardness: Annotated[NDArray[np.float32], BLOCK_COUNT]


class Rules(Record):
    """A task, its options and a variant, as the kernels read them."""

    step_limit: int
    land: int
    clock_runs: bool
    creatures: bool
    start_with: int
    goal: int
    goal_count: int
    paid_units: int  # of each item
    approach_pay: float
    crafting: bool
    assisted: bool  # whether the habits of the discrete actions apply
    rewards: Annotated[NDArray[np.float64], ITEM_COUNT]
    milestones: Annotated[NDArray[np.int64], ITEM_COUNT]  # their items, in order
    observed: Annotated[NDArray[np.int64], ITEM_COUNT]  # the inventory's items, in order
    wiring: Wiring
    dynamics: Dynamics
    atlas: Atlas


class Vitals(Record):
    health: float
    immunity: int  # ticks left in which only a harder blow than the last does harm
    last_blow: float
    last_harm: int  # its kind
    burning: int  # ticks left
    air: int


class Stomach(Record):
    food: int
    saturation: float
    exhaustion: float
    timer: int  # ticks towards healing or starving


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
    sticky_jump: int  # ticks left
    sticky_attack: int
    last_swing: int  # the tick
    vitals: Vitals
    stomach: Stomach
    digging: Digging
    inventory: Inventory


class Compass(Record):
    target: Annotated[NDArray[np.float64], 3]
    distance: float
    needle: float  # degrees to the right
    swing: float  # degrees a tick


class Drop(Record):
    body: Body
    item: int
    born: int  # the tick
    in_view: bool  # whether the last observation showed any of it


class Falling(Record):
    body: Body
    block: int


class Stirred(Record):
    """A cell that may flow, dry up or fall."""

    x: int
    y: int
    z: int
    due: int  # the tick


class Creature(Record):
    breed: int
    body: Body
    vitals: Vitals
    yaw: float
    home_x: int  # the chunk whose herd an animal belongs to
    home_z: int
    walking: int  # ticks left
    roused: int  # ticks left of a monster's chase or an animal's panic
    windup: int  # ticks towards its next attack
    in_view: bool


class World(Record):
    next_seed: int
    tick: int
    score: float
    intent: Intent
    player: Player
    compass: Compass
    drop_count: int
    falling_count: int
    stirred_count: int
    creature_count: int
    arrow_count: int
    drops: Annotated[Sequence[Drop], MAX_DROPS]  # oldest first
    falling: Annotated[Sequence[Falling], MAX_FALLING]
    stirred: Annotated[Sequence[Stirred], MAX_STIRRED]
    creatures: Annotated[Sequence[Creature], MAX_CREATURES]
    arrows: Annotated[Sequence[Body], MAX_ARROWS]
    picture: Picture  # follows from the rest
    terrain: Terrain
