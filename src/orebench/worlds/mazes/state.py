"""The records that the kernels read and write, and the streams of chance that an episode's seed feeds."""

from enum import IntEnum, auto
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import mix
from orebench.worlds.records import Record


class Look(Record):
    """Which plane of a view shows what."""

    wall: int
    agent: int
    goal: int
    inverted: int  # 1 if the wall plane marks the free tiles instead


class Rules(Record):
    rooms: int
    height: int
    width: int
    interior: int
    obstacles: int
    step_limit: int
    moves: Annotated[NDArray[np.int64], 4]  # each action's direction
    slip: float  # the chance that a move goes in a random direction
    room_look: Look
    map_look: Look


class Episode(Record):
    """A room is a place on the map, and a spot is a place in a room."""

    seed: int
    next_seed: int
    steps: int
    room: int
    spot: int
    goal_room: int
    goal_spot: int  # `NOWHERE` until its room is built


class Purpose(IntEnum):
    MAP = auto()
    MISSING_ROOMS = auto()
    GOAL_ROOM = auto()
    START_ROOM = auto()
    CORRIDORS = auto()
    INTERIOR = auto()
    GOAL = auto()
    START = auto()
    SLIPS = auto()
    NEXT_EPISODE = auto()


@kernel
def stream(episode: Episode, purpose: int) -> int:
    return mix(episode.seed, purpose)
