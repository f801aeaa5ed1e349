"""Arranges blocks, items and creatures in a world, which tests then play through Gymnasium's interface."""

import itertools
import math

import gymnasium as gym
import numpy as np

from orebench.worlds.voxel.creatures.spawning import add_creature
from orebench.worlds.voxel.physics import inventory
from orebench.worlds.voxel.physics.stirring import change_block
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed
from orebench.worlds.voxel.tables.items import Item
from orebench.worlds.voxel.terrain import edits, sections, window
from orebench.worlds.voxel.terrain.draft import Draft

DIAMOND, TREECHOP = "orebench/ObtainDiamond-v0", "orebench/Treechop-v0"
FEET = 118  # the level of the stage, which is above every tree
EYES = FEET + 1
AHEAD = (0, EYES, 1)  # the cell in front of the player's face
MIDNIGHT = 12_000  # ticks after the start


def addresses(low, high):
    """Where the window keeps the cells from one corner to the other, indexed [x, y, z]."""
    along_x, along_y, along_z = (range(a, b + 1) for a, b in zip(low, high, strict=True))
    columns = np.array([[window.address(x, 0, z) for z in along_z] for x in along_x])
    return columns[:, None] + np.array([window.address(0, y, 0) for y in along_y])[:, None]


def give(world, **amounts):
    for name, amount in amounts.items():
        for _ in range(amount):
            assert inventory.give(world["player"]["inventory"], Item[name.upper()].value)


class Scene:
    def __init__(self, env_id=DIAMOND, seed=0, **options):
        self.env = gym.make(env_id, **options)
        self.world = self.env.unwrapped.batch.worlds[0]
        self.terrain, self.player = self.world["terrain"], self.world["player"]
        self.draft, self._rules = Draft.zeros(1)[0], self.env.unwrapped.batch.rules[0]
        self._has_creatures = bool(self._rules["creatures"])
        self.reset(seed)

    def reset(self, seed=0, creatures=True):
        self._rules["creatures"] = creatures and self._has_creatures
        self.observation, self.info = self.env.reset(seed=seed)
        return self

    def stage(self):
        """Start afresh, in the middle of a floor of bedrock in the sky, facing +z, with no creatures."""
        self.reset(creatures=False).fill((-5, FEET - 1, -5), (5, FEET - 1, 5), Block.BEDROCK)
        self.stand(0.5, FEET, 0.5)
        return self

    def step(self, ticks=1, **action):
        """Hold an action, and return what it earned."""
        earned = 0.0
        for _ in range(ticks):
            self.observation, reward, self.terminated, self.truncated, self.info = self.env.step(action)
            earned += reward
        return earned

    def until(self, happened, limit, **action):
        """Hold an action until something has happened, and return the ticks that it took."""
        for tick in range(1, limit + 1):
            self.step(**action)
            if happened():
                return tick
        return math.inf

    def harms(self, ticks, **action):
        """Hold an action, and return the health lost at each tick that cost any, counting from 1."""
        losses = {}
        for tick in range(1, ticks + 1):
            before = float(self.player["vitals"]["health"])
            self.step(**action)
            if self.health < before:
                losses[tick] = before - self.health
        return losses

    def stand(self, x, y, z, yaw=0.0, pitch=0.0):
        """Move the player to somewhere within a few chunks."""
        self._prepare(x, y, z)
        self.player["body"]["position"], self.player["body"]["velocity"] = (x, y, z), (0.0, -0.08, 0.0)
        self.player["yaw"], self.player["pitch"], self.player["body"]["fallen"] = yaw, pitch, 0.0
        self.step()

    def put(self, cell, block):
        """Nothing flows or falls until a neighbour changes."""
        self.fill(cell, cell, block)

    def change(self, cell, block):
        """As a player would, so that liquids flow and loose blocks fall."""
        self._prepare(*cell)
        change_block(self.world, tuple(cell), block.value, 0)

    def fill(self, low, high, block):
        self._reveal(low, high)
        for cell in itertools.product(*(range(a, b + 1) for a, b in zip(low, high, strict=True))):
            edits.set_block(self.terrain, *cell, block.value, 0)

    def flood(self, low, high, liquid):
        """Fill a box with a liquid, in a basin of bedrock."""
        self.fill([part - 1 for part in low], (high[0] + 1, high[1], high[2] + 1), Block.BEDROCK)
        self.fill(low, high, liquid)

    def give(self, **amounts):
        give(self.world, **amounts)

    def add(self, breed, x, y, z, yaw=0.0):
        """Add a creature, and let creatures live. Its record is good until any creature is removed."""
        self._rules["creatures"] = True
        add_creature(self.world, breed.value, (float(x), float(y), float(z)), float(yaw))
        return self.creatures[-1]

    def set_clock(self, tick):
        """Jump to this many ticks after noon. The step limit is not affected."""
        self.world["tick"] = tick

    def dig(self, block=None, limit=400):
        """Attack the cell ahead, after putting a block there if one is given. Returns the ticks it lasted."""
        if block is not None:
            self.put(AHEAD, block)
            self.fill((-1, FEET, 2), (1, EYES + 1, 2), Block.BEDROCK)  # keeps the drop within reach
        return self.until(lambda: self.block(AHEAD) == Block.AIR, limit, attack=1)

    def block(self, cell):
        self._reveal(cell, cell)
        return Block(window.block_at(self.terrain, *cell))

    def blocks(self, low, high):
        """The blocks from one corner to the other, indexed [x, y, z]."""
        low, high = [int(part) for part in low], [int(part) for part in high]
        self._reveal(low, high)
        places = addresses(low, high)
        cells, torches = self.terrain["cells"][places], self.terrain["lighting"][places] & window.HOLDS_TORCH
        dry = np.where(torches, np.uint8(Block.TORCH), np.uint8(Block.AIR))
        return np.where(cells & window.OPEN, np.where(cells & window.WET, np.uint8(Block.WATER), dry), cells)

    def surroundings(self):
        """The nine chunks by nine around the player, and the position of their first cell."""
        west, _, north = (math.floor(part) // 16 * 16 - 64 for part in self.position)
        return self.blocks((west, 0, north), (west + 143, 127, north + 143)), np.array([west, 0, north])

    @property
    def position(self):
        return self.player["body"]["position"].copy()

    @property
    def held(self):
        """All that the player holds, observed or not."""
        counts = self.player["inventory"]["held"].tolist()
        return {item.name.lower(): counts[item] for item in Item if counts[item]}

    @property
    def lying(self):
        return [Item(item).name.lower() for item in self.world["drops"]["item"][: self.world["drop_count"]]]

    @property
    def creatures(self):
        return self.world["creatures"][: self.world["creature_count"]]

    @property
    def breeds(self):
        return [Breed(breed) for breed in self.creatures["breed"]]

    @property
    def health(self):
        return float(self.info["health"])

    @property
    def hand(self):
        """The observed type, damage and maximum damage."""
        hand = self.observation["equipped_items"]["mainhand"]
        names = self.env.observation_space["equipped_items"]["mainhand"]["type"].names
        return names[hand["type"]], int(hand["damage"]), int(hand["maxDamage"])

    def _prepare(self, *point):
        self._reveal([math.floor(part) - 8 for part in point], [math.floor(part) + 8 for part in point])

    def _reveal(self, low, high):
        spans = [range(a // 16 * 16, b + 1, 16) for a, b in zip(low, high, strict=True)]
        for x, y, z in itertools.product(*spans):
            if 0 <= y < window.HEIGHT:
                sections.reveal(self.terrain, self.draft, x, y, z, True)
