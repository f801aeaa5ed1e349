"""A batch of mazes, which both forms of each environment drive."""

import os
import secrets
from enum import IntEnum, auto
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from orebench.kernels import announce_compiling, kernel
from orebench.variation import Variation
from orebench.worlds.checks import check_counts
from orebench.worlds.crew import Claims, claim_row, run_together
from orebench.worlds.mazes.episode import goal_in_view, is_won, show, start, step
from orebench.worlds.mazes.grid import Scratch, Tiles
from orebench.worlds.mazes.layout import Layout
from orebench.worlds.mazes.state import Episode
from orebench.worlds.mazes.variants import make_rules

type Views = tuple[NDArray[np.uint8], NDArray[np.uint8]]
"""The rooms and the maps that the agents see, each as [row, plane, y, x]."""

_MOST_TILES = 2**28
# Work, in bytes drawn. With less for a thread, waking it costs more than it saves.
_WORK_OF_A_STEP, _WORK_PER_THREAD = 700, 2_000_000
_SHARES_PER_THREAD = 8


class Order(IntEnum):
    """For the rows that do not restart."""

    STEP = 0
    SHOW = auto()
    SKIP = auto()


@kernel
def _advance(
    thread: int,
    claims: Claims,
    rule_sets: NDArray[Any],
    episodes: NDArray[Any],
    charts: Tiles,
    rooms: Tiles,
    scratches: Scratch,
    restarts: NDArray[np.bool],
    order: int,
    actions: NDArray[np.int64],
    room_views: Tiles,
    map_views: Tiles,
    rewards: NDArray[np.float64],
    endings: NDArray[np.bool],
) -> None:
    rules, scratch = rule_sets[0], scratches[thread]
    share = len(episodes) // (_SHARES_PER_THREAD * len(scratches)) + 1
    first = claim_row(claims) * share
    while first < len(episodes):
        for row in range(first, min(first + share, len(episodes))):
            episode, chart, reward = episodes[row], charts[row], 0.0
            if restarts[row]:
                start(episode, rules, chart, rooms[row], scratch)
            elif order == Order.STEP:
                reward = step(episode, rules, chart, rooms[row], actions[row], scratch)
            elif order == Order.SKIP:
                continue
            rewards[row] = reward
            endings[0, row], endings[1, row] = is_won(episode), episode.steps >= rules.step_limit
            tiles = rooms[row, episode.room]
            show(tiles, episode.spot, goal_in_view(episode), rules.room_look, room_views[row])
            if len(map_views):
                show(chart, episode.room, episode.goal_room, rules.map_look, map_views[row])
        first = claim_row(claims) * share


class Batch:
    def __init__(
        self, layout: Layout, variation: Variation, count: int, step_limit: int | None, threads: int | None
    ) -> None:
        check_counts(num_envs=count, threads=threads, max_episode_steps=step_limit)
        count, area, map_area = int(count), layout.height * layout.width, layout.rooms**2
        if count * map_area * area > _MOST_TILES:
            raise ValueError(
                f"A batch may hold 2**28 tiles, so num_envs can be at most "
                f"{_MOST_TILES // (map_area * area):,} at this size, not {count:,}."
            )
        self.layout, self.variation, self.count = layout, variation, count
        self.rules, self.episodes = make_rules(layout, variation, step_limit), Episode.zeros(count)
        self.episodes["next_seed"] = np.frombuffer(secrets.token_bytes(8 * count), np.int64)
        self.charts = np.zeros((count, map_area), np.uint8)
        self.rooms = np.zeros((count, map_area, area), np.uint8)
        worth_waking = count * (_WORK_OF_A_STEP + 3 * (area + map_area)) // _WORK_PER_THREAD
        threads = max(min(threads or os.process_cpu_count() or 1, worth_waking, count), 1)
        self.scratches = np.zeros((threads, max(area, (layout.rooms + 2) ** 2)), np.int32)
        self._room_shape = (count, 3, layout.height, layout.width)
        self._map_shape = (count * layout.has_map, 3, layout.rooms, layout.rooms)
        self._started = False

    def require_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("Call reset() first.")

    def seed(self, row: int, seed: int) -> None:
        """Choose the maze that a row's next reset makes."""
        self.episodes["next_seed"].view(np.uint64)[row] = seed

    def advance(
        self, restarts: NDArray[np.bool], order: Order, actions: NDArray[np.int64], views: Views | None = None
    ) -> tuple[Views, NDArray[np.float64], NDArray[np.bool]]:
        """Gives the views, the rewards, and the terminations above the truncations."""
        if views is None:
            views = np.empty(self._room_shape, np.uint8), np.empty(self._map_shape, np.uint8)
        rewards, endings = np.empty(self.count), np.empty((2, self.count), np.bool)
        state = self.rules, self.episodes, self.charts, self.rooms, self.scratches
        arguments = (*state, restarts, int(order), actions, *views, rewards, endings)
        if not self._started:
            with announce_compiling("the mazes"):
                _advance(0, np.full(1, self.count), *arguments)  # no rows are left to claim
            self._started = True
        run_together(len(self.scratches), _advance, *arguments)
        return views, rewards, endings
