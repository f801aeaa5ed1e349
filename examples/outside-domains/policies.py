"""Demonstrators for environments that have none. They are batched, and written for the plain environments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

LEFT, RIGHT, FORWARD = range(3)
GOAL = 8


def swing_up(observations: Array, rewards: Array, first: Array) -> Array:
    """Pendulum: pump in the energy that reaches the top, then balance there."""
    height, side, spin = observations.T
    spare_energy = spin**2 / 2 + 15 * (height - 1)
    pumping = -spare_energy * np.where(spin < 0, -1, 1)
    balancing = -10 * side - 2 * spin
    return np.where(height > 0.9, balancing, pumping)[:, None]


def seek_goal(observations: dict[str, Array], rewards: Array, first: Array) -> Array:
    """MiniGrid: the agent stands at column 3 of the last row of its view, and faces the first row."""
    things = observations["image"][..., 0]  # [episode, column, row]
    goal = things == GOAL
    return np.select(
        [goal[:, :, :6].any(axis=(1, 2)), goal[:, :3, 6].any(axis=1)], [FORWARD, LEFT], default=RIGHT
    )


def steer_home(observations: dict[str, Array], rewards: Array, first: Array) -> Array:
    """A point mass, whose target is the origin."""
    return -30 * observations["position"] - 5 * observations["velocity"]
