"""The map and its rooms. A room depends only on the seed and its place, and is built when first entered."""

from typing import Any

from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.mazes.grid import (
    DOWN,
    FREE,
    LEFT,
    NOWHERE,
    WALL,
    Scratch,
    Tiles,
    beside,
    corridor,
    frame,
    stride,
)
from orebench.worlds.mazes.layout import Interior
from orebench.worlds.mazes.obstacles import KEPT_OPEN, clear, is_blocked, scatter
from orebench.worlds.mazes.state import Episode, Purpose, Rules, stream
from orebench.worlds.mazes.wilson import carve_maze
from orebench.worlds.numerics import below, mix

# On the map, a missing room is a wall.
_UNBUILT, _BUILT = FREE, 2


@kernel
def draw_map(episode: Episode, rules: Rules, chart: Tiles, scratch: Scratch) -> None:
    """Up to a third of the rooms are missing, and the rest hang together."""
    rooms, side = rules.rooms, rules.rooms + 2
    missing = below(stream(episode, Purpose.MISSING_ROOMS), 0, rooms * rooms // 3 + 1)
    clear(scratch, side)
    scatter(scratch, side, missing, stream(episode, Purpose.MAP))
    for y in range(rooms):
        for x in range(rooms):
            chart[y * rooms + x] = WALL if is_blocked(scratch, (y + 1) * side + x + 1) else _UNBUILT


@kernel
def free_place(tiles: Tiles, seed: int, taken: int) -> int:
    """Any is as likely as another, but for the one that is taken."""
    draw = 0
    while True:
        place = below(seed, draw, len(tiles))
        if tiles[place] == FREE and place != taken:
            return place
        draw += 1


@kernel
def build_room(
    episode: Episode, rules: Rules, chart: Tiles, rooms: Tiles, room: int, scratch: Scratch
) -> None:
    if chart[room] != _UNBUILT:
        return
    tiles, seed = rooms[room], mix(stream(episode, Purpose.INTERIOR), room)
    if rules.interior == Interior.MAZE:
        carve_maze(tiles, rules.height, rules.width, seed, scratch)
    elif rules.interior == Interior.EMPTY:
        frame(tiles, rules.height, rules.width, WALL, FREE)
    else:
        clear(scratch, rules.width)
        for direction in range(4):
            spot = _corridor_spot(episode, rules, chart, room, direction)
            if spot != NOWHERE:
                scratch[spot - stride(direction, rules.width)] = KEPT_OPEN
        scatter(scratch, rules.width, rules.obstacles, seed)
        for spot in range(len(tiles)):
            tiles[spot] = is_blocked(scratch, spot)
    for direction in range(4):
        spot = _corridor_spot(episode, rules, chart, room, direction)
        if spot != NOWHERE:
            tiles[spot] = corridor(direction)
    if room == episode.goal_room:
        episode.goal_spot = free_place(tiles, stream(episode, Purpose.GOAL), NOWHERE)
    chart[room] = _BUILT


@kernel
def build_every_room(
    episodes: NDArray[Any], rule_sets: NDArray[Any], charts: Tiles, rooms: Tiles, row: int, scratch: Scratch
) -> None:
    for room in range(charts.shape[1]):
        build_room(episodes[row], rule_sets[0], charts[row], rooms[row], room, scratch)


@kernel
def _corridor_spot(episode: Episode, rules: Rules, chart: Tiles, room: int, direction: int) -> int:
    """Neighbours share a wall, and agree on its gap. That lies at an odd coordinate, as a maze's cells do."""
    other, side = beside(room, direction, rules.rooms, rules.rooms), rules.width
    if other == NOWHERE or chart[other] == WALL:
        return NOWHERE
    shared_wall = 2 * min(room, other) + (direction > DOWN)
    along = 1 + 2 * below(stream(episode, Purpose.CORRIDORS), shared_wall, side // 2)
    edge = (direction & 1) * (side - 1)
    return edge * side + along if direction < LEFT else along * side + edge
