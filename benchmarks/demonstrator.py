"""How well the voxel demonstrator plays, how it moves beside people, and what it costs.

`python benchmarks/demonstrator.py [diamonds] [variants] [tasks] [skill] [movement] [cost] [--first-seed N]`.
People's figures need OREBENCH_REAL_DATA to name a folder with human-actions.npz.
"""

import argparse
import itertools
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import zstandard
from scipy.stats import binomtest

import orebench  # noqa: F401
from orebench.worlds.voxel.controls import Key
from orebench.worlds.voxel.physics.health import Harm

ROWS = 8
FRAMES_IN_A_RUN = 16  # as a dataset compresses them
HUMAN_STEPS = {"Navigate": slice(0, 1792), "Treechop": slice(1792, None)}
KEYS = [key.name.lower() for key in Key]

type Actions = dict[str, np.ndarray]


class Episode(NamedTuple):
    score: float
    steps: int
    ending: str  # "goal", "time", or the kind of harm that killed
    actions: Actions


def play(
    task: str, seeds: range, skill: float = 1.0, keep_actions: bool = False, **options: Any
) -> Iterator[Episode]:
    """One episode for each seed. Rows that are left without a seed play on uncounted."""
    envs: Any = gym.make_vec(f"orebench/{task}-v0", ROWS, threads=1, autoreset_mode="Disabled", **options)
    waiting, demonstrator, history = iter(seeds), envs.demonstrator(skill), []
    playing: list[int | None] = [None] * ROWS
    ended, scores, starts = np.ones(ROWS, bool), np.zeros(ROWS), np.zeros(ROWS, int)
    for step in itertools.count():
        if ended.any():
            playing = [
                next(waiting, None) if over else seed for seed, over in zip(playing, ended, strict=True)
            ]
            if playing == [None] * ROWS:
                return
            envs.reset(seed=playing, options={"reset_mask": ended})
            scores[ended], starts[ended] = 0.0, step
        actions = demonstrator()
        history += [actions] * keep_actions
        _, rewards, terminated, truncated, info = envs.step(actions)
        scores, ended = scores + rewards, terminated | truncated
        for row in np.flatnonzero(ended):
            harm = Harm(envs.batch.worlds["player"]["vitals"]["last_harm"][row]).name.lower()
            ending = harm if not info["health"][row] else "goal" if terminated[row] else "time"
            taken = {name: np.array([each[name][row] for each in history[starts[row] :]]) for name in actions}
            if playing[row] is not None:
                yield Episode(scores[row], step + 1 - starts[row], ending, taken)


def report(label: str, played: Iterator[Episode]) -> None:
    episodes = list(played)
    endings = Counter(episode.ending for episode in episodes)
    goals = endings.pop("goal", 0)
    low, high = binomtest(goals, len(episodes)).proportion_ci(method="wilson")
    steps = np.median([episode.steps for episode in episodes if episode.ending == "goal"] or [np.nan])
    others = ", ".join(f"{ending} {count}" for ending, count in endings.most_common())
    print(
        f"| {label} | {goals} of {len(episodes)}: {goals / len(episodes):.0%} ({low:.0%} to {high:.0%}) "
        f"| {steps:,.0f} | {np.mean([episode.score for episode in episodes]):,.0f} | {others} |",
        flush=True,
    )


def diamonds(first: int) -> None:
    report("ObtainDiamond", play("ObtainDiamond", range(first, first + 200)))


def variants(first: int) -> None:
    for variant in range(1, 7):
        seeds = range(first + 1000 * variant, first + 1000 * variant + 32)
        report(f"ObtainDiamond, variant {variant}", play("ObtainDiamond", seeds, variant=variant))


def tasks(first: int) -> None:
    """A Dense task plays out as its plain form does."""
    for task in ("ObtainIronPickaxe", "Treechop", "Navigate", "NavigateExtreme"):
        report(task, play(task, range(first, first + 100)))


