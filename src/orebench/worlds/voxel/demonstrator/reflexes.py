"""What comes before any plan: breathing, and fighting back."""

from orebench.kernels import kernel
from orebench.worlds.voxel.controls import YAW, Key
from orebench.worlds.voxel.demonstrator.hands import AIMED, aim, swing
from orebench.worlds.voxel.demonstrator.mind import Mind, point_of
from orebench.worlds.voxel.physics.crosshair import Target
from orebench.worlds.voxel.physics.health import IMMUNITY
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import ITEMS

_LOOK_ROUND = 14  # ticks


@kernel
def react(mind: Mind, player: Player, target: Target) -> bool:
    """Returns whether this takes up the whole tick."""
    if target.distance == 0.0 and target.block > Block.LAVA:  # buried
        swing(mind, player, target.block)
        return True
    if mind.monster.known:
        rested = mind.tick - player.last_swing >= max(ITEMS[player.inventory.items[HAND]].recovery, IMMUNITY)
        mind.intent.keys[Key.ATTACK] = aim(mind, player, point_of(mind.monster), 3 * AIMED) and rested
        mind.hitting, mind.alarmed = False, 0
        return True
    knocked_back = player.vitals.immunity == IMMUNITY and player.body.velocity[1] > 0.0
    mind.alarmed = _LOOK_ROUND if knocked_back and not mind.swimming else max(mind.alarmed - 1, 0)
    if mind.alarmed:
        mind.intent.turn[YAW], mind.hitting = mind.style.fastest_turn, False
    return mind.alarmed > 0
