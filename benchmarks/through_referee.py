"""Steps a second that a real entry process gets from the referee, on an obfuscated ObtainDiamond batch."""

import json
import tempfile
from pathlib import Path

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

def train(task, model_dir):
    envs = task.make_vec({num_envs})
    envs.action_space.seed(0)
    actions = itertools.cycle([envs.action_space.sample() for _ in range(256)])
    envs.reset(seed=0)
    for _ in range(100):
        envs.step(next(actions))
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < {seconds}:
        envs.step(next(actions))
        steps += {num_envs}
    task.report(steps_per_second=steps / elapsed)

def load(task, model_dir):
    raise NotImplementedError("This entry is only ever trained.")
"""


def steps_per_second(num_envs: int, seconds: float) -> float:
    """On all the cores that this process may use, after a warm-up, with actions drawn beforehand."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cup.toml").write_text(COMPETITION.format(cores=len(available_cores()), num_envs=num_envs))
        (folder / "entry.toml").write_text('name = "stepper"\ntrack = "rl+il"\n')
        (folder / "entry.py").write_text(ENTRY.format(num_envs=num_envs, seconds=seconds))
        competition = Competition.read(folder / "cup.toml")
        training, logs = rehearse_training(competition, competition.rounds[0], find_entry(name), ignore)
        if training.reason:
            raise RuntimeError(f"{training.reason} {training.detail}")
        return json.loads((logs / "metrics.jsonl").read_text())["metrics"]["steps_per_second"]
