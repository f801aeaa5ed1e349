"""Places that cost the simulator differently. The player is on the move, so every picture is a new one."""

import itertools
from collections.abc import Callable

import gymnasium as gym
import numpy as np
from workloads import DIAMOND, EPISODE_STEPS, Workload

from orebench.worlds.voxel.terrain import sections, window
from orebench.worlds.voxel.terrain.draft import Draft

ROWS = 16
NIGHTFALL = 8_000
SETTLING_IN = 300  # steps, in which monsters gather
CAVE_DEPTHS = range(12, 45)
ROOMY = 2  # the clearance of a cave that is worth the name


def _roaming(sprint: bool) -> list[dict[str, np.ndarray]]:
    """Weaving keeps the player from staying stuck behind a tree."""
    held = {"forward": np.ones(ROWS), "jump": np.ones(ROWS), "sprint": np.full(ROWS, sprint)}
    turns = 3.0 * np.cos(np.arange(120) * 2 * np.pi / 120) + (0.0 if sprint else 1.0)
    return [held | {"camera": np.tile(np.float32([0, turn]), (ROWS, 1))} for turn in turns]


def _go_underground(world: np.void) -> bool:
    terrain, draft = world["terrain"], Draft.zeros(1)[0]
    for x, y, z in itertools.product(range(-16, 32, 3), CAVE_DEPTHS, range(-16, 32, 3)):
        sections.prepare(terrain, draft, float(x), float(y), float(z), 8, True)
        cell = terrain["cells"][window.address(x, y + 1, z)]
        roomy = cell & (window.OPEN | window.WET) == window.OPEN and cell & 7 >= ROOMY
        if roomy and window.is_solid(terrain, x, y - 1, z) and not window.is_solid(terrain, x, y, z):
            world["player"]["body"]["position"] = (x + 0.5, y, z + 0.5)
            return True
    return False


def _wait_for_night(world: np.void) -> bool:
    world["tick"] = NIGHTFALL
    return True


def _scene(env_id: str, arrange: Callable[[np.void], bool], sprint: bool = False) -> Workload:
    """A player who dies starts the scene again, which is timed like a reset."""
    env, states, seeds = gym.make(env_id), [], itertools.count()
    while len(states) < ROWS:
        env.reset(seed=next(seeds))
        if arrange(env.unwrapped.batch.worlds[0]) and not any(env.step({})[2] for _ in range(SETTLING_IN)):
            states.append(env.unwrapped.save_state())
    envs = gym.make_vec(env_id, ROWS, threads=1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    yield 0
    envs.reset(options={"state": states})
    for action in itertools.islice(itertools.cycle(_roaming(sprint)), EPISODE_STEPS):
        dead = envs.step(action)[2]
        if dead.any():
            envs.reset(options={"state": [state if dead[row] else None for row, state in enumerate(states)]})
        yield ROWS


def forest() -> Workload:
    return _scene("orebench/Treechop-v0", lambda _: True)


def cave() -> Workload:
    return _scene(DIAMOND, _go_underground)


def night() -> Workload:
    return _scene(DIAMOND, _wait_for_night)


def sprint() -> Workload:
    return _scene(DIAMOND, lambda _: True, sprint=True)
