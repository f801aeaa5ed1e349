"""A batch of worlds, which both forms of the environment drive."""

import os
import secrets
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.worlds.crew import Claims, claim_row, run_together
from orebench.worlds.voxel.controls import Controls, read_intent
from orebench.worlds.voxel.episode import out_of_time, reached_goal, start_episode, tick
from orebench.worlds.voxel.inventory import HAND, Inventory
from orebench.worlds.voxel.items import ITEMS, Item
from orebench.worlds.voxel.picture import PIXELS, SIZE
from orebench.worlds.voxel.rendering import Scratch, observe, render_panels
from orebench.worlds.voxel.spaces import HAND_FIELDS, HAND_TYPES, OBSERVED_ITEMS
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.tasks import Task
from orebench.worlds.voxel.variants import make_rules

_ROWS_PER_THREAD = 4  # with fewer, waking a thread costs more than it saves
_OBSERVED = np.array(list(OBSERVED_ITEMS.values()))
_HAND_TYPE = np.array(
    [HAND_TYPES.index(n if (n := item.name.lower()) in HAND_TYPES else "other") for item in Item]
)


class Order(IntEnum):
    STEP = 0
    RESET = auto()
    OBSERVE = auto()


class Outcome(NamedTuple):
    """Fresh arrays for one call's results."""

    pov: NDArray[np.uint8]  # [row, flat]
    inventory: NDArray[np.int32]  # [item, row]
    hand: NDArray[np.int64]  # [field, row]
    reward: NDArray[np.float64]
    terminated: NDArray[np.bool]
    truncated: NDArray[np.bool]
    milestones: NDArray[np.bool]  # [row, milestone]


@kernel
def _advance(
    thread: int,
    claims: Claims,
    worlds: NDArray[Any],
    rule_sets: NDArray[Any],
    scratches: NDArray[Any],
    orders: NDArray[np.uint8],
    controls: Controls,
    outcome: Outcome,
) -> None:
    rules, scratch = rule_sets[0], scratches[thread]
    row = claim_row(claims)
    while row < len(worlds):
        world, reward = worlds[row], 0.0
        if orders[row] == Order.RESET:
            start_episode(world, rules, scratch.draft)
        elif orders[row] == Order.STEP and not out_of_time(world, rules):
            read_intent(controls[row], rules.wiring, world.intent)
            reward = tick(world, rules, scratch.draft)
        observe(world, rules.atlas, scratch, outcome.pov[row])
        _report_inventory(world.player.inventory, outcome, row)
        for milestone in range(outcome.milestones.shape[1]):
            outcome.milestones[row, milestone] = (
                world.player.inventory.most_held[rules.milestones[milestone]] > 0
            )
        outcome.reward[row] = reward
        outcome.terminated[row], outcome.truncated[row] = (
            reached_goal(world, rules),
            out_of_time(world, rules),
        )
        row = claim_row(claims)


@kernel
def _report_inventory(inventory: Inventory, outcome: Outcome, row: int) -> None:
    for index in range(len(_OBSERVED)):
        outcome.inventory[index, row] = inventory.held[_OBSERVED[index]]
    item = inventory.items[HAND]
    max_damage = ITEMS[item].max_damage
    for field, value in enumerate(
        (inventory.damage[HAND], max_damage if max_damage else -1, _HAND_TYPE[item])
    ):
        outcome.hand[field, row] = value


class Batch:
    def __init__(
        self, task: Task, count: int, variant: int | None, step_limit: int | None, threads: int | None
    ) -> None:
        if threads is None:
            threads = os.process_cpu_count() or 1
        for name, value in (("num_envs", count), ("threads", threads), ("max_episode_steps", step_limit)):
            if value is not None and (not isinstance(value, int | np.integer) or value < 1):
                raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
        self.task = task
        self.rules = make_rules(task, variant, step_limit)
        self.worlds = World.zeros(count)
        self.worlds["next_seed"] = np.frombuffer(secrets.token_bytes(8 * count), np.int64)
        self._started = False
        self._scratches = Scratch.zeros(max(min(threads, count // _ROWS_PER_THREAD), 1))

    def require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("Call reset() first.")

    def seed(self, row: int, seed: int) -> None:
        """Choose the world that a row's next reset makes."""
        self.worlds["next_seed"].view(np.uint64)[row] = seed

    def advance(self, orders: NDArray[np.uint8], controls: Controls) -> Outcome:
        count = len(orders)
        outcome = Outcome(
            np.empty((count, 3 * PIXELS), np.uint8),
            np.empty((len(_OBSERVED), count), np.int32),
            np.empty((len(HAND_FIELDS), count), np.int64),
            np.empty(count),
            np.empty(count, np.bool),
            np.empty(count, np.bool),
            np.empty((count, len(self.task.rewards)), np.bool),
        )
        arguments = (self.worlds, self.rules, self._scratches, orders, controls, outcome)
        if self._started:
            run_together(len(self._scratches), _advance, *arguments)
        else:
            with announce_compiling("the voxel world"):
                run_together(1, _advance, *arguments)
            self._started = True
        return outcome

    def observation(self, outcome: Outcome, rows: int | slice) -> dict[str, Any]:
        pov = outcome.pov.reshape(-1, SIZE, SIZE, 3)[rows]
        if not self.task.crafting:
            return {"pov": pov}
        inventory = outcome.inventory[:, rows]
        hand = {"damage": outcome.hand[0, rows, ...], "maxDamage": outcome.hand[1, rows, ...]}
        return {
            "equipped_items": {"mainhand": {**hand, "type": outcome.hand[2, rows]}},
            "inventory": {name: inventory[index, ...] for index, name in enumerate(OBSERVED_ITEMS)},
            "pov": pov,
        }

    def render(self, row: int, size: int) -> NDArray[np.uint8]:
        across = -(-size // SIZE)
        panels = np.empty((across, across, 3 * PIXELS), np.uint8)
        render_panels(self.worlds, row, self.rules, self._scratches, size, panels)
        rows = panels.reshape(across, across, SIZE, SIZE, 3).swapaxes(1, 2)
        return np.ascontiguousarray(rows.reshape(across * SIZE, across * SIZE, 3)[:size, :size])
