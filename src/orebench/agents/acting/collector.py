"""Playing the task in training, into a replay."""

from dataclasses import dataclass

import numpy as np
from gymnasium.vector import AutoresetMode

from orebench.agents.acting.player import Player
from orebench.agents.acting.scores import Scores
from orebench.agents.data.replay import Replay

_NONE = -1


@dataclass(frozen=True)
class Playing:
    envs: int = 32
    capacity: int = 200_000
    """Of the agent's own decisions that are kept, if memory allows."""
    warmup: int = 2_000
    """Decisions before the first update."""
    decisions_per_update: float = 32
    least_updates: int = 3_000
    """With too few samples for these, it plays less between updates."""
    patience: float = 3_000
    """An episode is given up after this many steps without a reward."""


class Collector:
    def __init__(self, player: Player, replay: Replay, playing: Playing) -> None:
        self._player, self._replay, self._playing = player, replay, playing
        self._task, rows = player.agent.task, playing.envs
        if replay.capacity - replay.demonstrated < 2 * rows * (player.agent.shape.skip + 1):
            raise ValueError(f"The replay has too little room for the decisions of {rows} environments.")
        self._envs = self._task.make_vec(rows, AutoresetMode.DISABLED)
        self._scores = Scores(self._task, rows)
        self._rewards, self._first = np.zeros(rows), np.ones(rows, np.bool)
        self._open, self._earned = np.full(rows, _NONE), np.zeros(rows)
        """Each row's decision in progress, and its rewards so far."""
        self._waited = np.zeros(rows, np.intp)
        decisions = self._task.samples_left / player.agent.shape.skip
        self._between_updates = min(playing.decisions_per_update, decisions / max(1, playing.least_updates))
        self._due = replay.added + min(playing.warmup, self._task.samples_left / 40) + rows

    def catch_up(self) -> None:
        """Play as much as one more update is owed. Raises `kit.BudgetExhausted` when the samples run out."""
        self._due += self._between_updates
        while self._replay.added < self._due:
            self._step()

    def close(self) -> None:
        self._envs.close()

    def _step(self) -> None:
        replay = self._replay
        if self._first.any():
            self._observations, _ = self._envs.reset(options={"reset_mask": self._first})
        if turn := self._player.decide(self._observations, self._rewards, self._first):
            slots = replay.add(turn.seen, turn.actions, turn.holds, turn.notes)
            goes_on = self._open[turn.rows] != _NONE
            rows = turn.rows[goes_on]
            replay.close(self._open[rows], self._earned[rows], slots[goes_on])
            self._open[turn.rows], self._earned[turn.rows] = slots, 0
        self._observations, self._rewards, terminated, truncated, _ = self._envs.step(self._player.actions())
        self._earned += self._rewards
        self._waited = np.where(self._first | (self._rewards > 0), 0, self._waited + 1)
        self._first = ended = terminated | truncated | (self._waited >= self._playing.patience)
        if ended.any():
            replay.end(self._open[ended], self._earned[ended], terminated[ended])
            self._open[ended] = _NONE
        self._scores.add(self._rewards, self._first)
