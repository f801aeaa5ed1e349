"""What the single and the batched environment share."""

from collections.abc import Callable
from numbers import Real
from typing import Any

from gymnasium import Space

from orebench.worlds.checks import check_options, check_rendering, check_seed
from orebench.worlds.vector import Fields
from orebench.worlds.voxel import spaces
from orebench.worlds.voxel.actions import ActionReader, DiscreteReader
from orebench.worlds.voxel.batch import Batch
from orebench.worlds.voxel.changes import Changes, changes_of
from orebench.worlds.voxel.discrete import DISCRETE_ACTIONS
from orebench.worlds.voxel.tables.tasks import EVERY_FIELD
from orebench.worlds.voxel.variants import discrete_effects

__all__ = ["Fields", "Worlds", "check_options", "check_seed"]

_METADATA: Fields = {"render_modes": ["rgb_array"], "render_fps": 20, "variants": True}


class Worlds:
    metadata = _METADATA
    _actions: ActionReader | DiscreteReader

    def __init__(
        self, batch: Batch, shape: tuple[int, ...], render_mode: str | None, render_size: int
    ) -> None:
        check_rendering(render_mode, render_size)
        self.batch, self.render_mode, self._render_size = batch, render_mode, int(render_size)
        task = batch.options.task
        if batch.options.discrete:
            self._actions = DiscreteReader(discrete_effects(batch.options), task.interface, shape)
            every_action: Space[Any] = spaces.Enumeration(DISCRETE_ACTIONS)
        else:
            self._actions, every_action = (
                ActionReader(task.interface, shape),
                spaces.action_space(EVERY_FIELD),
            )
        self.metadata = _METADATA | {
            "milestones": tuple(item.name.lower() for item in task.objective.rewards),
            # Every field of any task, so that one obfuscated vector means the same in all.
            "family_spaces": (spaces.observation_space(EVERY_FIELD), every_action),
        }

    def changes(self) -> Changes:
        """What the variant changed."""
        return changes_of(self.batch.options)

    def demonstrator(self, skill: float = 1.0) -> Callable[[], Fields]:
        """A scripted player. Each call of it gives its actions for the worlds as they then stand.

        The lower its `skill`, from 1 down to 0, the more mistakes it makes.
        """
        if isinstance(skill, bool) or not (isinstance(skill, Real) and 0 <= float(skill) <= 1):
            raise ValueError(f"skill must be a number from 0 to 1, not {skill!r}.")
        if not isinstance(self._actions, ActionReader):
            raise ValueError("The demonstrator aims freely and combines keys, which discrete actions cannot.")
        # Loading its kernels would delay the first frame for everyone.
        from orebench.worlds.voxel.demonstrator import Demonstrator

        return Demonstrator(self.batch, self._actions, float(skill))
