"""The frames of a trajectory's recording.mp4 that belong to its steps."""

import io
import itertools
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from orebench.demos.copying import PART
from orebench.demos.format import DatasetError

SIDE = 64


def aligned_frames(place: Path, content: bytes, count: int, stated: object) -> Iterator[NDArray[np.uint8]]:
    """The last `count` frames in RGB, in batches. `stated` is the metadata's count of all, if it has one."""
    try:
        total = stated if type(stated) is int else sum(1 for _ in _decode(content))
        if total < count:
            raise DatasetError(place, f"it has {total:,} frames, too few for {count - 1:,} steps")
        for part in itertools.batched(_ending(place, content, total, count), PART, strict=False):
            yield np.stack(part)
    except (av.FFmpegError, EOFError, IndexError) as error:
        raise DatasetError(place, f"it is not a whole MP4 video: {error}") from None


def _ending(place: Path, content: bytes, total: int, count: int) -> Iterator[NDArray[np.uint8]]:
    found, picture = 0, np.empty(0, np.uint8)
    for found, frame in enumerate(_decode(content), start=1):
        if (frame.width, frame.height) != (SIDE, SIDE):
            raise DatasetError(place, f"it is {frame.width}x{frame.height}, not {SIDE}x{SIDE}")
        if total - count < found < total:
            picture = np.asarray(frame.to_ndarray(format="rgb24"))
            yield picture
    if found != total:
        raise DatasetError(place, f"it has {found:,} frames, and its metadata.json says {total:,}")
    # The last frame often shows an unrelated scene, so MineRL's loader too repeats the one before.
    yield picture


def _decode(content: bytes) -> Iterator[av.VideoFrame]:
    # Left to guess the format, FFmpeg would also follow a playlist to other files.
    with av.open(io.BytesIO(content), "r", format="mp4") as container:
        stream = container.streams.video[0]
        stream.cctx.thread_count = 1  # Frames this small take longer to hand over than to decode.
        yield from container.decode(stream)
