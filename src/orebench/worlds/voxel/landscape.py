"""Plans chunks: the height of the ground and where trees stand, as pure functions of seed and position."""

import math
from enum import IntEnum, auto

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, uniform
from orebench.worlds.voxel.trees import SPECIES, choose_species
from orebench.worlds.voxel.window import CHUNK, MAX_TREES, Chunk, Terrain

SEA_LEVEL = 63
_LATTICE = 4  # as in the game, heights are worked out this far apart and interpolated
_SWELLS = ((96.0, 7.0), (36.0, 4.5), (13.0, 2.5))  # (wavelength, height)
_HILL_WAVELENGTH, _HILL_HEIGHT, _HILL_THRESHOLD = 110.0, 26.0, 0.62
_FOREST_WAVELENGTH, _PLAINS_BELOW = 190.0, 0.4
_FOREST_TRIES = MAX_TREES - 1
_CROWN_RADIUS = 2  # a tree cannot start under another's leaves


class Purpose(IntEnum):
    """Each use of the world's seed draws from a stream of its own."""

    HILLS = auto()
    FOREST = auto()
    TREES = auto()
    LEAVES = auto()
    SWELLS = auto()
    BEDROCK = auto()
    VEINS = auto()
    SPAWN = auto()
    DROPS = auto()
    NEXT_WORLD = auto()
    DEMONSTRATOR = auto()


@kernel
def seed_at(seed: int, purpose: int, x: int, z: int) -> int:
    return mix(mix(mix(seed, purpose), x), z)


@kernel
def _noise(seed: int, x: float, z: float) -> float:
    """Smooth value noise in [0, 1), with a wavelength of 1."""
    west, north = math.floor(x), math.floor(z)
    across, down = _ease(x - west), _ease(z - north)
    west_seed, east_seed = mix(seed, west), mix(seed, west + 1)
    near = _blend(uniform(west_seed, north), uniform(east_seed, north), across)
    far = _blend(uniform(west_seed, north + 1), uniform(east_seed, north + 1), across)
    return _blend(near, far, down)


@kernel
def _ease(share: float) -> float:
    return share * share * (3.0 - 2.0 * share)


@kernel
def _blend(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@kernel
def _elevation(seed: int, x: int, z: int) -> float:
    elevation = float(SEA_LEVEL)
    for octave, (wavelength, height) in enumerate(_SWELLS):
        elevation += height * _noise(mix(mix(seed, Purpose.SWELLS), octave), x / wavelength, z / wavelength)
    hills = _noise(mix(seed, Purpose.HILLS), x / _HILL_WAVELENGTH, z / _HILL_WAVELENGTH)
    return elevation + _HILL_HEIGHT * _ease(max(hills - _HILL_THRESHOLD, 0.0) / (1.0 - _HILL_THRESHOLD))


@kernel
def _plan_ground(seed: int, chunk: Chunk) -> None:
    for north in range(0, CHUNK, _LATTICE):
        z = chunk.z * CHUNK + north
        near_east = _elevation(seed, chunk.x * CHUNK, z)
        far_east = _elevation(seed, chunk.x * CHUNK, z + _LATTICE)
        for west in range(0, CHUNK, _LATTICE):
            east = chunk.x * CHUNK + west + _LATTICE
            near_west, near_east = near_east, _elevation(seed, east, z)
            far_west, far_east = far_east, _elevation(seed, east, z + _LATTICE)
            for across in range(_LATTICE):
                near = _blend(near_west, near_east, across / _LATTICE)
                far = _blend(far_west, far_east, across / _LATTICE)
                for down in range(_LATTICE):
                    ground = int(_blend(near, far, down / _LATTICE))
                    chunk.ground[north + down, west + across] = ground
                    chunk.top = max(chunk.top, ground + 1)


@kernel
def _tree_tries(terrain: Terrain, chunk_x: int, chunk_z: int) -> int:
    """The game's counts: ten in a forest and none on plains, now and then with one more."""
    wavelength = _FOREST_WAVELENGTH / CHUNK
    forest = _noise(mix(terrain.seed, Purpose.FOREST), chunk_x / wavelength, chunk_z / wavelength)
    luck = uniform(seed_at(terrain.seed, Purpose.TREES, chunk_x, chunk_z), -1)
    if terrain.all_forest or forest >= _PLAINS_BELOW:
        return _FOREST_TRIES + (luck < 0.1)
    return int(luck < 0.05)


@kernel
def _tree_site(seed: int, chunk_x: int, chunk_z: int, attempt: int) -> tuple[int, int, int]:
    """The x, z and seed of one of a chunk's tries at a tree."""
    tree_seed = mix(seed_at(seed, Purpose.TREES, chunk_x, chunk_z), attempt)
    return (
        chunk_x * CHUNK + below(tree_seed, 0, CHUNK),
        chunk_z * CHUNK + below(tree_seed, 1, CHUNK),
        tree_seed,
    )


@kernel
def _is_crowded(terrain: Terrain, chunk: Chunk, x: int, z: int) -> bool:
    """Whether an earlier tree is too close. Across a border, the chunk to the west or north is earlier."""
    for index in range(chunk.tree_count):
        if max(abs(chunk.trees[index].x - x), abs(chunk.trees[index].z - z)) <= _CROWN_RADIUS:
            return True
    for chunk_x in range((x - _CROWN_RADIUS) >> 4, chunk.x + 1):
        for chunk_z in range((z - _CROWN_RADIUS) >> 4, ((z + _CROWN_RADIUS) >> 4) + 1):
            if chunk_x < chunk.x or chunk_z < chunk.z:
                for attempt in range(_tree_tries(terrain, chunk_x, chunk_z)):
                    other_x, other_z, _ = _tree_site(terrain.seed, chunk_x, chunk_z, attempt)
                    if max(abs(other_x - x), abs(other_z - z)) <= _CROWN_RADIUS:
                        return True
    return False


@kernel
def _plan_trees(terrain: Terrain, chunk: Chunk) -> None:
    for attempt in range(_tree_tries(terrain, chunk.x, chunk.z)):
        x, z, tree_seed = _tree_site(terrain.seed, chunk.x, chunk.z, attempt)
        if _is_crowded(terrain, chunk, x, z):
            continue
        tree = chunk.trees[chunk.tree_count]
        chunk.tree_count += 1
        tree.x, tree.y, tree.z = x, chunk.ground[z % CHUNK, x % CHUNK] + 1, z
        tree.species = choose_species(uniform(tree_seed, 2))
        tree.trunk = SPECIES[tree.species].shortest_trunk + below(tree_seed, 3, 3)
        chunk.top = max(chunk.top, tree.y + tree.trunk + 1)


@kernel
def plan_chunk(terrain: Terrain, chunk: Chunk, chunk_x: int, chunk_z: int) -> None:
    chunk.planned, chunk.x, chunk.z = True, chunk_x, chunk_z
    chunk.top = chunk.tree_count = 0
    _plan_ground(terrain.seed, chunk)
    _plan_trees(terrain, chunk)
