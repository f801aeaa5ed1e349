"""MineRL 0.4.4's observation and action spaces, with "none" first in every enumeration."""

from collections.abc import Iterable

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete

from orebench.worlds.voxel.controls import CHOICES, MAX_TURN, TOOLS, Key
from orebench.worlds.voxel.inventory import SLOTS, STACK
from orebench.worlds.voxel.items import Item
from orebench.worlds.voxel.picture import SIZE
from orebench.worlds.voxel.tasks import Task

_UNOBSERVED = {Item.AIR, Item.APPLE, Item.DIAMOND, Item.FLINT, Item.GOLD_ORE, Item.GRAVEL, Item.LAPIS}
_UNOBSERVED |= {Item.REDSTONE, Item.SAPLING}
OBSERVED_ITEMS = {item.name.lower(): item for item in Item if item not in _UNOBSERVED}
HAND_FIELDS = ("damage", "maxDamage", "type")
HAND_TYPES = ("none", *sorted(["air", "other", *(tool.name.lower() for tool in TOOLS)]))


class Enumeration(Discrete[np.int64]):
    """A `Discrete` whose values have names, which `step` accepts in place of numbers."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        super().__init__(len(self.names))


def observation_space(task: Task) -> Dict:
    pov = Box(0, 255, (SIZE, SIZE, 3), np.uint8)
    if not task.crafting:
        return Dict({"pov": pov})
    wear = {field: Box(-1, 1562, (), np.int64) for field in HAND_FIELDS[:2]}
    hand = Dict({**wear, "type": Enumeration(HAND_TYPES)})
    inventory = Dict({name: Box(0, SLOTS * STACK, (), np.int32) for name in OBSERVED_ITEMS})
    return Dict({"equipped_items": Dict({"mainhand": hand}), "inventory": inventory, "pov": pov})


def action_space(task: Task) -> Dict:
    keys = {key.name.lower(): Discrete(2) for key in Key}
    commands = {
        command: Enumeration(["none", *(item.name.lower() for item in items)])
        for command, items in CHOICES.items()
        if task.crafting
    }
    return Dict(sorted({**keys, "camera": Box(-MAX_TURN, MAX_TURN, (2,), np.float32), **commands}.items()))


def family_spaces() -> tuple[Dict, Dict]:
    """Every field of any of MineRL's tasks, so that one obfuscated vector means the same in all."""
    fullest = Task({}, Item.AIR, crafting=True)
    compass = Dict({"angle": Box(-180.0, 180.0, (), np.float32)})
    return Dict({"compass": compass, **observation_space(fullest).spaces}), action_space(fullest)
