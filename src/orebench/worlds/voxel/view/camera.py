"""The eye, and the direction of each pixel's ray."""

import math
from typing import NamedTuple

from numpy import float32

from orebench.kernels import kernel
from orebench.worlds.numerics import cosine, multiply_add, narrow, sine
from orebench.worlds.voxel.terrain.window import Cell, Point, X, Y, Z

FIELD_OF_VIEW = 130.0
_OFF_THE_GRID = 1e-4  # an eye exactly on a cell's face would divide zero by zero

type Vector = tuple[float32, float32, float32]  # single precision fits twice the rays in an instruction


class Camera(NamedTuple):
    """A value, not a record, so that loops can hold it in registers. Rays advance one block in unit time."""

    cell: Cell
    inside: Vector  # where in that cell the eye is
    first: Vector  # the ray of the top left pixel
    right: Vector  # what each pixel to the right adds to it
    down: Vector
    forward: Vector
    pixel_width: float32


@kernel
def facing(yaw: float, pitch: float) -> Point:
    """Yaw 0 faces +z and yaw 90 faces -x. Positive pitch looks down."""
    return -sine(yaw) * cosine(pitch), -sine(pitch), cosine(yaw) * cosine(pitch)


@kernel
def _scaled(direction: Point, factor: float) -> Vector:
    return float32(direction[0] * factor), float32(direction[1] * factor), float32(direction[2] * factor)


@kernel
def _inside(position: float) -> float32:
    return float32(min(max(position - math.floor(position), _OFF_THE_GRID), 1.0 - _OFF_THE_GRID))


@kernel
def aim_camera(eye: Point, yaw: float, pitch: float, field_of_view: float, size: int) -> Camera:
    width = 2.0 * sine(field_of_view / 2) / cosine(field_of_view / 2) / size
    forward = _scaled(facing(yaw, pitch), 1.0)
    right, down = _scaled(facing(yaw + 90.0, 0.0), width), _scaled(facing(yaw, pitch + 90.0), width)
    half = float32((size - 1) / 2)
    first = (
        forward[0] - (right[0] + down[0]) * half,
        forward[1] - (right[1] + down[1]) * half,
        forward[2] - (right[2] + down[2]) * half,
    )
    cell = (narrow(math.floor(eye[0])), narrow(math.floor(eye[1])), narrow(math.floor(eye[2])))
    inside = (_inside(eye[0]), _inside(eye[1]), _inside(eye[2]))
    return Camera(cell, inside, first, right, down, forward, float32(width))


@kernel
def ray_through(camera: Camera, row: float32, column: float32) -> Vector:
    first, right, down = camera.first, camera.right, camera.down
    return (
        multiply_add(right[X], column, multiply_add(down[X], row, first[X])),
        multiply_add(down[Y], row, first[Y]),  # the camera never rolls
        multiply_add(right[Z], column, multiply_add(down[Z], row, first[Z])),
    )


@kernel
def squared_length(x: float32, y: float32, z: float32) -> float32:
    return multiply_add(x, x, multiply_add(y, y, z * z))


@kernel
def shifted(camera: Camera, rows: int, columns: int) -> Camera:
    """The camera whose first pixel is this far down and across."""
    cell, inside, _, right, down, forward, pixel_width = camera
    first = ray_through(camera, float32(rows), float32(columns))
    return Camera(cell, inside, first, right, down, forward, pixel_width)
