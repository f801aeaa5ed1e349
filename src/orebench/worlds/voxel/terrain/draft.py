"""The scratch space in which a section is made and lit, with a margin of its surroundings."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.terrain.window import CHUNK, COLUMNS, Hollow

MARGIN = 8  # on each side and above; below there is one layer
SIDE = CHUNK + 2 * MARGIN
LAYERS = 1 + CHUNK + MARGIN
LAYER_CELLS = SIDE * SIDE
MAX_NEARBY_HOLLOWS = 2**13
FLOOD_SIDE = 4 * CHUNK  # room for a section and all its neighbours, in a power of two
_FLOOD_CELLS = 3 * CHUNK * FLOOD_SIDE**2

type Layer = NDArray[np.uint8]


class Marks(Record):
    """A number for each cell around a section, and a list of the cells where it is not zero."""

    count: int
    spots: Annotated[NDArray[np.int32], (3 * CHUNK) ** 3]
    values: Annotated[NDArray[np.uint8], _FLOOD_CELLS]


class Draft(Record):
    """Layers are flat, in rows of x, so that a pass over one is a single vector loop."""

    x: int  # the world position of the first cell
    y: int
    z: int
    ground: Annotated[NDArray[np.uint8], LAYER_CELLS]
    surface: Annotated[NDArray[np.uint8], LAYER_CELLS]
    soil: Annotated[NDArray[np.uint8], LAYER_CELLS]
    subsoil: Annotated[NDArray[np.uint8], LAYER_CELLS]
    cave_ceiling: Annotated[NDArray[np.uint8], LAYER_CELLS]
    blocks: Annotated[NDArray[np.uint8], LAYERS, LAYER_CELLS]
    level: Annotated[NDArray[np.uint8], LAYER_CELLS]
    rising: Annotated[NDArray[np.uint8], LAYER_CELLS]
    along_rows: Annotated[NDArray[np.uint8], LAYER_CELLS]
    above: Annotated[NDArray[np.uint8], LAYER_CELLS]
    walls: Annotated[NDArray[np.uint8], LAYER_CELLS]
    hollow_count: int
    hollows: Annotated[Sequence[Hollow], MAX_NEARBY_HOLLOWS]
    sunlight: Annotated[NDArray[np.uint8], COLUMNS]
    steps: Marks
    light: Marks
