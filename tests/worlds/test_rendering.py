"""The renderer against a plain ray marcher, and what is drawn over the blocks."""

import math

import numpy as np
import pytest

from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import Breed
from orebench.worlds.voxel.terrain.window import SEA_LEVEL

from .play import KIT, random_actions
from .scenes import AHEAD, EYES, FEET, TREECHOP, Scene

SKY = (-1, -1, -1)


def march(blocks, eye, rays):
    """The first solid cell within 64 blocks along each ray, visiting every cell on the way."""
    rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    cells = np.tile(np.floor(eye).astype(int), (len(rays), 1))
    live = np.arange(len(rays))
    while len(live):
        with np.errstate(divide="ignore"):
            exits = np.abs((cells[live] + (rays[live] > 0) - eye) / rays[live])
        axes = exits.argmin(axis=1)
        cells[live, axes] += np.sign(rays[live, axes]).astype(int)
        spent = (exits.min(axis=1) > 64) | (cells[live, 1] > 127)
        cells[live[spent]] = SKY
        live = live[~spent]
        found = blocks[tuple(cells[live].T)]
        live = live[np.isin(found, (Block.AIR, Block.TORCH, Block.WATER))]
    return cells


def rays_through(player, rows, columns):
    yaw, pitch = math.radians(player["yaw"]), math.radians(player["pitch"])
    forward = np.array([-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    right = np.array([-math.cos(yaw), 0, -math.sin(yaw)])
    pixel = math.tan(math.radians(130 * player["zoom"] / 2)) / 32
    down = np.cross(forward, right)
    return forward + pixel * (np.outer(columns - 31.5, right) + np.outer(rows - 31.5, down))


def assert_view_is_true(scene):
    """Each pixel shows the marcher's cell and block, or on an edge, those a fiftieth of a pixel away."""
    blocks, origin = scene.surroundings()
    eye = scene.position - origin + (0, 1.54 if scene.player["sneaking"] else 1.62, 0)
    picture = scene.world["picture"]
    shown = picture["colour"] >> 24
    cells = picture["surface"].view(np.uint8).reshape(-1, 4)[:, :3] + (np.floor(eye).astype(int) - 128)
    cells[shown == Block.SKY] = SKY
    np.testing.assert_array_equal(shown[shown != Block.SKY], blocks[tuple(cells[shown != Block.SKY].T)])
    doubtful = np.arange(64 * 64)
    for down, across in [(0, 0), (0.02, 0), (-0.02, 0), (0, 0.02), (0, -0.02)]:
        rays = rays_through(scene.player, doubtful // 64 + down, doubtful % 64 + across)
        doubtful = doubtful[(march(blocks, eye, rays) != cells[doubtful]).any(axis=1)]
        assert len(doubtful) < 40
    assert doubtful.tolist() == []


def changed_pixels(before, after):
    return (before != after).any(axis=2)


@pytest.mark.parametrize(
    ("seed", "height", "yaw", "pitch"),
    [(0, 0, 13, 2), (1, 0, -127, -35), (2, 14, 71, 20), (3, 30, 170, 88), (4, 0, 99, -90), (5, 9, -44, 0)],
)
def test_the_landscape_is_what_a_ray_marcher_sees(seed, height, yaw, pitch):
    scene = Scene(seed=seed)
    scene.stand(*scene.position + np.array([0.13, height, -0.07]), yaw, pitch)
    assert_view_is_true(scene)


@pytest.mark.parametrize("seed", range(3))
def test_the_view_stays_true_as_the_player_builds_and_digs(seed):
    scene = Scene(seed=seed)
    scene.give(**KIT)
    for step, action in enumerate(random_actions(scene.env.action_space, seed, 1_200), 1):
        scene.step(**action)
        if step % 300 == 0:
            assert_view_is_true(scene)
    edits = scene.terrain["edits"]["block"][: scene.terrain["edit_count"]]
    assert (edits == Block.AIR).sum() >= 3
    assert (edits > Block.TORCH).sum() >= 3


@pytest.mark.parametrize("seen_first", [False, True])
def test_no_ray_skips_a_block_put_in_open_air(seen_first):
    scene, rng = Scene(), np.random.default_rng(0)
    if seen_first:
        scene.surroundings()
    scene.put((0, 95, 0), Block.BEDROCK)
    cells = [tuple(cell) for cell in rng.integers((-22, 85, 2), (22, 112, 8), (150, 3)).tolist()]
    for cell in cells:
        scene.put(cell, Block.COBBLESTONE)
    for cell in cells[::3]:
        scene.put(cell, Block.AIR)
    for yaw, pitch in [(3, -21), (57, 4), (-48, 30)]:
        scene.stand(0.43, 96, 0.61, yaw, pitch)
        assert_view_is_true(scene)


def test_underground_the_view_shows_the_veins():
    scene = Scene()
    scene.fill((-2, 11, -2), (2, 13, 20), Block.AIR)
    scene.stand(0.41, 11, 0.57, 11, 7)
    assert_view_is_true(scene)
    assert len(np.unique(scene.world["picture"]["colour"] >> 24)) > 2


def test_a_reused_picture_equals_a_fresh_one():
    scene = Scene(render_mode="rgb_array", render_size=64)
    scene.give(**KIT)
    reused = 0
    for action in random_actions(scene.env.action_space, 0, 1_000):
        viewpoint = scene.world["picture"]["viewpoint"].copy()
        scene.step(**action)
        reused += np.array_equal(scene.world["picture"]["viewpoint"], viewpoint)
        np.testing.assert_array_equal(scene.observation["pov"], scene.env.render())
    assert reused > 100


@pytest.mark.parametrize("size", [1, np.uint8(100), 192])
def test_render_shows_the_same_view_at_any_size(size):
    scene = Scene(TREECHOP, render_mode="rgb_array", render_size=size)
    image = scene.env.render()
    assert (image.shape, image.dtype) == ((size, size, 3), np.uint8)
    if size == 192:
        shrunk = image.reshape(64, 3, 64, 3, 3).mean(axis=(1, 3))
        assert np.abs(shrunk - scene.observation["pov"]).mean() < 10


@pytest.mark.smoke
def test_the_image_is_rgb_with_the_top_row_first(scene):
    scene.fill((-3, FEET - 1, 0), (3, FEET - 1, 3), Block.GRASS)
    scene.step()
    view = scene.observation["pov"]
    assert (view[0, 32].argmax(), view[-1, 32].argmax()) == (2, 1)


def test_what_is_on_the_right_is_drawn_on_the_right(scene):
    before = scene.observation["pov"]
    scene.put((-2, EYES, 3), Block.COBBLESTONE)
    scene.step()
    _, columns = np.nonzero(changed_pixels(before, scene.observation["pov"]))
    assert columns.min() > 32


def test_sprinting_widens_the_view(scene):
    for zoom in (1.075, 1.1125):
        scene.step(forward=1, sprint=1)
        assert scene.player["zoom"] == pytest.approx(zoom)


def test_cracks_spread_over_the_block_and_heal():
    scene, idle, bare = (Scene().stage() for _ in range(3))  # in step, so that their clouds agree
    for each in (scene, idle):
        each.put((0, EYES, 2), Block.OAK_LOG)
    cracked = []
    for ticks, attack in [(19, 1), (19, 1), (19, 1), (1, 0)]:
        for each in (scene, idle, bare):
            each.step(ticks, attack=attack and each is scene)
        cracks, block = (
            changed_pixels(idle.observation["pov"], each.observation["pov"]) for each in (scene, bare)
        )
        assert not (cracks & ~block).any()
        cracked.append(cracks.sum())
    assert cracked[3] == 0 < cracked[0] < cracked[1] < cracked[2]


@pytest.mark.parametrize("thing", ["drop", "torch", "creature"])
def test_small_things_are_drawn_unless_hidden(thing):
    scene, bare = Scene().stage(), Scene().stage()
    if thing == "drop":
        scene.put((0, EYES, 3), Block.DIRT)
    for each in (scene, bare):
        each.step(camera=[0, 2])  # or a torch, which is thin, would fall between two columns of pixels
        each.step(15, attack=1)
    if thing == "torch":
        scene.put((0, FEET, 2), Block.TORCH)
    if thing == "creature":
        scene.add(Breed.PIG, 0.5, FEET, 3.5)
    for wall, shown in [(Block.AIR, True), (Block.BEDROCK, False)]:
        for each in (scene, bare):
            each.fill((-1, FEET, 1), AHEAD, wall)
            each.step()
        change = np.abs(scene.observation["pov"].astype(int) - bare.observation["pov"]).max()
        assert (change > 16) == shown  # a torch's light adds a little to the sun's


def colour_of_pool(liquid, bed):
    scene = Scene()
    scene.fill((-3, SEA_LEVEL, 1), (3, 110, 5), Block.AIR)
    scene.flood((-2, SEA_LEVEL - 1, 2), (2, SEA_LEVEL - 1, 4), liquid)
    scene.fill((-2, SEA_LEVEL - 2, 2), (2, SEA_LEVEL - 2, 4), bed)
    scene.stand(0.5, SEA_LEVEL, 1.5, pitch=50)
    return scene.observation["pov"][28:34, 28:36].mean(axis=(0, 1))


def test_water_tints_what_is_in_it_and_lava_hides_it():
    dry, water, lava = (colour_of_pool(liquid, Block.SAND) for liquid in (Block.AIR, Block.WATER, Block.LAVA))
    assert [colour.argmax() for colour in (dry, water, lava)] == [0, 2, 0]
    assert water.sum() > colour_of_pool(Block.WATER, Block.COBBLESTONE).sum() + 30
    np.testing.assert_array_equal(lava, colour_of_pool(Block.LAVA, Block.COBBLESTONE))
