"""What one call reports of a batch: the arrays that the kernels fill, and their Gymnasium form."""

from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.voxel.episode import is_over, out_of_time
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.spaces import HAND_TYPES
from orebench.worlds.voxel.state import Rules, World
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.tables.tasks import Task
from orebench.worlds.voxel.view.picture import SIZE

_HAND_TYPE = np.array(
    [HAND_TYPES.index(n if (n := item.name.lower()) in HAND_TYPES else "other") for item in Item]
)


class Whole(IntEnum):
    DAMAGE = 0
    MAX_DAMAGE = auto()
    HAND_TYPE = auto()
    FOOD = auto()
    AIR = auto()


class Real(IntEnum):
    REWARD = 0
    HEALTH = auto()
    NEEDLE = auto()


class Flag(IntEnum):
    TERMINATED = 0
    TRUNCATED = auto()
    FIRST_MILESTONE = auto()


class Outcome(NamedTuple):
    """Fresh arrays. Making and passing each costs a single world a noticeable share of its step."""

    pov: NDArray[np.uint8]  # [row, y, x, channel]
    inventory: NDArray[np.int32]  # [item, row]
    wholes: NDArray[np.int64]  # [`Whole`, row]
    reals: NDArray[np.float64]  # [`Real`, row]
    flags: NDArray[np.bool]  # [`Flag`, row]


@kernel
def report(world: World, rules: Rules, reward: float, outcome: Outcome, row: int) -> None:
    player, inventory, wholes, reals = world.player, world.player.inventory, outcome.wholes, outcome.reals
    for index in range(len(outcome.inventory)):
        outcome.inventory[index, row] = inventory.held[rules.observed[index]]
    item = inventory.items[HAND]
    wholes[Whole.DAMAGE.value, row], wholes[Whole.HAND_TYPE.value, row] = (
        inventory.damage[HAND],
        _HAND_TYPE[item],
    )
    wholes[Whole.MAX_DAMAGE.value, row] = ITEMS[item].max_damage or -1
    wholes[Whole.FOOD.value, row], wholes[Whole.AIR.value, row] = (
        player.stomach.food,
        max(player.vitals.air, 0),
    )
    reals[Real.REWARD.value, row], reals[Real.HEALTH.value, row] = reward, player.vitals.health
    reals[Real.NEEDLE.value, row] = world.compass.needle
    outcome.flags[Flag.TERMINATED.value, row] = is_over(world, rules)
    outcome.flags[Flag.TRUNCATED.value, row] = out_of_time(world, rules)
    for milestone in range(len(outcome.flags) - Flag.FIRST_MILESTONE):
        outcome.flags[Flag.FIRST_MILESTONE + milestone, row] = (
            inventory.most_held[rules.milestones[milestone]] > 0
        )


class Reporter:
    def __init__(self, task: Task, count: int) -> None:
        self._interface = task.interface
        self._items = [item.name.lower() for item in task.interface.inventory]
        heights = len(self._items), len(Whole), len(Real), Flag.FIRST_MILESTONE + len(task.objective.rewards)
        self._shapes = [(count, SIZE, SIZE, 3), *((height, count) for height in heights)]

    def blank(self) -> Outcome:
        pov, inventory, wholes, reals, flags = self._shapes
        return Outcome(
            np.empty(pov, np.uint8),
            np.empty(inventory, np.int32),
            np.empty(wholes, np.int64),
            np.empty(reals),
            np.empty(flags, np.bool),
        )

    def observation(self, outcome: Outcome, rows: int | slice) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self._interface.compass:
            fields["compass"] = {"angle": outcome.reals[Real.NEEDLE, rows, ...].astype(np.float32)}
        if self._interface.hand:
            wholes = outcome.wholes[:, rows]
            wear = {"damage": wholes[Whole.DAMAGE, ...], "maxDamage": wholes[Whole.MAX_DAMAGE, ...]}
            fields["equipped_items"] = {"mainhand": {**wear, "type": wholes[Whole.HAND_TYPE]}}
        if self._items:
            inventory = outcome.inventory[:, rows]
            fields["inventory"] = {name: inventory[index, ...] for index, name in enumerate(self._items)}
        fields["pov"] = outcome.pov[rows]
        return fields

    @staticmethod
    def info(outcome: Outcome, rows: int | slice) -> dict[str, Any]:
        return {
            "milestones": outcome.flags[Flag.FIRST_MILESTONE :, rows].T,
            "health": outcome.reals[Real.HEALTH, rows],
            "food": outcome.wholes[Whole.FOOD, rows],
            "air": outcome.wholes[Whole.AIR, rows],
        }
