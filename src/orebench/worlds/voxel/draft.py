"""The scratch space in which a section is made, with a margin of its surroundings."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.window import CHUNK

MARGIN = 8  # on each side and above
SIDE = CHUNK + 2 * MARGIN
LAYERS = CHUNK + MARGIN
LAYER_CELLS = SIDE * SIDE


class Draft(Record):
    """Layers are flat, in rows of x, so that a pass over one is a single vector loop."""

    x: int  # the world position of the first cell
    y: int
    z: int
    ground: Annotated[NDArray[np.uint8], LAYER_CELLS]
    blocks: Annotated[NDArray[np.uint8], LAYERS, LAYER_CELLS]
    level: Annotated[NDArray[np.uint8], LAYER_CELLS]
    rising: Annotated[NDArray[np.uint8], LAYER_CELLS]
    along_rows: Annotated[NDArray[np.uint8], LAYER_CELLS]
    above: Annotated[NDArray[np.uint8], LAYER_CELLS]
