"""Between actions, single or batched, and the rows of numbers that the kernels read."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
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
from orebench.worlds.voxel.discrete import DISCRETE_ACTIONS
from orebench.worlds.voxel.spaces import Enumeration, action_space
from orebench.worlds.voxel.tables.tasks import Interface

_FIELDS = (*(key.name.lower() for key in Key), "camera", "camera", *CHOICES)
_PLAIN_NUMBERS = (np.int64, bool, float)  # the commonest, which need no conversion
_EXACT_IN_A_FLOAT = 2**53


class ActionReader:
    """MineRL's dictionaries."""

    def __init__(self, interface: Interface, batch_shape: tuple[int, ...]) -> None:
        self.space = space = action_space(interface)
        self._value_counts = np.array([getattr(space.get(name), "n", 0) for name in _FIELDS], np.int64)
        self._batch_shape = batch_shape
        self._columns: dict[str, Any] = {name: _FIELDS.index(name) for name in space}
        self._columns["camera"] = slice(FIRST_TURN, FIRST_COMMAND)
        self._shapes = {name: batch_shape + (field.shape or ()) for name, field in space.items()}

    def read(self, action: Mapping[str, Any]) -> Controls:
        """One row for each environment. Fields that are left out do nothing."""
        if not isinstance(action, (dict, Mapping)):  # a dict is told far more quickly
            raise TypeError(f"An action is a dict such as {{'forward': 1}}, not {type(action).__name__}.")
        controls = np.zeros((self._batch_shape[0] if self._batch_shape else 1, CONTROL_COUNT))
        fields, shapes, columns = self._by_field(controls), self._shapes, self._columns
        for name, value in action.items():
            if (shape := shapes.get(name)) is None:
                raise ValueError(f"There is no action {name!r}. The actions are {', '.join(shapes)}.")
            kind = type(value)
            if shape:
                is_ready = kind is np.ndarray and value.shape == shape and value.dtype.kind in "if"
            else:
                is_ready = kind in _PLAIN_NUMBERS or (kind is int and abs(value) < _EXACT_IN_A_FLOAT)
            numbers = value if is_ready else _numbers(f"Action {name!r}", self.space[name], value, shape)
            fields[columns[name]] = numbers.T if len(shape) == 2 else numbers
        if (invalid := first_invalid(controls, self._value_counts)) >= 0:
            name = _FIELDS[invalid % CONTROL_COUNT]
            raise _refusal(f"Action {name!r}", self.space[name], float(controls.flat[invalid]))
        return controls

    def write(self, controls: Controls) -> dict[str, NDArray[Any]]:
        """The inverse of `read`."""
        fields = self._by_field(controls)
        return {
            name: fields[column].T.astype(self.space[name].dtype, order="C")
            for name, column in self._columns.items()
        }

    def _by_field(self, controls: Controls) -> Controls:
        return controls.T if self._batch_shape else controls[0]


class DiscreteReader:
    """One number or name for each environment."""

    def __init__(
        self, effects: Mapping[str, str], interface: Interface, batch_shape: tuple[int, ...]
    ) -> None:
        single, self._batch_shape = ActionReader(interface, ()), batch_shape
        self.space = Enumeration(effects)
        self._rows = np.concatenate([single.read(DISCRETE_ACTIONS[effect]) for effect in effects.values()])

    def read(self, action: Any) -> Controls:
        if type(action) in (int, np.int64) and not self._batch_shape and 0 <= action < len(self._rows):
            return self._rows[action : action + 1]
        numbers = _numbers("The action", self.space, action, self._batch_shape).reshape(-1)
        valid = (numbers >= 0) & (numbers < len(self._rows)) & (numbers == np.floor(numbers))
        if not valid.all():
            raise _refusal("The action", self.space, numbers[~valid][0].item())
        return self._rows[numbers.astype(np.intp)]


def _numbers(subject: str, space: Any, value: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """A value as an array of this shape, with numbers in place of names."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise _refusal(subject, space, value) from None
    if array.shape != shape:
        raise ValueError(f"{subject} must have shape {shape}, not {array.shape}.")
    if array.dtype.kind in "iufb":
        return array
    # NumPy makes text of the numbers in a list that also has names.
    names, items = getattr(space, "names", ()), array.ravel().tolist()
    numbers = {spelling: n for n, choice in enumerate(names) for spelling in (choice, n, str(n))}
    for item in items:
        if not isinstance(item, Hashable) or item not in numbers:
            raise _refusal(subject, space, item)
    return np.reshape([numbers[item] for item in items], shape)


def _refusal(subject: str, space: Any, value: object) -> ValueError:
    if names := getattr(space, "names", ()):
        return ValueError(
            f"{subject} takes 0 to {len(names) - 1}, or one of {', '.join(names)}, not {value!r}."
        )
    return ValueError(f"{subject} takes {'finite numbers' if space.shape else '0 or 1'}, not {value!r}.")
