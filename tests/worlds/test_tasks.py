"""The nine tasks: their spaces, limits, starts, rewards and ends."""

import gymnasium as gym
import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import AHEAD, EYES, TREECHOP, Scene

NAVIGATE = ["Navigate", "NavigateDense", "NavigateExtreme", "NavigateExtremeDense"]
OBTAIN = ["ObtainIronPickaxe", "ObtainIronPickaxeDense", "ObtainDiamond", "ObtainDiamondDense"]
LIMITS = {"Treechop": 8_000} | dict.fromkeys(NAVIGATE + OBTAIN[:2], 6_000) | dict.fromkeys(OBTAIN[2:], 18_000)
KEYS = {"attack", "back", "camera", "forward", "jump", "left", "right", "sneak", "sprint"}
TOOLS = {f"{head}_{kind}" for head in ("wooden", "stone", "iron") for kind in ("axe", "pickaxe")}
PLACED = {"cobblestone", "crafting_table", "dirt", "furnace", "stone", "torch"}
COMMANDS = {
    "craft": {"crafting_table", "planks", "stick", "torch"},
    "equip": {"air", *TOOLS},
    "nearbyCraft": {"furnace", *TOOLS},
    "nearbySmelt": {"coal", "iron_ingot"},
    "place": PLACED,
}
OBSERVED = {"coal", "iron_ingot", "iron_ore", "log", "planks", "stick", *PLACED, *TOOLS}
REWARDS = {"log": 1, "planks": 2, "stick": 4, "crafting_table": 4, "wooden_pickaxe": 8, "cobblestone": 16}
REWARDS |= {"furnace": 32, "stone_pickaxe": 32, "iron_ore": 64, "iron_ingot": 128, "iron_pickaxe": 256}


def make(task):
    return Scene(f"orebench/{task}-v0")


@pytest.mark.parametrize(
    ("task", "fields", "items", "commands", "start"),
    [
        ("Treechop", set(), set(), {}, {"iron_axe": 1}),
        *(
            (task, {"compass", "inventory"}, {"dirt"}, {"place": {"dirt"}}, {"compass": 1})
            for task in NAVIGATE
        ),
        *((task, {"equipped_items", "inventory"}, OBSERVED, COMMANDS, {}) for task in OBTAIN),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_spaces_and_start(task, fields, items, commands, start):
    scene = make(task)
    observations, actions = scene.env.observation_space, scene.env.action_space
    assert set(observations) == fields | {"pov"}
    assert list(observations.get("inventory", ())) == sorted(items)
    assert {name: set(actions[name].names) - {"none"} for name in set(actions) - KEYS} == commands
    assert set(actions) >= KEYS
    assert scene.observation in observations
    assert (scene.held, scene.health, scene.info["milestones"].any()) == (start, 20, False)
    assert (scene.step(), scene.terminated) == (0, False)


@pytest.mark.parametrize(("task", "limit"), LIMITS.items())
def test_step_limits(task, limit):
    for form in ("", "VectorObf"):
        assert gym.spec(f"orebench/{task}{form}-v0").max_episode_steps == limit
    envs = gym.make_vec(f"orebench/{task}-v0", 1)
    envs.reset(seed=0)
    envs.unwrapped.batch.worlds["tick"] = limit - 2
    ends = [np.concatenate(envs.step({})[2:4]).tolist() for _ in range(2)]
    assert ends == [[False, False], [False, True]]


@pytest.mark.parametrize("task", OBTAIN)
def test_each_milestone_pays_in_any_order_and_the_last_ends_the_episode(task):
    scene, rewards = make(task).stage(), REWARDS | ({"diamond": 1024} if "Diamond" in task else {})
    *earlier, goal = rewards
    assert scene.env.metadata["milestones"] == tuple(rewards)
    scene.give(**dict.fromkeys(OBSERVED - set(rewards), 1))
    assert scene.step() == 0
    for item in [*reversed(earlier), goal]:
        assert not scene.terminated
        scene.give(**{item: 1})
        assert scene.step() == rewards[item]
    assert scene.terminated
    assert scene.info["milestones"].all()
    assert sum(rewards.values()) == (1571 if "Diamond" in task else 547)


@pytest.mark.parametrize("task", OBTAIN[:2])
def test_a_diamond_is_nothing_to_obtain_iron_pickaxe_which_crafting_one_ends(task):
    scene = make(task).stage()
    scene.put(AHEAD, Block.CRAFTING_TABLE)
    scene.give(diamond=1)
    assert (scene.step(), scene.terminated) == (0, False)
    scene.give(iron_ingot=3, stick=2)
    scene.step()
    assert (scene.step(nearbyCraft="iron_pickaxe"), scene.terminated) == (256, True)


@pytest.mark.parametrize("task", OBTAIN)
def test_dense_rewards_pay_for_each_unit_and_sparse_ones_once(task):
    scene = make(task).stage()
    scene.give(log=3)
    earned = [scene.step(), scene.step(craft="planks"), scene.step(craft="planks")]
    assert earned == ([3, 8, 8] if "Dense" in task else [1, 2, 0])


@pytest.mark.parametrize("task", OBTAIN)
def test_placing_and_mining_again_earns_nothing(task):
    scene = make(task).stage()
    scene.give(stone_pickaxe=1, cobblestone=1)
    scene.put((0, EYES, 2), Block.BEDROCK)
    scene.step()
    assert scene.step(place="cobblestone") == 0
    assert "cobblestone" not in scene.held
    assert scene.step(30, attack=1) == 0
    assert scene.held["cobblestone"] == 1


def test_treechop_pays_for_each_log_and_ends_at_64():
    scene = Scene(TREECHOP).stage()
    scene.give(log=62, dirt=1, planks=1)
    assert scene.step() == 62
    for ended in (False, True):
        assert scene.dig(Block.BIRCH_LOG) <= 10 + 5  # the axe is in hand
        assert (scene.step(10), scene.terminated) == (1, ended)


@pytest.mark.parametrize("task", LIMITS)
def test_death_ends_any_task(task):
    scene = make(task).stage()
    scene.put((0, EYES, 0), Block.LAVA)
    scene.step()
    assert (scene.step(100), scene.terminated) == (0, True)
