"""What a variant changes: textures, the effects of controls, and dynamics, each with a strength from 0 to 1.

All three leave the task solvable: wiring is a permutation, and the ranges below keep a jump between one
block and two.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.controls import CHOICES, KEY_COUNT, NOTHING
from orebench.worlds.voxel.discrete import MOVES, offered_commands
from orebench.worlds.voxel.options import KINDS_OF_CHANGE, Options
from orebench.worlds.voxel.physics.travel import GRAVITY, JUMP_SPEED
from orebench.worlds.voxel.tables.blocks import BLOCK_COUNT, BLOCKS
from orebench.worlds.voxel.view.atlas import LOOKS, pack_colours, pack_textures
from orebench.worlds.voxel.view.textures import (
    HAZE,
    LAVA,
    SKY,
    WATER,
    draw_clouds,
    draw_cracks,
    draw_textures,
)

_PACE = (0.85, 1.15)
_JUMP_SPEED = (0.98, 1.06)
_GRAVITY = (0.9, 1.1)
_HARDNESS = (0.8, 1.25)
_CAMERA_GAIN = (0.8, 1.25)
_HUE_TURN = (0.12, 0.88)  # of the way round the colour wheel
_CHANNEL_GAIN = (0.75, 1.25)


class _Dice:
    """Draws that depend on every bit of a variant, and on no library's choice of generator."""

    def __init__(self, options: Options, kind: str) -> None:
        self._variant = options.variant or 0
        self.strength = options.strengths[KINDS_OF_CHANGE.index(kind)]

    def shares(self, purpose: str, count: int = 1) -> NDArray[np.float64]:
        digest = hashlib.shake_256(f"{purpose} {self._variant:x}".encode()).digest(4 * count)
        return np.frombuffer(digest, "<u4").astype(np.float64) / 2**32

    def between(self, purpose: str, bounds: tuple[float, float], count: int = 1) -> NDArray[np.float64]:
        return bounds[0] + (bounds[1] - bounds[0]) * self.shares(purpose, count)

    def factors(self, purpose: str, bounds: tuple[float, float], count: int = 1) -> NDArray[np.float64]:
        return 1.0 + self.strength * (self.between(purpose, bounds, count) - 1.0)

    def chosen(self, purpose: str, count: int, least: int = 1) -> NDArray[np.intp]:
        """The strength's share of so many indices, in a random order."""
        share = max(math.ceil(self.strength * count), least) if self.strength else 0
        return np.argsort(self.shares(purpose, count), stable=True)[:share]

    def shuffled[T](self, purpose: str, values: Sequence[T]) -> list[T]:
        """The values, with each of the chosen ones moved."""
        order, cycle = np.arange(len(values)), self.chosen(purpose, len(values), least=2)
        order[cycle] = np.roll(cycle, 1)
        return [values[index] for index in order.tolist()]


def discrete_effects(options: Options) -> dict[str, str]:
    """For each of a task's discrete actions, the one whose effect it has.

    The moves trade places only with one another, so that each means the same in every task.
    """
    dice, effects = _Dice(options, "actions"), {"noop": "noop"}
    for purpose, names in ("moves", list(MOVES)), ("commands", offered_commands(options.task.interface)):
        effects |= zip(names, dice.shuffled(purpose, names), strict=True)
    return effects


def set_wiring(wiring: Any, options: Options) -> None:
    dice = _Dice(options, "actions")
    gains = dice.factors("gains", _CAMERA_GAIN, 2)
    if options.discrete:
        # Discrete actions use only some controls, so shuffling those would put effects out of their reach.
        dice.strength = 0.0
    wiring["keys"] = dice.shuffled("keys", range(KEY_COUNT))
    # Any of the seven ways to swap and reverse the axes but the one that changes nothing.
    change = 1 + int(7 * dice.shares("camera")[0]) if dice.strength >= 0.5 else 0
    wiring["axes"] = (1, 0) if change & 4 else (0, 1)
    wiring["gains"] = gains * (-1 if change & 2 else 1, -1 if change & 1 else 1)
    wiring["choices"] = NOTHING
    for choices, command in zip(wiring["choices"], CHOICES, strict=True):
        items = options.task.interface.commands.get(command, ())
        choices[1 : 1 + len(items)] = dice.shuffled(command, items)


def set_dynamics(dynamics: Any, options: Options) -> None:
    dice = _Dice(options, "dynamics")
    dynamics["pace"] = dice.factors("pace", _PACE)[0]
    dynamics["jump_speed"] = JUMP_SPEED * dice.factors("jump", _JUMP_SPEED)[0]
    dynamics["gravity"] = GRAVITY * dice.factors("gravity", _GRAVITY)[0]
    dynamics["hardness"] = np.asarray(BLOCKS)["hardness"] * dice.factors("hardness", _HARDNESS, BLOCK_COUNT)
    dynamics["break_speed"] = options.break_speed


def textures_of(options: Options) -> NDArray[np.int64]:
    dice, textures = _Dice(options, "textures"), draw_textures(b"")
    if len(redrawn := dice.chosen("redrawn", LOOKS)):
        textures[redrawn] = draw_textures(dice.shares("textures", 8).tobytes())[redrawn]
    return _recoloured(textures, dice)


def set_atlas(atlas: Any, options: Options) -> None:
    dice = _Dice(options, "textures")
    atlas["texels"] = pack_textures(textures_of(options), _recoloured(draw_clouds(), dice))
    colours = pack_colours(_recoloured(np.array([SKY, HAZE, WATER, LAVA]), dice))
    atlas["sky"], atlas["haze"], atlas["water"], atlas["lava"] = colours
    atlas["cracks"] = draw_cracks().ravel()


def _recoloured(colours: NDArray[np.int64], dice: _Dice) -> NDArray[np.int64]:
    """Turn all hues by one angle and tint them, which keeps materials as distinct as they were."""
    if not dice.strength:
        return colours
    shorter_way = (dice.between("hue", _HUE_TURN)[0] + 0.5) % 1 - 0.5
    thirds, part = divmod(3 * dice.strength * shorter_way, 1)
    turned = (
        np.roll(colours, int(thirds), axis=-1) * (1 - part)
        + np.roll(colours, int(thirds) + 1, axis=-1) * part
    )
    # Blending two channel orders washes colours out. Stretch them back from grey.
    grey = colours.sum(axis=-1, keepdims=True) / 3
    turned = grey + (turned - grey) / np.sqrt(1 - 3 * part * (1 - part))
    return np.asarray(np.clip(turned * dice.factors("tint", _CHANNEL_GAIN, 3), 0, 255), np.int64)
