"""One change to what an agent sees or does, in three forms: for an environment, a batch and a policy."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv

from orebench.kit.task import Policy, Task

type Env = gymnasium.Env[Any, Any]
type Envs = VectorEnv[Any, Any, Any]
type PolicyMaker = Callable[[], Policy]


class Layer(ABC):
    """It holds no episode's state, so one layer can serve many environments and policies."""

    def __init__(self, target: Env | Envs | Task) -> None:
        """Starts with the unbatched spaces of `target`. A subclass replaces those that it changes."""
        if isinstance(target, VectorEnv):
            spaces = target.single_observation_space, target.single_action_space
        elif isinstance(target, gymnasium.Env | Task):
            spaces = target.observation_space, target.action_space
        else:
            raise TypeError(
                "A wrapper's first argument must be a Gymnasium environment, a vector environment or a task, "
                f"not {type(target).__name__}. For a policy, wrap the task and call wrap_policy."
            )
        self.observation_space: Space[Any] = spaces[0]
        self.action_space: Space[Any] = spaces[1]

    @abstractmethod
    def around_env(self, env: Env) -> Env: ...

    @abstractmethod
    def around_envs(self, envs: Envs) -> Envs: ...

    @abstractmethod
    def around_policy(self, make: PolicyMaker) -> Policy:
        """A policy for the unwrapped spaces. `make` gives policies for this layer's."""

    def around[T: (Env, Envs, Task)](self, target: T) -> T:
        if isinstance(target, Task):
            return cast(T, self._around_task(target))
        if isinstance(target, VectorEnv):
            return self.around_envs(target)
        return self.around_env(target)

    def _around_task(self, task: Task) -> WrappedTask:
        members = {field.name: getattr(task, field.name) for field in fields(Task)}
        members |= {"observation_space": self.observation_space, "action_space": self.action_space}
        return WrappedTask(**members, inner=task, layer=self)


@dataclass(eq=False, kw_only=True)
class WrappedTask(Task):
    """Its spaces and environments are wrapped. Its demonstrations and auxiliary tasks are not."""

    inner: Task
    layer: Layer

    def make(self) -> Env:
        # A copy, so that seeding one environment's space leaves the others alone.
        return copy.deepcopy(self.layer).around_env(self.inner.make())

    def make_vec(self, num_envs: int, autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP) -> Envs:
        return copy.deepcopy(self.layer).around_envs(self.inner.make_vec(num_envs, autoreset_mode))


def wrap_policy(task: Task, policy: Policy) -> Policy:
    """What `load` returns for a `policy` that was trained on the wrapped `task` and has no memory."""
    return wrap_recurrent_policy(task, lambda: policy)


def wrap_recurrent_policy(task: Task, make_policy: PolicyMaker) -> Policy:
    """The same for a policy with memory. Each call of `make_policy` must give one with its own."""
    if not isinstance(task, WrappedTask):
        raise TypeError(
            f"This needs the task that the wrappers returned, and got a plain {type(task).__name__}. "
            "Wrap the task as you did for training."
        )

    def make_checked() -> Policy:
        if not callable(policy := make_policy()):
            raise TypeError(
                f"A policy must be callable as (obs, reward, first), not a {type(policy).__name__}."
            )
        return policy

    make: PolicyMaker = make_checked
    while isinstance(task, WrappedTask):
        make, task = partial(task.layer.around_policy, make), task.inner
    return make()


def count_above_zero(value: int, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)
