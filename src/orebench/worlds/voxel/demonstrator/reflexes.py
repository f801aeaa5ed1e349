"""What comes before any plan: breathing, and fighting back."""

from orebench.kernels import kernel
from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.demonstrator.hands import (
    AIMED,
    across_to,
    aim,
    distance_to,
    look,
    swing,
    wield,
    yaw_to,
)
from orebench.worlds.voxel.demonstrator.memory import above, is_solid, recall
from orebench.worlds.voxel.demonstrator.mind import Mind, cell_at, point_of
from orebench.worlds.voxel.demonstrator.walking import try_step
from orebench.worlds.voxel.physics.health import FULL_AIR, IMMUNITY
from orebench.worlds.voxel.physics.inventory import HAND
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.breeds import Breed
from orebench.worlds.voxel.tables.items import ITEMS, Item
from orebench.worlds.voxel.terrain.window import Y

_WARY_WITHIN, _ARCHER_WITHIN, _STRIKING_DISTANCE, _FUSE_RANGE, _BLAST_RANGE = 5.0, 8.0, 3.2, 3.1, 7.5
_LOOK_ROUND, _FUSE, _STANDOFF, _TRUCE = 16, 36, 200, 200  # ticks
_SHORT_OF_AIR = 100


@kernel
def react(mind: Mind, player: Player) -> bool:
    """Returns whether this takes up the whole tick."""
    if mind.crosshair.distance == 0.0 and is_solid(mind.crosshair.block):  # buried
        swing(mind, player)
        return True
    if player.vitals.immunity == IMMUNITY and player.body.velocity[Y] > 0.0 and not mind.swimming:
        mind.alarmed_until, mind.fighting, mind.truce_until = mind.tick + _LOOK_ROUND, 0, 0
    if mind.monster.known and mind.tick >= mind.truce_until and _fight(mind, player):
        mind.alarmed_until = 0
        return True
    mind.fighting = max(mind.fighting - (mind.tick % 4 == 0), 0)
    if mind.tick < mind.alarmed_until:
        look(mind, player, player.yaw + 90.0, 10.0, 0.0)
    return mind.tick < mind.alarmed_until


@kernel
def _fight(mind: Mind, player: Player) -> bool:
    """Strike, back off while the weapon recovers, charge an archer and run from a fuse."""
    monster, point = mind.monster, point_of(mind.monster)
    distance, is_archer = distance_to(player, point), monster.what == Breed.SKELETON
    if monster.what == Breed.CREEPER and distance < _FUSE_RANGE:
        mind.fleeing_until = mind.tick + _FUSE
    flees = mind.tick < mind.fleeing_until
    if distance > (_BLAST_RANGE if flees else _ARCHER_WITHIN if is_archer else _WARY_WITHIN):
        return False
    mind.fighting += 1
    if mind.fighting > _STANDOFF:  # neither can get at the other
        mind.fighting, mind.truce_until = 0, mind.tick + _TRUCE
    if not (flees or wield(mind, player, Item.STONE_AXE)):
        return True
    rested = mind.tick - player.last_swing >= max(ITEMS[player.inventory.items[HAND]].recovery, IMMUNITY)
    is_exposed = mind.crosshair.distance > distance - 0.5 and mind.monster_seen_at == mind.tick
    aimed = aim(mind, player, point, 6 * AIMED / max(across_to(player, point), 1.0))
    mind.intent.keys[Key.ATTACK] = aimed and rested and is_exposed and distance < _STRIKING_DISTANCE
    if flees or not (rested or is_archer):
        for aside in (0.0, 45.0, -45.0):
            if try_step(mind, player, yaw_to(player, point) + 180.0 + aside):
                break
    elif is_archer and distance > _STRIKING_DISTANCE - 0.5:
        return try_step(mind, player, yaw_to(player, point))
    return True


@kernel
def stay_afloat(mind: Mind, player: Player) -> None:
    """Digging afloat is slow, so someone in the shallows stands in them. A diver comes up in time."""
    stands = is_solid(recall(mind.memory, above(cell_at(mind.footing), -1))) and player.vitals.air == FULL_AIR
    dives = mind.diving and player.vitals.air > _SHORT_OF_AIR
    if mind.swimming and not (dives or (stands and mind.intent.keys[Key.ATTACK])):
        mind.intent.keys[Key.JUMP] = 1
