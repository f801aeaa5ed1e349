"""The table of items, with Minecraft 1.11's numbers."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

from orebench.worlds.records import Record


class Item(IntEnum):
    AIR = 0
    APPLE = auto()
    COAL = auto()
    COBBLESTONE = auto()
    CRAFTING_TABLE = auto()
    DIAMOND = auto()
    DIRT = auto()
    FLINT = auto()
    FURNACE = auto()
    GOLD_ORE = auto()
    GRAVEL = auto()
    IRON_AXE = auto()
    IRON_INGOT = auto()
    IRON_ORE = auto()
    IRON_PICKAXE = auto()
    LAPIS = auto()
    LOG = auto()
    PLANKS = auto()
    REDSTONE = auto()
    SAPLING = auto()
    STICK = auto()
    STONE = auto()
    STONE_AXE = auto()
    STONE_PICKAXE = auto()
    TORCH = auto()
    WOODEN_AXE = auto()
    WOODEN_PICKAXE = auto()


class Tool(IntEnum):
    NONE = 0
    AXE = auto()
    PICKAXE = auto()


class ItemRule(Record):
    tool: int
    tier: int  # 1 wood, 2 stone, 3 iron
    speed: float  # on the blocks that the tool suits
    max_damage: int
    fuel: int  # ticks of furnace time


_WOODEN = {"tier": 1, "speed": 2.0, "max_damage": 59, "fuel": 200}
_STONE = {"tier": 2, "speed": 4.0, "max_damage": 131}
_IRON = {"tier": 3, "speed": 6.0, "max_damage": 250}

_RULES: dict[Item, dict[str, Any]] = {
    Item.WOODEN_AXE: {"tool": Tool.AXE, **_WOODEN},
    Item.STONE_AXE: {"tool": Tool.AXE, **_STONE},
    Item.IRON_AXE: {"tool": Tool.AXE, **_IRON},
    Item.WOODEN_PICKAXE: {"tool": Tool.PICKAXE, **_WOODEN},
    Item.STONE_PICKAXE: {"tool": Tool.PICKAXE, **_STONE},
    Item.IRON_PICKAXE: {"tool": Tool.PICKAXE, **_IRON},
    Item.COAL: {"fuel": 1600},
    Item.LOG: {"fuel": 300},
    Item.PLANKS: {"fuel": 300},
    Item.CRAFTING_TABLE: {"fuel": 300},
    Item.STICK: {"fuel": 100},
    Item.SAPLING: {"fuel": 100},
}

ITEM_COUNT = len(Item)
ITEMS: Sequence[ItemRule] = ItemRule.rows([_RULES.get(item, {}) for item in Item])
