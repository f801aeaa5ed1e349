"""Harm and healing, by Minecraft 1.11's rules on normal difficulty."""

import math
from enum import IntEnum, auto

from orebench.kernels import kernel
from orebench.worlds.voxel.physics.bodies import Body, cell_holding
from orebench.worlds.voxel.physics.travel import medium_of
from orebench.worlds.voxel.state import Stomach, Vitals
from orebench.worlds.voxel.tables.blocks import FIRST_LEAVES, LAST_LEAVES, Block
from orebench.worlds.voxel.terrain.window import Point, Terrain, block_at, is_solid

FULL_HEALTH, FULL_FOOD, FULL_AIR, FIRST_SATURATION = 20.0, 20, 300, 5.0
IMMUNITY = 10
SECOND = 20  # ticks
_SAFE_FALL = 3.0
_DROWNING, _LAVA, _FIRE, _SUFFOCATION, _STARVING = 2.0, 4.0, 1.0, 1.0, 1.0
_BURNING_AFTER_LAVA = 15 * SECOND
_EXHAUSTION_PER_POINT, _EXHAUSTION_PER_HEALTH = 4.0, 6.0
_WELL_FED = 18
_FAST_HEALING, _SLOW_HEALING = 10, 80  # ticks


class Harm(IntEnum):
    NONE = 0
    FALL = auto()
    DROWNING = auto()
    SUFFOCATION = auto()
    LAVA = auto()
    FIRE = auto()
    HUNGER = auto()
    BLOW = auto()
    ARROW = auto()
    BLAST = auto()


@kernel
def revive(vitals: Vitals, health: float) -> None:
    vitals.health, vitals.air, vitals.last_blow = health, FULL_AIR, 0.0
    vitals.immunity, vitals.burning, vitals.last_harm = 0, 0, Harm.NONE.value


@kernel
def hurt(vitals: Vitals, harm: float, kind: int) -> bool:
    """Returns whether the blow landed in full. Soon after another, only its excess does."""
    immune = vitals.immunity > 0
    excess = harm - vitals.last_blow if immune else harm
    if excess > 0.0 and vitals.health > 0.0:
        vitals.health, vitals.last_blow, vitals.last_harm = max(vitals.health - excess, 0.0), harm, kind
    if not immune:
        vitals.immunity = IMMUNITY
    return not immune


@kernel
def land(vitals: Vitals, fall: float) -> None:
    harm = math.ceil(fall - _SAFE_FALL - 1e-6)
    if harm > 0:
        hurt(vitals, float(harm), Harm.FALL)


@kernel
def endure(vitals: Vitals, terrain: Terrain, body: Body, eye: Point) -> None:
    """A tick of whatever the body and the head are in."""
    vitals.immunity = max(vitals.immunity - 1, 0)
    x, y, z = cell_holding(eye)
    at_head, medium = block_at(terrain, x, y, z), medium_of(terrain, body)
    vitals.air = vitals.air - 1 if at_head == Block.WATER else FULL_AIR
    if vitals.air == -SECOND:
        vitals.air = 0
        hurt(vitals, _DROWNING, Harm.DROWNING)
    if is_solid(terrain, x, y, z) and not FIRST_LEAVES <= at_head <= LAST_LEAVES:
        hurt(vitals, _SUFFOCATION, Harm.SUFFOCATION)
    if medium == Block.LAVA:
        vitals.burning = _BURNING_AFTER_LAVA
        hurt(vitals, _LAVA, Harm.LAVA)
    elif medium == Block.WATER:
        vitals.burning = 0
    elif vitals.burning:
        if vitals.burning % SECOND == 0:
            hurt(vitals, _FIRE, Harm.FIRE)
        vitals.burning -= 1


@kernel
def digest(stomach: Stomach, vitals: Vitals) -> None:
    """Toil uses up food, food heals, and the want of it starves. There is no way to eat."""
    if stomach.exhaustion > _EXHAUSTION_PER_POINT:
        stomach.exhaustion -= _EXHAUSTION_PER_POINT
        if stomach.saturation > 0.0:
            stomach.saturation = max(stomach.saturation - 1.0, 0.0)
        else:
            stomach.food = max(stomach.food - 1, 0)
    healing = 0.0 < vitals.health < FULL_HEALTH and stomach.food >= _WELL_FED
    sated = stomach.food == FULL_FOOD and stomach.saturation > 0.0
    stomach.timer = stomach.timer + 1 if healing or stomach.food == 0 else 0
    if stomach.timer < (_FAST_HEALING if sated else _SLOW_HEALING):
        return
    stomach.timer = 0
    if healing:
        healed = min(stomach.saturation / _EXHAUSTION_PER_HEALTH, 1.0) if sated else 1.0
        vitals.health = min(vitals.health + healed, FULL_HEALTH)
        stomach.exhaustion += healed * _EXHAUSTION_PER_HEALTH
    elif vitals.health > _STARVING:
        hurt(vitals, _STARVING, Harm.HUNGER)
