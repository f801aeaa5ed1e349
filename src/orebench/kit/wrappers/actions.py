"""Any action space as one Box, or as a choice from a table."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete, MultiBinary
from numpy.typing import NDArray

from orebench.demos.spaces import Layout, Leaf
from orebench.kit.actions import ActionError, exact_leaves
from orebench.kit.task import Policy, Task
from orebench.kit.wrappers.layer import Env, Envs, Layer, PolicyMaker

type Table = Sequence[Any] | Mapping[str, Any] | NDArray[Any]


def BoxActions[T: (Env, Envs, Task)](env: T) -> T:  # noqa: N802
    """Actions become one float32 vector in [-1, 1]. Each choice has a number, and the highest is taken."""
    return _BoxActions(env).around(env)


def DiscreteActions[T: (Env, Envs, Task)](env: T, table: Table) -> T:  # noqa: N802
    """Action i plays `table[i]`. The table is a list of actions, or a batch of them."""
    return _DiscreteActions(env, table).around(env)


class _ActionLayer(Layer):
    def __init__(self, target: Env | Envs | Task) -> None:
        super().__init__(target)
        self.layout = Layout(self.action_space)

    @abstractmethod
    def leaves_for(self, actions: NDArray[Any]) -> list[NDArray[Any]]:
        """The inner actions for a batch of this layer's."""

    def _checked(self, actions: Any, batch: tuple[int, ...]) -> NDArray[Any]:
        array, shape = np.asarray(actions), (*batch, *(self.action_space.shape or ()))
        if array.dtype.kind not in "biuf":
            raise ActionError(f"The action must be numbers for {self.action_space}, not {actions!r}.")
        if array.shape != shape:
            raise ActionError(f"The action has the shape {array.shape}, not {shape}.")
        if np.isnan(array).any():
            raise ActionError("The action holds NaN.")
        return array

    def decode_one(self, action: Any) -> Any:
        leaves = zip(self.layout.leaves, self.leaves_for(self._checked(action, ())[None]), strict=True)
        return self.layout.unflatten(
            [rows[0] if isinstance(leaf.space, Discrete) else rows[0, ...] for leaf, rows in leaves]
        )

    def decode(self, rows: int, actions: Any) -> Any:
        return self.layout.unflatten(self.leaves_for(self._checked(actions, (rows,))))

    def around_env(self, env: Env) -> Env:
        return gymnasium.wrappers.TransformAction(env, self.decode_one, self.action_space)

    def around_envs(self, envs: Envs) -> Envs:
        return gymnasium.wrappers.vector.TransformAction(
            envs, partial(self.decode, envs.num_envs), single_action_space=self.action_space
        )

    def around_policy(self, make: PolicyMaker) -> Policy:
        policy = make()
        return lambda obs, reward, first: self.decode(len(first), policy(obs, reward, first))


def _choices(leaf: Leaf) -> list[int]:
    return [int(leaf.space.n)] if isinstance(leaf.space, Discrete) else leaf.space.nvec.ravel().tolist()


def _from_numbers(leaf: Leaf, numbers: NDArray[np.float64]) -> NDArray[Any]:
    space = leaf.space
    if isinstance(space, MultiBinary):
        return numbers > 0
    if isinstance(space, Box):
        low, high = space.low.ravel().astype(np.float64), space.high.ravel().astype(np.float64)
        values = (high + low) / 2 + (high - low) / 2 * numbers
        return np.asarray(np.clip(values if leaf.dtype.kind == "f" else values.round(), low, high))
    scores = np.split(numbers, np.cumsum(_choices(leaf))[:-1], axis=1)
    return np.asarray(np.stack([part.argmax(1) for part in scores], axis=1) + np.ravel(space.start))


class _BoxActions(_ActionLayer):
    def __init__(self, target: Env | Envs | Task) -> None:
        super().__init__(target)
        widths = []
        for leaf in self.layout.leaves:
            if isinstance(leaf.space, Box) and not leaf.space.is_bounded():
                raise ValueError(f"The action's {leaf.name!r} has no bounds, so [-1, 1] cannot stand for it.")
            numeric = isinstance(leaf.space, Box | MultiBinary)
            widths.append(math.prod(leaf.shape) if numeric else sum(_choices(leaf)))
        self._splits = np.cumsum(widths)[:-1]
        self.action_space = Box(-1, 1, (sum(widths),), np.float32)

    def leaves_for(self, actions: NDArray[Any]) -> list[NDArray[Any]]:
        parts = np.split(actions.astype(np.float64).clip(-1, 1), self._splits, axis=1)
        return [
            _from_numbers(leaf, numbers).astype(leaf.dtype).reshape(-1, *leaf.shape)
            for leaf, numbers in zip(self.layout.leaves, parts, strict=True)
        ]


def _listed(table: Table, layout: Layout) -> list[Any]:
    if isinstance(table, np.ndarray) and len(layout.leaves) == 1:
        return [layout.unflatten([row]) for row in table]
    if not isinstance(table, Mapping):
        return list(table)
    try:
        columns = [_listed(column, Layout(layout.space[key])) for key, column in table.items()]  # type: ignore[index]
        return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"A table that is a dict must give equally many values for keys of {layout.space}: {error!r}"
        ) from None


class _DiscreteActions(_ActionLayer):
    def __init__(self, target: Env | Envs | Task, table: Table) -> None:
        super().__init__(target)
        rows = []
        for index, action in enumerate(_listed(table, self.layout)):
            try:
                rows.append(exact_leaves(self.layout, action))
            except ActionError as error:
                raise ValueError(f"Row {index} of the table cannot be played. {error}") from None
        if not rows:
            raise ValueError("The table of actions is empty.")
        self._columns = [np.stack(column) for column in zip(*rows, strict=True)]
        self.action_space: Space[Any] = Discrete(len(rows))

    def leaves_for(self, actions: NDArray[Any]) -> list[NDArray[Any]]:
        count = len(self._columns[0])
        if (wrong := (actions < 0) | (actions >= count) | (actions != np.floor(actions))).any():
            raise ActionError(
                f"The action {actions[wrong][0]} is not in the table, which has 0 to {count - 1}."
            )
        return [column[actions.astype(np.intp)] for column in self._columns]
