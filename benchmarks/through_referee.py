"""Steps a second that a real entry process gets from the referee, on an obfuscated ObtainDiamond batch."""

import inspect
import itertools
import json
import tempfile
import time
from pathlib import Path

import gymnasium as gym

from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.machine import available_cores
from orebench.referee.progress import ignore
from orebench.referee.rehearsal import rehearse_training

COMPETITION = """
name = "Benchmark"

[[round]]
name = "speed"
retrain = false
budget = {{ samples = 1_000_000_000_000, cores = {cores}, envs = {num_envs} }}

[[round.domain]]
env = "orebench/ObtainDiamond-v0"
"""

ENTRY = """
import itertools
import time

{stepping}

def train(task, model_dir):
    task.report(steps_per_second=_stepping_rate(task.make_vec({num_envs}), {seconds}))

def load(task, model_dir):
    raise NotImplementedError("This entry is only ever trained.")
"""


def _stepping_rate(envs: gym.vector.VectorEnv, seconds: float) -> float:
    """After a warm-up, with actions drawn beforehand."""
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(256)])
    envs.reset(seed=0)
    for _ in range(100):
        envs.step(next(actions))
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        envs.step(next(actions))
        steps += envs.num_envs
    return steps / elapsed


def in_process(num_envs: int, seconds: float) -> float:
    return _stepping_rate(gym.make_vec("orebench/ObtainDiamondVectorObf-v0", num_envs), seconds)


def from_an_entry(num_envs: int, seconds: float) -> float:
    """On all the cores that this process may use."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cup.toml").write_text(COMPETITION.format(cores=len(available_cores()), num_envs=num_envs))
        (folder / "entry.toml").write_text('name = "stepper"\ntrack = "rl+il"\n')
        (folder / "entry.py").write_text(
            ENTRY.format(stepping=inspect.getsource(_stepping_rate), num_envs=num_envs, seconds=seconds)
        )
        competition = Competition.read(folder / "cup.toml")
        [(training, logs, _)] = rehearse_training(
            competition, competition.rounds[0], find_entry(name), ignore
        )
        if training.reason:
            raise RuntimeError(f"{training.reason} {training.detail}")
        return json.loads((logs / "metrics.jsonl").read_text())["metrics"]["steps_per_second"]
