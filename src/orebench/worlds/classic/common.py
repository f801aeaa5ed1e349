"""What CartPole and Enduro share, in their single and batched forms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from orebench.variation import Variation
from orebench.variation.palette import Palette
from orebench.variation.wiring import Wiring
from orebench.worlds.checks import check_rendering


class Classic:
    """A variant's controls and colours, and the latest observation, which is all that a demonstrator gets."""

    metadata: dict[str, Any]

    def __init__(
        self,
        effect_names: Sequence[str],
        shape: tuple[int, ...],
        variation: Variation,
        render_mode: str | None,
        render_size: int,
    ) -> None:
        check_rendering(render_mode, render_size)
        self.render_mode, self._render_size, self._shape = render_mode, int(render_size), shape
        self.metadata, self._effect_names = dict(self.metadata), effect_names
        self._palette = Palette.drawn(variation.dice("textures"))
        wiring = Wiring.drawn(Discrete(len(effect_names)), variation.dice("actions"), "actions")
        self._effects: NDArray[np.int64] = wiring(np.arange(len(effect_names)))
        self._controls = np.argsort(self._effects)
        self._latest: NDArray[Any] | None = None

    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The actions and constants that the variant changed: what each was, and what it has become."""
        names = self._effect_names
        moved = [(control, effect) for control, effect in enumerate(self._effects) if control != effect]
        return {f"action {control}": (names[control], names[effect]) for control, effect in moved}

    def _require_reset(self) -> None:
        self._seen()

    def _seen(self) -> NDArray[Any]:
        if self._latest is None:
            raise ResetNeeded("Call reset first.")
        return self._latest

    def _effects_of(self, actions: Any) -> Any:
        given = np.asarray(actions)
        if given.shape != self._shape or given.dtype.kind not in "iu":
            wanted = f"whole numbers in the shape {self._shape}" if self._shape else "one whole number"
            raise ValueError(f"Give {wanted} to step, not {given.dtype} in the shape {given.shape}.")
        count = len(self._effects)
        # As unsigned, negative numbers are too large, so one comparison finds both faults.
        if not 0 <= (given.astype(np.uint64).max() if self._shape else given.item()) < count:
            wrong = given[(given < 0) | (given >= count)][0]
            raise ValueError(f"An action must be from 0 to {count - 1}, not {wrong}.")
        return self._effects[given]
