"""What a variant changes: the planes and colours, the actions' directions, and how often a move slips."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench.variation import Dice, Variation
from orebench.worlds.mazes.grid import DIRECTIONS
from orebench.worlds.mazes.layout import Layout
from orebench.worlds.mazes.state import Rules

_PLANES = ("wall", "agent", "goal")
_INVERTING_STRENGTH = 0.5
_SLIP = (0.05, 0.15)
_NO_LIMIT = 2**63 - 1


def make_rules(layout: Layout, variation: Variation, step_limit: int | None) -> NDArray[Any]:
    dynamics = variation.dice("dynamics")
    sizes = ("rooms", "height", "width", "interior", "obstacles")
    fields = {name: getattr(layout, name) for name in sizes} | {
        "step_limit": min(step_limit or _NO_LIMIT, _NO_LIMIT),
        "moves": variation.dice("actions").shuffled("maze moves", range(len(DIRECTIONS))),
        "slip": dynamics.strength * dynamics.between("maze slip", _SLIP)[0],
        "room_look": _look(variation.dice("textures"), "room"),
        "map_look": _look(variation.dice("textures"), "map"),
    }
    return np.asarray(Rules.rows([fields]))


def _look(dice: Dice, view: str) -> tuple[int, ...]:
    inverted = dice.strength >= _INVERTING_STRENGTH and dice.shares(f"{view} inversion")[0] < 0.5
    return *dice.shuffled(f"{view} planes", range(len(_PLANES))), int(inverted)


def changes_of(layout: Layout, variation: Variation) -> dict[str, tuple[Any, Any]]:
    before, after = (_facts(layout, each) for each in (Variation(), variation))
    return {name: (was, after[name]) for name, was in before.items() if was != after[name]}


def _facts(layout: Layout, variation: Variation) -> dict[str, Any]:
    rules = make_rules(layout, variation, None)[0]
    facts: dict[str, Any] = {}
    for view in layout.views:
        look = rules[f"{view}_look"]
        shown = {look[name]: "free" if name == "wall" and look["inverted"] else name for name in _PLANES}
        facts[f"{view} planes"] = tuple(shown[plane] for plane in range(len(_PLANES)))
    return facts | {
        "actions": tuple(DIRECTIONS[move] for move in rules["moves"]),
        "slip": float(rules["slip"]),
    }
