"""How long the mazes are, and how often random play gets through them. Plays seeds 0 to 199."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np

import orebench  # noqa: F401

EPISODES, ROWS = 200, 8
ROW = "{:<46}{:<14}{:>8}{:>9}{:>9}{:>9}"
UNLIMITED = {"max_episode_steps": 10**6}
CASES: tuple[tuple[str, dict[str, Any]], ...] = (
    ("GridMaze", {}),
    *(("GridMaze", {"height": side, "width": side}) for side in (21, 51, 101, 501)),
    ("MazeRooms", {}),
    ("MazeRooms", {"rooms": 10, "interior": "maze"}),
    ("MazeRooms", {"rooms": 30}),
)


def episodes(name: str, options: dict[str, Any], scripted: bool) -> Iterator[np.ndarray]:
    """Each batch's lengths, returns and wins."""
    envs = gym.make_vec(f"orebench/{name}-v0", ROWS, **options | (UNLIMITED if scripted else {}))
    envs.action_space.seed(0)
    policy = envs.unwrapped.demonstrator() if scripted else envs.action_space.sample
    for seed in range(0, EPISODES, ROWS):
        envs.reset(seed=seed)
        totals, playing = np.zeros((3, ROWS)), np.ones(ROWS, np.bool)
        while playing.any():
            _, rewards, terminated, truncated, _ = envs.step(policy())
            totals += np.stack([playing, rewards, terminated]) * playing
            playing &= ~(terminated | truncated)
        yield totals


def main() -> None:
    print(ROW.format("Maze", "Player", "Steps", "Most", "Return", "Reached"))
    for name, options in CASES:
        for player in ("demonstrator",) if options else ("demonstrator", "random"):
            lengths, returns, wins = np.hstack(list(episodes(name, options, player == "demonstrator")))
            figures = f"{lengths.mean():.0f}", f"{lengths.max():.0f}", f"{returns.mean():.2f}"
            print(ROW.format(f"{name} {options or ''}", player, *figures, f"{wins.mean():.0%}"), flush=True)


if __name__ == "__main__":
    main()
