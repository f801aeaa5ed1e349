"""Treating some rows of a vector environment's batch apart from the others."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.demos.spaces import Layout
from orebench.kit.wrappers.layer import Envs

type Info = dict[str, Any]
type Rows = NDArray[np.bool]


def autoreset_mode(envs: Envs) -> AutoresetMode:
    return AutoresetMode(envs.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))


def rows_to_reset(envs: Envs, options: Info | None) -> Rows:
    """Ask before the reset, as Gymnasium's vector environments take the mask out of the options."""
    return np.array((options or {}).get("reset_mask", np.ones(envs.num_envs)), np.bool)


def _where(rows: Rows, chosen: Any, other: Any) -> NDArray[Any]:
    return np.asarray(np.where(rows.reshape(-1, *[1] * (np.ndim(chosen) - 1)), chosen, other))


def choose(layout: Layout, rows: Rows, chosen: Any, other: Any) -> Any:
    """A new batch, with `chosen` in `rows` and `other` in the rest."""
    pairs = zip(layout.flatten(chosen), layout.flatten(other), strict=True)
    return layout.unflatten([_where(rows, *pair) for pair in pairs])


def _blank(like: NDArray[Any]) -> NDArray[Any]:
    return np.full_like(like, None) if like.dtype == object else np.zeros_like(like)


def choose_info(rows: Rows, chosen: Info, other: Info) -> Info:
    """The same for infos. A key that no row has any more is dropped."""
    merged: Info = {}
    for key, present in (other | chosen).items():
        if isinstance(present, dict):
            merged[key] = choose_info(rows, chosen.get(key, {}), other.get(key, {}))
        elif isinstance(present, np.ndarray) and present.shape[:1] == rows.shape:
            merged[key] = _where(rows, chosen.get(key, _blank(present)), other.get(key, _blank(present)))
        else:
            merged[key] = present
    unused = {key for key in merged if f"_{key}" in merged and not np.any(merged[f"_{key}"])}
    return {key: value for key, value in merged.items() if not {key, key.removeprefix("_")} & unused}


def reset_rows(envs: Envs, layout: Layout, rows: Rows, observations: Any) -> tuple[Any, Info]:
    """Start new episodes in `rows` alone. `observations` are the last that `envs` gave."""
    if rows.all():
        return envs.reset()
    before = [leaf[~rows] for leaf in layout.flatten(observations)]
    observations, info = envs.reset(options={"reset_mask": rows.copy()})
    for kept, leaf in zip(before, layout.flatten(observations), strict=True):
        if not np.array_equal(kept, leaf[~rows], equal_nan=True):
            raise ValueError(
                f"{envs} must reset only the rows in options['reset_mask'], but it changed the others too. "
                "Make it with vectorization_mode='sync', and put wrappers that add noise outside this one."
            )
    return observations, info
