"""What no sequence of actions can do."""

import itertools

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .play import KIT, random_actions
from .scenes import DIAMOND, EYES, FEET, TREECHOP, Scene

# What items are made of: (wood, stone, iron, dirt). Coal counts as the log that it can be made from.
RAW = {
    "stick": (1, 0, 0, 0),
    "planks": (2, 0, 0, 0),
    "log": (8, 0, 0, 0),
    "coal": (8, 0, 0, 0),
    "crafting_table": (8, 0, 0, 0),
    "torch": (2.25, 0, 0, 0),
    "cobblestone": (0, 1, 0, 0),
    "furnace": (0, 8, 0, 0),
    "iron_ore": (0, 0, 1, 0),
    "iron_ingot": (0, 0, 1, 0),
    "dirt": (0, 0, 0, 1),
    **dict.fromkeys(["wooden_axe", "wooden_pickaxe"], (8, 0, 0, 0)),
    **dict.fromkeys(["stone_axe", "stone_pickaxe"], (2, 3, 0, 0)),
    **dict.fromkeys(["iron_axe", "iron_pickaxe"], (2, 0, 3, 0)),
}
MINED_AS = {Block.OAK_LOG: "log", Block.STONE: "cobblestone", Block.COAL_ORE: "coal", Block.GRASS: "dirt"}
RAW_IN_BLOCKS = np.array([RAW.get(MINED_AS.get(block, block.name.lower()), (0,) * 4) for block in Block])


def assert_player_is_in_the_open(scene):
    height = scene.player["body"]["height"]
    low = np.floor(scene.position + np.array([-0.3, 0, -0.3]) + 1e-6).astype(int)
    high = np.floor(scene.position + np.array([0.3, height, 0.3]) - 1e-6).astype(int)
    assert scene.blocks(low.tolist(), high.tolist()).max() <= Block.TORCH


@pytest.mark.parametrize(
    ("env_id", "variant", "seed"), [(DIAMOND, None, 0), (DIAMOND, None, 1), (DIAMOND, 3, 2), (TREECHOP, 4, 3)]
)
def test_random_play_stays_in_the_spaces_and_out_of_blocks(env_id, variant, seed):
    scene = Scene(env_id, seed, variant=variant)
    scene.give(**KIT)
    scene.env.action_space.seed(seed)
    jitter = [scene.env.action_space.sample() for _ in range(300)]
    for action in random_actions(scene.env.action_space, seed, 1_200) + jitter:
        assert scene.step(**action) >= 0
        assert scene.observation in scene.env.observation_space
        assert_player_is_in_the_open(scene)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_comes_from_nothing_in_a_sealed_room(seed):
    scene, rng = Scene(), np.random.default_rng(seed)
    low, high = (-4, FEET - 4, -4), (4, FEET + 4, 4)
    scene.fill(low, high, Block.BEDROCK)
    filling = [*MINED_AS, Block.IRON_ORE, Block.CRAFTING_TABLE, Block.FURNACE, Block.AIR, Block.AIR]
    for x, y, z in itertools.product(range(-3, 4), repeat=3):
        scene.put((x, FEET + y, z), filling[rng.integers(len(filling))])
    scene.fill((-1, FEET, -1), (1, EYES, 1), Block.AIR)
    scene.stand(0.5, FEET, 0.5)
    scene.give(**KIT)

    def raw_materials():
        items = [RAW[name] for name in scene.lying] + [
            np.multiply(RAW[name], n) for name, n in scene.held.items()
        ]
        return np.bincount(scene.blocks(low, high).ravel(), minlength=len(Block)) @ RAW_IN_BLOCKS + np.sum(
            items, 0
        )

    total, seen = raw_materials(), set()
    for action in random_actions(scene.env.action_space, seed, 2_500):
        scene.step(**action)
        before, total = total, raw_materials()
        assert (total <= before).all()
        slots = scene.player["inventory"]
        assert (np.bincount(slots["items"], slots["amounts"], len(slots["held"])) == slots["held"]).all()
        assert 0 <= slots["amounts"].min() <= slots["amounts"].max() <= 64
        assert_player_is_in_the_open(scene)
        seen |= scene.held.keys() | {f"lying {name}" for name in scene.lying}
    assert {"planks", "stick", "iron_ingot"} <= seen
    assert any(name.startswith("lying") for name in seen)
