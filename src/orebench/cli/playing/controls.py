"""The keys for an action space, and the check of the actions that the page sends.

Keys go by the browser's names for positions on the keyboard, so they lie alike in every layout.
"""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Dict

from orebench.referee.errors import UserError

# Sprint is not on Control, as it is in Minecraft, because Control-W closes the tab.
_HELD = {
    "forward": ["KeyW"],
    "left": ["KeyA"],
    "back": ["KeyS"],
    "right": ["KeyD"],
    "jump": ["Space"],
    "sneak": ["ShiftLeft"],
    "sprint": ["KeyR"],
    "attack": ["Mouse0", "KeyF"],
}
_COMMANDS = {
    "craft": {
        "code": "KeyC",
        "title": "Craft",
        "hint": "Planks take 1 log, sticks 2 planks, a table 4 planks, and torches 1 coal and 1 stick.",
    },
    "nearbyCraft": {
        "code": "KeyV",
        "title": "Craft at a table",
        "hint": "Face a table. A tool takes 2 sticks and 3 of its material, and a furnace 8 cobblestone.",
    },
    "nearbySmelt": {
        "code": "KeyB",
        "title": "Smelt",
        "hint": "Face a furnace, with wood or coal to burn. Coal takes 1 log, and an ingot 1 iron ore.",
    },
    "equip": {"code": "KeyE", "title": "Equip", "hint": ""},
    "place": {"code": "KeyQ", "title": "Place", "hint": "Aim at the ground or a wall."},
}


class BadActionError(ValueError):
    """The page sent something that is not in the action space."""


def check_playable(space: Space[Any]) -> None:
    fields = set(space.keys()) if isinstance(space, Dict) else set()
    if "camera" not in fields or fields - {"camera", *_HELD, *_COMMANDS}:
        raise UserError(f"A mouse and keyboard cannot play this action space: {space}.")


def describe_controls(space: Any) -> dict[str, Any]:
    return {
        "held": [{"name": name, "codes": codes} for name, codes in _HELD.items() if name in space.spaces],
        "commands": [
            {"name": name, **command, "choices": space[name].names[1:]}
            for name, command in _COMMANDS.items()
            if name in space.spaces
        ],
        "maxTurn": float(space["camera"].high.min()),
    }


def read_action(space: Any, sent: object) -> dict[str, Any]:
    """A whole action in the space's own types, so that what is recorded is exactly what was played."""
    if not isinstance(sent, dict):
        raise BadActionError("An action must be a JSON object.")
    action = {name: np.zeros(field.shape, field.dtype) for name, field in space.items()}
    for name, value in sent.items():
        if name not in action:
            raise BadActionError(f"There is no action {name!r}.")
        field = space[name]
        if name == "camera" and _is_turn(value, float(field.high.min())):
            action[name][...] = value
        elif name != "camera" and value in (values := getattr(field, "names", (0, 1))):
            action[name][...] = values.index(value)
        else:
            raise BadActionError(f"Action {name!r} cannot be {value!r}.")
    return {name: value[()] for name, value in action.items()}


def _is_turn(value: object, limit: float) -> bool:
    match value:
        case [int() | float() as pitch, int() | float() as yaw]:
            return abs(pitch) <= limit and abs(yaw) <= limit
    return False
