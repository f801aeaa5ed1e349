"""Many voxel worlds as one natively batched Gymnasium environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.batch import Batch, Order
from orebench.worlds.voxel.common import Fields, Worlds, check_options, check_seed
from orebench.worlds.voxel.options import Options
from orebench.worlds.voxel.outcome import Flag, Outcome, Real

_ALL = slice(None)


class VoxelVectorEnv(Worlds, VectorEnv[Fields, Any, NDArray[Any]]):
    """Many worlds, stepped on all cores. Behaves as a `SyncVectorEnv` of single ones would."""

    def __init__(
        self,
        num_envs: int,
        task: str,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        break_speed: float = 1.0,
        actions: str = "minerl",
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        options = Options.checked(task, variant, strengths, break_speed, actions)
        super().__init__(
            Batch(options, num_envs, max_episode_steps, threads), (num_envs,), render_mode, render_size
        )
        self.num_envs, self.autoreset_mode = num_envs, AutoresetMode(autoreset_mode)
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space = spaces.observation_space(options.task.interface)
        self.single_action_space = self._actions.space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(num_envs, np.bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        """With `options={"state": states}`, go back to saved states instead. Rows given None carry on."""
        check_options(options, "reset_mask", "state")
        mask, states = (options or {}).get("reset_mask"), (options or {}).get("state")
        if states is not None:
            if seed is not None or mask is not None:
                raise ValueError("Give reset states alone, without a seed or a reset_mask.")
            return self._restore(states)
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
        return self.batch.reporter.observation(outcome, _ALL), self._info(outcome, mask)

    def step(self, actions: Any) -> tuple[Fields, NDArray[Any], NDArray[Any], NDArray[Any], Fields]:
        self.batch.require_reset()
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(
                f"Rows {np.flatnonzero(self._ended).tolist()} have ended, and autoreset is off."
            )
        # An ended row's flag reads as `Order.RESET`.
        stepped = latest = self.batch.advance(self._ended.view(np.uint8), self._actions.read(actions))
        terminated, truncated = stepped.flags[Flag.TERMINATED], stepped.flags[Flag.TRUNCATED]
        self._ended = terminated | truncated
        final: Fields = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(stepped)
            latest = self._reset_rows(self._ended)
        observations, info = self.batch.reporter.observation(latest, _ALL), self._info(latest) | final
        return observations, stepped.reals[Real.REWARD], terminated, truncated, info

    def render(self) -> Any:
        self.batch.require_reset()
        rows = range(self.num_envs)
        return tuple(self.batch.render(row, self._render_size) for row in rows) if self.render_mode else None

    def save_state(self) -> list[bytes]:
        """One state for each row. Any row, or a single environment, can take any of them."""
        return self.batch.save()

    def _restore(self, states: Any) -> tuple[Fields, Fields]:
        if not isinstance(states, list | tuple) or len(states) != self.num_envs:
            raise ValueError(
                f"options['state'] must be a list with a state, or None, for each of {self.num_envs} rows."
            )
        outcome = self.batch.restore(states)
        self._ended = outcome.flags[Flag.TERMINATED] | outcome.flags[Flag.TRUNCATED]
        restored = np.array([state is not None for state in states])
        return self.batch.reporter.observation(outcome, _ALL), self._info(outcome, restored)

    def _row_seeds(self, seed: Any) -> list[int | None]:
        """All are checked before any is used, so that a refused reset changes nothing."""
        if np.ndim(seed):
            seeds = list(seed)
        else:
            check_seed(seed)
            seeds = [None if seed is None else int(seed) + row for row in range(self.num_envs)]
        if len(seeds) != self.num_envs:
            raise ValueError(
                f"Give one seed, or one for each of the {self.num_envs} worlds, not {len(seeds)}."
            )
        for row_seed in seeds:
            check_seed(row_seed)
        return seeds

    def _reset_rows(self, mask: NDArray[np.bool]) -> Outcome:
        self._ended = self._ended & ~mask
        return self.batch.advance(np.where(mask, Order.RESET, Order.OBSERVE).astype(np.uint8))

    def _final_info(self, outcome: Outcome) -> Fields:
        observations = np.full(self.num_envs, None)
        for row in np.flatnonzero(self._ended).tolist():
            observations[row] = self.batch.reporter.observation(outcome, row)
        masks = {"_final_obs": self._ended.copy(), "_final_info": self._ended.copy()}
        return {"final_obs": observations, "final_info": self._info(outcome, self._ended), **masks}

    def _info(self, outcome: Outcome, rows: NDArray[np.bool] | None = None) -> Fields:
        """In Gymnasium's form: each field has a mask, and is zero outside it."""
        info = self.batch.reporter.info(outcome, _ALL)
        if rows is None:
            rows = np.ones(self.num_envs, np.bool)
        else:
            info = {name: (values.T * rows).T for name, values in info.items()}
        return info | {f"_{name}": rows.copy() for name in info}
