"""MineRL's commands: craft, nearbyCraft, nearbySmelt, equip and place."""

import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed

from .scenes import AHEAD, EYES, FEET

STATIONS = {"craft": Block.AIR, "nearbyCraft": Block.CRAFTING_TABLE, "nearbySmelt": Block.FURNACE}
RECIPES = [
    ("craft", "planks", 4, {"log": 1}),
    ("craft", "stick", 4, {"planks": 2}),
    ("craft", "crafting_table", 1, {"planks": 4}),
    ("craft", "torch", 4, {"coal": 1, "stick": 1}),
    ("nearbyCraft", "furnace", 1, {"cobblestone": 8}),
    *(
        ("nearbyCraft", f"{material}_{kind}", 1, {head: 3, "stick": 2})
        for material, head in [("wooden", "planks"), ("stone", "cobblestone"), ("iron", "iron_ingot")]
        for kind in ("axe", "pickaxe")
    ),
    ("nearbySmelt", "iron_ingot", 1, {"iron_ore": 1, "stick": 2}),
    ("nearbySmelt", "coal", 1, {"log": 2}),
]


@pytest.mark.parametrize(("command", "product", "amount", "cost"), RECIPES, ids=[row[1] for row in RECIPES])
def test_a_recipe_takes_exactly_its_ingredients_or_nothing(scene, command, product, amount, cost):
    for short in cost:
        scene.stage().put(AHEAD, STATIONS[command])
        scene.give(**cost | {short: cost[short] - 1})
        before = scene.held
        scene.step(**{command: product})
        assert scene.held == before
        scene.give(**{short: 1})
        scene.step(**{command: product})
        assert scene.held == {product: amount}


@pytest.mark.parametrize(
    ("command", "product", "other"),
    [("nearbyCraft", "furnace", Block.FURNACE), ("nearbySmelt", "iron_ingot", Block.CRAFTING_TABLE)],
)
def test_a_station_must_be_placed_and_of_the_right_kind(scene, command, product, other):
    scene.put(AHEAD, other)
    scene.give(cobblestone=8, iron_ore=1, coal=1, crafting_table=1, furnace=1)
    before = scene.held
    scene.step(**{command: product})
    assert scene.held == before


@pytest.mark.parametrize(
    ("distance", "yaw", "pitch", "nearby"),
    [
        (4.99, 0, 0, True),
        (5.01, 0, 0, False),
        (3, 64, 0, True),
        (3, -64, 0, True),
        (3, 66, 0, False),
        (3, -66, 0, False),
        (3, 180, 0, False),
        (3, 0, 66, True),  # the table's centre is two degrees below level
        (3, 0, 68, False),
        (3, 0, -62, True),
        (3, 0, -64, False),
    ],
)
def test_nearby_is_within_five_blocks_and_65_degrees_through_walls(scene, distance, yaw, pitch, nearby):
    scene.put((0, EYES, 5), Block.CRAFTING_TABLE)
    scene.fill((-2, FEET, 4), (2, EYES + 1, 4), Block.BEDROCK)
    scene.stand(0.5, FEET, 5.5 - distance, yaw, pitch)
    scene.give(cobblestone=8)
    scene.step(nearbyCraft="furnace")
    assert scene.held == ({"furnace": 1} if nearby else {"cobblestone": 8})


@pytest.mark.parametrize(
    ("fuel", "ingots"),
    [
        ("coal", 16),
        ("log", 3),
        ("planks", 3),
        ("crafting_table", 3),
        ("wooden_axe", 2),
        ("stick", 1),
        ("sapling", 1),
    ],
)
def test_two_of_each_fuel_smelt_this_much(scene, fuel, ingots):
    scene.put(AHEAD, Block.FURNACE)
    scene.give(iron_ore=20, **{fuel: 2})
    scene.step(20, nearbySmelt="iron_ingot")
    assert scene.held == {"iron_ingot": ingots, "iron_ore": 20 - ingots}


@pytest.mark.parametrize(("first", "second"), [("wooden_pickaxe", "coal"), ("coal", "wooden_pickaxe")])
def test_the_first_fuel_in_slot_order_burns(scene, first, second):
    scene.put(AHEAD, Block.FURNACE)
    scene.give(**{first: 1, second: 1}, iron_ore=1)
    scene.step(nearbySmelt="iron_ingot")
    assert scene.held == {second: 1, "iron_ingot": 1}


