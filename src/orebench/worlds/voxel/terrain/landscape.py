"""Plans chunks: the ground, its biomes and where trees stand."""

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, uniform, word
from orebench.worlds.voxel.seeds import Purpose, seed_at
from orebench.worlds.voxel.tables.biomes import BIOMES, SPECIES, BiomeRule
from orebench.worlds.voxel.terrain.carving import is_carved
from orebench.worlds.voxel.terrain.caves import gather_hollows
from orebench.worlds.voxel.terrain.climate import between, biome_of, climate_at
from orebench.worlds.voxel.terrain.draft import Draft
from orebench.worlds.voxel.terrain.edits import NO_EDIT, latest_edit
from orebench.worlds.voxel.terrain.window import CHUNK, SEA_LEVEL, Chunk, Terrain, chunk_at

_LATTICE = 4  # as in the game, the climate is worked out this far apart and interpolated
_CROWN_RADIUS = 2  # a tree cannot start under another's leaves


@kernel
def plan_at(terrain: Terrain, draft: Draft, x: int, z: int) -> Chunk:
    """The plan of the chunk that holds this column, made now if need be."""
    chunk = chunk_at(terrain, x, z)
    if not (chunk.planned and chunk.x == x >> 4 and chunk.z == z >> 4):
        chunk.planned, chunk.x, chunk.z = True, x >> 4, z >> 4
        chunk.top, chunk.tree_count = SEA_LEVEL, 0
        _plan_ground(terrain, chunk)
        _plan_trees(terrain, draft, chunk)
        _include_edits(terrain, chunk)
    return chunk


@kernel
def _plan_ground(terrain: Terrain, chunk: Chunk) -> None:
    seed, land = terrain.seed, terrain.land
    for north in range(0, CHUNK, _LATTICE):
        z = chunk.z * CHUNK + north
        near_east = climate_at(seed, land, chunk.x * CHUNK, z)
        far_east = climate_at(seed, land, chunk.x * CHUNK, z + _LATTICE)
        for west in range(0, CHUNK, _LATTICE):
            east = chunk.x * CHUNK + west + _LATTICE
            near_west, near_east = near_east, climate_at(seed, land, east, z)
            far_west, far_east = far_east, climate_at(seed, land, east, z + _LATTICE)
            for across in range(_LATTICE):
                near = between(near_west, near_east, across / _LATTICE)
                far = between(far_west, far_east, across / _LATTICE)
                for down in range(_LATTICE):
                    climate = between(near, far, down / _LATTICE)
                    chunk.ground[north + down, west + across] = int(climate.elevation)
                    chunk.biomes[north + down, west + across] = biome_of(climate)
                    chunk.top = max(chunk.top, int(climate.elevation) + 1)


@kernel
def _plan_trees(terrain: Terrain, draft: Draft, chunk: Chunk) -> None:
    west, north = chunk.x * CHUNK, chunk.z * CHUNK
    biome = BIOMES[chunk.biomes[CHUNK // 2, CHUNK // 2]]
    luck = uniform(seed_at(terrain.seed, Purpose.TREES, chunk.x, chunk.z), -1)
    tries = biome.tree_tries + (luck < biome.extra_tree)
    if tries:
        gather_hollows(terrain, draft, (west, SEA_LEVEL - 1, north), CHUNK, chunk.top - SEA_LEVEL + 1)
    for attempt in range(tries):
        x, z, tree_seed = _tree_site(terrain.seed, chunk.x, chunk.z, attempt)
        ground = word(chunk.ground[z - north, x - west])
        if not BIOMES[chunk.biomes[z - north, x - west]].grassy or _is_crowded(terrain, chunk, tries, x, z):
            continue
        if is_carved(draft, x - west, ground - SEA_LEVEL + 1, z - north):
            continue
        tree = chunk.trees[chunk.tree_count]
        chunk.tree_count += 1
        tree.x, tree.y, tree.z, tree.species = x, ground + 1, z, _choose_species(biome, uniform(tree_seed, 2))
        species = SPECIES[tree.species]
        tree.trunk = species.shortest_trunk + below(tree_seed, 3, species.trunk_lengths)
        chunk.top = max(chunk.top, tree.y + tree.trunk + 1)


@kernel
def _tree_site(seed: int, chunk_x: int, chunk_z: int, attempt: int) -> tuple[int, int, int]:
    """The x, z and seed of one of a chunk's tries at a tree."""
    tree_seed = mix(seed_at(seed, Purpose.TREES, chunk_x, chunk_z), attempt)
    x, z = chunk_x * CHUNK + below(tree_seed, 0, CHUNK), chunk_z * CHUNK + below(tree_seed, 1, CHUNK)
    return x, z, tree_seed


@kernel
def _is_crowded(terrain: Terrain, chunk: Chunk, tries: int, x: int, z: int) -> bool:
    """Whether an earlier tree is too close. Chunks west and north are earlier, and taken to be alike."""
    for index in range(chunk.tree_count):
        if max(abs(chunk.trees[index].x - x), abs(chunk.trees[index].z - z)) <= _CROWN_RADIUS:
            return True
    for chunk_x in range((x - _CROWN_RADIUS) >> 4, chunk.x + 1):
        for chunk_z in range((z - _CROWN_RADIUS) >> 4, ((z + _CROWN_RADIUS) >> 4) + 1):
            for attempt in range(tries if chunk_x < chunk.x or chunk_z < chunk.z else 0):
                other_x, other_z, _ = _tree_site(terrain.seed, chunk_x, chunk_z, attempt)
                if max(abs(other_x - x), abs(other_z - z)) <= _CROWN_RADIUS:
                    return True
    return False


@kernel
def _choose_species(biome: BiomeRule, chance: float) -> int:
    for species in range(1, len(SPECIES)):
        chance -= biome.species[species]
        if chance < 0.0:
            return species
    return 0


@kernel
def _include_edits(terrain: Terrain, chunk: Chunk) -> None:
    index = latest_edit(terrain, chunk.x * CHUNK, chunk.z * CHUNK)
    while index != NO_EDIT:
        edit = terrain.edits[index]
        if edit.ever_filled and edit.x >> 4 == chunk.x and edit.z >> 4 == chunk.z:
            chunk.top = max(chunk.top, word(edit.y) + 1)
        index = word(edit.earlier)
