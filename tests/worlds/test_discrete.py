"""DreamerV3's set-up: discrete actions with their habits, and faster breaking."""

import gymnasium as gym
import numpy as np
import pytest

import orebench
from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.tables.blocks import Block

from .alike import assert_same
from .scenes import DIAMOND, TREECHOP, Scene

NAMES = """
noop attack turn_up turn_down turn_left turn_right forward back left right jump place_dirt craft_planks
craft_stick craft_crafting_table place_crafting_table craft_wooden_pickaxe craft_stone_pickaxe
craft_iron_pickaxe equip_stone_pickaxe equip_wooden_pickaxe equip_iron_pickaxe craft_furnace place_furnace
smelt_iron_ingot
""".split()  # noqa: SIM905
SIZES = {DIAMOND: 25, "orebench/ObtainIronPickaxe-v0": 25, "orebench/Navigate-v0": 12, TREECHOP: 11}


class Pad:
    """Presses discrete actions, and tells what the player then does."""

    def __init__(self, env_id=DIAMOND, **options):
        self.env = gym.make(env_id, actions="discrete", **options)
        self.env.reset(seed=0)
        self.world = self.env.unwrapped.batch.worlds[0]

    def held(self, *actions):
        keys = []
        for action in actions:
            self.env.step(action)
            keys.append({key.name.lower() for key in Key if self.world["intent"]["keys"][key]})
        return keys

    def effect(self, action):
        player = self.world["player"]
        player["sticky_jump"] = player["sticky_attack"] = player["pitch"] = 0
        self.env.step(action)
        return effect_in(self.world)


def effect_in(world):
    intent = world["intent"]
    return (*intent["keys"].tolist(), *np.sign(intent["turn"]).tolist(), *intent["commands"].tolist())


@pytest.mark.parametrize(("env_id", "size"), SIZES.items())
def test_a_task_has_the_first_of_dreamers_actions(env_id, size):
    space = gym.make(env_id, actions="discrete").action_space
    assert (space.n, list(space.names)) == (size, NAMES[:size])


def test_each_action_does_what_its_name_says():
    turns = {"up": (-15, 0), "down": (15, 0), "left": (0, -15), "right": (0, 15)}
    pad, scene = Pad(), Scene()
    for number, name in enumerate(NAMES):
        match name.split("_", 1):
            case ["noop"]:
                action = {}
            case [key]:
                action = {key: 1} | ({"forward": 1} if key == "jump" else {})
            case ["turn", way]:
                action = {"camera": turns[way]}
            case ["craft", item] if item == "furnace" or item.endswith("pickaxe"):
                action = {"nearbyCraft": item}
            case [command, item]:
                action = {"nearbySmelt" if command == "smelt" else command: item}
        scene.step(**action)
        for spelling in (name, number, np.int32(number), np.array(number)):
            pad.effect(spelling)
            assert pad.world["intent"] == scene.world["intent"], name


def test_a_jump_is_held_for_ten_steps():
    assert Pad().held("jump", *["noop"] * 10) == [{"jump", "forward"}] * 10 + [set()]


def test_an_attack_is_held_for_thirty_steps_and_stops_a_new_jump():
    held = Pad().held("attack", "jump", *["noop"] * 29)
    assert held == [{"attack"}, {"attack", "forward"}, *[{"attack"}] * 28, set()]


def test_a_faster_attack_is_not_held():
    assert Pad(break_speed=100).held("attack", "noop") == [{"attack"}, set()]


def test_nothing_is_held_into_the_next_episode():
    pad = Pad()
    pad.held("jump", "attack")
    pad.env.reset()
    assert pad.held("noop") == [set()]


def test_the_view_tips_by_sixty_degrees_at_most():
    pad, pitches = Pad(), []
    for action in ["turn_down"] * 5 + ["turn_up"] * 9:
        pad.env.step(action)
        pitches.append(pad.world["player"]["pitch"])
    assert pitches == [15, 30, 45, 60, 60, 45, 30, 15, 0, -15, -30, -45, -60, -60]


@pytest.mark.parametrize("strength", [0.3, 1])
@pytest.mark.parametrize("variant", range(4))
def test_a_variant_moves_the_effects_and_puts_none_out_of_reach(variant, strength):
    options = {"variant": variant, "strengths": {"actions": strength}}
    usual, changed = (list(map(pad.effect, NAMES)) for pad in (Pad(), Pad(**options)))
    assert sorted(changed) == sorted(usual)
    assert changed[0] == usual[0]
    moved = {name: NAMES[usual.index(effect)] for name, effect in zip(NAMES, changed, strict=True)}
    moved = {name: (name, effect) for name, effect in moved.items() if name != effect}
    assert len(moved) == {0.3: 8, 1: 24}[strength]
    assert moved.items() <= Pad(**options).env.unwrapped.changes().actions.items()
    assert list(map(Pad(TREECHOP, **options).effect, NAMES[:11])) == changed[:11]


def test_obfuscated_actions_mean_the_same_in_every_task():
    small, large = (orebench.obfuscate(Pad(env_id).env, key=7) for env_id in (TREECHOP, DIAMOND))
    vectors = [large.encode_action(name) for name in NAMES]
    assert [large.decode_action(vector) for vector in vectors] == list(range(25))
    assert [small.decode_action(vector) for vector in vectors] == [*range(11), *[0] * 14]
    assert_same(small.step(vectors[2])[0]["pov"], Pad(TREECHOP).env.step("turn_up")[0]["pov"])


@pytest.mark.parametrize("action", [25, -1, np.int64(25), 1.5, np.nan, "dig", None, {"forward": 1}], ids=repr)
def test_a_wrong_action_is_refused(action):
    pad, envs = Pad(), gym.make_vec(DIAMOND, 2, actions="discrete")
    envs.reset(seed=0)
    for env, given in (pad.env, action), (envs, [0, action]):
        with pytest.raises(ValueError, match="takes 0 to 24, or one of noop, attack"):
            env.step(given)
        assert not env.unwrapped.batch.worlds["tick"].any()


@pytest.mark.parametrize(("speed", "ticks"), [(0.5, 120), (1, 60), (10, 6), (100, 1)])
def test_break_speed_divides_the_time_to_break_a_block(speed, ticks):
    assert Scene(break_speed=speed).stage().dig(Block.OAK_LOG) in (ticks, ticks + 1)


def test_no_speed_breaks_bedrock_or_spares_the_need_for_a_tool():
    scene = Scene(break_speed=1e6).stage()
    assert scene.dig(Block.BEDROCK, limit=20) == np.inf
    assert scene.dig(Block.DIAMOND_ORE) <= 6
    scene.step(20)
    assert (scene.held, scene.lying) == ({}, [])