def test_leftover_heat_ends_with_the_episode(scene):
    for fuel, result in [({"coal": 1}, "iron_ingot"), ({}, "iron_ore")]:
        scene.stage().put(AHEAD, Block.FURNACE)
        scene.give(iron_ore=1, **fuel)
        scene.step(nearbySmelt="iron_ingot")
        assert scene.held == {result: 1}


def test_a_craft_with_no_room_takes_nothing(scene):
    scene.give(log=2, dirt=35 * 64)
    scene.step(craft="planks")
    assert scene.held == {"log": 2, "dirt": 35 * 64}


def test_equip_swaps_the_hand_and_a_tool_keeps_its_damage(scene):
    scene.give(stone_pickaxe=1, iron_axe=1)
    scene.dig(Block.STONE)
    for choice, hand in [
        ("iron_axe", ("iron_axe", 0, 250)),
        ("wooden_axe", ("iron_axe", 0, 250)),
        ("air", ("air", 0, -1)),
        ("stone_pickaxe", ("stone_pickaxe", 1, 131)),
        ("none", ("stone_pickaxe", 1, 131)),
    ]:
        scene.step(equip=choice)
        assert scene.hand == hand


@pytest.mark.parametrize("item", ["cobblestone", "crafting_table", "dirt", "furnace", "stone", "torch"])
def test_a_block_is_placed_beside_the_face_in_view_and_can_be_taken_back(scene, item):
    scene.put((0, EYES, 2), Block.BEDROCK)
    scene.give(iron_pickaxe=1, **{item: 1})
    scene.step(place=item)
    assert scene.block(AHEAD) == Block["ANDESITE" if item == "stone" else item.upper()]
    assert scene.held == {"iron_pickaxe": 1}
    scene.step(camera=[10, 0])  # a torch is short
    scene.dig()
    scene.step(10)
    assert scene.held == {"iron_pickaxe": 1, item: 1}


def test_placing_has_no_cooldown_and_stops_short_of_the_player(scene):
    scene.put((0, EYES, 4), Block.BEDROCK)
    scene.give(dirt=9)
    for left in (8, 7, 6, 6):
        scene.step(place="dirt")
        assert scene.held == {"dirt": left}
    assert scene.blocks((0, EYES, 0), (0, EYES, 3)).ravel().tolist() == [Block.AIR] + [Block.DIRT] * 3


@pytest.mark.parametrize(("distance", "item"), [(4.51, "dirt"), (4.49, "cobblestone")])
def test_placing_needs_the_item_and_a_face_within_reach(scene, distance, item):
    scene.put((0, EYES, 5), Block.BEDROCK)
    scene.stand(0.5, FEET, 5 - distance)
    scene.give(dirt=1)
    scene.step(place=item)
    assert (scene.block((0, EYES, 4)), scene.held) == (Block.AIR, {"dirt": 1})


def test_jumping_and_placing_builds_a_tower_up_to_the_build_limit(scene):
    scene.give(dirt=20)
    scene.step(camera=[90, 0])
    scene.step(150, jump=1, place="dirt")
    scene.step(15)
    assert scene.position[1] == 124
    assert scene.held == {"dirt": 20 - (124 - FEET)}


@pytest.mark.parametrize("liquid", [Block.WATER, Block.LAVA])
@pytest.mark.parametrize(("item", "placed"), [("dirt", True), ("torch", False)])
def test_a_block_takes_the_place_of_a_liquid_but_a_torch_does_not(scene, liquid, item, placed):
    scene.put((0, EYES, 3), Block.BEDROCK)
    scene.put((0, EYES, 2), liquid)
    scene.give(**{item: 1})
    scene.step(place=item)
    assert (scene.block((0, EYES, 2)), scene.held) == ((Block.DIRT, {}) if placed else (liquid, {item: 1}))


def test_no_block_is_placed_in_a_creature(scene):
    scene.put((0, EYES, 3), Block.BEDROCK)
    scene.add(Breed.COW, 0.5, FEET, 2.5)
    scene.give(dirt=1)
    scene.step(place="dirt")
    assert scene.held == {"dirt": 1}


def test_a_torch_stops_nobody(scene):
    scene.put((0, FEET, 1), Block.TORCH)
    scene.step(15, forward=1)
    assert scene.position[2] > 3
