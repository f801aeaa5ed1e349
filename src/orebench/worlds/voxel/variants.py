"""Makes a world's rules from its task and variant.

A variant recolours and redraws every texture, rewires every control and changes the dynamics. All three
leave the task solvable: wiring is a permutation, and the ranges below keep a jump between one block and two.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.voxel.atlas import pack_colours, pack_textures
from orebench.worlds.voxel.blocks import BLOCK_COUNT, BLOCKS
from orebench.worlds.voxel.controls import CHOICES, KEY_COUNT, NOTHING
from orebench.worlds.voxel.movement import GRAVITY, JUMP_SPEED
from orebench.worlds.voxel.state import Rules
from orebench.worlds.voxel.tasks import Task
from orebench.worlds.voxel.textures import HAZE, SKY, draw_cracks, draw_textures

_PACE = (0.85, 1.15)
_JUMP_SPEED = (0.98, 1.06)
_GRAVITY = (0.9, 1.1)
_HARDNESS = (0.8, 1.25)
_CAMERA_GAIN = (0.8, 1.25)
_HUE_TURN = (0.12, 0.88)  # of the way round the colour wheel
_CHANNEL_GAIN = (0.75, 1.25)
_NO_LIMIT = 2**62


class _Dice:
    """Draws that depend on every bit of a variant, and on no library's choice of generator."""

    def __init__(self, variant: int) -> None:
        self._variant = variant

    def shares(self, purpose: str, count: int) -> NDArray[np.float64]:
        digest = hashlib.shake_256(f"{purpose} {self._variant:x}".encode()).digest(4 * count)
        return np.frombuffer(digest, "<u4").astype(np.float64) / 2**32

    def between(self, purpose: str, bounds: tuple[float, float], count: int = 1) -> NDArray[np.float64]:
        return bounds[0] + (bounds[1] - bounds[0]) * self.shares(purpose, count)

    def deranged(self, purpose: str, values: Sequence[int]) -> NDArray[np.int64]:
        """The values in an order that leaves none in its place."""
        cycle = np.argsort(self.shares(purpose, len(values)), stable=True)
        moved = np.empty(len(values), np.int64)
        moved[cycle] = np.array(values)[np.roll(cycle, 1)]
        return moved


def make_rules(task: Task, variant: int | None, step_limit: int | None) -> NDArray[Any]:
    if variant is not None and (
        isinstance(variant, bool) or not isinstance(variant, int | np.integer) or variant < 0
    ):
        raise ValueError(f"variant must be a whole number of at least 0, or None, not {variant!r}.")
    rule_sets: NDArray[Any] = Rules.rows([{
        "step_limit": min(step_limit or _NO_LIMIT, _NO_LIMIT),
        "goal": task.goal,
        "goal_count": task.goal_count,
        "start_with": task.start_with,
        "all_forest": task.all_forest,
        "crafting": task.crafting,
        "paid_units": _NO_LIMIT if task.dense else 1,
    }])  # fmt: skip
    rules, dice = rule_sets[0], None if variant is None else _Dice(int(variant))
    rules["rewards"][list(task.rewards)] = list(task.rewards.values())
    rules["milestones"][: len(task.rewards)] = list(task.rewards)
    _set_wiring(rules["wiring"], dice)
    _set_dynamics(rules["dynamics"], dice)
    _set_atlas(rules["atlas"], dice)
    return rule_sets


def _set_wiring(wiring: Any, dice: _Dice | None) -> None:
    wiring["keys"] = dice.deranged("keys", range(KEY_COUNT)) if dice else range(KEY_COUNT)
    wiring["axes"], wiring["gains"] = (0, 1), (1, 1)
    if dice:
        # Any of the seven ways to swap and reverse the axes but the one that changes nothing.
        change = 1 + int(7 * dice.shares("camera", 1)[0])
        wiring["axes"] = (1, 0) if change & 4 else (0, 1)
        wiring["gains"] = dice.between("gains", _CAMERA_GAIN, 2) * (
            -1 if change & 2 else 1,
            -1 if change & 1 else 1,
        )
    wiring["choices"] = NOTHING
    for choices, (command, items) in zip(wiring["choices"], CHOICES.items(), strict=True):
        choices[1 : 1 + len(items)] = dice.deranged(command, items) if dice else items


def _set_dynamics(dynamics: Any, dice: _Dice | None) -> None:
    def factor(purpose: str, bounds: tuple[float, float], count: int = 1) -> Any:
        return dice.between(purpose, bounds, count).squeeze() if dice else 1.0

    dynamics["pace"] = factor("pace", _PACE)
    dynamics["jump_speed"] = JUMP_SPEED * factor("jump", _JUMP_SPEED)
    dynamics["gravity"] = GRAVITY * factor("gravity", _GRAVITY)
    dynamics["hardness"] = np.asarray(BLOCKS)["hardness"] * factor("hardness", _HARDNESS, BLOCK_COUNT)


def _set_atlas(atlas: Any, dice: _Dice | None) -> None:
    textures, air = (
        draw_textures(dice.shares("textures", 8).tobytes() if dice else b""),
        np.array([SKY, HAZE]),
    )
    if dice:
        textures, air = _recoloured(textures, dice), _recoloured(air, dice)
    atlas["texels"] = pack_textures(textures)
    atlas["sky"], atlas["haze"] = pack_colours(air)
    atlas["cracks"] = draw_cracks().ravel()


def _recoloured(colours: NDArray[np.int64], dice: _Dice) -> NDArray[np.int64]:
    """Turn all hues by one angle and tint them, which keeps materials as distinct as they were."""
    thirds, part = divmod(3 * dice.between("hue", _HUE_TURN)[0], 1)
    turned = (
        np.roll(colours, int(thirds), axis=-1) * (1 - part)
        + np.roll(colours, int(thirds) + 1, axis=-1) * part
    )
    # Blending two channel orders washes colours out. Stretch them back from grey.
    grey = colours.sum(axis=-1, keepdims=True) / 3
    turned = grey + (turned - grey) / np.sqrt(1 - 3 * part * (1 - part))
    return np.asarray(np.clip(turned * dice.between("tint", _CHANNEL_GAIN, 3), 0, 255), np.int64)
