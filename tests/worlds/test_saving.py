"""A restored state goes on exactly as the original does."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

import orebench
from orebench.worlds.voxel import saving
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed

from .alike import assert_same, row_of, sampled_steps
from .play import KIT, random_actions, stacked
from .scenes import DIAMOND, MIDNIGHT, TREECHOP, Scene

STEPS = 150


def mid_flow(scene):
    x, y, z = np.floor(scene.position).astype(int).tolist()
    for offset, block in [(2, Block.WATER), (-5, Block.LAVA), (1, Block.SAND), (-1, Block.GRAVEL)]:
        scene.change((x + offset, y + 6, z + 2), block)
    scene.step(7)
    assert scene.world["stirred_count"]
    assert scene.world["falling_count"]


def at_night_among_creatures(scene):
    scene.set_clock(MIDNIGHT)
    x, y, z = scene.position
    for index, breed in enumerate(Breed):
        scene.add(breed, x + 3 * (index - 4), y + 3, z + 9)
    scene.step(30)
    assert len(scene.creatures) >= len(Breed) - 1


def far_from_the_start(scene):
    for hop in range(1, 50):
        scene.stand(-25.0 * hop, 120, 20.0 * hop)
        scene.put((-25 * hop, 110, 20 * hop), Block.TORCH)
    x, _, z = np.floor(scene.position).astype(int).tolist()
    ground = np.flatnonzero(scene.blocks((x, 0, z), (x, 100, z)).ravel() != Block.AIR).max()
    scene.stand(x + 0.5, ground + 1.0, z + 0.5)
    assert scene.position[0] < -1_000


def after_many_edits(scene):
    rng, feet = np.random.default_rng(0), np.floor(scene.position).astype(int)
    blocks = [Block.AIR] * 12 + [Block.TORCH, Block.COBBLESTONE, Block.OAK_LEAVES]
    for offset in rng.integers(-7, 8, (2_000, 3)):
        if offset[0] or offset[2]:
            scene.put((feet + offset).tolist(), blocks[rng.integers(len(blocks))])
    scene.step()
    assert scene.terrain["edit_count"] > 1_000


def mid_swing(scene):
    scene.step(camera=[80, 0])
    scene.step(30, attack=1)
    assert scene.player["digging"]["progress"] > 0


SITUATIONS = [mid_flow, at_night_among_creatures, far_from_the_start, after_many_edits, mid_swing]


def script(env):
    return random_actions(env.action_space, 1, STEPS)


def go_on(env):
    """Into the next episode, whose world follows from this one's."""
    return [*map(env.step, script(env)), env.reset()]


@cache
def original(situation):
    """A state, what was seen at that moment, and all that came after."""
    scene = Scene(seed=1)
    scene.give(**KIT)
    situation(scene)
    return scene.env.unwrapped.save_state(), (scene.observation, scene.info), go_on(scene.env)


@pytest.fixture(scope="module")
def env():
    env = gym.make(DIAMOND)
    env.reset(seed=99)
    return env


@pytest.mark.parametrize("situation", SITUATIONS)
def test_another_environment_goes_on_alike(env, situation):
    state, seen, future = original(situation)
    for _ in range(2):
        assert_same(env.reset(options={"state": state}), seen)
        assert env.unwrapped.save_state() == state
        assert_same(go_on(env), future)
    assert len(state) < 30_000


def test_the_rows_of_a_fresh_batch_go_on_alike(env):
    states, seen, futures = zip(*map(original, SITUATIONS * 2), strict=True)
    envs = gym.make_vec(DIAMOND, len(states), threads=2)
    restored = envs.reset(options={"state": states})
    assert envs.save_state() == list(states)
    results = [envs.step(stacked([action] * len(states))) for action in script(env)]
    for row, future in enumerate(futures):
        assert_same(row_of(restored, row), seen[row])
        length = next((step + 1 for step in range(STEPS) if future[step][2]), STEPS)
        assert_same([row_of(result, row) for result in results[:length]], future[:length])


def test_another_process_goes_on_alike(env):
    state, _, future = original(at_night_among_creatures)
    code = "[env := __import__('gymnasium').make(name), env.reset(options=options), *map(env.step, actions)]"
    names = {"name": f"orebench:{DIAMOND}", "options": {"state": state}, "actions": script(env)}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_same(pool.submit(eval, f"{code}[2:]", names).result(), future[:-1])


def test_saving_changes_nothing(env):
    state, _, future = original(mid_flow)
    env.reset(options={"state": state})
    for action, expected in zip(script(env), future, strict=False):
        env.unwrapped.save_state()
        assert_same(env.step(action), expected)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("orebench/NavigateDense-v0", {}),
        ("orebench/NavigateExtremeDenseVectorObf-v0", {}),
        (DIAMOND, {"actions": "discrete", "variant": 2**256, "strengths": {"textures": 0.5}}),
    ],
    ids=["compass", "obfuscated", "discrete"],
)
@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_every_kind_of_task_is_restored(make, env_id, options):
    env, other = make(env_id, **options), make(env_id, **options)
    env.reset(seed=0)
    seen = sampled_steps(env, seed=1)[-1][0]
    assert_same(other.reset(options={"state": env.unwrapped.save_state()})[0], seen)
    assert_same(sampled_steps(other), sampled_steps(env))


