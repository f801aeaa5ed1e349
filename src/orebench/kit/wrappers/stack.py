"""An episode's last few observations, seen as one."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Tuple
from gymnasium.vector import AutoresetMode, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.demos.spaces import Layout
from orebench.kit.task import Policy, Task
from orebench.kit.wrappers.layer import Env, Envs, Layer, PolicyMaker, count_above_zero
from orebench.kit.wrappers.observations import ObservationLayer
from orebench.kit.wrappers.rows import Info, Rows, autoreset_mode, rows_to_reset


def FrameStack[T: (Env, Envs, Task)](env: T, frames: int, *, join: bool = False) -> T:  # noqa: N802
    """Each field holds its last `frames` values, oldest first. An episode's first stands in for earlier ones.

    join: put them side by side on the field's last axis, such as an image's channels, and not on a new first.
    """
    stacked = _FrameStack(env, frames).around(env)
    return _Join(stacked).around(stacked) if join else stacked


class _History:
    """The stacks of a batch. All that it returns are copies."""

    def __init__(self, layout: Layout, frames: int, rows: int) -> None:
        self._layout = layout
        self._stacks = [np.zeros((rows, frames, *leaf.shape), leaf.dtype) for leaf in layout.leaves]

    def restart(self, rows: Rows, observations: Any) -> Any:
        for stack, leaf in zip(self._stacks, self._layout.flatten(observations), strict=True):
            stack[rows] = leaf[rows][:, None]
        return self._layout.unflatten([stack.copy() for stack in self._stacks])

    def push(self, observations: Any, first: Rows) -> Any:
        for stack, leaf in zip(self._stacks, self._layout.flatten(observations), strict=True):
            stack[:, :-1] = stack[:, 1:]
            stack[:, -1] = leaf
        return self.restart(first, observations)

    def ending_with(self, row: int, observation: Any) -> Any:
        pairs = zip(self._stacks, self._layout.flatten(observation), strict=True)
        return self._layout.unflatten(
            [np.concatenate([stack[row, 1:], np.asarray(leaf, stack.dtype)[None]]) for stack, leaf in pairs]
        )


class _FrameStack(Layer):
    def __init__(self, target: Env | Envs | Task, frames: int) -> None:
        super().__init__(target)
        self._frames, self._layout = count_above_zero(frames, "frames"), Layout(self.observation_space)
        self.observation_space = batch_space(self.observation_space, self._frames)

    def history(self, rows: int) -> _History:
        return _History(self._layout, self._frames, rows)

    def around_env(self, env: Env) -> Env:
        return gymnasium.wrappers.FrameStackObservation(env, self._frames)

    def around_envs(self, envs: Envs) -> Envs:
        return _StackingEnvs(envs, self)

    def around_policy(self, make: PolicyMaker) -> Policy:
        policy, history = make(), None

        def stacking(obs: Any, reward: Any, first: Any) -> Any:
            nonlocal history
            history = history or self.history(len(first))
            return policy(history.push(obs, first), reward, first)

        return stacking


class _StackingEnvs(VectorWrapper[Any, Any, Any, Any, Any]):
    def __init__(self, envs: Envs, layer: _FrameStack) -> None:
        super().__init__(envs)
        self.single_observation_space = layer.observation_space
        self.observation_space = batch_space(layer.observation_space, envs.num_envs)
        self._history, self._mode = layer.history(envs.num_envs), autoreset_mode(envs)
        self._ended = np.zeros(envs.num_envs, np.bool)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        rows = rows_to_reset(self, options)
        observations, info = self.env.reset(seed=seed, options=options)
        self._ended = self._ended & ~rows
        return self._history.restart(rows, observations), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        first, self._ended = self._ended, terminated | truncated
        if self._mode is AutoresetMode.SAME_STEP:
            first = self._ended
            if first.any():
                final = np.full(self.num_envs, None, object)
                for row in np.flatnonzero(first).tolist():
                    final[row] = self._history.ending_with(row, info["final_obs"][row])
                info = info | {"final_obs": final}
        return self._history.push(observations, first), rewards, terminated, truncated, info


def _joined(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """`values` are one stack of this shape, or a batch of them."""
    if len(shape) == 1:
        return values
    return np.concatenate(np.unstack(values, axis=-len(shape)), axis=-1)


def _joined_space(space: Space[Any]) -> Space[Any]:
    if isinstance(space, Dict):
        return Dict([(key, _joined_space(child)) for key, child in space.items()])
    if isinstance(space, Tuple):
        return Tuple(map(_joined_space, space))
    if isinstance(space, Box):
        low, high = _joined(space.low, space.shape), _joined(space.high, space.shape)
        return Box(low, high, dtype=low.dtype.type)
    return space


class _Join(ObservationLayer):
    """Folds the first axis of each field into its last."""

    def __init__(self, target: Env | Envs | Task) -> None:
        super().__init__(target)
        self._layout = Layout(self.observation_space)
        self.observation_space = _joined_space(self.observation_space)

    def observe(self, observation: Any) -> Any:
        pairs = zip(self._layout.flatten(observation), self._layout.leaves, strict=True)
        return self._layout.unflatten([_joined(values, leaf.shape) for values, leaf in pairs])
