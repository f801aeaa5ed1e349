"""Hiding what `pov` shows from fixed colour tests and pretrained networks, but not from one that learns.

The 12 bytes of each run of four pixels are shuffled, and each then follows a triangle wave with a phase of
its own. Every run is treated alike, so a convolution with a stride of 4 still shares its weights. The wave
has no jumps, so near colours stay near, and its slopes take the even and the odd bytes, so nothing is lost.
Shuffling whole 4x4 blocks hides little more, and makes datasets 40% larger still.
"""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.disguise.pictures import POV_BYTES
from orebench.disguise.scaling import Bytes
from orebench.kernels import kernel

_RUN_BYTES = 12
_MOVE = np.dtype([("source", "u4"), ("target", "u4"), ("values", "u1", 256)])


@kernel
def _move_bytes(moves: NDArray[Any], images: Bytes, results: Bytes) -> None:
    for image in range(len(images)):
        for move in moves:
            sources, targets = images[image, move["source"] :], results[image, move["target"] :]
            for run in range(POV_BYTES // _RUN_BYTES):
                targets[run * _RUN_BYTES] = move["values"][sources[run * _RUN_BYTES]]


class Scrambler:
    """For images shaped like `pov`, with any leading axes."""

    def __init__(self, key: int) -> None:
        stream = hashlib.shake_256(f"orebench pixels 1 {key:x}".encode())
        order, phases = np.frombuffer(stream.digest(2 * 8 * _RUN_BYTES), "<u8").reshape(2, -1)
        places, shuffled = range(_RUN_BYTES), np.argsort(order, kind="stable")
        doubled = 2 * ((np.arange(256) + (phases[:, None] % 256).astype(int)) % 256)
        waves = np.minimum(doubled, 511 - doubled)
        self._forwards = np.array(list(zip(places, shuffled, waves, strict=True)), _MOVE)
        self._backwards = np.array(list(zip(shuffled, places, np.argsort(waves), strict=True)), _MOVE)

    def hide(self, pov: Bytes) -> Bytes:
        return _moved(self._forwards, pov)

    def reveal(self, pov: Bytes) -> Bytes:
        return _moved(self._backwards, pov)


def _moved(moves: NDArray[Any], pov: Bytes) -> Bytes:
    images = np.ascontiguousarray(pov).reshape(-1, POV_BYTES)
    results = np.empty_like(images)
    _move_bytes(moves, images, results)
    return results.reshape(pov.shape)
