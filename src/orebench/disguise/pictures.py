"""Which fields of an observation are pictures, and where each of them lies in `pov`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, MultiBinary
from numpy.typing import NDArray

from orebench.demos.spaces import Leaf
from orebench.disguise.fields import TooWideError, bounds

SIDE = 64
POV_SHAPE = (SIDE, SIDE, 3)
LINE_BYTES = 3 * SIDE
POV_BYTES = SIDE * LINE_BYTES

# Grid worlds declare 0 to 255 for cells that hold small codes. Nothing under this side is a photograph.
_LEAST_PHOTO_SIDE = 28
# Odd, so that it permutes the bytes. It spreads the codes from 0 to 11 over the whole range.
_CODE_SPREAD = 23


@dataclass(frozen=True)
class Picture:
    """A field seen as planes of cells. The planes from `first` on are shown, three to a panel."""

    leaf: Leaf
    channels_last: bool
    low: int
    high: int
    planes: int
    rows: int
    columns: int
    first: int = 0

    @property
    def is_real(self) -> bool:
        return self.leaf.dtype.kind == "f"

    @property
    def top_code(self) -> int:
        """Cells are turned into codes from 0 to this."""
        return 255 if self.is_real else self.high - self.low

    @property
    def is_photo(self) -> bool:
        """Whether a mean of neighbouring cells still means something."""
        return self.top_code == 255 and max(self.rows, self.columns) >= _LEAST_PHOTO_SIDE

    @property
    def gain(self) -> int:
        """A code's brightness is this multiple of it, modulo 256."""
        holds_codes = self.top_code == 255 and not (self.is_photo or self.is_real)
        return _CODE_SPREAD if holds_codes else 255 // self.top_code

    @property
    def is_frame_stack(self) -> bool:
        """Small planes are more likely a grid world's layers, of which none may be dropped."""
        is_large = max(self.rows, self.columns) >= SIDE
        stacked = len(self.leaf.shape) == 4 or (is_large and not self.channels_last)
        return stacked and self.planes > 3 and self.is_photo and not self.is_real

    def as_planes(self, array: NDArray[Any]) -> NDArray[Any]:
        """A batch of the field's values as (batch, planes, rows, columns)."""
        moved = np.moveaxis(array, -1, -3) if self.channels_last else array
        return moved.reshape(len(array), self.planes, self.rows, self.columns)

    def from_planes(self, planes: NDArray[Any]) -> NDArray[Any]:
        if not self.channels_last:
            return planes.reshape(len(planes), *self.leaf.shape)
        *frames, rows, columns, channels = self.leaf.shape
        return np.moveaxis(planes.reshape(len(planes), *frames, channels, rows, columns), -3, -1)

    def size_near(self, side: int, *, may_shrink: bool) -> tuple[int, int]:
        if may_shrink and self.is_photo and max(self.rows, self.columns) > side:
            return min(self.rows, side), min(self.columns, side)
        factor = max(1, side // max(self.rows, self.columns))
        return self.rows * factor, self.columns * factor


class Panel(NamedTuple):
    """The rectangle of `pov` that shows up to three planes of a picture."""

    planes: tuple[int, ...]  # One for each channel that is not black.
    top: int
    left: int
    height: int
    width: int


def _as_picture(leaf: Leaf, size: int) -> Picture | None:
    shape = leaf.shape
    if not isinstance(leaf.space, Box | MultiBinary) or not 2 <= len(shape) <= 4 or 0 in shape:
        return None
    lows, highs = bounds(leaf.space)
    low, high, is_small = lows.min().item(), highs.max().item(), math.prod(shape) <= size
    if leaf.dtype.kind == "f":  # Eight bits would spoil anything but an image.
        if is_small or (low, high) not in ((0, 1), (0, 255)) or (lows != low).any() or (highs != high).any():
            return None
    elif not 0 < high - low <= 255 or (is_small and len(shape) == 2):
        return None
    # The channels are at the end that has 1 or 3 of them, or else at the shorter end.
    ends = [0 if length in (1, 3) else length for length in (shape[-3:][0], shape[-1])]
    channels_last = len(shape) > 2 and ends[1] < ends[0]
    rows, columns = shape[-3:-1] if channels_last else shape[-2:]
    planes = math.prod(shape) // (rows * columns)
    return Picture(leaf, channels_last, int(low), int(high), planes, rows, columns)


def _pack(pictures: Sequence[Picture], side: int, *, may_shrink: bool) -> list[list[Panel]] | None:
    """Each picture's panels, about `side` across, set like words on a page. None if they overflow."""
    top = left = bottom = 0
    placed: list[list[Panel]] = []
    for picture in pictures:
        height, width = picture.size_near(side, may_shrink=may_shrink)
        placed.append([])
        for first in range(picture.first, picture.planes, 3):
            if left + width > SIDE:
                top, left = bottom, 0
            bottom = max(bottom, top + height)
            if max(bottom, width) > SIDE:
                return None
            planes = (0, 0, 0) if picture.planes == 1 else tuple(range(first, min(first + 3, picture.planes)))
            placed[-1].append(Panel(planes, top, left, height, width))
            left += width
    return placed


def arrange(leaves: Sequence[Leaf], size: int) -> list[tuple[Picture, list[Panel]]]:
    """The pictures among `leaves`, as large as they fit. The other leaves are for a vector of `size`."""
    pictures = [picture for leaf in leaves if (picture := _as_picture(leaf, size))]
    large = [picture for picture in pictures if math.prod(picture.leaf.shape) > size]
    newest = [replace(each, first=each.planes - 3) if each.is_frame_stack else each for each in large]
    for chosen, may_shrink in (pictures, False), (large, False), (newest, True):
        for side in range(SIDE, _LEAST_PHOTO_SIDE // 2, -1) if may_shrink else range(SIDE, 0, -1):
            if (panels := _pack(chosen, side, may_shrink=may_shrink)) is not None:
                return list(zip(chosen, panels, strict=True))
    worst = max(large, key=lambda picture: (not picture.is_photo, math.prod(picture.leaf.shape)))
    others = ", ".join(repr(picture.leaf.name) for picture in large if picture is not worst)
    raise TooWideError(
        f"observation field {worst.leaf.name!r} of shape {worst.leaf.shape} is too large for the "
        f"{SIDE}x{SIDE} pixels of pov{f', beside {others}' if others else ''}, and shrinking it to fit could "
        "hide a cell",
        "make it smaller or leave it out with fields=",
    )
