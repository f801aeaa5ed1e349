"""Minecraft 1.11's movement."""

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block

from .scenes import EYES, FEET


def blocks_a_second(scene, **keys):
    scene.fill((0, FEET - 1, 6), (0, FEET - 1, 20), Block.BEDROCK)
    scene.step(30, **keys)
    before = scene.position
    scene.step(10, **keys)
    return 2 * np.linalg.norm(scene.position - before)


def heights(scene, ticks, **keys):
    found = []
    for _ in range(ticks):
        scene.step(**keys)
        found.append(scene.position[1] - FEET)
    return found


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("keys", "speed"),
    [({}, 4.317), ({"sprint": 1}, 5.612), ({"sneak": 1}, 1.295), ({"sneak": 1, "sprint": 1}, 1.295)],
    ids=str,
)
def test_speeds(scene, keys, speed):
    assert blocks_a_second(scene, forward=1, **keys) == pytest.approx(speed, abs=5e-4)


def test_a_diagonal_is_capped_at_full_input(scene):
    scene.stand(0.5, FEET, 0.5, yaw=-45)
    assert blocks_a_second(scene, forward=1, right=1) == pytest.approx(4.317 / 0.98, abs=1e-3)


def test_only_forward_sprints(scene):
    scene.stand(0.5, FEET, 0.5, yaw=180)
    assert blocks_a_second(scene, back=1, sprint=1) == pytest.approx(4.317, abs=5e-4)


@pytest.mark.parametrize(("gap", "speed"), [(1, 5.612), (5, 5.612), (6, 4.317)])
def test_a_second_press_within_seven_ticks_sprints(scene, gap, speed):
    scene.step(forward=1)
    scene.step(gap)
    assert blocks_a_second(scene, forward=1) == pytest.approx(speed, abs=5e-4)


@pytest.mark.parametrize(("interruption", "speed"), [(None, 5.612), ("release", 4.317), ("wall", 4.317)])
def test_a_sprint_lasts_until_a_release_or_a_wall(scene, interruption, speed):
    scene.put((0, FEET, 2), Block.BEDROCK if interruption == "wall" else Block.AIR)
    scene.step(forward=1, sprint=1)
    scene.step(10, forward=1)
    scene.step(forward=int(interruption != "release"))
    scene.put((0, FEET, 2), Block.AIR)
    assert blocks_a_second(scene, forward=1) == pytest.approx(speed, abs=5e-4)


@pytest.mark.parametrize(
    ("yaw", "key", "direction"),
    [
        (0, "forward", (0, 0, 1)),
        (0, "back", (0, 0, -1)),
        (0, "right", (-1, 0, 0)),
        (0, "left", (1, 0, 0)),
        (90, "forward", (-1, 0, 0)),
        (-90, "right", (0, 0, 1)),
    ],
)
def test_directions(scene, yaw, key, direction):
    before = scene.position
    scene.step(camera=[0, yaw], **{key: 1})
    np.testing.assert_allclose(scene.position - before, 0.098 * np.array(direction), atol=1e-9)


def test_the_camera_is_pitch_then_yaw_and_pitch_is_clamped(scene):
    for turn, pitch, yaw in [((30, 170), 30, 170), ((100, 20), 90, -170), ((-500, 500), -90, 10)]:
        scene.step(camera=turn)
        assert (scene.player["pitch"], scene.player["yaw"]) == (pitch, yaw)


def test_a_jump_peaks_and_lands_as_in_the_game(scene):
    flight = heights(scene, 1, jump=1) + heights(scene, 13)
    assert max(flight) == pytest.approx(1.2522, abs=5e-5)
    assert flight.index(0) + 1 == 12


def test_a_held_jump_repeats_every_ten_ticks_at_most(scene):
    scene.put((0, FEET + 2, 0), Block.BEDROCK)
    flight = heights(scene, 25, jump=1)
    assert [tick for tick, height in enumerate(flight) if height == pytest.approx(0.2)] == [0, 10, 20]


def test_a_sprinting_jump_pushes_forward(scene):
    scene.step(forward=1, sprint=1, jump=1)
    assert scene.position[2] - 0.5 == pytest.approx(0.2 + 0.98 * 0.13)


@pytest.mark.parametrize(("wall", "jump", "passes"), [(1, 0, False), (1, 1, True), (2, 1, False)])
def test_one_block_takes_a_jump_and_two_are_a_wall(scene, wall, jump, passes):
    scene.fill((0, FEET, 2), (0, FEET + wall - 1, 5), Block.BEDROCK)
    scene.step(25, forward=1, jump=jump)
    assert scene.position[2] > 2 if passes else scene.position[2] == pytest.approx(1.7)


def test_the_player_fits_a_tunnel_two_high_but_not_one(scene):
    scene.fill((-1, FEET, 1), (1, FEET + 2, 5), Block.BEDROCK)
    scene.fill((0, FEET, 1), (0, EYES, 3), Block.AIR)
    scene.put((0, FEET, 4), Block.AIR)
    scene.step(30, forward=1)
    scene.step(30, forward=1, sneak=1)
    assert scene.position == pytest.approx([0.5, FEET, 3.7])


@pytest.mark.parametrize("yaw", [0, 45, 160, -100])
def test_sneaking_stops_at_an_edge(scene, yaw):
    scene.step(camera=[0, yaw])
    scene.step(200, forward=1, sneak=1)
    assert scene.position[1] == FEET
    assert np.abs(scene.position - 0.5)[::2].max() > 5.7
    scene.step(10, forward=1)
    assert scene.position[1] < FEET


def test_a_long_fall_stops_on_a_single_block(scene):
    scene.fill((0, 6, 0), (0, FEET - 1, 0), Block.AIR)
    scene.put((0, 10, 0), Block.BEDROCK)
    scene.step(100)
    assert (scene.position[1], scene.terminated) == (11, True)


@pytest.mark.parametrize(("key", "end"), [("forward", 2.7), ("back", -1.7)])
def test_a_buried_player_can_walk_out_but_not_into_another_block(scene, key, end):
    scene.fill((0, FEET, 0), (0, EYES, 0), Block.GRAVEL)
    scene.put((0, FEET, 3), Block.BEDROCK)
    scene.put((0, FEET, -3), Block.BEDROCK)
    scene.step(20, **{key: 1})
    assert scene.position == pytest.approx([0.5, FEET, end])
