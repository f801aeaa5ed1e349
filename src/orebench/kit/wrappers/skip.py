"""Holding each action for several steps."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from orebench.demos.spaces import Layout
from orebench.kit.actions import ActionPort
from orebench.kit.shared import Buffers
from orebench.kit.task import Policy, Task
from orebench.kit.wrappers.layer import Env, Envs, Layer, PolicyMaker, count_above_zero
from orebench.kit.wrappers.rows import Info, Rows, choose
from orebench.kit.wrappers.vector_skip import SkippingEnvs, require_samples


def FrameSkip[T: (Env, Envs, Task)](env: T, steps: int) -> T:  # noqa: N802
    """Each action lasts `steps` steps, or until its episode ends, and gets the sum of their rewards."""
    return _FrameSkip(env, steps).around(env)


class _FrameSkip(Layer):
    def __init__(self, target: Env | Envs | Task, steps: int) -> None:
        super().__init__(target)
        self._steps = count_above_zero(steps, "steps")

    def around_env(self, env: Env) -> Env:
        return _SkippingEnv(env, self._steps)

    def around_envs(self, envs: Envs) -> Envs:
        return envs if self._steps == 1 else SkippingEnvs(envs, self._steps)

    def around_policy(self, make: PolicyMaker) -> Policy:
        return _SkippingPolicy([make() for _ in range(self._steps)], Layout(self.action_space))


class _SkippingEnv(gymnasium.wrappers.RepeatAction[Any, Any]):
    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        require_samples(self, self.num_repeats)
        return super().step(action)


class _SkippingPolicy:
    """Episodes start at different times, so their rows are due for a decision on different calls.

    The policies take turns, and an episode stays with the one on whose turn it began. Each therefore sees its
    episodes just as in training, and can keep memory of them, although it is always given the whole batch.
    """

    def __init__(self, policies: list[Policy], actions: Layout) -> None:
        self._policies, self._actions = policies, actions
        self._turn = -1

    def _begin(self, rows: int) -> None:
        self._turns, self._rewards = np.zeros(rows, np.intp), np.zeros(rows)
        self._port = ActionPort(Buffers(Discrete(1), self._actions.space, rows))
        self._held = self._port.read()

    def __call__(self, obs: Any, reward: Any, first: Rows) -> Any:
        if self._turn < 0:
            self._begin(len(first))
        self._turn = (self._turn + 1) % len(self._policies)
        self._turns[first], self._rewards[first] = self._turn, 0
        self._rewards += reward
        if (due := self._turns == self._turn).any():
            # To this policy, the others' rows are episodes that have only just begun.
            actions = self._policies[self._turn](obs, np.where(due, self._rewards, 0), first | ~due)
            self._port.write(actions, playing=due)
            self._held = choose(self._actions, due, self._port.read(due), self._held)
            self._rewards[due] = 0
        return self._actions.map(np.copy, self._held)
