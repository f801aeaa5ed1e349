"""Mistakes. Nothing here mends one: the rest of the demonstrator sees what went wrong, and copes."""

from enum import IntEnum, auto

from orebench.kernels import kernel
from orebench.worlds.numerics import below, blend, mix, uniform
from orebench.worlds.voxel.controls import PITCH, YAW, Command
from orebench.worlds.voxel.demonstrator.hands import command
from orebench.worlds.voxel.demonstrator.mind import Mind, luck_of
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain.window import Cell, X, Z

_CHANCE = (1 / 15, 1 / 700)  # at each tick, with no skill and with full skill
_LONGEST = (80, 16)  # ticks, likewise
_ORE_OVERLOOKED = 0.7  # the share of veins, with no skill
_JOLT = 40.0  # degrees a tick


class Lapse(IntEnum):
    DAYDREAM = 0  # lets go of everything, which loses the progress on a block
    JOLT = auto()  # knocks the mouse
    WRONG_WAY = auto()  # walks off course
    WRONG_TOOL = auto()  # puts its tool away
    OVERSIGHT = auto()  # fails to notice logs and ore


_KINDS = len(Lapse)


@kernel
def risk_a_lapse(mind: Mind) -> None:
    luck, hands, skill = luck_of(mind), mind.hands, mind.skill
    if mind.tick < mind.lapse_until or uniform(luck, 1) >= blend(*_CHANCE, skill):
        return
    mind.lapse = below(luck, 2, _KINDS)
    mind.lapse_until = mind.tick + 2 + int(uniform(luck, 3) * blend(*_LONGEST, skill))
    if mind.lapse == Lapse.DAYDREAM:
        hands.idle_until, hands.attack_until = mind.lapse_until, 0
    elif mind.lapse == Lapse.JOLT:
        hands.speed[PITCH] += _JOLT * (uniform(luck, 4) - 0.5)
        hands.speed[YAW] += 2 * _JOLT * (uniform(luck, 5) - 0.5)
    elif mind.lapse == Lapse.WRONG_TOOL and mind.pickaxe != Item.AIR:
        command(mind, Command.EQUIP, Item.AIR)


@kernel
def suffers(mind: Mind, lapse: int) -> bool:
    return mind.lapse == lapse and mind.tick < mind.lapse_until


@kernel
def overlooks(mind: Mind, cell: Cell) -> bool:
    """Whether a block in view goes unnoticed. Underground, whole patches of four by four columns do."""
    patch = mix(mix(mind.seed, cell[X] >> 2), cell[Z] >> 2)
    is_in_a_blind_spot = mind.has_wood and uniform(patch, 0) < _ORE_OVERLOOKED * (1.0 - mind.skill)
    return is_in_a_blind_spot or suffers(mind, Lapse.OVERSIGHT)
