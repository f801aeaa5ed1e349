"""What a real entry gets from the referee, through the sandbox, on an obfuscated ObtainDiamond."""

import inspect
import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
from timing import Comparison, Runner, Side
from workloads import vizdoom

from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.machine import available_cores
from orebench.referee.rehearsal import rehearse_training
from orebench.referee.secret import PRACTICE
from orebench.referee.stage import set_stage

TURNS, SECONDS, ROWS = 5, 2.0, 64

COMPETITION = """
name = "Benchmark"

[[round]]
name = "speed"
retrain = false
budget = {{ samples = 1_000_000_000_000, cores = {cores} }}

[[round.domain]]
env = "orebench/ObtainDiamond-v0"
"""

ENTRY = """
import itertools
import time
from typing import Any

STARTED = time.monotonic()

{stepping}

def train(task, model_dir):
    task.report(rate=_stepping_rate({make}, {seed}, {seconds}), started=STARTED)

def load(task, model_dir):
    raise NotImplementedError("This entry is only ever trained.")
"""


class Served(NamedTuple):
    rate: float
    seconds_to_start: float
    seeds: list[int]
    """Of the worlds that it played."""


def _stepping_rate(envs: Any, seed: Any, seconds: float) -> float:
    """After a warm-up, with actions drawn beforehand. A single environment is reset every 500 steps."""
    envs.action_space.seed(0)
    actions, rows = (
        itertools.cycle([envs.action_space.sample() for _ in range(256)]),
        getattr(envs, "num_envs", 0),
    )
    envs.reset(seed=seed)
    for _ in range(20):
        envs.step(next(actions))
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        terminated = envs.step(next(actions))[2]
        steps += rows or 1
        if not rows and (terminated or steps % 500 == 0):
            envs.reset()
    return steps / elapsed


def in_process(seeds: list[int], seconds: float) -> float:
    return _stepping_rate(gym.make_vec("orebench/ObtainDiamondVectorObf-v0", len(seeds)), seeds, seconds)


def from_an_entry(rows: int | None, seconds: float, seed: int = 0, sandbox: str = "bubblewrap") -> Served:
    """On all the cores that this process may use."""
    began = []

    def watch(update: Any) -> None:
        began.extend([time.monotonic()] * update.activity.endswith("training"))

    with tempfile.TemporaryDirectory() as name:
        folder, make = Path(name), f"task.make_vec({rows})" if rows else "task.make()"
        (folder / "cup.toml").write_text(COMPETITION.format(cores=len(available_cores())))
        (folder / "entry.toml").write_text('name = "stepper"\ntrack = "rl+il"\n')
        (folder / "entry.py").write_text(
            ENTRY.format(stepping=inspect.getsource(_stepping_rate), make=make, seed=seed, seconds=seconds)
        )
        competition = Competition.read(folder / "cup.toml")
        (round_,) = competition.rounds
        [(training, logs, _)] = rehearse_training(
            competition, round_, find_entry(name), watch, sandbox=sandbox
        )
        if training.reason:
            raise RuntimeError(f"{training.reason} {training.detail}")
        metrics = json.loads((logs / "metrics.jsonl").read_text())["metrics"]
        (domain,) = set_stage(competition, round_, PRACTICE, folder).domains
        chosen = range(seed, seed + (rows or 1))
        seeds = [
            domain.worlds[0].seed(domain.training_secret, "worlds", 0, "seeded", each) for each in chosen
        ]
        return Served(metrics["rate"], metrics["started"] - began[0], seeds)


def _batch_rates() -> tuple[float, float]:
    turns = []
    for turn in range(TURNS):
        served = from_an_entry(ROWS, SECONDS, turn * ROWS)
        turns.append((served.rate, in_process(served.seeds, SECONDS)))
    ours, alone = map(statistics.mean, zip(*turns, strict=True))
    return ours, alone


def _single_rates() -> tuple[float, float]:
    peer, turns = Runner(Side("ViZDoom", vizdoom)), []
    for turn in range(TURNS):
        turns.append(from_an_entry(None, SECONDS, turn))
        peer.run(SECONDS)
    peer.workload.close()
    print(
        f"An entry starts in {max(turn.seconds_to_start for turn in turns):.2f} s at most, with its staging"
    )
    return statistics.mean(turn.rate for turn in turns), peer.steps / peer.seconds


def comparisons() -> list[Comparison]:
    return [
        Comparison(f"Through the sandbox, batch of {ROWS}, two cores", "In one process", _batch_rates, 0.85),
        Comparison("Through the sandbox, single", "ViZDoom", _single_rates, 0.5),
    ]
