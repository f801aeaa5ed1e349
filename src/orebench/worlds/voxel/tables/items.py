"""The table of items, with Minecraft 1.11's numbers."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

from orebench.worlds.records import Record


class Item(IntEnum):
    AIR = 0
    APPLE = auto()
    BONE = auto()
    COAL = auto()
    COBBLESTONE = auto()
    COMPASS = auto()
    CRAFTING_TABLE = auto()
    DIAMOND = auto()
    DIAMOND_BLOCK = auto()
    DIRT = auto()
    FLINT = auto()
    FURNACE = auto()
    GOLD_ORE = auto()
    GRAVEL = auto()
    GUNPOWDER = auto()
    IRON_AXE = auto()
    IRON_INGOT = auto()
    IRON_ORE = auto()
    IRON_PICKAXE = auto()
    LAPIS = auto()
    LOG = auto()
    MEAT = auto()
    PLANKS = auto()
    REDSTONE = auto()
    ROTTEN_FLESH = auto()
    SAND = auto()
    SANDSTONE = auto()
    SAPLING = auto()
    STICK = auto()
    STONE = auto()
    STONE_AXE = auto()
    STONE_PICKAXE = auto()
    STRING = auto()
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
    blow: float  # the harm that it does to a creature
    recovery: float  # ticks after a blow until the next has full strength


_HAND = {"blow": 1, "recovery": 5}
_AXE = {"tool": Tool.AXE, "recovery": 25}
_PICKAXE = {"tool": Tool.PICKAXE, "recovery": 20 / 1.2}
_WOODEN = {"tier": 1, "speed": 2.0, "max_damage": 59, "fuel": 200}
_STONE = {"tier": 2, "speed": 4.0, "max_damage": 131}
_IRON = {"tier": 3, "speed": 6.0, "max_damage": 250}

_RULES: dict[Item, dict[str, Any]] = {
    Item.WOODEN_AXE: {**_AXE, **_WOODEN, "blow": 7},
    Item.STONE_AXE: {**_AXE, **_STONE, "blow": 9},
    Item.IRON_AXE: {**_AXE, **_IRON, "blow": 9, "recovery": 20 / 0.9},
    Item.WOODEN_PICKAXE: {**_PICKAXE, **_WOODEN, "blow": 2},
    Item.STONE_PICKAXE: {**_PICKAXE, **_STONE, "blow": 3},
    Item.IRON_PICKAXE: {**_PICKAXE, **_IRON, "blow": 4},
    Item.COAL: {"fuel": 1600},
    Item.LOG: {"fuel": 300},
    Item.PLANKS: {"fuel": 300},
    Item.CRAFTING_TABLE: {"fuel": 300},
    Item.STICK: {"fuel": 100},
    Item.SAPLING: {"fuel": 100},
}

ITEM_COUNT = len(Item)
ITEMS: Sequence[ItemRule] = ItemRule.rows([_HAND | _RULES.get(item, {}) for item in Item])
