"""`gym.make`, and the environments that it gives."""

import pkgutil
from dataclasses import dataclass, field
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from orebench.kit.minerl import log_once, sources
from orebench.kit.minerl.spaces import new_action, old_space, translator
from orebench.kit.minerl.wrappers import Env, Step, TimeLimit


@dataclass
class EnvSpec:
    id: str
    entry_point: Any = None
    max_episode_steps: int | None = None
    reward_threshold: float | None = None
    nondeterministic: bool = False
    kwargs: dict[str, Any] = field(default_factory=dict)


class MineRLEnv(Env):
    """It takes up a simulator at its first reset, so an entry without samples can still read its spaces."""

    metadata = {"render.modes": ["human", "rgb_array"]}  # noqa: RUF012

    def __init__(self, env_id: str) -> None:
        self._traits = traits = sources.current().traits(env_id)
        self._id, self.spec = env_id, EnvSpec(env_id, max_episode_steps=traits.step_limit)
        self.observation_space = old_space(traits.observation_space)
        # Wrappers edit the public one in place.
        self.action_space, self._actions = old_space(traits.action_space), old_space(traits.action_space)
        self._env: gymnasium.Env[Any, Any] | None = None
        self._seed: int | None = None
        self._seen: Any = {}

    def seed(self, seed: int | None = None) -> list[int | None]:
        self._seed = None if seed is None else int(seed) % 2**64
        return [seed]

    def reset(self) -> Any:
        if self._env is None:
            self._env = sources.current().make(self._id)
            self._translate = translator(self._traits.observation_space)
        self._seen, _ = self._env.reset(seed=self._seed)
        self._seed = None
        return self._translate(self._seen)

    def step(self, action: Any) -> Step:
        if self._env is None:
            raise ResetNeeded("Call reset before step.")
        self._seen, reward, terminated, truncated, _ = self._env.step(new_action(self._actions, action))
        info = {"TimeLimit.truncated": not terminated} if truncated else {}
        return self._translate(self._seen), float(reward), bool(terminated or truncated), info

    def render(self, mode: str = "human") -> Any:
        if mode == "human":
            log_once("render opens no window. It returns the last frame.")
        return self._seen.get("pov")

    def close(self) -> None:
        if self._env is not None:
            self._env.close()
            self._env = None


class _TasksOwnLimit(TimeLimit):
    """The task ends its own episodes. This is here because entries read it, and peel it off."""

    def _is_over(self) -> bool:
        return False


_registered: dict[str, EnvSpec] = {}


def register(id: str, **settings: Any) -> None:
    """For the code's own environments."""
    _registered[id] = EnvSpec(id, **settings)


def spec(id: str) -> EnvSpec:
    return _registered.get(id) or EnvSpec(id, max_episode_steps=sources.current().traits(id).step_limit)


def make(id: str, **options: Any) -> Any:
    if (own := _registered.get(id)) is None:
        for name in options:
            log_once(f"The option {name} of gym.make is ignored.")
        return _TasksOwnLimit(MineRLEnv(id.removeprefix("minerl:")))
    create = own.entry_point if callable(own.entry_point) else pkgutil.resolve_name(own.entry_point)
    env = create(**own.kwargs | options)
    env.unwrapped.spec = own
    return TimeLimit(env) if own.max_episode_steps else env
