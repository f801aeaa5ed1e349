"""What no sequence of actions can do."""

import itertools

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.tasks import TASKS

from .ordeal import go_to_depth, rough_play
from .play import KIT, random_actions
from .scenes import EYES, FEET, MIDNIGHT, Scene

# These come to the player, who need not move.
FALLEN, HARDENED = {Block.SAND, Block.GRAVEL}, {Block.OBSIDIAN, Block.COBBLESTONE}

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


def blocks_in_the_way(scene):
    """The solid cells that the player's box overlaps."""
    height = scene.player["body"]["height"]
    low = np.floor(scene.position + np.array([-0.3, 0, -0.3]) + 1e-6).astype(int)
    high = np.floor(scene.position + np.array([0.3, height, 0.3]) - 1e-6).astype(int)
    return set(scene.blocks(low, high).ravel().tolist()) - {Block.AIR, Block.TORCH, Block.WATER, Block.LAVA}


@pytest.mark.parametrize(("seed", "task"), list(enumerate(TASKS)))
def test_random_play_stays_in_the_spaces_and_out_of_blocks(seed, task):
    scene = Scene(
        f"orebench/{task}-v0", seed, variant=seed if seed % 2 else None, break_speed=1 + 9 * (seed % 3)
    )
    scene.give(**KIT)
    scene.player["vitals"]["health"] = 500
    scene.env.action_space.seed(seed)
    jitter = [scene.env.action_space.sample() for _ in range(100)]
    for action in random_actions(scene.env.action_space, seed, 400) + jitter:
        assert np.isfinite(scene.step(**action))
        assert scene.observation in scene.env.observation_space
        assert blocks_in_the_way(scene) <= FALLEN


@pytest.mark.parametrize("depth", [1, 11, 124])
def test_nor_do_blows_blasts_and_floods_push_the_player_into_a_block(depth):
    scene = Scene(seed=depth)
    scene.set_clock(MIDNIGHT)
    go_to_depth(scene, depth)

    def check():
        assert 1 <= scene.position[1] < 126
        assert blocks_in_the_way(scene) <= FALLEN | HARDENED

    assert set(rough_play(scene, depth, 500, check)) - {"none"}


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -1, 99, 0.5])
def test_a_bad_key_or_command_is_refused_and_changes_nothing(scene, value):
    before = scene.env.unwrapped.save_state()
    for name in set(scene.env.action_space) - {"camera"}:
        with pytest.raises(ValueError, match=name):
            scene.step(**{"camera": [5, 5], name: value})
    assert scene.env.unwrapped.save_state() == before


def test_a_camera_must_be_finite_and_is_clipped(scene):
    for value in (np.nan, np.inf, -np.inf):
        with pytest.raises(ValueError, match="finite"):
            scene.step(camera=[0, value])
    scene.step(camera=[1e300, -1e300], forward=1)
    assert (scene.player["pitch"], scene.player["yaw"]) == (90, -180)


@pytest.mark.parametrize("task", ["ObtainDiamond", "NavigateDense"])
def test_nothing_is_left_over_from_the_last_episode(task):
    used, fresh = Scene(f"orebench/{task}-v0", seed=1), Scene(f"orebench/{task}-v0", seed=1)
    used.set_clock(MIDNIGHT)
    rough_play(used, 0, 300)
    used.reset(1)
    assert used.env.unwrapped.save_state() == fresh.env.unwrapped.save_state()
    for scene in (used, fresh):
        rough_play(scene, 1, 150)
    assert used.env.unwrapped.save_state() == fresh.env.unwrapped.save_state()
    np.testing.assert_array_equal(used.observation["pov"], fresh.observation["pov"])


@pytest.mark.parametrize("seed", range(2))
def test_nothing_comes_from_nothing_in_a_sealed_room(seed):
    scene, rng = Scene(break_speed=4).reset(creatures=False), np.random.default_rng(seed)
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
    for action in random_actions(scene.env.action_space, seed, 1_200):
        scene.step(**action)
        before, total = total, raw_materials()
        assert (total <= before).all()
        slots = scene.player["inventory"]
        assert (np.bincount(slots["items"], slots["amounts"], len(slots["held"])) == slots["held"]).all()
        assert 0 <= slots["amounts"].min() <= slots["amounts"].max() <= 64
        assert not blocks_in_the_way(scene)
        seen |= scene.held.keys() | {f"lying {name}" for name in scene.lying}
    assert {"planks", "stick", "iron_ingot"} <= seen
    assert any(name.startswith("lying") for name in seen)
