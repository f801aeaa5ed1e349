"""Breaking times, what drops, and wear."""

import math

import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import AHEAD, EYES, FEET

# Ticks by hand, then with the wooden, stone and iron tool. A star means that nothing drops.
BREAKING = [
    (Block.DIRT, "pickaxe", "15 15 15 15", "dirt"),
    (Block.GRASS, "axe", "18 18 18 18", "dirt"),
    (Block.COLD_GRASS, "pickaxe", "18 18 18 18", "dirt"),
    (Block.SAND, "pickaxe", "15 15 15 15", "sand"),
    (Block.SPRUCE_LOG, "axe", "61 30 15 10", "log"),
    (Block.SANDSTONE, "pickaxe", "81* 13 6 4", "sandstone"),
    (Block.OAK_LOG, "axe", "61 30 15 10", "log"),
    (Block.BIRCH_LOG, "axe", "61 30 15 10", "log"),
    (Block.OAK_LOG, "pickaxe", "61 61 61 61", "log"),
    (Block.CRAFTING_TABLE, "axe", "76 38 19 13", "crafting_table"),
    (Block.STONE, "pickaxe", "151* 23 12 8", "cobblestone"),
    (Block.STONE, "axe", "151* 151* 151* 151*", None),
    (Block.GRANITE, "pickaxe", "151* 23 12 8", "stone"),
    (Block.DIORITE, "pickaxe", "151* 23 12 8", "stone"),
    (Block.ANDESITE, "pickaxe", "151* 23 12 8", "stone"),
    (Block.COBBLESTONE, "pickaxe", "201* 30 15 10", "cobblestone"),
    (Block.FURNACE, "pickaxe", "350* 53 27 18", "furnace"),
    (Block.COAL_ORE, "pickaxe", "301* 45 23 15", "coal"),
    (Block.IRON_ORE, "pickaxe", "301* 151* 23 15", "iron_ore"),
    (Block.LAPIS_ORE, "pickaxe", "301* 151* 23 15", "lapis"),
    (Block.GOLD_ORE, "pickaxe", "301* 151* 76* 15", "gold_ore"),
    (Block.REDSTONE_ORE, "pickaxe", "301* 151* 76* 15", "redstone"),
    (Block.DIAMOND_ORE, "pickaxe", "301* 151* 76* 15", "diamond"),
]


@pytest.mark.parametrize(
    ("block", "kind", "ticks", "drop"), BREAKING, ids=lambda value: getattr(value, "name", None)
)
def test_breaking_times_and_drops(scene, block, kind, ticks, drop):
    for material, entry in zip([None, "wooden", "stone", "iron"], ticks.split(), strict=True):
        scene.stage().give(**{f"{material}_{kind}": 1} if material else {})
        assert scene.dig(block) == int(entry.rstrip("*")), material
        assert scene.lying == ([] if entry.endswith("*") else [drop]), material


@pytest.mark.parametrize(
    ("block", "ticks"),
    [
        (Block.OAK_LEAVES, 6),
        (Block.BIRCH_LEAVES, 6),
        (Block.SPRUCE_LEAVES, 6),
        (Block.GRAVEL, 18),
        (Block.BEDROCK, math.inf),
    ],
)
def test_blocks_that_no_tool_speeds_up(scene, block, ticks):
    scene.give(iron_pickaxe=1)
    assert scene.dig(block) == ticks


@pytest.mark.parametrize(("material", "ticks"), [("stone", 1250), ("iron", 834)])
def test_obsidian_is_slow_and_drops_nothing(scene, material, ticks):
    scene.give(**{f"{material}_pickaxe": 1})
    assert (scene.dig(Block.OBSIDIAN, limit=ticks), scene.lying) == (ticks, [])


def test_a_torch_breaks_at_once_and_wears_no_tool(scene):
    scene.give(iron_pickaxe=1)
    scene.put((0, FEET, 0), Block.TORCH)
    scene.step(camera=[90, 0], attack=1)
    assert scene.lying == ["torch"]
    assert scene.hand == ("iron_pickaxe", 0, 250)


