"""Draws a small textured box, turned about the upright, over a picture."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word
from orebench.worlds.records import Record
from orebench.worlds.voxel.physics.crosshair import enter_box
from orebench.worlds.voxel.terrain.window import Point, X, Y, Z
from orebench.worlds.voxel.view.atlas import (
    BOTTOM,
    FACE_TEXELS,
    FACES,
    TEXELS,
    Atlas,
    face_light,
    face_seen,
    texel_at,
    texel_index,
)
from orebench.worlds.voxel.view.camera import Camera, Vector, ray_through
from orebench.worlds.voxel.view.colours import lit_by, packed, unpacked
from orebench.worlds.voxel.view.picture import PIXELS, SIZE

_NEAREST = 0.01


class Canvas(Record):
    colour: Annotated[NDArray[np.uint32], PIXELS]
    depth: Annotated[NDArray[float32], PIXELS]


class Box(NamedTuple):
    middle: Point  # from the eye
    half: Point  # of its size, along its own axes
    sine: float  # of its yaw
    cosine: float


@kernel
def from_eye(camera: Camera, point: Point) -> Point:
    cell, (x, y, z) = camera.cell, camera.inside
    return (
        point[X] - cell[X] - np.float64(x),
        point[Y] - cell[Y] - np.float64(y),
        point[Z] - cell[Z] - np.float64(z),
    )


@kernel
def _own_axes(box: Box, x: float, y: float, z: float) -> Point:
    return x * box.cosine + z * box.sine, y, z * box.cosine - x * box.sine


@kernel
def _measured_along(box: Box, direction: Vector) -> tuple[float, float]:
    """The least and the most that the box has of a direction."""
    x, y, z = np.float64(direction[X]), np.float64(direction[Y]), np.float64(direction[Z])
    middle, own = box.middle[X] * x + box.middle[Y] * y + box.middle[Z] * z, _own_axes(box, x, y, z)
    reach = abs(own[X]) * box.half[X] + abs(own[Y]) * box.half[Y] + abs(own[Z]) * box.half[Z]
    return middle - reach, middle + reach


@kernel
def _pixels_covered(camera: Camera, box: Box, step: Vector) -> range:
    """The rows or columns, by the step between two of them, in which a box could show."""
    near, far = _measured_along(box, camera.forward)
    if far <= _NEAREST:
        return range(0)
    near, (least, most) = max(near, _NEAREST), _measured_along(box, step)
    least, most = least / (far if least > 0.0 else near), most / (far if most < 0.0 else near)
    first = camera.first[X] * step[X] + camera.first[Y] * step[Y] + camera.first[Z] * step[Z]
    pixel = np.float64(camera.pixel_width) ** 2
    return range(
        max(math.ceil((least - first) / pixel), 0), min(math.floor((most - first) / pixel) + 1, SIZE)
    )


@kernel
def may_show(canvas: Canvas, camera: Camera, box: Box) -> bool:
    near = _measured_along(box, camera.forward)[0]
    columns = _pixels_covered(camera, box, camera.right)
    for row in _pixels_covered(camera, box, camera.down):
        for column in columns:
            if near < canvas.depth[row * SIZE + column]:
                return True
    return False


@kernel
def draw_box(
    canvas: Canvas, camera: Camera, atlas: Atlas, box: Box, look: int, light: int, has_face: bool
) -> bool:
    """Returns whether any of it shows. Each side has a whole texture; a face takes the bottom's."""
    eye, half = _own_axes(box, -box.middle[X], -box.middle[Y], -box.middle[Z]), box.half
    low, shown = (-half[X], -half[Y], -half[Z]), False
    near, columns = _measured_along(box, camera.forward)[0], _pixels_covered(camera, box, camera.right)
    for row in _pixels_covered(camera, box, camera.down):
        for column in columns:
            pixel = row * SIZE + column
            if near >= canvas.depth[pixel]:
                continue
            dx, dy, dz = ray_through(camera, float32(row), float32(column))
            ray = _own_axes(box, np.float64(dx), np.float64(dy), np.float64(dz))
            time, axis = enter_box(eye, ray, low, half)
            if time < canvas.depth[pixel]:
                x = float32(0.5 + (eye[X] + ray[X] * time) / (2 * half[X]))
                y = float32(0.5 + (eye[Y] + ray[Y] * time) / (2 * half[Y]))
                z = float32(0.5 + (eye[Z] + ray[Z] * time) / (2 * half[Z]))
                down, across = texel_at(axis == X, axis == Y, x, y, z)
                face = BOTTOM if has_face and axis == Z and ray[Z] < 0.0 else face_seen(axis == Y, dy)
                blur = float32(time * camera.pixel_width * TEXELS / (2 * half[Y]))
                texel = word(
                    atlas.texels[(look * FACES + face) * FACE_TEXELS + texel_index(down, across, blur)]
                )
                canvas.colour[pixel] = packed(
                    lit_by(unpacked(texel), unpacked(light), face_light(axis == X, axis == Y, dy))
                )
                canvas.depth[pixel], shown = time, True
    return shown
