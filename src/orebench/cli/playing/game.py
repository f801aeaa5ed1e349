"""One episode after another, for whichever tab joined last."""

import itertools
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import gymnasium
import numpy as np

from orebench.cli.playing.controls import describe_controls, read_action
from orebench.cli.playing.recorder import Recorder
from orebench.cli.playing.screen import describe_player, pack
from orebench.cli.playing.setting import Setting
from orebench.referee.errors import UserError

_SEEDS = 2**64

type Ending = Literal["terminated", "truncated", "stopped"]


class NotPlayingError(Exception):
    """Another tab has taken over, or the game is closed."""


def count_seeds(first: int | None) -> Iterator[int]:
    if first is not None and not 0 <= first < _SEEDS:
        raise UserError(f"--seed must be from 0 to 2**64 - 1, not {first}.")
    return (seed % _SEEDS for seed in itertools.count(secrets.randbelow(_SEEDS) if first is None else first))


class Game:
    """Safe to call from any thread. The world moves only in `step`, so a page that sends none is paused."""

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        setting: Setting,
        seeds: Iterator[int],
        recorder: Recorder | None,
        say: Callable[[str], None],
    ) -> None:
        self._env, self._seeds, self._recorder, self._say = env, seeds, recorder, say
        self._lock, self._closed = threading.Lock(), False
        self.player: str | None = None
        self.description = {
            "env": setting.env,
            "variant": None if setting.variant is None else str(setting.variant),
            "folder": recorder and str(recorder.folder),
            "ticksPerSecond": env.metadata["render_fps"],
            "stepLimit": env.spec and env.spec.max_episode_steps,
            "milestones": env.metadata.get("milestones", ()),
            **describe_controls(env.action_space),
        }
        self._begin()
        env.render()  # Any compiling happens now, where the terminal can say so.

    def join(self) -> str:
        """A new player's name. It takes over the episode of the one before."""
        with self._lock:
            if self._closed:
                raise NotPlayingError("The game is over.")
            if self._ending:
                self._begin()
            self.player = secrets.token_hex(8)
            return self.player

    def leave(self, player: str) -> None:
        with self._lock:
            if player == self.player:
                self.player = None
                if self._steps:
                    self._end("stopped")

    def look(self, player: str) -> bytes:
        with self._turn_of(player):
            return self._screen()

    def step(self, player: str, sent: object) -> bytes:
        with self._turn_of(player):
            action = read_action(self._env.action_space, sent)
            if not self._ending:
                self._advance(action)
            return self._screen()

    def stop_episode(self, player: str) -> bytes:
        with self._turn_of(player):
            self._end("stopped")
            return self._screen()

    def next_episode(self, player: str) -> bytes:
        with self._turn_of(player):
            self._end("stopped")
            self._begin()
            return self._screen()

    def close(self) -> None:
        with self._lock:
            self.player, self._closed = None, True
            self._end("stopped")

    @contextmanager
    def _turn_of(self, player: str) -> Iterator[None]:
        with self._lock:
            if player != self.player:
                raise NotPlayingError("The game is over." if self._closed else "Another tab has taken over.")
            yield

    def _begin(self) -> None:
        self._seed = next(self._seeds)
        self._observation, self._info = self._env.reset(seed=self._seed)
        self._steps, self._score = 0, 0.0
        self._ending: Ending | None = None
        self._saved_as: int | None = None

    def _advance(self, action: dict[str, Any]) -> None:
        if self._recorder:
            self._recorder.check_space()
        before = self._observation
        self._observation, reward, terminated, truncated, self._info = self._env.step(action)
        self._steps, self._score = self._steps + 1, self._score + float(reward)
        if self._recorder:
            self._recorder.add(self._seed, before, action, float(reward), self._observation)
        if terminated or truncated:
            self._end("terminated" if terminated else "truncated")

    def _end(self, ending: Ending) -> None:
        if self._ending:
            return
        self._ending = ending
        if self._recorder:
            self._saved_as = self._recorder.finish(terminated=ending == "terminated")
        if self._steps:
            saved = "" if self._saved_as is None else f" Saved as episode {self._saved_as}."
            self._say(f"Seed {self._seed}: reward {self._score:g}, {ending} at step {self._steps:,}.{saved}")

    def _screen(self) -> bytes:
        status = {
            "seed": str(self._seed),  # JavaScript's numbers have only 53 bits.
            "steps": self._steps,
            "score": self._score,
            "ending": self._ending,
            "savedAs": self._saved_as,
            **describe_player(self._env.observation_space, self._observation, self._info),
        }
        return pack(status, np.asarray(self._env.render()), self._observation["pov"])
