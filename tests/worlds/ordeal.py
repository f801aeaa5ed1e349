"""Rough play in every task. Run as a module, with Numba's bounds checks on, it prints what it met."""

import json
from collections import Counter

import gymnasium as gym
import numpy as np

from orebench.worlds.voxel.physics.health import Harm
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.tables.breeds import MONSTERS, Breed
from orebench.worlds.voxel.tables.tasks import TASKS

from .play import KIT, random_actions
from .scenes import DIAMOND, FEET, MIDNIGHT, Scene

LITTER = [Block.WATER, Block.LAVA, Block.SAND, Block.GRAVEL, Block.TORCH]


def cell_of(scene):
    return np.floor(scene.position).astype(int)


def stir_up_trouble(scene, rng):
    """Liquids, loose blocks and a monster beside a player who can take it."""
    scene.player["vitals"]["health"] = 500
    for block in LITTER:
        cell = np.clip(cell_of(scene) + rng.integers(-3, 5, 3), (-(2**30), 1, -(2**30)), (2**30, 123, 2**30))
        if np.abs(cell - cell_of(scene))[::2].max() > 1:
            scene.change(cell.tolist(), block)
    if len(scene.creatures) < len(scene.world["creatures"]):
        scene.add(Breed(rng.choice(MONSTERS)), *scene.position)


def rough_play(scene, seed, steps, check=lambda: None):
    """Returns how often each kind of harm was the latest."""
    rng, harms = np.random.default_rng(seed), Counter()
    scene.give(**KIT)
    for step, action in enumerate(random_actions(scene.env.action_space, seed, steps)):
        if step % 50 == 0:
            stir_up_trouble(scene, rng)
        scene.step(**action)
        check()
        harms[Harm(scene.player["vitals"]["last_harm"]).name.lower()] += 1
    return harms


def go_to_depth(scene, y):
    x, _, z = cell_of(scene).tolist()
    scene.fill((x - 2, y, z - 2), (x + 2, min(y + 2, 123), z + 2), Block.AIR)
    scene.fill((x - 2, y - 1, z - 2), (x + 2, y - 1, z + 2), Block.BEDROCK)
    scene.stand(x + 0.5, y, z + 0.5)


def every_task_at_every_depth():
    harms = Counter()
    for seed, task in enumerate(TASKS):
        options = {"break_speed": (1, 100, 1e6)[seed % 3], "variant": seed if seed % 2 else None}
        scene = Scene(f"orebench/{task}-v0", seed, render_mode="rgb_array", render_size=150, **options)
        for depth in (None, 1, 11, 35, 124):
            scene.reset(seed).set_clock(MIDNIGHT)
            if depth:
                go_to_depth(scene, depth)
            harms += rough_play(scene, seed, 200)
            scene.env.render()
            scene.env.reset(options={"state": scene.env.unwrapped.save_state()})
            scene.step(5, forward=1)
    return harms


def long_travel():
    scene = Scene(render_mode="rgb_array", render_size=513)
    scene.set_clock(MIDNIGHT)
    for leg in range(150):
        scene.stand(-15.0 * leg, 125, 13.0 * leg, yaw=47.0 * leg, pitch=30)
    scene.env.render()
    scene.step(100)
    return scene.position[0]


def full_lists():
    """More creatures, arrows, drops, falling blocks and stirred cells than there is room for."""
    scene, most = Scene().stage(), Counter()
    scene.set_clock(MIDNIGHT)
    scene.player["vitals"]["health"] = 5_000
    scene.fill((-14, FEET - 9, -14), (14, FEET - 9, 14), Block.TORCH)
    scene.fill((-14, FEET - 10, -14), (14, FEET - 10, 14), Block.BEDROCK)
    for index in range(len(scene.world["creatures"])):
        scene.add(Breed.SKELETON, index % 8 - 3.5, FEET, 5)["roused"] = 100
    for x in range(-14, 15):
        for z in range(-14, 15):
            scene.change((x, FEET - 5, z), Block.WATER if (x + z) % 5 == 0 else Block.SAND)
    for _ in range(100):
        scene.step()
        most |= {
            name: int(scene.world[f"{name}_count"])
            for name in ("creature", "arrow", "drop", "falling", "stirred")
        }
    return most


def demonstrations():
    earned = 0.0
    for task in ("Treechop", "NavigateExtreme", "ObtainDiamond"):
        envs = gym.make_vec(f"orebench/{task}-v0", 2, threads=1, break_speed=20)
        envs.reset(seed=0)
        demonstrator = envs.unwrapped.demonstrator()
        earned += sum(envs.step(demonstrator())[1].sum() for _ in range(1_000))
    return earned


def overrun_is_caught():
    """Only kernels far down the tree look a creature's breed up."""
    scene = Scene(DIAMOND).stage()
    creature = scene.add(Breed.PIG, 0.5, FEET, 3)
    creature["breed"] = len(Breed)
    try:
        scene.step()
    except IndexError:
        return True
    return False


if __name__ == "__main__":
    trials = (every_task_at_every_depth, long_travel, full_lists, demonstrations, overrun_is_caught)
    print(json.dumps({trial.__name__: trial() for trial in trials}))
