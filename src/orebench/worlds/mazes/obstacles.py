"""Obstacles that never cut a free tile off.

A new obstacle divides the free tiles exactly when it closes a loop of touching obstacles, the border among
them. Keeping those in disjoint sets answers that from eight neighbours, without searching the room.
"""

from orebench.kernels import kernel
from orebench.worlds.mazes.grid import Scratch, frame
from orebench.worlds.numerics import below

# A blocked tile holds the place of another in its set, or its own. The border's set is that of place 0.
_OPEN, KEPT_OPEN = -1, -2
_TRIES = 32  # for each obstacle, which is then left out
_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


@kernel
def clear(links: Scratch, side: int) -> None:
    """An open square inside a border."""
    frame(links, side, side, 0, _OPEN)


@kernel
def is_blocked(links: Scratch, place: int) -> bool:
    return bool(links[place] >= 0)


@kernel
def scatter(links: Scratch, side: int, count: int, seed: int) -> None:
    for obstacle in range(count):
        for attempt in range(_TRIES):
            draw = 2 * (obstacle * _TRIES + attempt)
            place = (1 + below(seed, draw, side - 2)) * side + 1 + below(seed, draw + 1, side - 2)
            if links[place] == _OPEN and not _would_divide(links, side, place):
                _block(links, side, place)
                break


@kernel
def _root(links: Scratch, place: int) -> int:
    while links[place] != place:
        links[place] = links[links[place]]
        place = links[place]
    return place


@kernel
def _around(place: int, side: int, turn: int) -> int:
    down, across = _RING[turn & 7]
    return place + down * side + across


@kernel
def _wall_after(links: Scratch, side: int, place: int, turn: int) -> int:
    """If the way out in this direction is open, the set that comes next round the ring, if any does."""
    if not is_blocked(links, _around(place, side, turn)):
        for later in range(turn + 1, turn + 3):
            if is_blocked(links, _around(place, side, later)):
                return _root(links, _around(place, side, later))
    return _OPEN


@kernel
def _would_divide(links: Scratch, side: int, place: int) -> bool:
    """Whether one set touches the tile twice, with a way out between the two on each side."""
    for turn in range(0, 6, 2):
        wall = _wall_after(links, side, place, turn)
        if wall != _OPEN:
            for later in range(turn + 2, 8, 2):
                if _wall_after(links, side, place, later) == wall:
                    return True
    return False


@kernel
def _block(links: Scratch, side: int, place: int) -> None:
    links[place] = place
    for turn in range(8):
        if is_blocked(links, _around(place, side, turn)):
            ours, theirs = _root(links, place), _root(links, _around(place, side, turn))
            links[max(ours, theirs)] = min(ours, theirs)
