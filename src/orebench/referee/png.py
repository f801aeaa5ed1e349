"""Still pictures for the reports."""

from typing import Any

import av
import numpy as np
from numpy.typing import NDArray


def encode_png(rgb: NDArray[Any]) -> bytes:
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
    codec = av.CodecContext.create("png", "w")
    assert isinstance(codec, av.VideoCodecContext)
    codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, "rgb24"
    return b"".join(map(bytes, [*codec.encode(frame), *codec.encode()]))
