"""What the page shows of a world at one tick."""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

_VITALS = ("health", "food", "air")


def describe_player(observation_space: Any, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
    """Only what this task reports."""
    shown: dict[str, Any] = {name: float(info[name]) for name in _VITALS if name in info}
    shown["milestones"] = [bool(reached) for reached in info.get("milestones", ())]
    if "inventory" in observation:
        shown["inventory"] = {name: int(count) for name, count in observation["inventory"].items()}
    if "compass" in observation:
        shown["compass"] = float(observation["compass"]["angle"])
    if "equipped_items" in observation:
        hand = observation["equipped_items"]["mainhand"]
        names = observation_space["equipped_items"]["mainhand"]["type"].names
        shown["hand"] = {
            "item": names[hand["type"]],
            "damage": int(hand["damage"]),
            "maxDamage": int(hand["maxDamage"]),
        }
    return shown


def pack(status: dict[str, Any], *pictures: NDArray[np.uint8]) -> bytes:
    """The length of a JSON text, the text, then raw RGB pictures: on loopback, compressing costs more."""
    text = json.dumps({**status, "shapes": [picture.shape for picture in pictures]}).encode()
    return b"".join([struct.pack("<I", len(text)), text, *(picture.tobytes() for picture in pictures)])
