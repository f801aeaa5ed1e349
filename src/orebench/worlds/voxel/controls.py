"""MineRL's actions, and the wiring between what an agent sends and what the player then does."""

from enum import IntEnum, auto
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.items import Item


class Key(IntEnum):
    ATTACK = 0
    BACK = auto()
    FORWARD = auto()
    JUMP = auto()
    LEFT = auto()
    RIGHT = auto()
    SNEAK = auto()
    SPRINT = auto()


class Command(IntEnum):
    CRAFT = 0
    EQUIP = auto()
    NEARBY_CRAFT = auto()
    NEARBY_SMELT = auto()
    PLACE = auto()


TOOLS = (
    Item.IRON_AXE,
    Item.IRON_PICKAXE,
    Item.STONE_AXE,
    Item.STONE_PICKAXE,
    Item.WOODEN_AXE,
    Item.WOODEN_PICKAXE,
)
# By MineRL's name, in the order of `Command`: what each offers after "none".
CHOICES = {
    "craft": (Item.CRAFTING_TABLE, Item.PLANKS, Item.STICK, Item.TORCH),
    "equip": (Item.AIR, *TOOLS),
    "nearbyCraft": (Item.FURNACE, *TOOLS),
    "nearbySmelt": (Item.COAL, Item.IRON_INGOT),
    # Dirt is first because Navigate has only that.
    "place": (Item.DIRT, Item.COBBLESTONE, Item.CRAFTING_TABLE, Item.FURNACE, Item.STONE, Item.TORCH),
}
MAX_CHOICES = 1 + max(map(len, CHOICES.values()))
NOTHING = -1
MAX_TURN = 180.0
PITCH, YAW = range(2)

# An action reaches the kernels as a row of numbers: the keys, the camera's two, then the commands.
KEY_COUNT, COMMAND_COUNT = len(Key), len(Command)
FIRST_TURN = KEY_COUNT
FIRST_COMMAND = FIRST_TURN + 2
CONTROL_COUNT = FIRST_COMMAND + COMMAND_COUNT

type Controls = NDArray[np.float64]


class Intent(Record):
    keys: Annotated[NDArray[np.int64], KEY_COUNT]  # 1 while held
    turn: Annotated[NDArray[np.float64], 2]
    commands: Annotated[NDArray[np.int64], COMMAND_COUNT]  # an item, or `NOTHING`


class Wiring(Record):
    """The effect of each control. Only a variant makes it differ from the control's name."""

    keys: Annotated[NDArray[np.int64], KEY_COUNT]
    axes: Annotated[NDArray[np.int64], 2]
    gains: Annotated[NDArray[np.float64], 2]
    choices: Annotated[NDArray[np.int64], COMMAND_COUNT, MAX_CHOICES]


@kernel
def first_invalid(controls: Controls, value_counts: NDArray[np.int64]) -> int:
    """The flat index of the first number that its control does not take, or -1. A camera's count is 0."""
    for row in range(len(controls)):
        for control in range(CONTROL_COUNT):
            value, count = controls[row, control], value_counts[control]
            if not (0 <= value < count and value == np.floor(value) if count else np.isfinite(value)):
                return row * CONTROL_COUNT + control
    return -1


@kernel
def read_intent(controls: Controls, wiring: Wiring, intent: Intent) -> None:
    for key in range(KEY_COUNT):
        intent.keys[wiring.keys[key]] = controls[key] != 0
    for axis in range(2):
        # Rounded as the action space would, so that a recorded action replays to the bit.
        turn = np.float32(min(max(controls[FIRST_TURN + axis], -MAX_TURN), MAX_TURN))
        intent.turn[wiring.axes[axis]] = turn * wiring.gains[axis]
    for command in range(COMMAND_COUNT):
        intent.commands[command] = wiring.choices[command, int(controls[FIRST_COMMAND + command])]


@kernel
def express_intent(intent: Intent, wiring: Wiring, controls: Controls) -> None:
    """The inverse of `read_intent`."""
    for key in range(KEY_COUNT):
        controls[key] = intent.keys[wiring.keys[key]]
    for axis in range(2):
        # Adding zero turns -0.0 into 0.0, which keeps a still camera's recordings equal.
        controls[FIRST_TURN + axis] = intent.turn[wiring.axes[axis]] / wiring.gains[axis] + 0.0
    for command in range(COMMAND_COUNT):
        for choice in range(MAX_CHOICES - 1, -1, -1):
            if wiring.choices[command, choice] == intent.commands[command]:
                controls[FIRST_COMMAND + command] = choice
