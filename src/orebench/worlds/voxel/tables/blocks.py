"""The table of blocks, with Minecraft 1.11's numbers."""

import math
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any

import numpy as np

from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.items import Item, Tool


class Block(IntEnum):
    # The first three are markers. They stop a ray, but nothing in the world is made of them.
    UNMADE = 0  # terrain that nothing has looked at yet
    UNVEINED = auto()  # rock whose ores nothing has looked at yet
    SKY = auto()
    AIR = auto()
    TORCH = auto()
    WATER = auto()
    LAVA = auto()
    # All the rest are solid.
    BEDROCK = auto()
    STONE = auto()
    GRANITE = auto()
    DIORITE = auto()
    ANDESITE = auto()
    COBBLESTONE = auto()
    DIRT = auto()
    GRASS = auto()
    COLD_GRASS = auto()
    GRAVEL = auto()
    SAND = auto()
    SANDSTONE = auto()
    OBSIDIAN = auto()
    OAK_LOG = auto()
    BIRCH_LOG = auto()
    SPRUCE_LOG = auto()
    OAK_LEAVES = auto()
    BIRCH_LEAVES = auto()
    SPRUCE_LEAVES = auto()
    COAL_ORE = auto()
    IRON_ORE = auto()
    GOLD_ORE = auto()
    LAPIS_ORE = auto()
    REDSTONE_ORE = auto()
    DIAMOND_ORE = auto()
    CRAFTING_TABLE = auto()
    FURNACE = auto()
    DIAMOND_BLOCK = auto()


FIRST_LEAVES, LAST_LEAVES = Block.OAK_LEAVES.value, Block.SPRUCE_LEAVES.value


class BlockRule(Record):
    hardness: float
    tool: int  # the kind of tool that breaks it faster
    tier: int  # the least tier of that tool with which it drops anything; 0 if a hand will do
    drop: int
    lucky_drop: int  # falls in place of `drop`, with this chance
    luck: float
    extra_drop: int  # falls as well, with this chance
    extra_luck: float
    falls: bool  # when nothing holds it up


def _rock(hardness: float, drop: Item, tier: int = 1) -> dict[str, Any]:
    return {"hardness": hardness, "tool": Tool.PICKAXE, "tier": tier, "drop": drop}


def _wood(hardness: float, drop: Item) -> dict[str, Any]:
    return {"hardness": hardness, "tool": Tool.AXE, "drop": drop}


_LEAVES = {"hardness": 0.2, "lucky_drop": Item.SAPLING, "luck": 1 / 20}

_RULES: dict[Block, dict[str, Any]] = {
    Block.TORCH: {"hardness": 0.0, "drop": Item.TORCH},
    Block.BEDROCK: {"hardness": math.inf},
    Block.STONE: _rock(1.5, Item.COBBLESTONE),
    Block.GRANITE: _rock(1.5, Item.STONE),
    Block.DIORITE: _rock(1.5, Item.STONE),
    Block.ANDESITE: _rock(1.5, Item.STONE),
    Block.COBBLESTONE: _rock(2.0, Item.COBBLESTONE),
    Block.DIRT: {"hardness": 0.5, "drop": Item.DIRT},
    Block.GRASS: {"hardness": 0.6, "drop": Item.DIRT},
    Block.COLD_GRASS: {"hardness": 0.6, "drop": Item.DIRT},
    Block.GRAVEL: {
        "hardness": 0.6,
        "drop": Item.GRAVEL,
        "lucky_drop": Item.FLINT,
        "luck": 0.1,
        "falls": True,
    },
    Block.SAND: {"hardness": 0.5, "drop": Item.SAND, "falls": True},
    Block.SANDSTONE: _rock(0.8, Item.SANDSTONE),
    Block.OBSIDIAN: _rock(50.0, Item.AIR, tier=4),
    Block.OAK_LOG: _wood(2.0, Item.LOG),
    Block.BIRCH_LOG: _wood(2.0, Item.LOG),
    Block.SPRUCE_LOG: _wood(2.0, Item.LOG),
    Block.OAK_LEAVES: {**_LEAVES, "extra_drop": Item.APPLE, "extra_luck": 1 / 200},
    Block.BIRCH_LEAVES: _LEAVES,
    Block.SPRUCE_LEAVES: _LEAVES,
    Block.COAL_ORE: _rock(3.0, Item.COAL),
    Block.IRON_ORE: _rock(3.0, Item.IRON_ORE, tier=2),
    Block.LAPIS_ORE: _rock(3.0, Item.LAPIS, tier=2),
    Block.GOLD_ORE: _rock(3.0, Item.GOLD_ORE, tier=3),
    Block.REDSTONE_ORE: _rock(3.0, Item.REDSTONE, tier=3),
    Block.DIAMOND_ORE: _rock(3.0, Item.DIAMOND, tier=3),
    Block.CRAFTING_TABLE: _wood(2.5, Item.CRAFTING_TABLE),
    Block.FURNACE: _rock(3.5, Item.FURNACE),
    Block.DIAMOND_BLOCK: _rock(5.0, Item.DIAMOND_BLOCK, tier=3),
}

# MineRL counts granite, diorite and andesite as one item, so all are put back as the plainest of them.
_PLACED_AS = {
    Item.COBBLESTONE: Block.COBBLESTONE,
    Item.CRAFTING_TABLE: Block.CRAFTING_TABLE,
    Item.DIRT: Block.DIRT,
    Item.FURNACE: Block.FURNACE,
    Item.STONE: Block.ANDESITE,
    Item.TORCH: Block.TORCH,
}

BLOCK_COUNT = len(Block)
BLOCKS: Sequence[BlockRule] = BlockRule.rows([_RULES.get(block, {}) for block in Block])
PLACED_AS = np.array([_PLACED_AS.get(item, Block.AIR) for item in Item])
