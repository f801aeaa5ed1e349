"""What the single and the batched environment share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.actions import ActionReader, DiscreteReader
from orebench.worlds.voxel.batch import Batch
from orebench.worlds.voxel.changes import Changes, changes_of
from orebench.worlds.voxel.tables.tasks import EVERY_FIELD

type Fields = dict[str, Any]

_METADATA: Fields = {"render_modes": ["rgb_array"], "render_fps": 20, "variants": True}
_MAX_RENDER_SIZE = 4096


def check_seed(seed: object) -> None:
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= int(seed) < 2**64):
        raise ValueError(f"A seed must be a whole number from 0 to 2**64 - 1, not {seed!r}.")


def check_options(options: Fields | None, *known: str) -> None:
    for name in options or ():
        if name not in known:
            raise ValueError(f"reset has no option {name!r}. It takes {', '.join(known) or 'none'}.")


class Worlds:
    metadata = _METADATA

    def __init__(
        self, batch: Batch, shape: tuple[int, ...], render_mode: str | None, render_size: int
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}.")
        if not isinstance(render_size, int | np.integer) or not 1 <= render_size <= _MAX_RENDER_SIZE:
            raise ValueError(f"render_size must be from 1 to {_MAX_RENDER_SIZE} pixels, not {render_size!r}.")
        self.batch, self.render_mode, self._render_size = batch, render_mode, int(render_size)
        task, reader = batch.options.task, DiscreteReader if batch.options.discrete else ActionReader
        self._actions = reader(task.interface, shape)
        self.metadata = _METADATA | {
            "milestones": tuple(item.name.lower() for item in task.objective.rewards),
            # Every field of any task, so that one obfuscated vector means the same in all.
            "family_spaces": (spaces.observation_space(EVERY_FIELD), reader(EVERY_FIELD, ()).space),
        }

    def changes(self) -> Changes:
        """What the variant changed."""
        return changes_of(self.batch.options)

    @property
    def demonstrator(self) -> Callable[[], Callable[[], Fields]]:
        """Makes a scripted player. Each call of that gives its actions for the worlds as they then stand."""
        # Loading its kernels would delay the first frame for everyone.
        from orebench.worlds.voxel.demonstrator import Demonstrator

        actions = self._actions
        if not isinstance(actions, ActionReader):
            raise AttributeError("The scripted demonstrator cannot play with actions='discrete'.")
        return lambda: Demonstrator(self.batch, actions)
