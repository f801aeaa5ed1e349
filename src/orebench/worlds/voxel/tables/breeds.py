"""The table of creatures: their shapes, and their numbers after Minecraft 1.11 on normal difficulty."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.items import Item

_MOST_PARTS = 6


class Breed(IntEnum):
    PIG = 0
    COW = auto()
    SHEEP = auto()
    CHICKEN = auto()
    ZOMBIE = auto()
    SKELETON = auto()
    CREEPER = auto()
    SPIDER = auto()


class Attack(IntEnum):
    NONE = 0
    STRIKE = auto()
    SHOOT = auto()
    EXPLODE = auto()


class Skin(IntEnum):
    """A breed has one texture of each."""

    HEAD = 0
    BODY = auto()
    LIMB = auto()


class Part(Record):
    """A box, in blocks from between the feet. The creature faces +z."""

    skin: int
    middle: Annotated[NDArray[np.float64], 3]
    size: Annotated[NDArray[np.float64], 3]


class BreedRule(Record):
    width: float
    height: float
    health: float
    speed: float  # squared, it is the acceleration on the ground
    attack: int
    harm: float
    attack_every: int  # ticks; for an explosion, the length of the fuse
    sight: float
    undead: bool  # burns in the sun
    climbs: bool
    nocturnal: bool  # starts no fight in bright light
    flutters: bool  # takes no harm from a fall
    drop: int
    part_count: int
    parts: Annotated[Sequence[Part], _MOST_PARTS]


type _Sixteenths = tuple[float, float, float]
type _Shape = list[tuple[Skin, _Sixteenths, _Sixteenths]]  # each part's skin, middle and size


def _four_legged(leg: int, body: _Sixteenths, head: _Sixteenths, head_at: _Sixteenths) -> _Shape:
    legs = [(Skin.LIMB, (x, leg / 2, z), (4.0, leg, 4.0)) for x in (-3.0, 3.0) for z in (-6.0, 6.0)]
    return [(Skin.HEAD, head_at, head), (Skin.BODY, (0, leg + body[1] / 2, 0), body), *legs]


def _two_legged(girth: float) -> _Shape:
    arms = [(Skin.HEAD, (x, 22.0, 4.0), (girth, girth, 12.0)) for x in (-4 - girth / 2, 4 + girth / 2)]
    legs = [(Skin.LIMB, (x, 6.0, 0.0), (girth, 12.0, girth)) for x in (-2.0, 2.0)]
    return [(Skin.HEAD, (0, 28, 0), (8, 8, 8)), (Skin.BODY, (0, 18, 0), (8, 12, 4)), *arms, *legs]


_SHAPES: dict[Breed, _Shape] = {
    Breed.PIG: _four_legged(6, (10, 8, 16), (8, 8, 8), (0, 12, 10)),
    Breed.COW: _four_legged(12, (12, 10, 18), (8, 8, 6), (0, 20, 11)),
    Breed.SHEEP: _four_legged(10, (12, 10, 19), (6, 6, 8), (0, 19, 11)),
    Breed.CHICKEN: [
        (Skin.HEAD, (0, 12, 4), (4, 6, 3)),
        (Skin.BODY, (0, 8, 0), (8, 6, 8)),
        (Skin.LIMB, (0, 2.5, 0), (4, 5, 1)),
    ],
    Breed.ZOMBIE: _two_legged(4),
    Breed.SKELETON: _two_legged(2),
    Breed.CREEPER: [
        (Skin.HEAD, (0, 22, 0), (8, 8, 8)),
        (Skin.BODY, (0, 12, 0), (8, 12, 4)),
        (Skin.LIMB, (0, 3, 4), (8, 6, 4)),
        (Skin.LIMB, (0, 3, -4), (8, 6, 4)),
    ],
    Breed.SPIDER: [
        (Skin.HEAD, (0, 8, 7), (8, 8, 8)),
        (Skin.BODY, (0, 8, -5), (10, 8, 16)),
        *((Skin.LIMB, (0, 3, z), (28, 2, 2)) for z in (-6, -2, 2, 6)),
    ],
}

_ANIMAL = {"width": 0.9, "health": 10, "speed": 0.25, "drop": Item.MEAT}
_MONSTER = {"width": 0.6, "height": 1.95, "health": 20, "speed": 0.25, "sight": 16, "attack_every": 20}
_RULES: dict[Breed, dict[str, Any]] = {
    Breed.PIG: _ANIMAL | {"height": 0.9},
    Breed.COW: _ANIMAL | {"height": 1.4, "speed": 0.2},
    Breed.SHEEP: _ANIMAL | {"height": 1.3, "speed": 0.23, "health": 8},
    Breed.CHICKEN: _ANIMAL | {"width": 0.4, "height": 0.7, "health": 4, "flutters": True},
    Breed.ZOMBIE: _MONSTER
    | {
        "attack": Attack.STRIKE,
        "harm": 3,
        "speed": 0.23,
        "sight": 35,
        "undead": True,
        "drop": Item.ROTTEN_FLESH,
    },
    Breed.SKELETON: _MONSTER
    | {"attack": Attack.SHOOT, "harm": 4, "attack_every": 60, "undead": True, "drop": Item.BONE},
    Breed.CREEPER: _MONSTER
    | {"attack": Attack.EXPLODE, "harm": 43, "attack_every": 30, "height": 1.7, "drop": Item.GUNPOWDER},
    Breed.SPIDER: _MONSTER
    | {"attack": Attack.STRIKE, "harm": 2, "width": 1.4, "height": 0.9, "health": 16, "speed": 0.3}
    | {"climbs": True, "nocturnal": True, "drop": Item.STRING},
}


def _parts(shape: _Shape) -> dict[str, Any]:
    parts = [
        {"skin": skin, "middle": np.divide(at, 16), "size": np.divide(size, 16)} for skin, at, size in shape
    ]
    return {"part_count": len(parts), "parts": Part.rows(parts + [{}] * (_MOST_PARTS - len(parts)))}


BREEDS: Sequence[BreedRule] = BreedRule.rows([_RULES[breed] | _parts(_SHAPES[breed]) for breed in Breed])
ANIMALS = np.array([breed for breed in Breed if "attack" not in _RULES[breed]])
MONSTERS = np.array([breed for breed in Breed if "attack" in _RULES[breed]])
SKIN_COUNT = len(Skin)
