"""Trains `lstm`, `feudal` and `straw` on small mazes, and draws how they learn and what they plan.

python benchmarks/hierarchy.py [--samples N] [--out DIR]

They run as entries, in one plain round without demonstrations. It needs matplotlib.
"""

import argparse
import dataclasses
import importlib
import json
import tempfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib import pyplot

from orebench import kit
from orebench.cli.display import Display, say
from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.run import run
from orebench.referee.secret import PRACTICE

NAMES = "lstm", "feudal", "straw"
MAZES = {
    "GridMaze": {"height": 7, "width": 7},
    "MazeRooms": {"rooms": 2, "room_size": 5, "interior": "empty"},
}
STEP_LIMIT, EPISODES = 50, 500


def hold_round(out: Path, samples: int) -> list[dict]:
    lines = ['name = "Hierarchy"', "[[round]]", 'name = "mazes"', "obfuscate = false", "randomize = false"]
    lines += [f"episodes = {EPISODES}", f"budget = {{ samples = {samples}, cores = 1 }}"]
    for maze, options in MAZES.items():
        pairs = (f"{key} = {json.dumps(value)}" for key, value in options.items())
        lines += ["[[round.domain]]", f'env = "orebench/{maze}-v0"']
        lines += [f"options = {{ max_episode_steps = {STEP_LIMIT}, {', '.join(pairs)} }}"]
    (out / "cup.toml").write_text("\n".join(lines))
    entries = [find_entry(f"builtin:{name}") for name in NAMES]
    with Display() as display:
        competition = Competition.read(out / "cup.toml")
        document = run(competition, entries, out, secret=PRACTICE, jobs=2, watcher=display, say=say)
    return sorted(document["rounds"][0]["entries"], key=lambda entry: NAMES.index(entry["name"]))


def folder_of(out: Path, name: str, domain: int) -> Path:
    return out / "private/rounds/mazes/entries" / name / f"domain-{domain + 1}"


def trace(out: Path, name: str, seed: int) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """One GridMaze: its first view, the tiles walked, and the network's output at each step."""
    envs = gym.make_vec("orebench/GridMaze-v0", 1, max_episode_steps=STEP_LIMIT, **MAZES["GridMaze"])
    spaces = {"observation_space": envs.single_observation_space, "action_space": envs.single_action_space}
    entry = importlib.import_module(f"orebench.agents.entries.{name}.entry")
    policy = entry.load(
        dataclasses.replace(kit.testing.task(episodes=0), **spaces), folder_of(out, name, 0) / "model"
    )
    views, outputs, ended = [envs.reset(seed=seed)[0]], [], False
    while not ended:
        view, _, terminated, truncated, _ = envs.step(policy(views[-1], np.zeros(1), np.array([not outputs])))
        views.append(view)
        outputs.append(policy.chooser.output)
        ended = terminated[0] or truncated[0]
    return views[0][0], np.array([np.argwhere(view[0, 1])[0] for view in views]), outputs


def draw(out: Path, entries: list[dict], picture: Path) -> None:
    figure, ((*curves,), (plans, goals)) = pyplot.subplots(2, 2, figsize=(9, 6.5), layout="constrained")
    for domain, (maze, axes) in enumerate(zip(MAZES, curves, strict=True)):
        for entry in entries:
            reports = map(json.loads, (folder_of(out, entry["name"], domain) / "metrics.jsonl").open())
            points = [
                (r["samples"] / 1e6, r["metrics"]["episode_return"])
                for r in reports
                if "episode_return" in r["metrics"]
            ]
            axes.plot(*zip(*points, strict=True), label=entry["name"])
        axes.set(title=maze, xlabel="Million samples", ylabel="Mean return in training")
        axes.legend()

    solved = [(seed, *trace(out, "straw", seed)) for seed in range(20)]
    seed, view, path, outputs = max(
        solved, key=lambda each: len(np.unique(each[2], axis=0)) - len(each[2]) / 2
    )
    replanned = np.array([output.replanned.item() > 0.5 for output in outputs])
    plans.imshow(view[0], cmap="gray_r", vmax=1.4)
    plans.plot(path[:, 1], path[:, 0], color="tab:green")
    plans.scatter(*path[:-1][replanned].T[::-1], color="tab:green", zorder=2, s=70)
    plans.scatter(*np.argwhere(view[2])[0][::-1], color="tab:red", marker="*", s=250, zorder=3)
    plans.set(title="STRAW's path. It planned at the dots", xticks=[], yticks=[])

    directions = np.concatenate([output.goal.numpy() for output in trace(out, "feudal", seed)[2]])
    figure.colorbar(goals.imshow(directions @ directions.T), label="Cosine")
    goals.set(title="The manager's goals there, compared", xlabel="Step", ylabel="Step")
    figure.savefig(picture, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--out", type=Path, default=None, help="Keeps the round's results there.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (out := arguments.out or Path(temporary)).mkdir(exist_ok=True)
        entries = hold_round(out, arguments.samples)
        for entry in entries:
            for domain in entry["domains"]:
                solved, seconds = np.mean(np.array(domain["lengths"]) < STEP_LIMIT), domain["train_seconds"]
                where = f"{entry['name']:<8}{domain['env']:<24}"
                print(f"{where}solves {solved:.1%}, scores {domain['score']:.3f}, {seconds:.0f} s")
        draw(out, entries, Path(__file__).parents[1] / "docs" / "hierarchy.png")


if __name__ == "__main__":
    main()
