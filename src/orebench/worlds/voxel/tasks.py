"""The table of tasks: what each pays for, when it ends, and what the agent can see and do."""

from collections.abc import Mapping
from dataclasses import dataclass

from orebench.worlds.voxel.items import Item


@dataclass(frozen=True)
class Task:
    rewards: Mapping[Item, float]  # the milestones, in order
    goal: Item
    goal_count: int = 1
    dense: bool = False  # whether every unit above the most held so far pays, or only the first
    start_with: Item = Item.AIR
    all_forest: bool = False
    crafting: bool = False  # whether the inventory is observed and the commands are offered


_DIAMOND_MILESTONES = {
    Item.LOG: 1,
    Item.PLANKS: 2,
    Item.STICK: 4,
    Item.CRAFTING_TABLE: 4,
    Item.WOODEN_PICKAXE: 8,
    Item.COBBLESTONE: 16,
    Item.FURNACE: 32,
    Item.STONE_PICKAXE: 32,
    Item.IRON_ORE: 64,
    Item.IRON_INGOT: 128,
    Item.IRON_PICKAXE: 256,
    Item.DIAMOND: 1024,
}

TASKS = {
    "Treechop": Task({Item.LOG: 1}, Item.LOG, 64, dense=True, start_with=Item.IRON_AXE, all_forest=True),
    "ObtainDiamond": Task(_DIAMOND_MILESTONES, Item.DIAMOND, crafting=True),
}
