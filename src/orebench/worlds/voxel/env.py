"""The voxel world as a Gymnasium environment, single and natively batched."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.actions import ActionReader
from orebench.worlds.voxel.batch import Batch, Order, Outcome
from orebench.worlds.voxel.controls import CONTROL_COUNT
from orebench.worlds.voxel.demonstrator import Demonstrator
from orebench.worlds.voxel.tasks import TASKS, Task

type Fields = dict[str, Any]

_METADATA: Fields = {"render_modes": ["rgb_array"], "render_fps": 20, "variants": True}
_MAX_RENDER_SIZE = 4096
_ALL = slice(None)
_STEP_ONE, _RESET_ONE = np.array([Order.STEP], np.uint8), np.array([Order.RESET], np.uint8)


def _describe(task: Task, render_mode: str | None, render_size: int) -> Fields:
    """An environment's metadata, once its rendering options are checked."""
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}.")
    if not isinstance(render_size, int | np.integer) or not 1 <= render_size <= _MAX_RENDER_SIZE:
        raise ValueError(f"render_size must be from 1 to {_MAX_RENDER_SIZE} pixels, not {render_size!r}.")
    milestones = tuple(item.name.lower() for item in task.rewards)
    return {**_METADATA, "milestones": milestones, "family_spaces": spaces.family_spaces()}


def _check_seed(seed: object) -> None:
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= int(seed) < 2**64):
        raise ValueError(f"A seed must be a whole number from 0 to 2**64 - 1, not {seed!r}.")


def _check_options(options: Fields | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            raise ValueError(f"reset has no option {name!r}. It takes {', '.join(known) or 'none'}.")


class VoxelEnv(gymnasium.Env[Fields, Fields]):
    """One world. `gymnasium.make` adds the step limit."""

    metadata = _METADATA

    def __init__(
        self, task: str, variant: int | None = None, render_mode: str | None = None, render_size: int = 256
    ) -> None:
        self.metadata = _describe(TASKS[task], render_mode, render_size)
        self.render_mode, self._render_size = render_mode, int(render_size)
        self.observation_space = spaces.observation_space(TASKS[task])
        self.action_space = actions = spaces.action_space(TASKS[task])
        self._actions = ActionReader(actions, ())
        self.batch = Batch(TASKS[task], 1, variant, step_limit=None, threads=1)

    def reset(self, *, seed: int | None = None, options: Fields | None = None) -> tuple[Fields, Fields]:
        _check_seed(seed)
        _check_options(options)
        if seed is not None:
            self.batch.seed(0, seed)
            super().reset(seed=int(seed))
        outcome = self.batch.advance(_RESET_ONE, np.zeros((1, CONTROL_COUNT)))
        return self.batch.observation(outcome, 0), {"milestones": outcome.milestones[0]}

    def step(self, action: Fields) -> tuple[Fields, float, bool, bool, Fields]:
        self.batch.require_reset()
        outcome = self.batch.advance(_STEP_ONE, self._actions.read(action))
        observation, info = self.batch.observation(outcome, 0), {"milestones": outcome.milestones[0]}
        return observation, outcome.reward.item(), outcome.terminated.item(), outcome.truncated.item(), info

    def render(self) -> Any:
        self.batch.require_reset()
        return self.batch.render(0, self._render_size) if self.render_mode else None

    def demonstrator(self) -> Callable[[], Fields]:
        """A scripted player. Each call gives its action for the world as it then stands."""
        return Demonstrator(self.batch, self._actions)


class VoxelVectorEnv(VectorEnv[Fields, Fields, NDArray[Any]]):
    """Many worlds, stepped on all cores. Behaves as a `SyncVectorEnv` of single ones would."""

    metadata = _METADATA

    def __init__(
        self,
        num_envs: int,
        task: str,
        variant: int | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        self.batch = Batch(TASKS[task], num_envs, variant, max_episode_steps, threads)
        self.num_envs, self.autoreset_mode = num_envs, AutoresetMode(autoreset_mode)
        self.metadata = {
            **_describe(TASKS[task], render_mode, render_size),
            "autoreset_mode": self.autoreset_mode,
        }
        self.render_mode, self._render_size = render_mode, int(render_size)
        self.single_observation_space = spaces.observation_space(TASKS[task])
        self.single_action_space = actions = spaces.action_space(TASKS[task])
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(actions, num_envs)
        self._actions = ActionReader(actions, (num_envs,))
        self._ended = np.zeros(num_envs, np.bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        _check_options(options, "reset_mask")
        mask = (options or {}).get("reset_mask")
        if mask is None:
            mask = np.ones(self.num_envs, np.bool)
        elif not isinstance(mask, np.ndarray) or mask.dtype != np.bool or mask.shape != (self.num_envs,):
            raise ValueError(f"options['reset_mask'] must be a boolean array of shape ({self.num_envs},).")
        if not mask.all():
            self.batch.require_reset()
        for row, row_seed in enumerate(self._row_seeds(seed)):
            if mask[row] and row_seed is not None:
                self.batch.seed(row, row_seed)
        outcome = self._reset_rows(mask)
        return self.batch.observation(outcome, _ALL), _info(outcome, mask)

    def step(self, actions: Fields) -> tuple[Fields, NDArray[Any], NDArray[Any], NDArray[Any], Fields]:
        self.batch.require_reset()
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(
                f"Rows {np.flatnonzero(self._ended).tolist()} have ended, and autoreset is off."
            )
        # An ended row's flag reads as `Order.RESET`.
        stepped = latest = self.batch.advance(self._ended.view(np.uint8), self._actions.read(actions))
        self._ended = stepped.terminated | stepped.truncated
        final: Fields = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(stepped)
            latest = self._reset_rows(self._ended)
        info = _info(latest, np.ones(self.num_envs, np.bool)) | final
        return (
            self.batch.observation(latest, _ALL),
            stepped.reward,
            stepped.terminated,
            stepped.truncated,
            info,
        )

    def render(self) -> Any:
        self.batch.require_reset()
        rows = range(self.num_envs)
        return tuple(self.batch.render(row, self._render_size) for row in rows) if self.render_mode else None

    def demonstrator(self) -> Callable[[], Fields]:
        """A scripted player. Each call gives its actions for the worlds as they then stand."""
        return Demonstrator(self.batch, self._actions)

    def _row_seeds(self, seed: Any) -> list[int | None]:
        """All are checked before any is used, so that a refused reset changes nothing."""
        if np.ndim(seed):
            seeds = list(seed)
        else:
            _check_seed(seed)
            seeds = [None if seed is None else int(seed) + row for row in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(
                f"Give one seed, or one for each of the {self.num_envs} worlds, not {len(seeds)}."
            )
        for row_seed in seeds:
            _check_seed(row_seed)
        return seeds

    def _reset_rows(self, mask: NDArray[np.bool]) -> Outcome:
        orders = np.where(mask, Order.RESET, Order.OBSERVE).astype(np.uint8)
        self._ended = self._ended & ~mask
        return self.batch.advance(orders, np.zeros((self.num_envs, CONTROL_COUNT)))

    def _final_info(self, outcome: Outcome) -> Fields:
        observations = np.full(self.num_envs, None)
        for row in np.flatnonzero(self._ended).tolist():
            observations[row] = self.batch.observation(outcome, row)
        masks = {"_final_obs": self._ended.copy(), "_final_info": self._ended.copy()}
        return {"final_obs": observations, "final_info": _info(outcome, self._ended), **masks}


def _info(outcome: Outcome, rows: NDArray[np.bool]) -> Fields:
    return {"milestones": outcome.milestones & rows[:, None], "_milestones": rows.copy()}
