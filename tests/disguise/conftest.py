import numpy as np
import pytest
from gymnasium import spaces as gs

from orebench.demos.spaces import Enumeration

KEYS = ("attack", "back", "forward", "jump", "left", "right", "sneak", "sprint")


def enumeration(count):
    return Enumeration(["none", *(f"thing{index}" for index in range(1, count))])


@pytest.fixture(scope="session")
def plain_spaces():
    """Spaces shaped like ObtainDiamond's, without the cost of compiling its world."""
    damage = gs.Box(-1, 1562, (), np.int64)
    observations = gs.Dict(
        pov=gs.Box(0, 255, (64, 64, 3), np.uint8),
        compass=gs.Dict(angle=gs.Box(-180, 180, ())),
        inventory=gs.Dict({f"item{index}": gs.Box(0, 2304, (), np.int32) for index in range(18)}),
        equipped_items=gs.Dict(mainhand=gs.Dict(damage=damage, maxDamage=damage, type=enumeration(9))),
    )
    choices = {"craft": 5, "equip": 8, "nearbyCraft": 8, "nearbySmelt": 3, "place": 7}
    actions = gs.Dict(
        {key: gs.Discrete(2) for key in KEYS}
        | {name: enumeration(count) for name, count in choices.items()}
        | {"camera": gs.Box(-180, 180, (2,))}
    )
    return observations, actions
