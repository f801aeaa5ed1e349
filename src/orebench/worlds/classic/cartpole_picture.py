"""A picture of a cart and its pole. Lengths are in the metres of the simulation."""

import numpy as np
from numpy.typing import NDArray

from orebench.variation.palette import Palette
from orebench.worlds.numerics import cosine, sine

_VIEW_WIDTH, _VIEW_TOP, _ASPECT = 5.6, 2.1, 2
_TRACK_END = 2.4
_COLOURS = np.array(
    [(246, 244, 238), (150, 150, 150), (40, 52, 72), (214, 128, 52), (250, 220, 120)], np.uint8
)


def draw_cartpole(
    position: float, angle: float, pole_length: float, size: int, palette: Palette
) -> NDArray[np.uint8]:
    pixel = _VIEW_WIDTH / size
    x = ((np.arange(size) + 0.5) * pixel - _VIEW_WIDTH / 2).astype(np.float32)[None]
    y = (_VIEW_TOP - (np.arange(max(size // _ASPECT, 1)) + 0.5) * pixel).astype(np.float32)[:, None]
    beside, degrees = x - position, float(np.degrees(angle))
    along = beside * sine(degrees) + y * cosine(degrees)
    across = beside * cosine(degrees) - y * sine(degrees)
    # How far each pixel lies outside the track, cart, pole and axle, from back to front.
    distances = (
        np.maximum(abs(x) - _TRACK_END, abs(y + 0.25) - 0.02),
        np.maximum(abs(beside) - 0.25, abs(y + 0.08) - 0.15),
        np.maximum(abs(across) - 0.04, abs(along - pole_length / 2) - pole_length / 2),
        np.sqrt(beside * beside + y * y) - 0.05,
    )
    background, *colours = palette.rgb(_COLOURS)
    picture = np.tile(background, (len(y), size, 1))
    for distance, colour in zip(distances, colours, strict=True):
        # Soft edges let a small picture show a tilt of less than a pixel.
        touched = distance < pixel / 2
        cover = np.minimum(0.5 - distance[touched] / pixel, 1)[:, None]
        picture[touched] = np.rint(picture[touched] * (1 - cover) + colour * cover)
    return picture
