"""The table of recipes, indexed by what they make."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.items import ITEM_COUNT, Item


class Recipe(Record):
    amount: int  # 0 where the item cannot be made
    station: int  # the block that must be nearby, or air
    fuel: int
    cost: Annotated[NDArray[np.int64], ITEM_COUNT]


def _recipe(amount: int, station: Block, cost: dict[Item, int], fuel: int = 0) -> dict[str, Any]:
    return {"amount": amount, "station": station, "fuel": fuel, "cost": [cost.get(item, 0) for item in Item]}


def _tool(head: Item) -> dict[str, Any]:
    return _recipe(1, Block.CRAFTING_TABLE, {head: 3, Item.STICK: 2})


_RECIPES = {
    Item.PLANKS: _recipe(4, Block.AIR, {Item.LOG: 1}),
    Item.STICK: _recipe(4, Block.AIR, {Item.PLANKS: 2}),
    Item.CRAFTING_TABLE: _recipe(1, Block.AIR, {Item.PLANKS: 4}),
    Item.TORCH: _recipe(4, Block.AIR, {Item.COAL: 1, Item.STICK: 1}),
    Item.WOODEN_AXE: _tool(Item.PLANKS),
    Item.WOODEN_PICKAXE: _tool(Item.PLANKS),
    Item.STONE_AXE: _tool(Item.COBBLESTONE),
    Item.STONE_PICKAXE: _tool(Item.COBBLESTONE),
    Item.IRON_AXE: _tool(Item.IRON_INGOT),
    Item.IRON_PICKAXE: _tool(Item.IRON_INGOT),
    Item.FURNACE: _recipe(1, Block.CRAFTING_TABLE, {Item.COBBLESTONE: 8}),
    Item.IRON_INGOT: _recipe(1, Block.FURNACE, {Item.IRON_ORE: 1}, fuel=200),
    # MineRL's own command wants coal ore, which never drops. Charcoal is what it was meant to make.
    Item.COAL: _recipe(1, Block.FURNACE, {Item.LOG: 1}, fuel=200),
}

RECIPES: Sequence[Recipe] = Recipe.rows([_RECIPES.get(item, {}) for item in Item])
