"""The discrete actions of "Mastering Diverse Domains through World Models" (DreamerV3), and their habits."""

from typing import Any

from orebench.kernels import kernel
from orebench.worlds.voxel.controls import PITCH, Intent, Key
from orebench.worlds.voxel.state import Dynamics, Player
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.tables.tasks import Interface

_TURN = 15.0
_STICKY_ATTACK, _STICKY_JUMP = 30, 10  # ticks
_STEEPEST_PITCH = 60.0

MOVES: dict[str, dict[str, Any]] = {
    "attack": {"attack": 1},
    "turn_up": {"camera": (-_TURN, 0)},
    "turn_down": {"camera": (_TURN, 0)},
    "turn_left": {"camera": (0, -_TURN)},
    "turn_right": {"camera": (0, _TURN)},
    **{key: {key: 1} for key in ("forward", "back", "left", "right")},
    "jump": {"jump": 1, "forward": 1},
}
_COMMANDS: dict[str, dict[str, Any]] = {
    "place_dirt": {"place": "dirt"},
    **{f"craft_{item}": {"craft": item} for item in ("planks", "stick", "crafting_table")},
    "place_crafting_table": {"place": "crafting_table"},
    **{f"craft_{head}_pickaxe": {"nearbyCraft": f"{head}_pickaxe"} for head in ("wooden", "stone", "iron")},
    **{f"equip_{head}_pickaxe": {"equip": f"{head}_pickaxe"} for head in ("stone", "wooden", "iron")},
    "craft_furnace": {"nearbyCraft": "furnace"},
    "place_furnace": {"place": "furnace"},
    "smelt_iron_ingot": {"nearbySmelt": "iron_ingot"},
}
DISCRETE_ACTIONS: dict[str, dict[str, Any]] = {"noop": {}, **MOVES, **_COMMANDS}


def offered_commands(interface: Interface) -> list[str]:
    """The actions, besides the no-op and the moves, that a task has."""
    return [
        name
        for name, action in _COMMANDS.items()
        for command, item in action.items()
        if Item[item.upper()] in interface.commands.get(command, ())
    ]


@kernel
def assist(player: Player, intent: Intent, dynamics: Dynamics) -> None:
    """Hold a jump, and at the usual break speed an attack, and keep the view from tipping over."""
    keys = intent.keys
    if keys[Key.ATTACK] and dynamics.break_speed == 1.0:
        player.sticky_attack = _STICKY_ATTACK
    if player.sticky_attack:
        player.sticky_attack -= 1
        keys[Key.ATTACK], keys[Key.JUMP] = 1, 0
    if keys[Key.JUMP]:
        player.sticky_jump = _STICKY_JUMP
    if player.sticky_jump:
        player.sticky_jump -= 1
        keys[Key.JUMP] = keys[Key.FORWARD] = 1
    if abs(player.pitch + intent.turn[PITCH]) > _STEEPEST_PITCH:
        intent.turn[PITCH] = 0.0
