"""What a variant changes: textures, the effects of controls, and dynamics, each with a strength from 0 to 1.

All three leave the task solvable: wiring is a permutation, and the ranges below keep a jump between one
block and two.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.controls import CHOICES, KEY_COUNT, NOTHING
from orebench.worlds.voxel.discrete import MOVES, offered_commands
from orebench.worlds.voxel.options import Options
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


def discrete_effects(options: Options) -> dict[str, str]:
    """For each of a task's discrete actions, the one whose effect it has.

    The moves trade places only with one another, so that each means the same in every task.
    """
    dice, effects = options.variation.dice("actions"), {"noop": "noop"}
    for purpose, names in ("moves", list(MOVES)), ("commands", offered_commands(options.task.interface)):
        effects |= zip(names, dice.shuffled(purpose, names), strict=True)
    return effects


def set_wiring(wiring: Any, options: Options) -> None:
    dice = options.variation.dice("actions")
    gains = dice.factors("gains", _CAMERA_GAIN, 2)
    if options.discrete:
        # Discrete actions use only some controls, so shuffling those would put effects out of their reach.
        dice = replace(dice, strength=0.0)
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
    dice = options.variation.dice("dynamics")
    dynamics["pace"] = dice.factors("pace", _PACE)[0]
    dynamics["jump_speed"] = JUMP_SPEED * dice.factors("jump", _JUMP_SPEED)[0]
    dynamics["gravity"] = GRAVITY * dice.factors("gravity", _GRAVITY)[0]
    dynamics["hardness"] = np.asarray(BLOCKS)["hardness"] * dice.factors("hardness", _HARDNESS, BLOCK_COUNT)
    dynamics["break_speed"] = options.break_speed


def textures_of(options: Options) -> NDArray[np.int64]:
    dice, textures = options.variation.dice("textures"), draw_textures(b"")
    if len(redrawn := dice.chosen("redrawn", LOOKS)):
        textures[redrawn] = draw_textures(dice.shares("textures", 8).tobytes())[redrawn]
    return dice.recoloured(textures)


def set_atlas(atlas: Any, options: Options) -> None:
    dice = options.variation.dice("textures")
    atlas["texels"] = pack_textures(textures_of(options), dice.recoloured(draw_clouds()))
    colours = pack_colours(dice.recoloured(np.array([SKY, HAZE, WATER, LAVA])))
    atlas["sky"], atlas["haze"], atlas["water"], atlas["lava"] = colours
    atlas["cracks"] = draw_cracks().ravel()
