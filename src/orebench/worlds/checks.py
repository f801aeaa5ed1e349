"""Checks of the arguments that every bundled environment takes."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

_MAX_RENDER_SIZE = 4096


def check_counts(**counts: object) -> None:
    """None stands for a default."""
    for name, value in counts.items():
        if value is not None and (not isinstance(value, int | np.integer) or value < 1):
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")


def step_limit(name: str, given: int | None) -> int | None:
    """As `gymnasium.make` reads max_episode_steps: None is the registered limit, and -1 is none."""
    if given is None:
        return gymnasium.spec(f"orebench/{name}-v0").max_episode_steps
    return None if given == -1 else given


def check_rendering(render_mode: object, render_size: object) -> None:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}.")
    if not isinstance(render_size, int | np.integer) or not 1 <= render_size <= _MAX_RENDER_SIZE:
        raise ValueError(f"render_size must be from 1 to {_MAX_RENDER_SIZE} pixels, not {render_size!r}.")


def check_seed(seed: object, bits: int = 64) -> None:
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= int(seed) < 2**bits):
        raise ValueError(f"A seed must be a whole number from 0 to 2**{bits} - 1, not {seed!r}.")


def check_options(options: Mapping[str, Any] | None, *known: str) -> None:
    if options is not None and not isinstance(options, Mapping):
        raise TypeError(f"reset's options must be a dict, not {type(options).__name__}.")
    for name in options or ():
        if name not in known:
            raise ValueError(f"reset has no option {name!r}. It takes {', '.join(known) or 'none'}.")


def row_seeds(seed: Any, num_envs: int, bits: int = 64) -> list[int | None]:
    """A batch's seeds, row by row. All are checked before any is used, so a refused reset changes nothing."""
    if seed is None:
        return [None] * num_envs
    if not np.ndim(seed):
        check_seed(seed, bits)
        check_seed(int(seed) + num_envs - 1, bits)
        return list(range(int(seed), int(seed) + num_envs))
    seeds = list(seed)
    if len(seeds) != num_envs:
        raise ValueError(f"Give one seed, or one for each of the {num_envs} worlds, not {len(seeds)}.")
    for row_seed in seeds:
        check_seed(row_seed, bits)
    return seeds


def reset_mask(options: Mapping[str, Any] | None, num_envs: int) -> NDArray[np.bool]:
    """The rows that a batch's reset is to restart."""
    mask = (options or {}).get("reset_mask")
    return np.ones(num_envs, np.bool) if mask is None else row_mask("options['reset_mask']", mask, num_envs)


def row_mask(name: str, mask: object, num_envs: int) -> NDArray[np.bool]:
    if not isinstance(mask, np.ndarray) or mask.dtype != np.bool or mask.shape != (num_envs,):
        raise ValueError(f"{name} must be a boolean array of shape ({num_envs},).")
    return mask
