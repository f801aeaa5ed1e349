"""A scripted player that goes as far as diamonds.

It knows its own body, inventory and compass, the pixels of the last observation, the block under its
crosshair, and what it remembers of those. `senses` is the only part that is handed the world. It acts
through the action space, and knows the variant's wiring as a player would who has learnt the controls.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.worlds.numerics import uniform
from orebench.worlds.voxel.actions import ActionReader
from orebench.worlds.voxel.batch import Batch
from orebench.worlds.voxel.controls import CONTROL_COUNT, Controls, express_intent
from orebench.worlds.voxel.demonstrator.mind import Mind, wake
from orebench.worlds.voxel.demonstrator.plan import decide, update_wishes
from orebench.worlds.voxel.demonstrator.senses import perceive
from orebench.worlds.voxel.tables.items import Item

_DAWDLING = 0.02  # the chance of a pause at each tick, at no skill


@kernel
def _choose(
    minds: NDArray[Any], worlds: NDArray[Any], rule_sets: NDArray[Any], skill: float, controls: Controls
) -> None:
    rules = rule_sets[0]
    for row in range(len(minds)):
        mind, world = minds[row], worlds[row]
        wake(mind, world.terrain.seed, world.tick, rules.crafting, rules.start_with == Item.COMPASS)
        if uniform(mind.seed, -world.tick) < (1.0 - skill) * _DAWDLING:
            mind.resting += mind.style.reaction
        update_wishes(mind, world.player.inventory)
        decide(mind, world.player, perceive(mind, world))
        express_intent(mind.intent, rules.wiring, controls[row])


class Demonstrator:
    def __init__(self, batch: Batch, actions: ActionReader, skill: float) -> None:
        self._batch, self._actions, self._skill = batch, actions, skill
        self._minds = Mind.zeros(len(batch.worlds))
        with announce_compiling("the demonstrator"):
            _choose(self._minds[:0], batch.worlds, batch.rules, skill, np.zeros((0, CONTROL_COUNT)))

    def __call__(self) -> dict[str, Any]:
        self._batch.require_reset()
        controls = np.zeros((len(self._minds), CONTROL_COUNT))
        _choose(self._minds, self._batch.worlds, self._batch.rules, self._skill, controls)
        return self._actions.write(controls)
