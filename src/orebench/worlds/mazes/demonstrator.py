"""A scripted player that takes a shortest way across the map, and a shortest way across each room.

It reads the map and the room that it is in, and knows the variant's controls as a player would who has
learnt them. It keeps its distances only to save working them out again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.worlds.mazes.batch import Batch
from orebench.worlds.mazes.episode import goal_in_view
from orebench.worlds.mazes.grid import NOWHERE, UP, WALL, Scratch, Tiles, beside, corridor, fill
from orebench.worlds.mazes.state import Episode, Rules
from orebench.worlds.records import Record

type Distances = NDArray[np.int32]

_FAR = 2**31 - 1


class Surveyed(Record):
    """What a row's distances were measured in."""

    seed: int
    room: int


@kernel
def _spread(
    tiles: Tiles, height: int, width: int, queue: Scratch, targets: int, distances: Distances
) -> None:
    """Measure the way from every tile to the nearest target. Those are the first places in the queue."""
    fill(distances, len(tiles), _FAR)
    for target in range(targets):
        distances[queue[target]] = 0
    done, queued = 0, targets
    while done < queued:
        for direction in range(4):
            place = beside(queue[done], direction, height, width)
            if place != NOWHERE and tiles[place] != WALL and distances[place] == _FAR:
                distances[place], queue[queued] = distances[queue[done]] + 1, place
                queued += 1
        done += 1


@kernel
def _leads_closer(distances: Distances, place: int, direction: int, height: int, width: int) -> bool:
    onward = beside(place, direction, height, width)
    return onward != NOWHERE and distances[onward] < distances[place]


@kernel
def _list_targets(episode: Episode, rules: Rules, tiles: Tiles, on_map: Distances, queue: Scratch) -> int:
    """The goal, or else the corridors to the rooms that are closer to it. Returns how many there are."""
    if goal_in_view(episode) != NOWHERE:
        queue[0] = goal_in_view(episode)
        return 1
    count = 0
    for direction in range(4):
        if _leads_closer(on_map, episode.room, direction, rules.rooms, rules.rooms):
            for spot in range(len(tiles)):
                if tiles[spot] == corridor(direction):
                    queue[count] = spot
                    count += 1
    return count


@kernel
def _direction(rules: Rules, tiles: Tiles, spot: int, in_room: Distances) -> int:
    for direction in range(4):
        # Only a slip puts it in the corridor that it is making for.
        way_back = in_room[spot] == 0 and tiles[spot] == corridor(direction)
        if way_back or _leads_closer(in_room, spot, direction, rules.height, rules.width):
            return direction
    return UP  # it stands on the goal


@kernel
def _choose(
    rule_sets: NDArray[Any],
    episodes: NDArray[Any],
    charts: Tiles,
    rooms: Tiles,
    surveys: NDArray[Any],
    on_maps: Distances,
    in_rooms: Distances,
    queue: Scratch,
    directions: NDArray[np.int64],
) -> None:
    rules = rule_sets[0]
    for row in range(len(directions)):
        episode, surveyed, tiles = episodes[row], surveys[row], rooms[row, episodes[row].room]
        if surveyed.room == NOWHERE or surveyed.seed != episode.seed:
            surveyed.seed, surveyed.room, queue[0] = episode.seed, NOWHERE, episode.goal_room
            _spread(charts[row], rules.rooms, rules.rooms, queue, 1, on_maps[row])
        if surveyed.room != episode.room:
            surveyed.room = episode.room
            targets = _list_targets(episode, rules, tiles, on_maps[row], queue)
            _spread(tiles, rules.height, rules.width, queue, targets, in_rooms[row])
        directions[row] = _direction(rules, tiles, episode.spot, in_rooms[row])


class Demonstrator:
    def __init__(self, batch: Batch, rows: int | slice) -> None:
        self._batch, self._rows = batch, rows
        self._surveys = Surveyed.zeros(batch.count)
        self._surveys["room"] = NOWHERE
        self._on_maps = np.zeros(batch.charts.shape, np.int32)
        self._in_rooms = np.zeros((batch.count, batch.rooms.shape[2]), np.int32)
        self._action_for = np.argsort(batch.rules["moves"][0])
        with announce_compiling("the mazes' demonstrator"):
            self._directions(0)

    def __call__(self) -> Any:
        self._batch.require_reset()
        return self._action_for[self._directions(self._batch.count)[self._rows]]

    def _directions(self, count: int) -> NDArray[np.int64]:
        batch, directions = self._batch, np.empty(count, np.int64)
        memory = self._surveys, self._on_maps, self._in_rooms, batch.scratches[0]
        _choose(batch.rules, batch.episodes, batch.charts, batch.rooms, *memory, directions)
        return directions
