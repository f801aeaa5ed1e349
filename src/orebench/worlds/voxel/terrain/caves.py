"""Traces caves and ravines, in the game's numbers, as wandering strings of hollows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import below, mix, rough_sine, uniform
from orebench.worlds.records import Record
from orebench.worlds.voxel.seeds import Purpose, seed_at
from orebench.worlds.voxel.tables.biomes import Land
from orebench.worlds.voxel.terrain.draft import MAX_NEARBY_HOLLOWS, Draft
from orebench.worlds.voxel.terrain.window import CAVE_SLOTS, CHUNK, MAX_HOLLOWS, Caves, Cell, Terrain, X, Y, Z

_LONGEST, _LENGTHS = 112, 28
_REACH = _LONGEST + CHUNK  # from the chunk in which a cave starts
_STRIDE = 2  # blocks between hollows
_LEAST_RADIUS = 1.6


class Course(Record):
    """How a kind of passage bends. Its turning is a random walk, of which a share is kept at each block."""

    tallness: float
    pitch_kept: float
    yaw_rate_kept: float
    pitch_rate_kept: float
    bendiness: float  # degrees


_TUNNEL, _STEEP_TUNNEL, _RAVINE = range(3)
_WINDING = {"tallness": 1, "yaw_rate_kept": 0.75, "pitch_rate_kept": 0.9, "bendiness": 11.5}
_COURSES: Sequence[Course] = Course.rows([
    {**_WINDING, "pitch_kept": 0.7},
    {**_WINDING, "pitch_kept": 0.92},
    {"tallness": 3, "yaw_rate_kept": 0.5, "pitch_rate_kept": 0.8, "bendiness": 5.7, "pitch_kept": 0.7},
])  # fmt: skip


class Head(NamedTuple):
    """The end of a passage that is being dug."""

    x: float
    y: float
    z: float
    yaw: float
    pitch: float


@kernel
def gather_hollows(terrain: Terrain, draft: Draft, corner: Cell, side: int, height: int) -> None:
    """List in the draft, relative to a box's corner, every hollow that reaches into the box."""
    draft.hollow_count = 0
    if terrain.land == Land.ALL_FOREST:
        return
    for chunk_x in range(corner[X] - _REACH >> 4, (corner[X] + side + _REACH >> 4) + 1):
        for chunk_z in range(corner[Z] - _REACH >> 4, (corner[Z] + side + _REACH >> 4) + 1):
            caves = terrain.caves[chunk_x % CAVE_SLOTS][chunk_z % CAVE_SLOTS]
            if not (caves.traced and caves.x == chunk_x and caves.z == chunk_z):
                _trace(terrain, caves, chunk_x, chunk_z)
            low = (corner[X] - chunk_x * CHUNK, corner[Y], corner[Z] - chunk_z * CHUNK)
            if caves.count and _overlaps(caves, low, (low[X] + side, low[Y] + height, low[Z] + side)):
                if caves.first < terrain.hollows_traced - MAX_HOLLOWS:
                    _trace(terrain, caves, chunk_x, chunk_z)
                _gather_from(terrain, draft, caves, low, side / 2, height / 2)


@kernel
def _overlaps(caves: Caves, low: Cell, high: Cell) -> bool:
    for axis in range(3):
        if caves.bounds[0, axis] > high[axis] or caves.bounds[1, axis] < low[axis]:
            return False
    return True


@kernel
def _gather_from(terrain: Terrain, draft: Draft, caves: Caves, low: Cell, across: float, up: float) -> None:
    for index in range(caves.first, caves.first + caves.count):
        hollow = terrain.hollows[index % MAX_HOLLOWS]
        x, y, z = hollow.x - low[X], hollow.y - low[Y], hollow.z - low[Z]
        near = max(abs(x - across), abs(z - across)) < across + hollow.radius
        if near and abs(y - up) < up + hollow.half_height and draft.hollow_count < MAX_NEARBY_HOLLOWS:
            copy = draft.hollows[draft.hollow_count]
            copy.x, copy.y, copy.z, copy.radius, copy.half_height = x, y, z, hollow.radius, hollow.half_height
            draft.hollow_count += 1


@kernel
def _trace(terrain: Terrain, caves: Caves, chunk_x: int, chunk_z: int) -> None:
    caves.traced, caves.x, caves.z, caves.first, caves.count = (
        True,
        chunk_x,
        chunk_z,
        terrain.hollows_traced,
        0,
    )
    for axis in range(3):
        caves.bounds[0, axis], caves.bounds[1, axis] = math.inf, -math.inf
    seed = seed_at(terrain.seed, Purpose.CAVES, chunk_x, chunk_z)
    if below(seed, 0, 7) == 0:
        for cave in range(below(seed, 1, below(seed, 2, below(seed, 3, 15) + 1) + 1)):
            _trace_cave(terrain, caves, mix(seed, -1 - cave))
    if below(seed, 4, 50) == 0:
        ravine = mix(seed, 5)
        head = _set_out(ravine, ravine, 20 + below(seed, 6, below(seed, 7, 40) + 8))
        length = _LONGEST - below(seed, 8, _LENGTHS)
        _dig(terrain, caves, ravine, _RAVINE, head, 2.0 * _girth(ravine), range(length), length)


