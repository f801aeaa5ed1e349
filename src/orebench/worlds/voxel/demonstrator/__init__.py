"""A scripted player that goes as far as diamonds.

It knows its own body, inventory and compass, the pixels of the last observation, the block under its
crosshair, and what it remembers of those. `senses` is the only part that is handed the world. It acts
through the action space, and knows the variant's wiring as a player would who has learnt the controls.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.worlds.crew import Claims, claim_row, run_together
from orebench.worlds.voxel.actions import ActionReader
from orebench.worlds.voxel.batch import Batch
from orebench.worlds.voxel.controls import CONTROL_COUNT, Controls, express_intent
from orebench.worlds.voxel.demonstrator.mind import Mind, wake
from orebench.worlds.voxel.demonstrator.plan import decide
from orebench.worlds.voxel.demonstrator.senses import perceive
from orebench.worlds.voxel.tables.items import Item

_ROWS_PER_THREAD = 16  # with fewer, waking a thread costs more than it saves


@kernel
def _choose(
    _thread: int,
    claims: Claims,
    minds: NDArray[Any],
    worlds: NDArray[Any],
    rule_sets: NDArray[Any],
    resting: NDArray[np.bool],
    skill: float,
    controls: Controls,
) -> None:
    rules, row = rule_sets[0], claim_row(claims)
    navigates = rules.start_with == Item.COMPASS
    while row < len(minds):
        mind, world = minds[row], worlds[row]
        if not resting[row]:
            wake(mind, world.terrain.seed, world.tick, skill, rules.crafting, navigates)
            perceive(mind, world)
            decide(mind, world.player)
            express_intent(mind.intent, rules.wiring, controls[row])
        row = claim_row(claims)


class Demonstrator:
    def __init__(self, batch: Batch, actions: ActionReader, skill: float) -> None:
        self._batch, self._actions, self._skill = batch, actions, skill
        self._minds = Mind.zeros(len(batch.worlds))
        self._threads = max(min(batch.threads, len(batch.worlds) // _ROWS_PER_THREAD), 1)
        with announce_compiling("the demonstrator"):
            self._play(self._minds[:0])

    def __call__(self) -> dict[str, Any]:
        self._batch.require_reset()
        return self._actions.write(self._play(self._minds))

    def _play(self, minds: NDArray[Any]) -> Controls:
        batch, controls = self._batch, np.zeros((len(minds), CONTROL_COUNT))
        run_together(
            self._threads, _choose, minds, batch.worlds, batch.rules, batch.resting, self._skill, controls
        )
        return controls
