"""The nine tasks and their obfuscated forms, as Gymnasium shows them."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.env_checker import check_env

from .alike import assert_same
from .scenes import DIAMOND

NAVIGATES = ["Navigate", "NavigateDense", "NavigateExtreme", "NavigateExtremeDense"]
LIMITS = {
    "Treechop": 8_000,
    **dict.fromkeys([*NAVIGATES, "ObtainIronPickaxe", "ObtainIronPickaxeDense"], 6_000),
    **dict.fromkeys(["ObtainDiamond", "ObtainDiamondDense"], 18_000),
}
OBTAINS = [task for task in LIMITS if task.startswith("Obtain")]
KEYS = ["attack", "back", "forward", "jump", "left", "right", "sneak", "sprint"]
TOOLS = ("iron_axe", "iron_pickaxe", "stone_axe", "stone_pickaxe", "wooden_axe", "wooden_pickaxe")
POV = Box(0, 255, (64, 64, 3), np.uint8)


def make(task, suffix="", **options):
    return gym.make(f"orebench/{task}{suffix}-v0", **options)


@pytest.mark.smoke
@pytest.mark.parametrize("task", OBTAINS)
def test_the_obtain_tasks_have_minerls_observations(task):
    space = make(task).observation_space
    assert list(space) == ["equipped_items", "inventory", "pov"]
    assert space["pov"] == POV
    assert " ".join(space["inventory"]) == (
        "coal cobblestone crafting_table dirt furnace iron_axe iron_ingot iron_ore iron_pickaxe log planks "
        "stick stone stone_axe stone_pickaxe torch wooden_axe wooden_pickaxe"
    )
    assert all(count == Box(0, 2304, (), np.int32) for count in space["inventory"].values())
    hand = space["equipped_items"]["mainhand"]
    assert hand["damage"] == hand["maxDamage"] == Box(-1, 1562, (), np.int64)
    assert hand["type"].names == ("none", "air", *TOOLS[:2], "other", *TOOLS[2:])


@pytest.mark.parametrize("task", OBTAINS)
def test_the_obtain_tasks_have_minerls_actions(task):
    commands = {
        "craft": ("none", "crafting_table", "planks", "stick", "torch"),
        "equip": ("none", "air", *TOOLS),
        "nearbyCraft": ("none", "furnace", *TOOLS),
        "nearbySmelt": ("none", "coal", "iron_ingot"),
        "place": ("none", "dirt", "cobblestone", "crafting_table", "furnace", "stone", "torch"),
    }
    space = make(task).action_space
    assert list(space) == sorted([*KEYS, "camera", *commands])
    assert all(space[key] == Discrete(2) for key in KEYS)
    assert space["camera"] == Box(-180, 180, (2,), np.float32)
    assert {name: space[name].names for name in commands} == commands
    assert all(space[name] == Discrete(len(names)) for name, names in commands.items())


def test_treechop_has_only_a_view_keys_and_a_camera():
    env = make("Treechop")
    assert env.observation_space.spaces == {"pov": POV}
    assert list(env.action_space) == sorted([*KEYS, "camera"])


@pytest.mark.parametrize("task", NAVIGATES)
def test_the_navigate_tasks_add_a_compass_and_dirt(task):
    env = make(task)
    assert list(env.observation_space) == ["compass", "inventory", "pov"]
    assert env.observation_space["compass"].spaces == {"angle": Box(-180, 180, (), np.float32)}
    assert list(env.observation_space["inventory"]) == ["dirt"]
    assert list(env.action_space) == sorted([*KEYS, "camera", "place"])
    assert env.action_space["place"].names == ("none", "dirt")


@pytest.mark.parametrize("suffix", ["", "VectorObf"])
@pytest.mark.parametrize(("task", "limit"), LIMITS.items())
@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|different from the unwrapped)")
def test_gymnasiums_checker_passes_and_the_step_limit_is_minerls(task, suffix, limit):
    env = make(task, suffix, render_mode="rgb_array", render_size=64)
    check_env(env)
    assert env.spec.max_episode_steps == limit
    assert gym.make_vec(env.spec.id, 1).unwrapped.batch.rules["step_limit"] == limit


def test_no_task_is_left_untested():
    names = {spec.name for spec in gym.registry.values() if spec.namespace == "orebench"}
    assert {name.removesuffix("VectorObf") for name in names if "VectorObf" in name} == set(LIMITS)


@pytest.mark.parametrize("task", LIMITS)
def test_a_vector_means_the_same_in_every_task(task):
    env, fullest = make(task, "VectorObf"), make("ObtainDiamond", "VectorObf")
    space = env.unwrapped.action_space
    space.seed(0)
    for _ in range(20):
        action = space.sample()
        named = {key: getattr(space[key], "names", {}) for key in action}
        named = {key: names[action[key]] if names else action[key] for key, names in named.items()}
        vector = fullest.get_wrapper_attr("encode_action")(named)
        assert_same(env.get_wrapper_attr("encode_action")(action), vector)

    plain, observation = make(task).reset(seed=0)[0], env.reset(seed=0)[0]
    if "inventory" in plain:
        plain["inventory"]["dirt"][...] = 5
        observation = env.get_wrapper_attr("encode_observation")(plain)
    inventory = fullest.get_wrapper_attr("decode_observation")(observation)["inventory"]
    held = {item: count for item, count in inventory.items() if count}
    assert held == ({"dirt": 5} if "inventory" in plain else {})
    assert_same(observation["pov"], plain["pov"])


def test_a_choice_that_a_task_lacks_does_nothing_there():
    vector = make("ObtainDiamond", "VectorObf").get_wrapper_attr("encode_action")(
        {"place": "torch", "jump": 1}
    )
    action = make("Navigate", "VectorObf").get_wrapper_attr("decode_action")(vector)
    assert (action["place"], action["jump"]) == (0, 1)


@pytest.mark.parametrize("task", LIMITS)
def test_info_has_the_milestones_and_the_players_state(task):
    env = make(task)
    expected = {"milestones": np.zeros(len(env.metadata["milestones"]), bool), "health": 20.0, "food": 20}
    assert_same(env.reset(seed=0)[1], expected | {"air": 300})


@pytest.mark.parametrize("size", [1, 63, 64, 65, 200])
def test_a_view_of_any_size_shows_what_is_observed(size):
    env = gym.make(DIAMOND, render_mode="rgb_array", render_size=size)
    observed = env.reset(seed=0)[0]["pov"]
    view = env.render()
    assert (view.shape, view.dtype, view.flags.c_contiguous) == ((size, size, 3), np.uint8, True)
    if size == 64:
        assert_same(view, observed)
    elif size > 1:
        nearest = ((np.arange(64) + 0.5) * size / 64).astype(int)
        assert np.abs(view[nearest][:, nearest].astype(int) - observed).mean() < 12


def test_without_a_render_mode_nothing_is_rendered():
    for env in (gym.make(DIAMOND).unwrapped, gym.make_vec(DIAMOND, 2)):
        env.reset(seed=0)
        assert env.render() is None
