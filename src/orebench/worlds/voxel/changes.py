"""What a variant changed, in words, numbers and pictures, for organisers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.variation import Variation
from orebench.worlds.voxel.controls import CHOICES, Key
from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.rules import make_rules
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import SKIN_COUNT, Breed, Skin
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.variants import discrete_effects, textures_of
from orebench.worlds.voxel.view.atlas import BOTTOM, FIRST_ITEM, FIRST_SKIN, SIDE, TOP

_AXES = ("pitch", "yaw")
_BREAKABLE = [block for block in Block if block > Block.BEDROCK]
_FACES = {SIDE: "", TOP: " top", BOTTOM: " bottom"}
# Every place in the atlas that is drawn, by name. Many hold the same picture.
_PLACES = {
    **{
        block.name.lower() + suffix: (int(block), face)
        for block in (Block.TORCH, *list(Block)[Block.LAVA :])
        for face, suffix in _FACES.items()
    },
    **{f"dropped {item.name.lower()}": (FIRST_ITEM + item, SIDE) for item in Item},
    **{f"{breed.name.lower()} face": (FIRST_SKIN + breed * SKIN_COUNT, BOTTOM) for breed in Breed},
    **{
        f"{breed.name} {skin.name}".lower(): (FIRST_SKIN + breed * SKIN_COUNT + skin, SIDE)
        for breed in Breed
        for skin in Skin
    },
}


@dataclass(frozen=True)
class Changes:
    """Each maps a name to what it was and what it has become. Whatever is the same is left out."""

    textures: dict[str, tuple[NDArray[np.uint8], NDArray[np.uint8]]]  # RGB images
    actions: dict[str, tuple[str, str]]  # a control's effect
    dynamics: dict[str, tuple[float, float]]


def changes_of(options: Options) -> Changes:
    both = (replace(options, variation=Variation()), options)
    rules = [make_rules(each, None)[0] for each in both]
    textures = [textures_of(each).astype(np.uint8) for each in both]
    places = _distinct_places(textures[0])
    return Changes(
        _differing(*({name: each[place] for name, place in places.items()} for each in textures)),
        _differing(*map(_effects, both, (each["wiring"] for each in rules), strict=True)),
        _differing(*(_numbers(each["dynamics"]) for each in rules)),
    )


def _differing(before: dict[str, Any], after: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {name: (was, after[name]) for name, was in before.items() if not np.array_equal(was, after[name])}


def _distinct_places(textures: NDArray[np.uint8]) -> dict[str, tuple[int, int]]:
    """One for each picture: a side if any shows it, so that dirt is not named as the bottom of grass."""
    owners: dict[bytes, str] = {}
    for name in sorted(_PLACES, key=lambda name: _PLACES[name][1] != SIDE or name.startswith("dropped")):
        owners.setdefault(textures[_PLACES[name]].tobytes(), name)
    return {name: place for name, place in _PLACES.items() if name in owners.values()}


def _effects(options: Options, wiring: Any) -> dict[str, str]:
    if options.discrete:
        turns = zip(_AXES, wiring["gains"], strict=True)
        return discrete_effects(options) | {axis: f"{axis} times {gain:.3g}" for axis, gain in turns}
    effects = {key.name.lower(): Key(wiring["keys"][key]).name.lower() for key in Key}
    for control, (axis, gain) in enumerate(zip(wiring["axes"], wiring["gains"], strict=True)):
        effects[f"camera[{control}]"] = f"{_AXES[axis]} times {gain:.3g}"
    for command, choices in zip(CHOICES, wiring["choices"], strict=True):
        for item, wired in zip(options.task.interface.commands.get(command, ()), choices[1:], strict=False):
            effects[f"{command} {item.name.lower()}"] = f"{command} {Item(wired).name.lower()}"
    return effects


def _numbers(dynamics: Any) -> dict[str, float]:
    hardness = {
        f"hardness of {block.name.lower()}": float(dynamics["hardness"][block]) for block in _BREAKABLE
    }
    return {
        name.replace("_", " "): float(dynamics[name]) for name in ("pace", "jump_speed", "gravity")
    } | hardness
