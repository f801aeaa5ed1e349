"""A toy task for an entry's unit tests. It needs no referee and no simulator."""

import atexit
import itertools
import shutil
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from orebench import demos
from orebench.kit.meter import Meter, MeteredBatch, simulator_mode
from orebench.kit.shared import Buffers
from orebench.kit.task import Policy, Task

EPISODE_STEPS = 20
_COLOURS = np.array([[230, 40, 40], [40, 200, 60], [50, 80, 230], [235, 220, 50]], np.uint8)
_CUES, _ANSWERS = np.random.default_rng(0).uniform(-0.8, 0.8, (2, len(_COLOURS), 64)).astype(np.float32)


class _Signals(gymnasium.Env[Any, Any]):
    """Each step shows one of four signals, and pays 1 if the action is nearest to that signal's answer."""

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            pov=spaces.Box(0, 255, (64, 64, 3), np.uint8), vector=spaces.Box(-1, 1, (64,), np.float32)
        )
        self.action_space = spaces.Dict(vector=spaces.Box(-1, 1, (64,), np.float32))
        self.signal = self._steps = 0

    def _show(self) -> dict[str, Any]:
        self.signal = int(self.np_random.integers(len(_COLOURS)))
        return {"pov": np.tile(_COLOURS[self.signal], (64, 64, 1)), "vector": _CUES[self.signal].copy()}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._steps = 0
        return self._show(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        reward = float(np.square(_ANSWERS - action["vector"]).sum(1).argmin() == self.signal)
        self._steps += 1
        return self._show(), reward, False, self._steps == EPISODE_STEPS, {}


@cache
def _demonstrations(episodes: int) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="orebench-toy-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    env = _Signals()
    with demos.Writer(
        folder, env.observation_space, env.action_space, env="toy", source="scripted"
    ) as writer:
        for index in range(episodes):
            episode = writer.episode(index, env.reset(seed=index)[0])
            for _ in range(EPISODE_STEPS):
                action = {"vector": _ANSWERS[env.signal]}
                observation, reward, *_ = env.step(action)
                episode.add(action, reward, observation)
            episode.finish(terminated=False)
    return folder


class _LocalReferee:
    def __init__(self, samples: int, seed: int) -> None:
        self._meter, self._seed = Meter(samples), seed
        self._unchosen_seeds = itertools.count(2**32)

    def open(
        self, task: int, spaces: tuple[Space[Any], Space[Any]], rows: int, mode: AutoresetMode
    ) -> MeteredBatch:
        def seeds(row: int, chosen: int | None) -> int:
            return self._seed << 64 | (next(self._unchosen_seeds) if chosen is None else chosen)

        envs = SyncVectorEnv([_Signals] * rows, autoreset_mode=simulator_mode(mode))
        return MeteredBatch(envs, mode, Buffers(*spaces, rows), self._meter, seeds)

    def samples_left(self) -> int:
        return self._meter.left

    def report(self, metrics: dict[str, float | None]) -> None:
        print(metrics)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._meter.left, self._seed)


def task(*, samples: int = 10_000, seconds: float = 60.0, episodes: int = 16, seed: int = 0) -> Task:
    """A task shaped like an obfuscated one, with `episodes` perfect demonstrations.

    Samples are metered, but a copy in another process has its own meter. `seconds` only sets `seconds_left`.
    """
    env = _Signals()
    return Task(
        observation_space=env.observation_space,
        action_space=env.action_space,
        seed=seed,
        device="cpu",
        cores=1,
        memory=4 * 1024**3,
        eval_batch=8,
        _referee=_LocalReferee(samples, seed),
        _index=0,
        _deadline=time.monotonic() + seconds,
        _demos_path=_demonstrations(episodes),
    )


def score(policy: Policy) -> float:
    """The mean return of `policy` over eight episodes of the toy task: 20 is perfect, and chance gives 5."""
    toy = task(episodes=0, seed=2**32)
    envs = toy.make_vec(toy.eval_batch)
    observations, rewards, total = envs.reset()[0], np.zeros(envs.num_envs), 0.0
    for step in range(EPISODE_STEPS):
        observations, rewards, *_ = envs.step(
            policy(observations, rewards, np.full(envs.num_envs, step == 0))
        )
        total += rewards.mean()
    return total
