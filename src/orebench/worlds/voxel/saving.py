"""A world's whole state as bytes. Terrain follows from its seed and edits, so a state is small."""

import hashlib
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.terrain.window import Edit, Terrain

_MAGIC = b"orebench voxel state\n"
_DIGEST = 16  # bytes
_LISTS = {
    "drops": "drop_count",
    "falling": "falling_count",
    "stirred": "stirred_count",
    "creatures": "creature_count",
    "arrows": "arrow_count",
}


def _offset(record: Any, field: str) -> int:
    return int(record.dtype.fields[field][1])


_PLAY = slice(0, _offset(World, "picture"))
_TERRAIN, _EDITS = _offset(World, "terrain"), _offset(World, "terrain") + _offset(Terrain, "edits")


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_DIGEST).digest()


@lru_cache(maxsize=16)
def _stamp(options: Options) -> bytes:
    return _digest(str(World.dtype).encode()) + _digest(repr(options).encode())


def save(world: NDArray[Any], options: Options) -> bytes:
    """`world` is an array of one."""
    memory = world.view(np.uint8)
    for entries, count in _LISTS.items():
        world[entries][0, world[count][0] :] = 0  # left over, perhaps from another episode
    used = _EDITS + int(world["terrain"]["edit_count"][0]) * Edit.dtype.itemsize
    body = zlib.compress(memory[_PLAY].tobytes() + memory[_TERRAIN:used].tobytes(), level=1)
    return _MAGIC + _stamp(options) + _digest(body) + body


def unpack(state: object, options: Options) -> bytes:
    """Check a state in full. The kernels trust every index in it."""
    if not isinstance(state, bytes):
        raise ValueError(f"A state is the bytes that save_state() gave, not {type(state).__name__}.")
    if not state.startswith(_MAGIC):
        raise ValueError("These bytes are not a state that save_state() gave.")
    layout, settings, checksum = (state[len(_MAGIC) + n * _DIGEST :][:_DIGEST] for n in range(3))
    body, stamp = state[len(_MAGIC) + 3 * _DIGEST :], _stamp(options)
    if checksum != _digest(body):
        raise ValueError("The state is damaged or cut short.")
    if not stamp.startswith(layout):
        raise ValueError("The state was saved by another version of this environment.")
    if not stamp.endswith(settings):
        raise ValueError("The state was saved with another task, variant, strengths, break_speed or actions.")
    return zlib.decompress(body)


def load(world: NDArray[Any], unpacked: bytes) -> None:
    """The world must be rebuilt before it is used."""
    memory, content = world.view(np.uint8), np.frombuffer(unpacked, np.uint8)
    memory[_PLAY] = content[_PLAY]
    memory[_TERRAIN : _TERRAIN + len(content) - _PLAY.stop] = content[_PLAY.stop :]
