"""One episode: its start, a step, and what the agent sees."""

from orebench.kernels import kernel
from orebench.worlds.mazes.building import build_room, draw_map, free_place
from orebench.worlds.mazes.grid import NOWHERE, WALL, Scratch, Tiles, corridor, stride
from orebench.worlds.mazes.state import Episode, Look, Purpose, Rules, stream
from orebench.worlds.numerics import below, uniform

_FOR_A_MOVE, _FOR_A_BUMP, _FOR_THE_GOAL = -0.01, -0.02, 0.01


@kernel
def start(episode: Episode, rules: Rules, chart: Tiles, rooms: Tiles, scratch: Scratch) -> None:
    episode.seed, episode.steps, episode.goal_spot = episode.next_seed, 0, NOWHERE
    episode.next_seed = stream(episode, Purpose.NEXT_EPISODE)
    draw_map(episode, rules, chart, scratch)
    episode.goal_room = free_place(chart, stream(episode, Purpose.GOAL_ROOM), NOWHERE)
    episode.room = free_place(chart, stream(episode, Purpose.START_ROOM), NOWHERE)
    build_room(episode, rules, chart, rooms, episode.room, scratch)
    episode.spot = free_place(rooms[episode.room], stream(episode, Purpose.START), goal_in_view(episode))


@kernel
def goal_in_view(episode: Episode) -> int:
    return episode.goal_spot if episode.room == episode.goal_room else NOWHERE


@kernel
def is_won(episode: Episode) -> bool:
    return episode.spot == goal_in_view(episode)


@kernel
def step(episode: Episode, rules: Rules, chart: Tiles, rooms: Tiles, action: int, scratch: Scratch) -> float:
    """Returns the reward."""
    if is_won(episode):
        return 0.0
    direction = rules.moves[action]
    if rules.slip and uniform(stream(episode, Purpose.SLIPS), 2 * episode.steps) < rules.slip:
        direction = below(stream(episode, Purpose.SLIPS), 2 * episode.steps + 1, 4)
    episode.steps += 1
    if rooms[episode.room, episode.spot] == corridor(direction):  # back the way it came
        _change_rooms(episode, rules, direction)
    ahead = episode.spot + stride(direction, rules.width)
    tile = rooms[episode.room, ahead]
    episode.spot = episode.spot if tile == WALL else ahead
    if tile == corridor(direction):
        _change_rooms(episode, rules, direction)
        build_room(episode, rules, chart, rooms, episode.room, scratch)
    if is_won(episode):
        return _FOR_THE_GOAL
    return _FOR_A_BUMP if tile == WALL else _FOR_A_MOVE


@kernel
def _change_rooms(episode: Episode, rules: Rules, direction: int) -> None:
    """The agent stays on the same corridor tile, as the room on its other side shows it."""
    episode.room += stride(direction, rules.rooms)
    episode.spot -= stride(direction, rules.width) * (rules.width - 1)


@kernel
def show(tiles: Tiles, agent: int, goal: int, look: Look, view: Tiles) -> None:
    area, inverted, planes = len(tiles), look.inverted, view.flat
    for place in range(3 * area):
        planes[place] = 0
    walls = view[look.wall].flat
    for place in range(area):
        walls[place] = (tiles[place] & WALL) ^ inverted
    planes[look.agent * area + agent] = 1
    if goal != NOWHERE:
        planes[look.goal * area + goal] = 1
