"""Step limits, rewards and refusals."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence

from orebench.worlds.voxel.tables.blocks import Block

from .play import leaves
from .scenes import AHEAD, DIAMOND, EYES, TREECHOP, Scene

NAVIGATE = "orebench/Navigate-v0"
IDS = [DIAMOND, TREECHOP, "orebench/ObtainDiamondVectorObf-v0", "orebench/TreechopVectorObf-v0"]
TOOLS = ("iron_axe", "iron_pickaxe", "stone_axe", "stone_pickaxe", "wooden_axe", "wooden_pickaxe")
MILESTONES = {
    "log": 1,
    "planks": 2,
    "stick": 4,
    "crafting_table": 4,
    "wooden_pickaxe": 8,
    "cobblestone": 16,
    "furnace": 32,
    "stone_pickaxe": 32,
    "iron_ore": 64,
    "iron_ingot": 128,
    "iron_pickaxe": 256,
    "diamond": 1024,
}


@pytest.fixture(scope="module")
def env():
    env = gym.make(DIAMOND, disable_env_checker=True)
    env.reset(seed=0)
    return env


@pytest.fixture(scope="module")
def envs():
    envs = gym.make_vec(DIAMOND, 2)
    envs.reset(seed=0)
    return envs


def test_an_idle_episode_is_truncated_at_the_limit():
    env, envs = gym.make(NAVIGATE), gym.make_vec(NAVIGATE, 1)
    env.reset(seed=0)
    envs.reset(seed=0)
    expected = [(0, False, False)] * 5_999 + [(0, False, True)]
    assert [env.step({})[1:4] for _ in range(6_000)] == expected
    assert [tuple(part.item() for part in envs.step({})[1:4]) for _ in range(6_000)] == expected


def test_a_full_log_of_edits_truncates_the_episode(scene):
    scene.give(dirt=2)
    scene.put((0, EYES, 4), Block.BEDROCK)
    scene.terrain["edit_count"] = 65_535
    scene.step()
    assert not scene.truncated
    scene.step(place="dirt")
    assert scene.truncated


@pytest.mark.smoke
def test_each_milestone_pays_once_in_any_order(scene):
    assert scene.env.metadata["milestones"] == tuple(MILESTONES)
    scene.give(stone=1, dirt=1, coal=1, iron_axe=1, torch=1)
    assert scene.step() == 0
    reached = []
    for name in [*reversed(list(MILESTONES)[:-1]), "diamond"]:
        assert not scene.terminated
        reached.append(name)
        scene.give(**{name: 1})
        assert scene.step() == MILESTONES[name]
        assert scene.info["milestones"].tolist() == [name in reached for name in MILESTONES]
        scene.give(**{name: 2})
        assert scene.step() == 0
    assert scene.terminated


def test_regaining_an_item_pays_nothing_until_the_next_episode(scene):
    scene.dig(Block.OAK_LOG)
    assert scene.step(10) == 1
    assert scene.step(craft="planks") == 2
    scene.dig(Block.BIRCH_LOG)
    assert scene.step(10) == 0
    assert scene.held == {"log": 1, "planks": 4}
    scene.stage().dig(Block.OAK_LOG)
    assert scene.step(10) == 1


def test_treechop_pays_for_each_log_and_ends_at_64():
    scene = Scene(TREECHOP).stage()
    assert scene.held == {"iron_axe": 1}
    assert scene.dig(Block.OAK_LOG) == 10
    for _ in range(63):
        assert scene.step(10) == 1
        assert not scene.terminated
        scene.dig(Block.BIRCH_LOG)
    assert scene.step(10) == 1
    assert scene.terminated
    assert not scene.truncated


def test_the_observation_shows_the_inventory_and_the_hand(scene):
    assert scene.hand == ("air", 0, -1)
    amounts = {name: 1 + index for index, name in enumerate(scene.observation["inventory"])}
    amounts |= dict.fromkeys(TOOLS, 2)
    scene.give(**amounts)
    scene.step()
    assert scene.observation["inventory"] == amounts
    assert scene.hand == ("other", 0, -1)


@pytest.mark.parametrize("choice", ["planks", 2, np.int64(2), np.array(2), np.str_("planks")], ids=repr)
def test_a_command_takes_a_name_or_a_number(scene, choice):
    scene.give(log=1)
    scene.step(craft=choice)
    assert scene.held == {"planks": 4}


def test_keys_left_out_are_released(scene):
    scene.put(AHEAD, Block.DIRT)
    scene.step(attack=1, back=1)
    scene.step(30)
    stopped = scene.position
    scene.step(30)
    assert scene.position.tolist() == stopped.tolist()
    assert scene.block(AHEAD) == Block.DIRT


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"foward": 1}, "no action 'foward'.*forward"),
        ({"forward": 2}, "'forward' takes 0 or 1"),
        ({"forward": 10**400}, "'forward' takes 0 or 1"),
        ({"forward": -1}, "'forward' takes 0 or 1"),
        ({"jump": 0.5}, "'jump' takes 0 or 1"),
        ({"sneak": np.nan}, "'sneak' takes 0 or 1, not nan"),
        ({"attack": "yes"}, "'attack' takes 0 or 1, not 'yes'"),
        ({"attack": [1]}, r"'attack' must have shape \(\)"),
        ({"craft": "plank"}, "'craft' takes .*planks.*not 'plank'"),
        ({"craft": "dirt"}, "'craft' takes .*not 'dirt'"),
        ({"craft": None}, "'craft' takes .*not None"),
        ({"place": 7}, "'place' takes 0 to 6"),
        ({"camera": 3}, r"'camera' must have shape \(2,\)"),
        ({"camera": [0, np.nan]}, "'camera' takes finite numbers, not nan"),
        ({"camera": [1, [2]]}, "'camera' takes finite numbers"),
        ({"craft": {}}, "'craft' takes 0 to 4"),
        ({"camera": [np.inf, 0]}, "'camera' takes finite numbers, not inf"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_action_is_named_and_takes_no_step(env, action, message):
    with pytest.raises(ValueError, match=message):
        env.step(action)
    assert env.unwrapped.batch.worlds["tick"] == 0


def test_an_action_must_be_a_dict(env):
    with pytest.raises(TypeError, match="An action is a dict"):
        env.step(3)


def test_treechop_refuses_commands():
    with pytest.raises(ValueError, match="no action 'craft'"):
        Scene(TREECHOP).step(craft="planks")


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"forward": 1}, r"'forward' must have shape \(2,\)"),
        ({"camera": [0, 1]}, r"'camera' must have shape \(2, 2\)"),
        ({"camera": [[0, 0], [np.nan, 0]]}, "'camera' takes finite numbers"),
        ({"equip": ["air", "sword"]}, "'equip' takes .*not 'sword'"),
    ],
    ids=str,
)
def test_a_wrong_batch_of_actions_is_named(envs, actions, message):
    with pytest.raises(ValueError, match=message):
        envs.step(actions)


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "7"], ids=repr)
def test_a_wrong_seed_is_named(env, envs, seed):
    for target, given in [(env, seed), (envs, seed), (envs, [0, seed])]:
        with pytest.raises(ValueError, match=r"seed must be a whole number from 0 to 2\*\*64 - 1"):
            target.reset(seed=given)


def test_a_refused_reset_seeds_no_row():
    refused, untouched = gym.make_vec(TREECHOP, 2), gym.make_vec(TREECHOP, 2)
    refused.reset(seed=0)
    untouched.reset(seed=0)
    with pytest.raises(ValueError, match="seed"):
        refused.reset(seed=[9, -1])
    with pytest.raises(ValueError, match="each of the 2 worlds, not 3"):
        refused.reset(seed=[1, 2, 3])
    assert data_equivalence(refused.reset(), untouched.reset(), exact=True)


@pytest.mark.parametrize(
    "options",
    [
        {"reset_mask": [True, False]},
        {"reset_mask": np.ones(3, bool)},
        {"reset_mask": np.ones(2, int)},
        {"mask": np.ones(2, bool)},
    ],
)
def test_a_wrong_reset_option_is_named(env, envs, options):
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options=options)
    with pytest.raises(ValueError, match=f"no option '{next(iter(options))}'"):
        env.reset(options=options)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("variant", -1),
        ("variant", 1.5),
        ("variant", "7"),
        ("variant", True),
        ("break_speed", 0),
        ("break_speed", np.nan),
        ("break_speed", "100"),
        ("actions", "continuous"),
        ("strengths", 0.5),
        ("render_mode", "ansi"),
        ("render_size", 0),
        ("render_size", 4097),
        ("threads", 0),
        ("num_envs", 0),
        ("max_episode_steps", 0),
    ],
)
def test_a_wrong_option_is_named(option, value):
    with pytest.raises(ValueError, match=f"{option} must be"):
        gym.make_vec(DIAMOND, **{option: value})


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match="varient"):
        gym.make(DIAMOND, varient=1)
    with pytest.raises(ValueError, match="'never' is not a valid AutoresetMode"):
        gym.make_vec(DIAMOND, autoreset_mode="never")


def test_a_world_must_be_reset_first():
    env, envs = gym.make(DIAMOND).unwrapped, gym.make_vec(DIAMOND, 2)
    for call in [
        lambda: env.step({}),
        env.render,
        lambda: envs.step({}),
        envs.render,
        lambda: envs.reset(options={"reset_mask": np.array([True, False])}),
    ]:
        with pytest.raises(ResetNeeded):
            call()


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("make", [gym.make, lambda env_id: gym.make_vec(env_id, 3)], ids=["single", "batch"])
def test_actions_may_be_read_only_and_results_are_never_reused(env_id, make):
    env = make(env_id)
    env.action_space.seed(0)
    results = [env.reset(seed=0)]
    copies = [[np.array(leaf) for part in results[0] for leaf in leaves(part)]]
    for _ in range(5):
        action = {name: np.array(value) for name, value in env.action_space.sample().items()}
        for value in action.values():
            value.flags.writeable = False
        results.append(env.step(action))
        copies.append([np.array(leaf) for part in results[-1] for leaf in leaves(part)])
    env.reset(seed=1)
    kept = [[np.asarray(leaf) for part in result for leaf in leaves(part)] for result in results]
    for arrays, originals in zip(kept, copies, strict=True):
        assert all(map(np.array_equal, arrays, originals, strict=True))
    assert not any(np.shares_memory(old, new) for old in kept[-2] for new in kept[-1])
