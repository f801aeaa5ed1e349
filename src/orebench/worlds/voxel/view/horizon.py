"""How far rays need go before there can be nothing more to see."""

from typing import NamedTuple

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import CHUNK, HEIGHT, RINGS, SEA_LEVEL, VIEW_DISTANCE, Terrain, Y
from orebench.worlds.voxel.view.atmosphere import UNDERWATER_RANGE
from orebench.worlds.voxel.view.camera import Camera

_OVERHANG = 3  # of a tree's crown, into the next chunk
_CLEAR_WATER = 5  # layers. No sunlight reaches further down


class Horizon(NamedTuple):
    range_squared: float32
    headroom: float32  # layers from the eye up to where there is only sky...
    near_headroom: float32  # ...or that, in the chunks around the eye's
    steep: float32  # the squared sine of the elevation at which a ray clears all other chunks
    wet_legroom: float32  # layers from the eye down to where the sea is too deep to see into


@kernel
def horizon_of(terrain: Terrain, camera: Camera, medium: int) -> Horizon:
    eye = camera.cell[Y]
    near_top = top = max(terrain.ring_tops[0], terrain.ring_tops[1])
    slope = 0.0
    for ring in range(2, RINGS + 1):
        top = max(top, terrain.ring_tops[ring])
        slope = max(slope, (terrain.ring_tops[ring] - eye) / ((ring - 1) * CHUNK - _OVERHANG))
    submerged = medium == Block.WATER
    return Horizon(
        float32((UNDERWATER_RANGE if submerged else VIEW_DISTANCE) ** 2),
        float32(top - eye),
        float32(near_top - eye),
        float32(slope * slope / (1.0 + slope * slope)),
        float32(HEIGHT if submerged or eye < SEA_LEVEL else eye - SEA_LEVEL + _CLEAR_WATER),
    )