@kernel
def _trace_cave(terrain: Terrain, caves: Caves, cave: int) -> None:
    """One tunnel, or a room with several. A wide tunnel forks into two narrow ones."""
    depth, has_room = below(cave, 10, below(cave, 11, 120) + 8), below(cave, 12, 4) == 0
    if has_room:
        radius = 2.5 + 6.0 * uniform(cave, 13)
        _add_hollow(terrain, caves, _set_out(cave, cave, depth), radius, radius / 2)
    for tunnel in range(1 + has_room * below(cave, 14, 4)):
        seed = mix(cave, 20 + tunnel)
        course = _STEEP_TUNNEL if below(seed, 10, 6) == 0 else _TUNNEL
        girth = _girth(seed) * (
            1.0 + 3.0 * uniform(seed, 11) * uniform(seed, 12) * (below(seed, 13, 10) == 0)
        )
        length = _LONGEST - below(seed, 14, _LENGTHS)
        fork = length // 4 + below(seed, 15, length // 2) if girth > 1.0 else length
        x, y, z, yaw, pitch = _dig(
            terrain, caves, seed, course, _set_out(cave, seed, depth), girth, range(fork), length
        )
        for side in (-1, 1):
            branch, head = mix(seed, 17 + side), Head(x, y, z, yaw + 90.0 * side, pitch / 3)
            _dig(
                terrain,
                caves,
                branch,
                _TUNNEL,
                head,
                0.5 + uniform(branch, 0) / 2,
                range(fork, length),
                length,
            )


@kernel
def _set_out(place: int, direction: int, y: int) -> Head:
    x, z = float(below(place, 0, CHUNK)), float(below(place, 1, CHUNK))
    return Head(x, float(y), z, 360.0 * uniform(direction, 2), 14.0 * (uniform(direction, 3) - 0.5))


@kernel
def _girth(seed: int) -> float:
    return 2.0 * uniform(seed, 4) + uniform(seed, 5)


@kernel
def _jolt(seed: int, draw: int) -> float:
    """From -1 to 1, and mostly small."""
    bits = mix(seed, draw)
    return ((bits & 0xFFFF) - (bits >> 16 & 0xFFFF)) * (bits >> 32 & 0xFFFF) / 2**32


@kernel
def _dig(
    terrain: Terrain, caves: Caves, seed: int, kind: int, head: Head, girth: float, steps: range, length: int
) -> Head:
    """Dig part of a passage that is widest halfway along its whole length."""
    course, (x, y, z, yaw, pitch) = _COURSES[kind], head
    yaw_rate = pitch_rate = 0.0
    for step in steps:
        yaw, pitch = yaw + yaw_rate, pitch * course.pitch_kept + pitch_rate
        yaw_rate = yaw_rate * course.yaw_rate_kept + 2.0 * course.bendiness * _jolt(seed, 100 + step)
        pitch_rate = pitch_rate * course.pitch_rate_kept + course.bendiness * _jolt(seed, 300 + step)
        if step % _STRIDE == 0:
            run = _STRIDE * rough_sine(pitch + 90.0)
            x, y, z = (
                x + run * rough_sine(yaw + 90.0),
                y + _STRIDE * rough_sine(pitch),
                z + run * rough_sine(yaw),
            )
            radius = _LEAST_RADIUS + girth * rough_sine(180.0 * step / length)
            _add_hollow(terrain, caves, Head(x, y, z, yaw, pitch), radius, radius * course.tallness)
    return Head(x, y, z, yaw, pitch)


@kernel
def _add_hollow(terrain: Terrain, caves: Caves, head: Head, radius: float, half_height: float) -> None:
    hollow = terrain.hollows[terrain.hollows_traced % MAX_HOLLOWS]
    terrain.hollows_traced += 1
    caves.count += 1
    # On a grid this coarse, single precision is exact from any corner, so all sections carve the same cave.
    hollow.x, hollow.y, hollow.z = _snapped(head.x), _snapped(head.y), _snapped(head.z)
    hollow.radius, hollow.half_height = float32(radius), float32(half_height)
    _widen(caves, X, head.x, radius)
    _widen(caves, Y, head.y, half_height)
    _widen(caves, Z, head.z, radius)


@kernel
def _widen(caves: Caves, axis: int, middle: float, reach: float) -> None:
    caves.bounds[0, axis] = min(caves.bounds[0, axis], float32(middle - reach - 1.0))
    caves.bounds[1, axis] = max(caves.bounds[1, axis], float32(middle + reach + 1.0))


@kernel
def _snapped(position: float) -> float32:
    return float32(np.floor(position * 64) / 64)
