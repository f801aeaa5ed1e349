"""Enduro's demonstrator: hold the throttle, and steer for the emptiest part of the road.

It reads the newest frame alone and remembers nothing, so a network can learn it from frames. A place on the
road is a share of its width, from 0 at the left edge to 1 at the right.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel

type Frame = NDArray[np.uint8]


class Joystick(IntEnum):
    """ale-py's actions. The first five are the paper's, in which up does nothing."""

    NOOP = 0
    FIRE = 1
    RIGHT = 2
    LEFT = 3
    DOWN = 4
    DOWN_RIGHT = 5
    DOWN_LEFT = 6
    RIGHT_FIRE = 7
    LEFT_FIRE = 8


# Rows and columns of a frame. The road is about as wide as its row is far below the horizon.
_HORIZON, _FARTHEST_HEEDED, _HIGHEST_OWN, _ABREAST, _BOTTOM = 25, 42, 66, 72, 76
_FIRST_COLUMN, _LAST_COLUMN = 4, 79
_EDGE_WIDTH, _OWN_REACH = 3, 6
_OWN_GREY = 192

_PLACES = 33
_CLEARANCE = 0.15
_SHOULDER = 0.2
_CLOSE_ENOUGH = 0.07  # Any stricter, and the car weaves.
_COST_OF_DISTANCE, _COST_OF_LEAVING_THE_MIDDLE, _COST_OF_CROSSING = 0.1, 0.2, 0.1


@kernel
def _ground(frame: Frame) -> int:
    """Its grey changes with the weather. The road never covers two of these three corners."""
    corner = frame[_BOTTOM, _FIRST_COLUMN]
    return int(corner if corner == frame[_BOTTOM, _LAST_COLUMN] else frame[_HORIZON + 2, _LAST_COLUMN])


@kernel
def _edges(pixels: NDArray[np.uint8], row: int, ground: int) -> tuple[int, int]:
    """The road's first and last column, or no columns where fog or snow hides an edge."""
    left, right = _FIRST_COLUMN, _LAST_COLUMN
    while left < right and pixels[left] == ground:
        left += 1
    while left < right and pixels[right] == ground:
        right -= 1
    return (left, right) if right - left > 0.75 * (row - _HORIZON) else (0, 0)


@kernel
def _own_car(frame: Frame, ground: int) -> tuple[int, float, float]:
    """Its top row, middle column and place. The row is 0 if it cannot be made out."""
    top, count, columns, places = 0, 0, 0.0, 0.0
    for row in range(_BOTTOM, _HIGHEST_OWN - 1, -1):
        left, right = _edges(frame[row], row, ground)
        for column in range(left + _EDGE_WIDTH - 1, right - _EDGE_WIDTH + 1):
            if frame[row, column] == _OWN_GREY and frame[row, column + 1] == _OWN_GREY:
                top, count = row, count + 1
                columns += column + 0.5
                places += (column + 0.5 - left) / (right - left)
    return top, columns / max(count, 1), places / max(count, 1)


@kernel
def _find_threats(
    frame: Frame, ground: int, own_top: int, own_column: float, threats: NDArray[np.float64]
) -> None:
    """For each place, how near the nearest car in its way is: from 0 for none to 1 for abreast."""
    threats.fill(0.0)
    for row in range(_FARTHEST_HEEDED, min(own_top + 3, _BOTTOM) + 1):
        left, right = _edges(frame[row], row, ground)
        for column in range(left + _EDGE_WIDTH, right - _EDGE_WIDTH + 1):
            is_own = row >= own_top - 2 and abs(column - own_column) < _OWN_REACH
            if frame[row, column] != ground and not is_own:
                for place in range(_PLACES):
                    if abs(place / (_PLACES - 1) - (column - left) / (right - left)) < _CLEARANCE:
                        threats[place] = (row - _FARTHEST_HEEDED + 1) / (_ABREAST - _FARTHEST_HEEDED)


@kernel
def _best_place(threats: NDArray[np.float64], own_place: float) -> float:
    here, best, least_cost = int(own_place * (_PLACES - 1) + 0.5), own_place, np.inf
    for index in range(_PLACES):
        place = index / (_PLACES - 1)
        cost = threats[index] + _COST_OF_DISTANCE * abs(place - own_place)
        cost += _COST_OF_LEAVING_THE_MIDDLE * abs(place - 0.5)
        for crossed in range(min(index, here), max(index, here) + 1):
            cost += _COST_OF_CROSSING * threats[crossed] ** 3
        if cost < least_cost and _SHOULDER <= place <= 1 - _SHOULDER:
            best, least_cost = place, cost
    return best


@kernel
def _find_turns(stacks: NDArray[np.uint8], threats: NDArray[np.float64], turns: NDArray[np.intp]) -> None:
    for race in range(len(stacks)):
        frame = stacks[race, -1]
        ground = _ground(frame)
        top, column, place = _own_car(frame, ground)
        if top:
            _find_threats(frame, ground, top, column, threats)
            offset = _best_place(threats, place) - place
            turns[race] = int(offset >= _CLOSE_ENOUGH) - int(offset <= -_CLOSE_ENOUGH)


def drive(stacks: NDArray[np.uint8], action_count: int) -> NDArray[np.int64]:
    """An action for each stack of plain frames. With five actions, steering lets go of the throttle."""
    turns = np.zeros(len(stacks), np.intp)
    _find_turns(stacks, np.empty(_PLACES), turns)
    if action_count == len(Joystick):
        return np.array([Joystick.LEFT_FIRE, Joystick.FIRE, Joystick.RIGHT_FIRE])[turns + 1]
    return np.array([Joystick.LEFT, Joystick.FIRE, Joystick.RIGHT])[turns + 1]
