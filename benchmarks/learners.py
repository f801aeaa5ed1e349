"""Samples learned from each second, beside d3rlpy's cloning and PFRL's PDDDQN and Rainbow.

Both sides have one thread, the same PyTorch, the Nature CNN on one 64x64 frame, 30 actions and the same size
of batch. An update draws from a replay of ObtainDiamond's demonstrations, and includes new priorities.
Neither side plays. The peers pin an old Gymnasium, so `make bench-learners` gives them a Python of their own.
"""

import dataclasses
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import confined_to

from orebench import demos, kit
from orebench.agents import published
from orebench.agents.agent import Agent, enrol
from orebench.agents.data.clustering import Labelled
from orebench.agents.data.course import Course, Framing
from orebench.agents.data.experience import Experience
from orebench.agents.data.pool import Pool
from orebench.agents.data.replay import Replay
from orebench.agents.data.samplers import Prioritized
from orebench.agents.entries.bc import entry as bc
from orebench.agents.entries.pdddqn import entry as pdddqn
from orebench.agents.entries.rainbow import entry as rainbow
from orebench.agents.learning.holding import HoldCloning
from orebench.agents.learning.learner import Learner
from orebench.agents.learning.trainer import Lesson, fit
from orebench.agents.runtime import configure

STEPS, TURNS, SECONDS = 20_000, 3, 1.5
PEERS = {"bc": "d3rlpy", "pdddqn": "PFRL", "rainbow": "PFRL"}
ROW = "{:<9}{:>6}{:>11}  {:<8}{:>11}{:>7}"


def ours(name: str, course: Course, folder: Path) -> tuple[Agent, Lesson]:
    data = course.data
    if name == "bc":
        agent = enrol(course, folder, bc.Settings(architecture=published.ARCHITECTURE).network(course.shape))
        clusters, pool = Labelled(course.table, course.actions), Pool.of(data, np.ones(len(data)))
        return agent, HoldCloning(agent.network, data, clusters, pool, ())
    settings = {"pdddqn": pdddqn, "rainbow": rainbow}[name].PUBLISHED
    agent = enrol(course, folder, settings.network(course.shape))
    sampler = Prioritized(Replay.of(course), data.rng, settings.priorities)
    return agent, Learner(agent.network, sampler, settings.terms(), settings.backups)


def our_rate(agent: Agent, lesson: Lesson, batch_size: int, updates: int) -> float:
    moments = []

    def timed(count: int, progress: float) -> dict:
        moments.append(time.perf_counter())
        return lesson(count, progress)

    fit(agent, timed, dataclasses.replace(published.SCHEDULE, batch_size=batch_size, updates=updates + 3))
    return batch_size * updates / (moments[-1] - moments[2])


def start_peer(python: str, name: str, batch_size: int, data: Path) -> Callable[[], float]:
    command = [python, Path(__file__).with_name("peer_learners.py"), name, str(batch_size), data]
    peer = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=data.parent,
    )

    def rate() -> float:
        print(SECONDS, file=peer.stdin, flush=True)
        return next(float(line.split()[1]) for line in peer.stdout if line.startswith("rate "))

    return rate


def main(python: str) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        record = ["demos", "record", "ObtainDiamondVectorObf", "--episodes", "8", "--out", folder / "demos"]
        record += ["--option", f"max_episode_steps={STEPS // 8}"]
        subprocess.run([sys.executable, "-m", "orebench.cli", *record], check=True, stdout=subprocess.DEVNULL)
        task = kit.testing.task(seconds=math.inf, samples=0)
        task.demos, task.report = demos.open(folder / "demos"), lambda **_: None
        course = Course(
            Experience(task, published.EVEN_SAMPLING, configure(task)), Framing(clusters=30, skip=1)
        )
        replay = Replay.of(course)
        arrays = {"images": replay.images, "actions": replay.actions, "rewards": replay.rewards}
        np.savez(folder / "data.npz", **arrays, last=np.roll(course.first, -1))

        print(ROW.format("Ours", "Batch", "Samples/s", "Peer", "Samples/s", "Ratio"))
        for name, batch_size in ((name, size) for name in PEERS for size in (32, 256)):
            with confined_to(1):
                agent, lesson = ours(name, course, folder)
                theirs = start_peer(python, name, batch_size, folder / "data.npz")
                theirs()
                updates = math.ceil(SECONDS * our_rate(agent, lesson, batch_size, 5) / batch_size)
                turns = [(our_rate(agent, lesson, batch_size, updates), theirs()) for _ in range(TURNS)]
            mine, other = np.median(turns, axis=0)
            print(
                ROW.format(
                    name, batch_size, f"{mine:,.0f}", PEERS[name], f"{other:,.0f}", f"{mine / other:.2f}"
                ),
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
