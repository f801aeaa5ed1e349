"""The game's 36 slots. Their order matters: the first is the hand, and a furnace burns the first fuel."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.records import Record
from orebench.worlds.voxel.tables.items import ITEM_COUNT, ITEMS, Item

SLOTS = 36
STACK = 64
HAND = 0
NO_SLOT = -1


class Inventory(Record):
    items: Annotated[NDArray[np.int64], SLOTS]
    amounts: Annotated[NDArray[np.int64], SLOTS]
    damage: Annotated[NDArray[np.int64], SLOTS]
    held: Annotated[NDArray[np.int64], ITEM_COUNT]  # the slots' totals
    most_held: Annotated[NDArray[np.int64], ITEM_COUNT]  # at any one time in the episode
    burn_time: int  # left over from the last smelting


@kernel
def first_slot_of(inventory: Inventory, item: int) -> int:
    for slot in range(SLOTS):
        if inventory.items[slot] == item:
            return slot
    return NO_SLOT


@kernel
def slot_with_room(inventory: Inventory, item: int, amount: int) -> int:
    for slot in range(0 if ITEMS[item].max_damage else SLOTS):
        if inventory.items[slot] == item and inventory.amounts[slot] + amount <= STACK:
            return slot
    return first_slot_of(inventory, Item.AIR)


@kernel
def give(inventory: Inventory, item: int) -> bool:
    """Add one of an item, if there is room."""
    slot = slot_with_room(inventory, item, 1)
    if slot == NO_SLOT:
        return False
    inventory.items[slot] = item
    inventory.amounts[slot] += 1
    inventory.held[item] += 1
    inventory.most_held[item] = max(inventory.most_held[item], inventory.held[item])
    return True


@kernel
def take_from(inventory: Inventory, slot: int) -> None:
    inventory.held[inventory.items[slot]] -= 1
    inventory.amounts[slot] -= 1
    if inventory.amounts[slot] == 0:
        inventory.items[slot] = inventory.damage[slot] = 0


@kernel
def equip(inventory: Inventory, item: int) -> None:
    """Swap the hand with the first slot that holds the item."""
    slot = first_slot_of(inventory, item)
    if slot != NO_SLOT:
        for column in (inventory.items, inventory.amounts, inventory.damage):
            column[HAND], column[slot] = column[slot], column[HAND]


@kernel
def wear_hand(inventory: Inventory, damage: int) -> None:
    """A tool breaks when its damage passes the maximum."""
    max_damage = ITEMS[inventory.items[HAND]].max_damage
    if max_damage:
        inventory.damage[HAND] += damage
        if inventory.damage[HAND] > max_damage:
            take_from(inventory, HAND)
