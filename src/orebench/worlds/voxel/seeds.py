"""The streams of chance that a world's seed feeds."""

from enum import IntEnum, auto

from orebench.kernels import kernel
from orebench.worlds.numerics import mix


class Purpose(IntEnum):
    """Each use of the seed draws from a stream of its own."""

    CLIMATE = auto()
    TREES = auto()
    LEAVES = auto()
    CAVES = auto()
    BEDROCK = auto()
    VEINS = auto()
    SPAWN = auto()
    FOOTING = auto()
    DESTINATION = auto()
    DROPS = auto()
    HERDS = auto()
    MONSTERS = auto()
    WHIMS = auto()
    NEXT_WORLD = auto()
    DEMONSTRATOR = auto()


@kernel
def seed_at(seed: int, purpose: int, x: int, z: int) -> int:
    return mix(mix(mix(seed, purpose), x), z)
