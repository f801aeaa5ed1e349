"""The Gymnasium environments that an entry trains on. They only fill and read a batch's buffers."""

import operator
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ClosedEnvironmentError
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.kit.actions import ActionPort
from orebench.kit.shared import Buffers

type Info = dict[str, Any]


class Batch(Protocol):
    """Environments somewhere, which act on what is in `buffers` and leave their answer there."""

    buffers: Buffers

    def reset(self) -> None: ...
    def step(self) -> None: ...
    def close(self) -> None: ...


def _row(buffers: Buffers, arrays: list[NDArray[Any]], row: int) -> Any:
    layout = buffers.observation_layout
    return layout.unflatten(
        [
            array[row] if isinstance(leaf.space, spaces.Discrete) else array[row, ...].copy()
            for leaf, array in zip(layout.leaves, arrays, strict=True)
        ]
    )


class _Client:
    """What single and vector environments share."""

    def __init__(self, batch: Batch, samples_left: Callable[[], int]) -> None:
        self._batch, self._buffers, self._samples_left = batch, batch.buffers, samples_left
        self._actions = ActionPort(batch.buffers)
        self._lock = threading.Lock()
        self._open = True

    @property
    def samples_left(self) -> int:
        """The task's, for wrappers that make several calls in one."""
        return self._samples_left()

    def _reset(self, seeds: Sequence[SupportsIndex | None], rows: Any) -> None:
        self._check_open()
        self._buffers.seeds[:] = np.array([operator.index(seed or 0) % 2**64 for seed in seeds], np.uint64)
        self._buffers.seeded[:] = [seed is not None for seed in seeds]
        self._buffers.chosen[:] = rows
        self._batch.reset()

    def _step(self, actions: Any, *, batched: bool) -> None:
        self._check_open()
        self._actions.write(actions, batched=batched)
        self._batch.step()

    def _check_open(self) -> None:
        if not self._open:
            raise ClosedEnvironmentError("This environment is closed.")

    def _close(self) -> None:
        if self._open:
            self._open = False
            self._batch.close()

    def __reduce__(self) -> str:
        raise TypeError("An environment cannot be copied or pickled. Pass the task on, and make another.")


class TaskVectorEnv(_Client, VectorEnv[Any, Any, Any]):
    def __init__(self, batch: Batch, samples_left: Callable[[], int], mode: AutoresetMode) -> None:
        super().__init__(batch, samples_left)
        self.num_envs = batch.buffers.rows
        self.metadata = {"autoreset_mode": mode}
        self.single_observation_space = batch.buffers.observation_layout.space
        self.single_action_space = batch.buffers.action_layout.space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._same_step = mode is AutoresetMode.SAME_STEP

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        if seed is None:
            seed = [None] * self.num_envs
        elif isinstance(seed, int | np.integer):
            seed = range(int(seed), int(seed) + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"There are {len(seed)} seeds for {self.num_envs} environments.")
        if unknown := (options or {}).keys() - {"reset_mask"}:
            raise ValueError(f"The only option of reset is 'reset_mask', not {unknown.pop()!r}.")
        rows = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool)))
        if rows.dtype != np.bool or rows.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        with self._lock:
            self._reset(seed, rows)
            return self._buffers.read_observations(), {}

    def step(self, actions: Any) -> tuple[Any, NDArray[np.float64], NDArray[np.bool], NDArray[np.bool], Info]:
        buffers, info = self._buffers, {}
        with self._lock:
            self._step(actions, batched=True)
            terminated, truncated = buffers.terminated.astype(np.bool), buffers.truncated.astype(np.bool)
            if self._same_step and (ended := terminated | truncated).any():
                final = np.full(self.num_envs, None, object)
                for row in np.flatnonzero(ended).tolist():
                    final[row] = _row(buffers, buffers.final_observations, row)
                info = {
                    "final_obs": final,
                    "_final_obs": ended,
                    "final_info": {},
                    "_final_info": ended.copy(),
                }
            return buffers.read_observations(), buffers.rewards.copy(), terminated, truncated, info

    def close_extras(self, **_: Any) -> None:
        self._close()


class TaskEnv(_Client, gymnasium.Env[Any, Any]):
    def __init__(self, batch: Batch, samples_left: Callable[[], int]) -> None:
        super().__init__(batch, samples_left)
        self.observation_space = batch.buffers.observation_layout.space
        self.action_space = batch.buffers.action_layout.space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        if options:
            raise ValueError("reset takes no options.")
        super().reset(seed=None if seed is None else operator.index(seed))
        with self._lock:
            self._reset([seed], True)
            return _row(self._buffers, self._buffers.observations, 0), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        buffers = self._buffers
        with self._lock:
            self._step(action, batched=False)
            observation = _row(buffers, buffers.observations, 0)
            return (
                observation,
                float(buffers.rewards[0]),
                bool(buffers.terminated[0]),
                bool(buffers.truncated[0]),
                {},
            )

    def close(self) -> None:
        self._close()
