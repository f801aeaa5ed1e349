"""Gymnasium's vector interface over a natively batched simulator: seeds, masks and autoreset."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.worlds.checks import check_options, reset_mask, row_seeds

type Fields = dict[str, Any]
type Mask = NDArray[np.bool]

ALL_ROWS = slice(None)


class BatchedEnv[Outcome](VectorEnv[Any, Any, NDArray[Any]], ABC):
    """Behaves as a `SyncVectorEnv` of single environments would.

    An `Outcome` is whatever the simulator reports of all its rows after one call, in fresh arrays.
    """

    def __init__(
        self,
        num_envs: int,
        observation_space: Space[Any],
        action_space: Space[Any],
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self.num_envs, self.autoreset_mode = num_envs, AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = observation_space, action_space
        self.action_space = batch_space(action_space, num_envs)
        self._ended = np.zeros(num_envs, np.bool)

    @cached_property
    def observation_space(self) -> Space[Any]:  # type: ignore[override]
        """Made on demand, as its bounds take four times the memory of a whole batch of observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Fields | None = None
    ) -> tuple[Any, Fields]:
        check_options(options, "reset_mask")
        mask = reset_mask(options, self.num_envs)
        if not mask.all():
            self._require_reset()
        for row, row_seed in enumerate(() if seed is None else row_seeds(seed, self.num_envs)):
            if row_seed is not None and mask[row]:
                self._seed_row(row, row_seed)
        outcome, self._ended = self._reset_rows(mask), self._ended & ~mask
        return self._observation(outcome, ALL_ROWS), self._masked_info(outcome, mask)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], Mask, Mask, Fields]:
        self._require_reset()
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(
                f"Rows {np.flatnonzero(self._ended).tolist()} have ended, and autoreset is off."
            )
        outcome, rewards, terminated, truncated = self._step_rows(actions, self._ended)
        self._ended = terminated | truncated
        final: Fields = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(outcome)
            outcome, self._ended = self._reset_rows(self._ended, outcome), np.zeros(self.num_envs, np.bool)
        observations, info = self._observation(outcome, ALL_ROWS), self._masked_info(outcome) | final
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        self._require_reset()
        return tuple(map(self._picture, range(self.num_envs))) if self.render_mode else None

    def _final_info(self, outcome: Outcome) -> Fields:
        observations = np.full(self.num_envs, None)
        for row in np.flatnonzero(self._ended).tolist():
            observations[row] = self._observation(outcome, row)
        masks = {"_final_obs": self._ended.copy(), "_final_info": self._ended.copy()}
        return {"final_obs": observations, "final_info": self._masked_info(outcome, self._ended), **masks}

    def _masked_info(self, outcome: Outcome, rows: Mask | None = None) -> Fields:
        """In Gymnasium's form: each field has a mask, and is zero outside it."""
        info = self._info(outcome)
        if not info:
            return info
        if rows is None:
            rows = np.ones(self.num_envs, np.bool)
        else:
            info = {name: (values.T * rows).T for name, values in info.items()}
        return info | {f"_{name}": rows.copy() for name in info}

    def _info(self, outcome: Outcome) -> Fields:
        """Each field for all rows."""
        return {}

    @abstractmethod
    def _require_reset(self) -> None:
        """Raise `ResetNeeded` until the first reset."""

    @abstractmethod
    def _seed_row(self, row: int, seed: int) -> None:
        """Choose the episode that the row's next reset starts."""

    @abstractmethod
    def _reset_rows(self, mask: Mask, stepped: Outcome | None = None) -> Outcome:
        """Restart these rows. `stepped` is the outcome that this one replaces, and may be written over."""

    @abstractmethod
    def _step_rows(self, actions: Any, ended: Mask) -> tuple[Outcome, NDArray[Any], Mask, Mask]:
        """Restart the ended rows and step the rest. Also gives rewards, terminations and truncations."""

    @abstractmethod
    def _observation(self, outcome: Outcome, rows: int | slice) -> Any:
        """One row's observation must outlast `_reset_rows`."""

    @abstractmethod
    def _picture(self, row: int) -> NDArray[np.uint8]: ...
