"""A batch of worlds, which both forms of the environment drive."""

import os
import secrets
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.worlds.checks import check_counts
from orebench.worlds.crew import Claims, claim_row, run_together
from orebench.worlds.voxel import saving
from orebench.worlds.voxel.controls import CONTROL_COUNT, Controls, read_intent
from orebench.worlds.voxel.episode import out_of_time, prepare_reach, start_episode, tick
from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.outcome import Outcome, Reporter, report
from orebench.worlds.voxel.rules import make_rules
from orebench.worlds.voxel.state import World
from orebench.worlds.voxel.terrain.sections import rebuild
from orebench.worlds.voxel.view.picture import SIZE, discard
from orebench.worlds.voxel.view.rendering import Scratch, observe, render_panels

_ROWS_PER_THREAD = 4  # with fewer, waking a thread costs more than it saves


class Order(IntEnum):
    STEP = 0
    RESET = auto()
    OBSERVE = auto()
    REBUILD = auto()  # from a state that was just loaded
    REST = auto()  # nobody is looking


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
        elif orders[row] == Order.REBUILD:
            rebuild(world.terrain, scratch.draft)
            prepare_reach(world.player, world.terrain, scratch.draft)
            discard(world.picture)
        elif orders[row] == Order.STEP and not out_of_time(world, rules) and world.player.vitals.health > 0.0:
            read_intent(controls[row], rules.wiring, world.intent)
            reward = tick(world, rules, scratch.draft)
        if orders[row] == Order.REST:
            outcome.pov[row] = 0
        else:
            observe(world, rules, scratch, outcome.pov[row])
        report(world, rules, reward, outcome, row)
        row = claim_row(claims)


class Batch:
    def __init__(self, options: Options, count: int, step_limit: int | None, threads: int | None) -> None:
        check_counts(num_envs=count, threads=threads, max_episode_steps=step_limit)
        self._arguments = (options, count, step_limit, threads)
        self.options, self.reporter = options, Reporter(options.task, count)
        self.rules = make_rules(options, step_limit)
        self.worlds = World.zeros(count)
        self.worlds["next_seed"] = np.frombuffer(secrets.token_bytes(8 * count), np.int64)
        self._started = False
        self.resting = np.zeros(count, np.bool)
        self.threads = max(min(threads or os.process_cpu_count() or 1, count // _ROWS_PER_THREAD), 1)
        self._scratches = Scratch.zeros(self.threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, self._arguments, (self.save(), self.resting) if self._started else None

    def __setstate__(self, kept: tuple[list[bytes], NDArray[np.bool]]) -> None:
        states, self.resting[:] = kept
        self.restore(states)

    def require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("Call reset() first.")

    def seed(self, row: int, seed: int) -> None:
        """Choose the world that a row's next reset makes."""
        self.worlds["next_seed"].view(np.uint64)[row] = seed

    def advance(self, orders: NDArray[np.uint8], controls: Controls | None = None) -> Outcome:
        outcome = self.reporter.blank()
        if controls is None:
            controls = np.zeros((len(orders), CONTROL_COUNT))
        arguments = (self.worlds, self.rules, self._scratches, orders, controls, outcome)
        if not self._started:
            with announce_compiling("the voxel world"):
                _advance(0, np.full(1, len(orders)), *arguments)  # no rows are left to claim
            self._started = True
        run_together(self.threads, _advance, *arguments)
        return outcome

    def save(self) -> list[bytes]:
        self.require_reset()
        return [saving.save(self.worlds[row : row + 1], self.options) for row in range(len(self.worlds))]

    def restore(self, states: Sequence[bytes | None]) -> Outcome:
        """Rows without a state carry on. All states are checked before any is used."""
        unpacked = {
            row: saving.unpack(state, self.options) for row, state in enumerate(states) if state is not None
        }
        if len(unpacked) < len(self.worlds):
            self.require_reset()
        orders = np.full(len(self.worlds), Order.OBSERVE, np.uint8)
        for row, content in unpacked.items():
            saving.load(self.worlds[row : row + 1], content)
            orders[row] = Order.REBUILD
        return self.advance(orders)

    def render(self, row: int, size: int) -> NDArray[np.uint8]:
        across = -(-size // SIZE)
        panels = np.empty((across, across, SIZE, SIZE, 3), np.uint8)
        with announce_compiling("the voxel world's large views"):
            render_panels(self.worlds, row, self.rules, self._scratches, size, panels)
        return np.ascontiguousarray(panels.swapaxes(1, 2).reshape(across * SIZE, -1, 3)[:size, :size])
