"""MineRL 0.4.4's observation and action spaces, with "none" first in every enumeration."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Space

from orebench.worlds.voxel.controls import MAX_TURN, TOOLS, Key
from orebench.worlds.voxel.physics.inventory import SLOTS, STACK
from orebench.worlds.voxel.tables.tasks import Interface
from orebench.worlds.voxel.view.picture import SIZE

HAND_TYPES = ("none", *sorted(["air", "other", *(tool.name.lower() for tool in TOOLS)]))


class Enumeration(Discrete[np.int64]):
    """A `Discrete` whose values have names, which `step` accepts in place of numbers."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        super().__init__(len(self.names))


def observation_space(interface: Interface) -> Dict:
    fields: dict[str, Space[Any]] = {}
    if interface.compass:
        fields["compass"] = Dict({"angle": Box(-180.0, 180.0, (), np.float32)})
    if interface.hand:
        wear = {field: Box(-1, 1562, (), np.int64) for field in ("damage", "maxDamage")}
        fields["equipped_items"] = Dict({"mainhand": Dict({**wear, "type": Enumeration(HAND_TYPES)})})
    if interface.inventory:
        counts = {item.name.lower(): Box(0, SLOTS * STACK, (), np.int32) for item in interface.inventory}
        fields["inventory"] = Dict(dict(counts))
    return Dict({**fields, "pov": Box(0, 255, (SIZE, SIZE, 3), np.uint8)})


def action_space(interface: Interface) -> Dict:
    keys = {key.name.lower(): Discrete(2) for key in Key}
    commands = {
        command: Enumeration(["none", *(item.name.lower() for item in items)])
        for command, items in interface.commands.items()
    }
    return Dict(sorted({**keys, "camera": Box(-MAX_TURN, MAX_TURN, (2,), np.float32), **commands}.items()))
