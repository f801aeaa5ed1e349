"""Gym's classes before version 0.26: `reset` gives the observation alone, and `step` four values.

Subclasses need not call `__init__` of `Env`, so all its state has defaults on the class.
"""

import time
from collections import deque
from typing import Any, Self

from orebench.kit.minerl import log_once

type Step = tuple[Any, Any, bool, dict[str, Any]]


class Env:
    metadata: dict[str, Any] = {"render.modes": []}  # noqa: RUF012
    reward_range = (-float("inf"), float("inf"))
    spec: Any = None
    action_space: Any = None
    observation_space: Any = None

    def step(self, action: Any) -> Step:
        raise NotImplementedError

    def reset(self) -> Any:
        raise NotImplementedError

    def render(self, mode: str = "human") -> Any:
        raise NotImplementedError

    def seed(self, seed: int | None = None) -> Any:
        return None

    def close(self) -> None:
        return None

    @property
    def unwrapped(self) -> Env:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Inherited:
    """The inner environment's attribute, until the wrapper sets its own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, wrapper: Any, owner: type) -> Any:
        return self if wrapper is None else getattr(wrapper.env, self._name)


class Wrapper(Env):
    metadata: Any = _Inherited()
    reward_range: Any = _Inherited()
    spec: Any = _Inherited()
    action_space: Any = _Inherited()
    observation_space: Any = _Inherited()

    def __init__(self, env: Any) -> None:
        self.env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(self.env, name)

    def step(self, action: Any) -> Any:
        return self.env.step(action)

    def reset(self, **options: Any) -> Any:
        return self.env.reset(**options)

    def render(self, mode: str = "human", **options: Any) -> Any:
        return self.env.render(mode, **options)

    def seed(self, seed: int | None = None) -> Any:
        return self.env.seed(seed)

    def close(self) -> None:
        self.env.close()

    @property
    def unwrapped(self) -> Any:
        return self.env.unwrapped


class ObservationWrapper(Wrapper):
    def reset(self, **options: Any) -> Any:
        return self.observation(self.env.reset(**options))

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        return self.observation(observation), reward, done, info

    def observation(self, observation: Any) -> Any:
        raise NotImplementedError


class RewardWrapper(Wrapper):
    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        return observation, self.reward(reward), done, info

    def reward(self, reward: Any) -> Any:
        raise NotImplementedError


class ActionWrapper(Wrapper):
    def step(self, action: Any) -> Any:
        return self.env.step(self.action(action))

    def action(self, action: Any) -> Any:
        raise NotImplementedError


class TimeLimit(Wrapper):
    def __init__(self, env: Any, max_episode_steps: int | None = None) -> None:
        super().__init__(env)
        self._max_episode_steps = max_episode_steps or env.spec.max_episode_steps
        self._elapsed_steps = 0

    def reset(self, **options: Any) -> Any:
        self._elapsed_steps = 0
        return self.env.reset(**options)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self._elapsed_steps += 1
        if self._is_over():
            info.setdefault("TimeLimit.truncated", not done)
            done = True
        return observation, reward, done, info

    def _is_over(self) -> bool:
        return bool(self._elapsed_steps >= self._max_episode_steps)


class RecordEpisodeStatistics(Wrapper):
    def __init__(self, env: Any, deque_size: int = 100) -> None:
        super().__init__(env)
        self.t0, self.episode_return, self.episode_length = time.time(), 0.0, 0
        self.return_queue: deque[float] = deque(maxlen=deque_size)
        self.length_queue: deque[int] = deque(maxlen=deque_size)

    def reset(self, **options: Any) -> Any:
        self.episode_return, self.episode_length = 0.0, 0
        return self.env.reset(**options)

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self.episode_return += reward
        self.episode_length += 1
        if done:
            info["episode"] = {"r": self.episode_return, "l": self.episode_length, "t": time.time() - self.t0}
            self.return_queue.append(self.episode_return)
            self.length_queue.append(self.episode_length)
        return observation, reward, done, info


class Monitor(Wrapper):
    def __init__(self, env: Any, *_: Any, **__: Any) -> None:
        super().__init__(env)
        log_once("gym.wrappers.Monitor passes calls on, and writes no videos or statistics.")
