"""The options that say what is built, checked."""

from dataclasses import dataclass
from enum import IntEnum, auto
from numbers import Integral
from typing import Any, Self

from orebench.variation import is_between

GRID_SIDE, ROOMS, ROOM_SIZE = 9, 3, 7  # the defaults
_SHORTEST_SIDE, _LONGEST_SIDE = 5, 2_001
_USUAL_OBSTACLES = 3


class Interior(IntEnum):
    EMPTY = 0
    OBSTACLES = auto()
    MAZE = auto()


_INTERIORS = {interior.name.lower(): interior for interior in Interior}


@dataclass(frozen=True)
class Layout:
    rooms: int
    """Along each side of the map."""
    height: int
    width: int
    """Of one room, in tiles, with its walls."""
    interior: Interior
    obstacles: int
    has_map: bool

    @classmethod
    def of_grid(cls, height: Any, width: Any) -> Self:
        return cls(1, _side("height", height), _side("width", width), Interior.MAZE, 0, has_map=False)

    @classmethod
    def of_rooms(cls, rooms: Any, room_size: Any, interior: Any, obstacles: Any) -> Self:
        side = _side("room_size", room_size)
        most_rooms = (_LONGEST_SIDE - 1) // (side - 1)
        if not is_between(rooms, Integral, 1, most_rooms):
            raise ValueError(
                f"rooms counts those along one side, which may have {_LONGEST_SIDE:,} tiles in all. With "
                f"room_size={side} it must be a whole number from 1 to {most_rooms}, not {rooms!r}."
            )
        if not isinstance(interior, str) or interior not in _INTERIORS:
            raise ValueError(f"interior must be one of {', '.join(map(repr, _INTERIORS))}, not {interior!r}.")
        count = _obstacles(obstacles, interior, side)
        return cls(int(rooms), side, side, _INTERIORS[interior], count, has_map=True)

    @property
    def longer_side(self) -> int:
        """Of the whole, in tiles. Neighbouring rooms share a wall."""
        return self.rooms * (max(self.height, self.width) - 1) + 1

    @property
    def views(self) -> dict[str, tuple[int, int, int]]:
        """The shapes of what the agent sees."""
        room = {"room": (3, self.height, self.width)}
        return {"map": (3, self.rooms, self.rooms)} | room if self.has_map else room


def _side(name: str, side: Any) -> int:
    if not is_between(side, Integral, _SHORTEST_SIDE, _LONGEST_SIDE) or side % 2 == 0:
        raise ValueError(
            f"{name} counts tiles, walls included, and must be an odd whole number from {_SHORTEST_SIDE} to "
            f"{_LONGEST_SIDE:,}, not {side!r}."
        )
    return int(side)


def _obstacles(count: Any, interior: str, side: int) -> int:
    if interior != "obstacles":
        if count is not None and not is_between(count, Integral, 0, 0):
            raise ValueError(f"obstacles={count!r} needs interior='obstacles', not {interior!r}.")
        return 0
    if count is None:
        return _USUAL_OBSTACLES
    most = (side - 3) ** 2  # all the floor but one row and one column
    if not is_between(count, Integral, 0, most):
        raise ValueError(
            f"obstacles must leave a way between the corridors. With room_size={side} it must be a whole "
            f"number from 0 to {most:,}, not {count!r}."
        )
    return int(count)
