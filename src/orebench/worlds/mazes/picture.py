"""Pictures after the paper's figures: a blue agent and a red goal, and for rooms three panels."""

from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import announce_compiling
from orebench.worlds.mazes.batch import Batch
from orebench.worlds.mazes.building import build_every_room
from orebench.worlds.mazes.grid import WALL

type Inks = NDArray[np.uint8]
type Marks = dict[Ink, tuple[int, int]]

_MARKS_PER_SIDE = 48  # the agent and the goal are never smaller than this share of a panel
_LEAST_PANELS = 24  # pixels across, for all three to fit


class Ink(IntEnum):
    FLOOR = 0
    WALL = auto()
    PAPER = auto()
    GOAL = auto()
    AGENT = auto()


_COLOURS = {
    Ink.FLOOR: (200, 200, 200),
    Ink.WALL: (32, 32, 32),
    Ink.PAPER: (255, 255, 255),
    Ink.GOAL: (224, 32, 32),
    Ink.AGENT: (32, 80, 240),
}


def picture(batch: Batch, row: int, size: int) -> NDArray[np.uint8]:
    """`size` is the longer side."""
    if batch.layout.has_map:
        inks = _scaled(_three_panels(batch, row, max(size, _LEAST_PANELS)), size)
    else:
        inks = _room(batch, row, size)
    palette = batch.variation.dice("textures").recoloured(np.array([_COLOURS[ink] for ink in Ink]))
    return palette.astype(np.uint8).take(inks, axis=0)


def _three_panels(batch: Batch, row: int, size: int) -> Inks:
    """On the left the whole, which the agent does not see. On the right its map, above its room."""
    gap = size // _LEAST_PANELS
    small = (size - 2 * gap) // 3
    large = size - gap - small
    inks = np.full((large, size), Ink.PAPER, np.uint8)
    inks[:, :large] = _whole(batch, row, large)
    inks[:small, -small:] = _map(batch, row, small)
    inks[-small:, -small:] = _room(batch, row, small)
    return inks


def _room(batch: Batch, row: int, size: int) -> Inks:
    episode, width = batch.episodes[row], batch.layout.width
    marks = {Ink.GOAL: divmod(episode["goal_spot"], width)} if episode["room"] == episode["goal_room"] else {}
    marks[Ink.AGENT] = divmod(episode["spot"], width)
    return _panel(batch.rooms[row, episode["room"]].reshape(-1, width) & WALL, marks, size)


def _map(batch: Batch, row: int, size: int) -> Inks:
    episode, rooms = batch.episodes[row], batch.layout.rooms
    inks = np.where(batch.charts[row] == WALL, Ink.PAPER, Ink.FLOOR).astype(np.uint8).reshape(rooms, rooms)
    marks = {Ink.GOAL: divmod(episode["goal_room"], rooms), Ink.AGENT: divmod(episode["room"], rooms)}
    return _panel(inks, marks, size)


def _whole(batch: Batch, row: int, size: int) -> Inks:
    with announce_compiling("the mazes' pictures"):
        build_every_room(batch.episodes, batch.rules, batch.charts, batch.rooms, row, batch.scratches[0])
    episode, rooms, side = batch.episodes[row], batch.layout.rooms, batch.layout.width
    present = np.flatnonzero(batch.charts[row] != WALL)

    def position(room: NDArray[np.int64], spot: NDArray[np.int64]) -> tuple[Any, Any]:
        """Neighbours overlap by the wall that they share."""
        return room // rooms * (side - 1) + spot // side, room % rooms * (side - 1) + spot % side

    inks = np.full((rooms * (side - 1) + 1,) * 2, Ink.PAPER, np.uint8)
    inks[position(present[:, None], np.arange(side * side))] = batch.rooms[row, present] & WALL
    marks = {
        Ink.GOAL: position(episode["goal_room"], episode["goal_spot"]),
        Ink.AGENT: position(episode["room"], episode["spot"]),
    }
    return _panel(inks, marks, size)


def _panel(tiles: Inks, marks: Marks, size: int) -> Inks:
    inks, least = _scaled(tiles, size), -(-size // _MARKS_PER_SIDE)
    for ink, position in marks.items():
        spans = []
        for tile, tile_count, pixel_count in zip(position, tiles.shape, inks.shape, strict=True):
            start, stop = (-(-edge * pixel_count // tile_count) for edge in (tile, tile + 1))
            lacking = max(least - (stop - start), 0)
            spans.append(slice(max(start - (lacking + 1) // 2, 0), stop + lacking // 2))
        inks[tuple(spans)] = ink
    return inks


def _scaled(inks: Inks, size: int) -> Inks:
    longer = max(inks.shape)
    for axis, count in enumerate(inks.shape):
        pixels = max(round(count * size / longer), 1)
        inks = inks.take(np.arange(pixels) * count // pixels, axis)
    return inks