def skill(first: int) -> None:
    for level in (0.75, 0.5, 0.0):
        report(f"ObtainDiamond, skill {level}", play("ObtainDiamond", range(first, first + 32), level))


def run_lengths(flags: np.ndarray) -> np.ndarray:
    edges = np.diff(flags.astype(int), prepend=0, append=0)
    return np.flatnonzero(edges < 0) - np.flatnonzero(edges > 0)


def habits(actions: Actions) -> dict[str, str]:
    camera = actions["camera"]
    sizes = np.hypot(*camera.T)
    likeness = [np.corrcoef(turns[1:], turns[:-1])[0, 1] for turns in camera.T]
    figures = {
        "Camera still": f"{np.mean(sizes == 0):.0%}",
        "Degrees in a step that turns: 10%, 50%, 90%, 99%": ", ".join(
            f"{size:.1f}" for size in np.quantile(sizes[sizes > 0], [0.1, 0.5, 0.9, 0.99])
        ),
        "Steps in a turn": f"{np.median(run_lengths(sizes > 0)):.0f}",
        "Correlation with the last step: pitch, yaw": ", ".join(f"{value:.2f}" for value in likeness),
    }
    for key in KEYS:
        holds = run_lengths(actions[key])
        figures[f"`{key}`"] = f"{actions[key].mean():.0%} ({np.median(holds):.0f})" if len(holds) else "0%"
    return figures


def movement(first: int) -> None:
    """A key has its share of steps, and the median steps for which it is held."""
    columns = {}
    for task, steps in HUMAN_STEPS.items():
        episodes = [episode.actions for episode in play(task, range(first, first + 16), keep_actions=True)]
        joined = {name: np.concatenate([each[name] for each in episodes]) for name in episodes[0]}
        columns[f"{task}: script"] = habits(joined)
        if folder := os.environ.get("OREBENCH_REAL_DATA"):
            with np.load(Path(folder, "human-actions.npz")) as people:
                columns[f"{task}: people"] = habits({name: people[name][steps] for name in people})
    print("| |", " | ".join(columns), "|")
    for figure in next(iter(columns.values())):
        print(f"| {figure} |", " | ".join(column[figure] for column in columns.values()), "|")


def cost(first: int) -> None:
    """Microseconds of one core for each world's step, and bytes for each frame."""
    for task, steps in (("ObtainDiamond", 16_000), ("Treechop", 1_600), ("Navigate", 1_600)):
        envs: Any = gym.make_vec(f"orebench/{task}-v0", 16, threads=1)
        envs.reset(seed=first)
        demonstrator, seconds, size = envs.demonstrator(), defaultdict[str, float](float), 0
        frames = np.empty((envs.num_envs, FRAMES_IN_A_RUN, 64, 64, 3), np.uint8)
        for step in range(steps):
            start = time.process_time()
            actions = demonstrator()
            chosen = time.process_time()
            observations = envs.step(actions)[0]
            seconds["world"] += time.process_time() - chosen
            seconds["demonstrator"] += chosen - start
            frames[:, step % FRAMES_IN_A_RUN] = observations["pov"]
            if (step + 1) % FRAMES_IN_A_RUN == 0:
                size += sum(len(zstandard.compress(run.tobytes(), 1)) for run in frames)
        count = steps * envs.num_envs
        times = " | ".join(f"{part} {1e6 * spent / count:.1f} µs" for part, spent in seconds.items())
        print(f"| {task} | {times} | {size / count:,.0f} bytes |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (diamonds, variants, tasks, skill, movement, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument(
        "--first-seed", type=int, default=1_000_000, help="The script was tuned on seeds below 1,000."
    )
    arguments = parser.parse_args()
    print("Success is given with its 95% interval, then median steps to it, mean return and other endings.")
    for name in arguments.parts or parts:
        parts[name](arguments.first_seed)


if __name__ == "__main__":
    main()