@pytest.mark.smoke
def test_a_pause_of_five_ticks_follows_a_break(scene):
    scene.give(stick=1)
    assert [scene.dig(Block.DIRT) for _ in range(3)] == [15, 20, 20]


def test_a_drop_that_lands_in_an_empty_hand_resets_progress(scene):
    assert [scene.dig(Block.DIRT) for _ in range(2)] == [15, 10 + 15]


@pytest.mark.parametrize(("release", "ticks"), [(False, 9 + 15), (True, 15)])
def test_a_swing_at_nothing_blocks_mining_for_ten_ticks_or_until_release(scene, release, ticks):
    scene.step(attack=1)
    scene.step(int(release))
    assert scene.dig(Block.DIRT) == ticks


@pytest.mark.parametrize(
    ("interruption", "ticks_left"),
    [
        ([{"attack": 1, "camera": [0, 5]}], 4),
        ([{}], 15),
        ([{"attack": 1, "camera": [0, 90]}, {"attack": 1, "camera": [0, -90]}], 14),
        ([{"attack": 1, "equip": "air"}], 14),
    ],
    ids=["same block", "release", "other block", "other item"],
)
def test_what_resets_progress(scene, interruption, ticks_left):
    scene.give(wooden_axe=1)
    scene.put((-1, EYES, 0), Block.BEDROCK)
    assert scene.dig(Block.DIRT, limit=10) == math.inf
    for action in interruption:
        scene.step(**action)
    assert scene.dig() == ticks_left


def test_mining_is_five_times_slower_in_the_air(scene):
    scene.put((0, FEET + 2, 0), Block.BEDROCK)
    scene.put(AHEAD, Block.DIRT)
    scene.step(jump=1)
    scene.step(attack=1)
    assert scene.player["digging"]["progress"] == pytest.approx(1 / 15 / 5)


@pytest.mark.parametrize(
    ("depth", "afloat", "slowness"),
    [(1, False, 1), (2, False, 5), (4, True, 25)],
    ids=["wading", "under", "afloat"],
)
def test_mining_is_five_times_slower_with_the_head_under_water(scene, depth, afloat, slowness):
    scene.fill((0, FEET, 0), (0, FEET + depth - 1, 0), Block.WATER)
    scene.put(AHEAD, Block.DIRT)
    scene.step(5, jump=int(afloat))
    scene.step(attack=1)
    assert scene.player["digging"]["progress"] == pytest.approx(1 / 15 / slowness)


@pytest.mark.parametrize("liquid", [Block.WATER, Block.LAVA])
def test_the_crosshair_passes_through_liquids(scene, liquid):
    scene.put(AHEAD, liquid)
    scene.put((0, EYES, 2), Block.DIRT)
    assert scene.until(lambda: scene.lying, 20, attack=1) == 15
    assert scene.block(AHEAD) == liquid


@pytest.mark.parametrize(("distance", "left"), [(4.49, Block.AIR), (4.51, Block.DIRT)])
def test_reach_is_four_and_a_half_blocks(scene, distance, left):
    scene.put((0, EYES, 5), Block.DIRT)
    scene.stand(0.5, FEET, 5 - distance)
    scene.step(30, attack=1)
    assert scene.block((0, EYES, 5)) == left


@pytest.mark.parametrize(
    ("tool", "limit"), [("wooden_pickaxe", 59), ("stone_axe", 131), ("iron_pickaxe", 250)]
)
def test_a_tool_breaks_when_its_damage_passes_the_maximum(scene, tool, limit):
    scene.give(**{tool: 1})
    for damage in range(1, limit + 1):
        scene.dig(Block.BIRCH_LEAVES)
        assert scene.hand == (tool, damage, limit)
    scene.dig(Block.BIRCH_LEAVES)
    assert scene.hand == ("air", 0, -1)
    assert tool not in scene.held


def test_a_tools_last_block_still_drops(scene):
    scene.give(wooden_pickaxe=1)
    scene.player["inventory"]["damage"][0] = 59
    scene.dig(Block.STONE)
    scene.step(10)
    assert scene.held == {"cobblestone": 1}
