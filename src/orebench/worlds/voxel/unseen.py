"""Steps a world without drawing its view, for measuring players that never look."""

from typing import Any

from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.voxel.controls import Controls, read_intent
from orebench.worlds.voxel.episode import is_over, out_of_time, tick


@kernel
def play_unseen(
    worlds: NDArray[Any], rule_sets: NDArray[Any], drafts: NDArray[Any], controls: Controls
) -> tuple[float, bool]:
    """Step the first world by each row in turn. Returns the reward, and whether the episode has ended."""
    world, rules, earned = worlds[0], rule_sets[0], 0.0
    for row in range(len(controls)):
        read_intent(controls[row], rules.wiring, world.intent)
        earned += tick(world, rules, drafts[0])
        if is_over(world, rules) or out_of_time(world, rules):
            return earned, True
    return earned, False
