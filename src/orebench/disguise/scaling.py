"""Kernels that scale codes, shaped (batch, planes, rows, columns), into black parts of flat images.

A `BRUSH` says which planes go where.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.pictures import LINE_BYTES, SIDE
from orebench.kernels import kernel

type Bytes = NDArray[np.uint8]

_CELLS = (np.arange(SIDE) // np.arange(SIDE + 1).clip(1)[:, None]).astype(np.uint8)  # [factor, pixel]
BRUSH = np.dtype(
    [(name, "u4") for name in ("top", "left", "height", "width", "channels", "top_code", "gain")]
    + [("planes", "u4", 3)]
)


@kernel
def _colour_cells(brush: Any, codes: Bytes, colours: NDArray[np.uint32]) -> None:
    """Red, green and blue as the low bytes of one word for each cell. `codes` is (planes, cells)."""
    top_code, gain = np.uint8(brush["top_code"]), np.uint8(brush["gain"])
    colours.fill(0)
    for channel in range(brush["channels"]):
        plane = codes[brush["planes"][channel]]
        for cell in range(len(colours)):
            colours[cell] |= np.uint32(np.uint8(min(plane[cell], top_code) * gain)) << np.uint32(8 * channel)


@kernel
def _enlarge(brushes: NDArray[Any], codes: Bytes, columns: int, scratch: Any, pov: Bytes) -> None:
    colours, lines, pixels = scratch
    for brush in brushes:
        factor, left = np.uint64(brush["width"] // columns), np.uint64(brush["left"])
        lines.fill(0)
        for image in range(len(pov)):
            _colour_cells(brush, codes[image], colours)
            # Each word spills a zero byte into the next pixel, so they are written from left to right.
            for row in range(len(lines)):
                cells, line = colours[row * columns :], pixels[row, left:]
                for x in range(brush["width"]):
                    line[x] = cells[_CELLS[factor, x]]
            for y in range(brush["height"]):
                source, target = lines[_CELLS[factor, y]], pov[image, (brush["top"] + y) * LINE_BYTES :]
                for i in range(LINE_BYTES):
                    target[i] |= source[i]


def enlarge(brushes: NDArray[Any], codes: Bytes, pov: Bytes) -> None:
    """Show each cell as a square of pixels."""
    count, planes, rows, columns = codes.shape
    lines = np.empty((rows, LINE_BYTES + 4), np.uint8)
    pixels = np.ndarray((rows, SIDE), "<u4", lines.data, strides=(lines.shape[1], 3))
    scratch = np.empty(rows * columns, np.uint32), lines, pixels
    _enlarge(brushes, codes.reshape(count, planes, rows * columns), columns, scratch, pov)


@kernel
def _sum_rows(plane: Bytes, y: int, height: int, sums: NDArray[np.uint32]) -> None:
    """Each row counts by how much of it line `y` covers. The weights add up to the number of rows."""
    rows = len(plane)
    sums.fill(0)
    for row in range(y * rows // height, ((y + 1) * rows - 1) // height + 1):
        weight = np.uint32(min((row + 1) * height, (y + 1) * rows) - max(row * height, y * rows))
        for column in range(plane.shape[1]):
            sums[column] += weight * plane[row, column]


@kernel
def _shrink(brushes: NDArray[Any], codes: Bytes, scratch: Any, pov: Bytes) -> None:
    sums, totals, cells, shares = scratch
    rows, columns = codes.shape[2:]
    for image in range(len(pov)):
        for brush in brushes:
            for channel in range(brush["channels"]):
                for y in range(brush["height"]):
                    _sum_rows(codes[image, brush["planes"][channel]], y, brush["height"], sums)
                    total = 0
                    for column in range(columns):
                        totals[column] = total = total + sums[column]
                    line = pov[image, (brush["top"] + y) * LINE_BYTES + 3 * brush["left"] + channel :]
                    before = 0
                    for x in range(len(cells)):
                        through = totals[cells[x]] * len(cells) - shares[x] * sums[cells[x]]
                        line[3 * x], before = int((through - before) / (rows * columns) + 0.5), through


def shrink(brushes: NDArray[Any], codes: Bytes, pov: Bytes) -> None:
    """Give each pixel the mean of the area that it covers. The sums are whole, so every processor agrees."""
    columns, width = codes.shape[-1], int(brushes["width"][0])
    edges = np.arange(1, width + 1) * columns
    cells = (edges - 1) // width  # In which each pixel ends, with `shares` of it left over.
    shares = (cells + 1) * width - edges
    scratch = np.empty(columns, np.uint32), np.empty(columns, np.int64), cells.astype(np.uint32), shares
    _shrink(brushes, codes, scratch, pov)
