"""Between action dictionaries, single or batched, and the rows of numbers that the kernels read."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Dict
from numpy.typing import NDArray

from orebench.worlds.voxel.controls import (
    CHOICES,
    CONTROL_COUNT,
    FIRST_COMMAND,
    FIRST_TURN,
    Controls,
    Key,
    first_invalid,
)

_FIELDS = (*(key.name.lower() for key in Key), "camera", "camera", *CHOICES)


class ActionReader:
    def __init__(self, space: Dict, batch_shape: tuple[int, ...]) -> None:
        self._space = space
        self._batch_shape = batch_shape
        self._places: dict[str, tuple[Any, tuple[int, ...]]] = {}
        for name, field in space.items():
            columns = slice(FIRST_TURN, FIRST_COMMAND) if name == "camera" else _FIELDS.index(name)
            self._places[name] = (
                (slice(None) if batch_shape else 0, columns),
                batch_shape + (field.shape or ()),
            )

    def read(self, action: Mapping[str, Any]) -> Controls:
        """One row for each environment. Fields that are left out do nothing."""
        if not isinstance(action, Mapping):
            raise TypeError(f"An action is a dict such as {{'forward': 1}}, not {type(action).__name__}.")
        controls = np.zeros((self._batch_shape[0] if self._batch_shape else 1, CONTROL_COUNT))
        for name, value in action.items():
            if name not in self._places:
                raise ValueError(f"There is no action {name!r}. The actions are {', '.join(self._places)}.")
            place, shape = self._places[name]
            try:
                array = np.asarray(value)
            except ValueError:
                raise self._refusal(name, value) from None
            if array.shape != shape:
                raise ValueError(f"Action {name!r} must have shape {shape}, not {array.shape}.")
            controls[place] = array if array.dtype.kind in "iufb" else self._numbered(name, array)
        if (invalid := first_invalid(controls)) >= 0:
            raise self._refusal(_FIELDS[invalid % CONTROL_COUNT], float(controls.flat[invalid]))
        return controls

    def write(self, controls: Controls) -> dict[str, NDArray[Any]]:
        """The inverse of `read`."""
        return {
            name: controls[place].astype(self._space[name].dtype) for name, (place, _) in self._places.items()
        }

    def _numbered(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        names = getattr(self._space[name], "names", ())
        # NumPy makes text of the numbers in a list that also has names.
        numbers = {spelling: n for n, choice in enumerate(names) for spelling in (choice, n, str(n))}
        for value in values.ravel().tolist():
            if not isinstance(value, Hashable) or value not in numbers:
                raise self._refusal(name, value)
        return np.reshape([numbers[value] for value in values.ravel().tolist()], values.shape)

    def _refusal(self, name: str, value: object) -> ValueError:
        names = getattr(self._space[name], "names", ())
        allowed = f"0 to {len(names) - 1}, or one of {', '.join(names)}" if names else "0 or 1"
        return ValueError(
            f"Action {name!r} takes {'finite numbers' if name == 'camera' else allowed}, not {value!r}."
        )
