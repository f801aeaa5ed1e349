"""The mazes as Gymnasium environments."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import orebench

from ..alike import assert_same, row_of, sampled_steps
from .reading import AGENT, COLOURS, GOAL, GRID, ROOMS, WALL, painted

BOTH = pytest.mark.parametrize("env_id", [GRID, ROOMS])


@pytest.mark.smoke
@BOTH
@pytest.mark.parametrize("variant", [None, 3])
@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_finds_nothing(env_id, variant):
    check_env(gym.make(env_id, variant=variant, render_mode="rgb_array").unwrapped)


def test_the_spaces_are_planes_and_four_actions():
    def planes(height, width):
        return gym.spaces.Box(0, 1, (3, height, width), np.uint8)

    grid, rooms = gym.make(GRID, height=5, width=11), gym.make(ROOMS, rooms=4, room_size=9)
    assert grid.observation_space == planes(5, 11)
    assert rooms.observation_space == gym.spaces.Dict({"map": planes(4, 4), "room": planes(9, 9)})
    assert grid.action_space == rooms.action_space == gym.spaces.Discrete(4)


@BOTH
def test_episodes_end_after_200_steps(env_id):
    for env in gym.make(env_id), gym.make_vec(env_id, 1):
        env.reset(seed=0)
        up = np.zeros(env.action_space.shape, int)
        assert [bool(env.step(up)[3]) for _ in range(200)] == [False] * 199 + [True]


def test_a_batch_warns_if_that_is_too_few():
    with pytest.warns(UserWarning, match="such as 2020") as caught:
        gym.make_vec(GRID, 1, width=101)
    assert caught[0].filename == __file__


@BOTH
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("variant", [None, 2])
def test_a_batch_matches_sync_vector_env_step_for_step(env_id, mode, variant):
    options = {"max_episode_steps": 12, "variant": variant, "render_mode": "rgb_array", "render_size": 40}
    ours = gym.make_vec(env_id, 5, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: gym.make(env_id, **options)] * 5, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(ours.reset(seed=4), theirs.reset(seed=4))

    def reset_both(mask, seed=None):
        assert_same(*(envs.reset(seed=seed, options={"reset_mask": mask.copy()}) for envs in (ours, theirs)))

    demonstrator, endings = ours.unwrapped.demonstrator(), np.zeros(3)
    for step in range(150):
        actions = demonstrator()
        _, _, terminated, truncated, _ = results = ours.step(actions)
        assert_same(results, theirs.step(actions))
        endings += terminated.sum(), truncated.sum(), (terminated & truncated).sum()
        if (terminated | truncated).any() and (mode is AutoresetMode.DISABLED or step > 120):
            reset_both(terminated | truncated)
        if step == 17:
            reset_both(np.array([True, False, True, False, True]), [8, 9, None, None, 2**64 - 1])
    assert endings.all()
    assert_same(ours.render(), theirs.render())


@pytest.mark.parametrize(
    ("env_id", "options"),
    [(GRID, {"height": 101, "width": 101}), (ROOMS, {"room_size": 101, "obstacles": 99})],
)
def test_a_row_is_the_same_in_any_batch_on_any_threads(env_id, options):
    def last_row(rows, threads):
        envs = gym.make_vec(env_id, rows, threads=threads, max_episode_steps=3, variant=1, **options)
        results = [envs.reset(seed=1_000 - rows), *(envs.step(np.full(rows, step % 4)) for step in range(9))]
        return results, [copy.deepcopy(row_of(result, -1)) for result in results]

    everything, expected = last_row(211, 1)
    assert_same(last_row(211, 3)[0], everything)
    assert_same(last_row(1, None)[1], expected)
    assert_same(last_row(7, 2)[1], expected)


@BOTH
def test_every_bit_of_a_seed_counts_and_no_seed_is_a_new_one(env_id):
    options = {"height": 21, "width": 21} if env_id == GRID else {"room_size": 15, "interior": "maze"}
    envs = gym.make_vec(env_id, 65, **options)
    unseeded = [gym.make_vec(env_id, 65, **options).reset()[0] for _ in range(2)]
    starts = [*unseeded, envs.reset(seed=[0, *(2**bit for bit in range(64))])[0], envs.reset()[0]]
    rooms = np.concatenate([each if env_id == GRID else each["room"] for each in starts])
    assert len({room[WALL].tobytes() for room in rooms}) == 4 * 65


@BOTH
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(env_id, duplicate):
    options = {"variant": 1, "render_mode": "rgb_array", "max_episode_steps": 9}
    for env in gym.make(env_id, **options), gym.make_vec(env_id, 40, **options):
        unstarted = duplicate(env)
        assert_same(unstarted.reset(seed=0), env.reset(seed=0))
        sampled_steps(env, 5)
        both = duplicate(env), env
        assert_same(
            *([*sampled_steps(each), each.render(), each.reset(), each.reset(seed=1)] for each in both)
        )


@BOTH
def test_observations_are_the_callers_to_keep_and_rendering_changes_nothing(env_id):
    results = []
    for meddles in (False, True):
        envs = gym.make_vec(env_id, 8, autoreset_mode="SameStep", render_mode="rgb_array", render_size=30)
        envs.reset(seed=0)
        demonstrator = envs.unwrapped.demonstrator()
        results.append([])
        for _ in range(30):
            result = envs.step(demonstrator())
            results[-1].append(copy.deepcopy(result) if meddles else result)
            if meddles:
                envs.render()
                for array in (*(result[0].values() if env_id == ROOMS else result[:1]), *result[1:4]):
                    array[...] = 1
    assert_same(*results)


@BOTH
def test_the_obfuscator_loses_nothing(env_id):
    plain, hidden = gym.make_vec(env_id, 4), orebench.obfuscate(gym.make_vec(env_id, 4), key=7)
    assert_same(plain.reset(seed=0)[0], hidden.decode_observation(hidden.reset(seed=0)[0]))
    actions = np.arange(4)
    observations, *_ = hidden.step(hidden.encode_action(actions))
    assert_same(hidden.decode_observation(observations), plain.step(actions)[0])


def test_a_picture_of_a_maze_shows_its_planes():
    env = gym.make(GRID, height=5, width=9, render_mode="rgb_array", render_size=90)
    planes, _ = env.reset(seed=0)
    for colour, plane in ("wall", WALL), ("agent", AGENT), ("goal", GOAL):
        assert np.array_equal(painted(env.render(), colour), np.kron(planes[plane], np.ones((10, 10))))


def test_a_picture_of_rooms_has_the_map_above_the_room():
    env = gym.make(ROOMS, render_mode="rgb_array", render_size=343)  # panels of 105 pixels
    for seed in range(10):
        (observation, _), image = env.reset(seed=seed), env.render()
        for view, panel, blocked in ("map", image[:105], "paper"), ("room", image[-105:], "wall"):
            planes = observation[view]
            inks = np.select(planes[[AGENT, GOAL, WALL]] == 1, [0, 1, 2], 3).repeat(105 // len(planes[0]), 0)
            colours = np.array([COLOURS[name] for name in ("agent", "goal", blocked, "floor")])
            assert np.array_equal(panel[:, -105:], colours[inks.repeat(105 // len(planes[0]), 1)])


@pytest.mark.parametrize("size", [1, 2, 23, 64, 256, 1_001])
@pytest.mark.parametrize(
    ("env_id", "options"),
    [(GRID, {"height": 501, "width": 301}), (GRID, {"height": 5, "width": 301}), (ROOMS, {"rooms": 40})],
)
def test_a_picture_of_any_size_keeps_the_agent_and_the_goal(env_id, options, size):
    env = gym.make(env_id, render_mode="rgb_array", render_size=size, **options)
    env.reset(seed=0)
    image = env.render()
    assert (max(image.shape[:2]), image.shape[2], image.dtype) == (size, 3, np.uint8)
    assert size < 64 or (painted(image, "agent").any() and painted(image, "goal").any())


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        *((GRID, {"height": bad}, "height .* odd") for bad in (8, 3, -7, 2_003, 10**30 + 1, 9.0, "9", None)),
        (GRID, {"width": 10}, "width .* odd whole number from 5 to 2,001, not 10"),
        (ROOMS, {"room_size": 6}, "room_size .* odd"),
        *((ROOMS, {"rooms": bad}, "rooms .* from 1 to 333") for bad in (0, 334, True, (3, 3))),
        *((ROOMS, {"interior": bad}, "'empty', 'obstacles', 'maze'") for bad in ("mazes", None, [])),
        *((ROOMS, {"obstacles": bad}, "obstacles .* from 0 to 16") for bad in (17, -1, 2.5, 10**30)),
        (ROOMS, {"interior": "maze", "obstacles": 2}, "needs interior='obstacles'"),
        (GRID, {"variant": -1}, "variant must be"),
        (ROOMS, {"strengths": {"actions": 1}}, "needs a variant"),
        (GRID, {"render_size": 0}, "render_size must be"),
    ],
)
def test_bad_options_are_refused(make, env_id, options, message):
    with pytest.raises(ValueError, match=message):
        make(env_id, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "num_envs must be"),
        ({"num_envs": 5_000, "height": 501, "width": 501}, "num_envs can be at most 1,069"),
        ({"threads": 0}, "threads must be"),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"autoreset_mode": "never"}, "AutoresetMode"),
    ],
)
def test_so_are_a_batchs(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make_vec(GRID, **options)


@BOTH
def test_a_refused_call_changes_nothing(env_id):
    singles = [4, -1, 2**70, 1.0, True, "up", None, [1], np.array(7, np.uint8)]
    batches = [[0, 4], [-1, 0], np.array([0, 2**64 - 1], np.uint64), [0.0, 1.0], [0], 1, [[0, 1]], [0, None]]
    for make, actions in (gym.make, singles), (lambda env_id: gym.make_vec(env_id, 2), batches):
        env, untroubled = make(env_id).unwrapped, make(env_id).unwrapped
        for early in env.render, env.demonstrator(), lambda env=env: env.step(env.action_space.sample()):
            with pytest.raises(ResetNeeded):
                early()
        assert_same(env.reset(seed=0), untroubled.reset(seed=0))
        for action in actions:
            with pytest.raises(ValueError, match=r"An action is 0, 1, 2 or 3|Actions must be integers"):
                env.step(action)
        for arguments in {"seed": -1}, {"seed": 2**64}, {"seed": [1, -1]}, {"options": {"state": 1}}:
            with pytest.raises(ValueError, match=r"seed must be|no option 'state'"):
                env.reset(**arguments)
        assert_same(*([*sampled_steps(each), each.reset()] for each in (env, untroubled)))


def test_actions_come_in_any_integer_type():
    env, envs = gym.make(GRID), gym.make_vec(GRID, 2)
    forms = {
        env: [3, np.uint8(3), np.array(3)],
        envs: [[3, 1], np.array([3, 1], np.uint8), np.array([3, 0, 1])[::2], np.array([3, 1], ">i4")],
    }
    for each, actions in forms.items():
        first, *others = ([each.reset(seed=0), each.step(action)] for action in actions)
        assert_same(others, [first] * len(others))