@pytest.mark.parametrize(
    "make",
    [
        lambda **limit: gym.make(TREECHOP, **limit),
        lambda **limit: gym.make("orebench/TreechopVectorObf-v0", **limit),
        lambda **limit: orebench.obfuscate(gym.make(TREECHOP, **limit), key=7),
        lambda **limit: gym.wrappers.TimeLimit(gym.make(TREECHOP), **limit),
        lambda **limit: gym.make_vec(TREECHOP, **limit),
        lambda **limit: orebench.obfuscate(gym.make_vec(TREECHOP, **limit), key=7),
    ],
    ids=["plain", "VectorObf", "obfuscate", "own TimeLimit", "batch", "obfuscated batch"],
)
def test_a_restored_episode_ends_at_the_originals_step(make):
    env = make(max_episode_steps=10)

    def truncations(steps):
        return [bool(result[3]) for result in sampled_steps(env, steps)]

    env.reset(seed=0)
    truncations(6)
    state = env.unwrapped.save_state()
    assert truncations(4) == [False, False, False, True]
    env.reset(options={"state": state})
    assert truncations(4) == [False, False, False, True]
    env.reset()
    assert truncations(10) == [False] * 9 + [True]


@pytest.mark.parametrize(("limit", "truncated"), [(None, True), (8_001, False), (-1, False)])
def test_a_restored_episode_has_the_step_limit_of_its_new_environment(limit, truncated):
    scene, env = Scene(TREECHOP), gym.make(TREECHOP, max_episode_steps=limit)
    scene.set_clock(7_999)
    env.reset(options={"state": scene.env.unwrapped.save_state()})
    assert env.step({})[3] is truncated
    assert env.spec.max_episode_steps == {None: 8_000, -1: None}.get(limit, limit)


def test_rows_without_a_state_carry_on():
    envs, untouched = (gym.make_vec(DIAMOND, 2) for _ in range(2))
    envs.reset(seed=0)
    untouched.reset(seed=0)
    state, seen, _ = original(mid_swing)
    restored = envs.reset(options={"state": [None, state]})
    assert restored[1]["_health"].tolist() == [False, True]
    assert_same(row_of(restored, 1), seen)
    assert_same(*([row_of(step, 0) for step in sampled_steps(each)] for each in (envs, untouched)))


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_state_saved_at_the_end_is_still_at_the_end(mode):
    scene, envs = Scene(TREECHOP), gym.make_vec(TREECHOP, 1, autoreset_mode=mode)
    scene.give(log=64)
    scene.step()
    envs.reset(options={"state": [scene.env.unwrapped.save_state()]})
    if mode is AutoresetMode.DISABLED:
        with pytest.raises(ResetNeeded):
            envs.step({})
    else:
        assert_same(row_of(envs.step({})[0], 0), scene.env.reset()[0])


def state_of(env_id=DIAMOND, **options):
    return Scene(env_id, **options).env.unwrapped.save_state()


def of_another_version(state):
    start = len(saving._MAGIC)
    return state[:start] + bytes(4) + state[start + 4 :]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (bytes.hex, "bytes that save_state.*not str"),
        (lambda state: [state], "bytes that save_state.*not list"),
        (lambda state: b"", "not a state"),
        (lambda state: state[:30], "cut short"),
        (lambda state: state[:-1], "damaged or cut short"),
        (lambda state: state[:200] + bytes([state[200] ^ 1]) + state[201:], "damaged"),
        (of_another_version, "another version"),
        (lambda _: state_of("orebench/ObtainDiamondDense-v0"), "another task"),
        (lambda _: state_of(variant=0), "another task, variant"),
        (lambda _: state_of(break_speed=2), "another task.*break_speed"),
        (lambda _: state_of(actions="discrete"), "another task.*actions"),
    ],
)
def test_a_bad_state_is_refused_and_changes_nothing(env, spoil, message):
    good, envs = original(mid_swing)[0], gym.make_vec(DIAMOND, 2)
    for target, given in (env, spoil(good)), (envs, [good, spoil(good)]):
        target.reset(seed=0)
        before = target.unwrapped.save_state()
        with pytest.raises(ValueError, match=message):
            target.reset(options={"state": given})
        assert target.unwrapped.save_state() == before


def test_a_refused_state_leaves_the_step_count_alone():
    env = gym.make(TREECHOP, max_episode_steps=3)
    env.reset(seed=0)
    sampled_steps(env, 2)
    with pytest.raises(ValueError, match="not a state"):
        env.reset(options={"state": b"?"})
    assert env.step({})[3]


def test_states_are_given_alone_and_one_for_each_row(env):
    state, envs = original(mid_swing)[0], gym.make_vec(DIAMOND, 2)
    with pytest.raises(ValueError, match="a seed or a state, not both"):
        env.reset(seed=0, options={"state": state})
    with pytest.raises(ValueError, match="without a seed or a reset_mask"):
        envs.reset(options={"state": [state] * 2, "reset_mask": np.ones(2, bool)})
    for states in (state, [state], [state] * 3):
        with pytest.raises(ValueError, match="for each of 2 rows"):
            envs.reset(options={"state": states})
    for call in (envs.save_state, lambda: envs.reset(options={"state": [state, None]})):
        with pytest.raises(ResetNeeded):
            call()
