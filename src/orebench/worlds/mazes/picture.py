"""Pictures after the paper's figures: a blue agent and a red goal, and for rooms three panels."""

from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import announce_compiling
from orebench.worlds.mazes.batch import Batch
from orebench.worlds.mazes.building import build_every_room
from orebench.worlds.mazes.grid import WALL

type Image = NDArray[np.uint8]

_MARKS_PER_SIDE = 48  # the agent and the goal are never smaller than this share of a panel
_GAPS_PER_SIDE = 24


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


class Painter:
    def __init__(self, batch: Batch, size: int) -> None:
        """`size` is a picture's longer side."""
        self._batch, self._size = batch, size
        colours = np.array([_COLOURS[ink] for ink in Ink])
        self._palette = batch.variation.dice("textures").recoloured(colours).astype(np.uint8)

    def picture(self, row: int) -> Image:
        if not self._batch.layout.has_map:
            return self._room(row, self._size)
        return _scaled(self._three_panels(row, max(self._size, _GAPS_PER_SIDE)), self._size)

    def _three_panels(self, row: int, size: int) -> Image:
        """On the left the whole, which the agent does not see. On the right its map, above its room."""
        gap = size // _GAPS_PER_SIDE
        small = (size - 2 * gap) // 3
        large = size - gap - small
        image = np.tile(self._palette[Ink.PAPER], (1, size, 1)).repeat(large, axis=0)
        image[:, :large] = self._whole(row, large)
        image[:small, -small:] = self._map(row, small)
        image[-small:, -small:] = self._room(row, small)
        return image

    def _room(self, row: int, size: int) -> Image:
        episode, width = self._batch.episodes[row], self._batch.layout.width
        marks = {Ink.GOAL: divmod(episode["goal_spot"], width), Ink.AGENT: divmod(episode["spot"], width)}
        if episode["room"] != episode["goal_room"]:
            del marks[Ink.GOAL]
        return self._panel(self._batch.rooms[row, episode["room"]].reshape(-1, width) & WALL, marks, size)

    def _map(self, row: int, size: int) -> Image:
        episode, rooms = self._batch.episodes[row], self._batch.layout.rooms
        inks = np.where(self._batch.charts[row] == WALL, Ink.PAPER, Ink.FLOOR).reshape(rooms, rooms)
        marks = {Ink.GOAL: divmod(episode["goal_room"], rooms), Ink.AGENT: divmod(episode["room"], rooms)}
        return self._panel(inks, marks, size)

    def _whole(self, row: int, size: int) -> Image:
        batch = self._batch
        with announce_compiling("the mazes' pictures"):
            build_every_room(batch.episodes, batch.rules, batch.charts, batch.rooms, row, batch.scratches[0])
        episode, rooms, side = batch.episodes[row], batch.layout.rooms, batch.layout.width

        def position(room: Any, spot: Any) -> tuple[Any, Any]:
            """Neighbours overlap by the wall that they share."""
            return room // rooms * (side - 1) + spot // side, room % rooms * (side - 1) + spot % side

        present = np.flatnonzero(batch.charts[row] != WALL)
        inks = np.full((batch.layout.longer_side,) * 2, Ink.PAPER, np.uint8)
        inks[position(present[:, None], np.arange(side * side))] = batch.rooms[row, present] & WALL
        marks = {
            Ink.GOAL: position(episode["goal_room"], episode["goal_spot"]),
            Ink.AGENT: position(episode["room"], episode["spot"]),
        }
        return self._panel(inks, marks, size)

    def _panel(self, inks: NDArray[Any], marks: dict[Ink, tuple[int, int]], size: int) -> Image:
        image, least = _scaled(self._palette.take(inks, axis=0), size), -(-size // _MARKS_PER_SIDE)
        for ink, (y, x) in marks.items():
            rows = _span(y, inks.shape[0], image.shape[0], least)
            image[rows, _span(x, inks.shape[1], image.shape[1], least)] = self._palette[ink]
        return image


def _span(tile: int, tiles: int, pixels: int, least: int) -> slice:
    """The pixels that show a tile, widened to at least so many."""
    start, stop = (-(-edge * pixels // tiles) for edge in (tile, tile + 1))
    lacking = max(least - (stop - start), 0)
    return slice(max(start - (lacking + 1) // 2, 0), stop + lacking // 2)


def _scaled(image: Image, size: int) -> Image:
    longer = max(image.shape[:2])
    for axis in (1, 0):
        tiles = image.shape[axis]
        pixels = max(round(tiles * size / longer), 1)
        if pixels > tiles:
            image = image.take(np.arange(pixels) * tiles // pixels, axis)
        elif pixels < tiles:
            image = _shrunk(image.swapaxes(0, axis), pixels).swapaxes(0, axis)
    return np.ascontiguousarray(image)


def _shrunk(image: Image, rows: int) -> Image:
    """Each row is the mean of what it covers. Picking rows would beat against the walls' even spacing."""
    whole, part = np.divmod(np.arange(1, rows + 1) * len(image) - 1, rows)
    sums = (
        image.cumsum(axis=0, dtype=np.int32)[whole] * rows - image[whole] * (rows - 1 - part)[:, None, None]
    )
    return np.asarray(np.diff(sums, axis=0, prepend=0) // len(image), np.uint8)
