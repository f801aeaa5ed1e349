"""The table of tasks. Each is made of a setting, an objective and an interface."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from orebench.worlds.voxel.controls import CHOICES, TOOLS
from orebench.worlds.voxel.tables.biomes import Land
from orebench.worlds.voxel.tables.items import Item


@dataclass(frozen=True)
class Setting:
    land: Land = Land.MIXED
    clock_runs: bool = False  # or it stays noon
    creatures: bool = True
    start_with: Item = Item.AIR  # a compass comes with a diamond block to find


@dataclass(frozen=True)
class Objective:
    rewards: Mapping[Item, float]  # the milestones, in order; enough of the last ends the episode
    enough: int = 1
    every_unit: bool = False  # whether each unit above the most held so far pays, or only the first
    approach: float = 0.0  # the pay for each block nearer to where the compass points


@dataclass(frozen=True)
class Interface:
    """What the agent has besides the view, the keys and the camera."""

    inventory: tuple[Item, ...] = ()
    hand: bool = False
    compass: bool = False
    commands: Mapping[str, tuple[Item, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    setting: Setting
    objective: Objective
    interface: Interface


_TO_IRON = {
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
}
_OBSERVED = {*_TO_IRON, *TOOLS, Item.COAL, Item.DIRT, Item.STONE, Item.TORCH}

_WOODS = Setting(Land.ALL_FOREST, start_with=Item.IRON_AXE)
_TRAIL = Setting(creatures=False, start_with=Item.COMPASS)
_MOUNTAIN_TRAIL = replace(_TRAIL, land=Land.ALL_HILLS)
_WILDERNESS = Setting(clock_runs=True)

_LOGS = Objective({Item.LOG: 1}, enough=64, every_unit=True)
_ARRIVAL = Objective({Item.DIAMOND_BLOCK: 100})
_IRON_PICKAXE = Objective(_TO_IRON)
_DIAMOND = Objective({**_TO_IRON, Item.DIAMOND: 1024})

_WALKER = Interface((Item.DIRT,), compass=True, commands={"place": (Item.DIRT,)})
_CRAFTER = Interface(tuple(sorted(_OBSERVED)), hand=True, commands=CHOICES)
EVERY_FIELD = replace(_CRAFTER, compass=True)

TASKS = {
    "Treechop": Task(_WOODS, _LOGS, Interface()),
    "Navigate": Task(_TRAIL, _ARRIVAL, _WALKER),
    "NavigateDense": Task(_TRAIL, replace(_ARRIVAL, approach=1.0), _WALKER),
    "NavigateExtreme": Task(_MOUNTAIN_TRAIL, _ARRIVAL, _WALKER),
    "NavigateExtremeDense": Task(_MOUNTAIN_TRAIL, replace(_ARRIVAL, approach=1.0), _WALKER),
    "ObtainIronPickaxe": Task(_WILDERNESS, _IRON_PICKAXE, _CRAFTER),
    "ObtainIronPickaxeDense": Task(_WILDERNESS, replace(_IRON_PICKAXE, every_unit=True), _CRAFTER),
    "ObtainDiamond": Task(_WILDERNESS, _DIAMOND, _CRAFTER),
    "ObtainDiamondDense": Task(_WILDERNESS, replace(_DIAMOND, every_unit=True), _CRAFTER),
}
