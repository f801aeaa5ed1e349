"""A trajectory's rendered.npz, in any version's spelling, as the fields of given spaces."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from orebench.demos.archives import DAMAGE, LARGEST_FILE
from orebench.demos.format import DatasetError
from orebench.demos.spaces import Layout, Leaf

_TOOLS = [f"{head}_{tool}" for head in ("wooden", "stone", "iron") for tool in ("axe", "pickaxe")]
_VERSION_1_CHOICES = {
    "place": ["none", "dirt", "stone", "cobblestone", "crafting_table", "furnace", "torch"],
    "equip": ["none", "air", *_TOOLS],
    "type": ["none", "air", *_TOOLS, "other"],
    "craft": ["none", "torch", "stick", "planks", "crafting_table"],
    "nearbyCraft": ["none", *_TOOLS, "furnace"],
    "nearbySmelt": ["none", "iron_ingot", "coal"],
}
_VERSION_1_INVENTORY = "observation_inventory"


class Arrays:
    """Only the arrays that are asked for are read, and none is unpickled."""

    def __init__(self, place: Path, content: bytes) -> None:
        self._place = place
        with self._explaining("it is not a whole .npz file"):
            self._file = NpzFile(io.BytesIO(content), allow_pickle=False)
            size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > LARGEST_FILE:
            raise DatasetError(place, f"its arrays are larger than the limit of {LARGEST_FILE >> 30} GiB")
        key = self._spelt("reward")
        with self._explaining(key):
            rewards = self._load(key)
            self.rewards = _numbers(rewards, rewards.shape[:1]).astype(np.float64)
            if not rewards.ndim or not len(rewards):
                raise ValueError("it has no steps")

    def fields(self, group: str, layout: Layout, count: int) -> Any:
        """`count` steps of the "observation" or "action" `group`, nested as in `layout`."""
        return layout.unflatten([self._field(group, leaf, layout, count) for leaf in layout.leaves])

    def _field(self, group: str, leaf: Leaf, layout: Layout, count: int) -> NDArray[Any]:
        key = self._spelt(*_spellings(group, leaf))
        with self._explaining(key):
            values, shape = self._load(key), (count, *leaf.shape)
            if key == _VERSION_1_INVENTORY:
                items = sorted(str(each.keys[1]) for each in layout.leaves if each.keys[0] == "inventory")
                values = _numbers(values, (count, len(items)))[:, items.index(str(leaf.keys[1]))]
            elif leaf.keys[0] == "compass" and values.ndim == 2:  # Version 1 has the angle in a column.
                values = values[:, 0]
            if isinstance(leaf.space, Box):
                return np.asarray(_numbers(values, shape).clip(leaf.space.low, leaf.space.high), leaf.dtype)
            if not hasattr(leaf.space, "names"):
                return _choices(_numbers(values, shape), range(leaf.space.n))
            if "$" not in key and values.dtype.kind not in "US":
                declared = _VERSION_1_CHOICES[str(leaf.keys[-1])]
                values = np.array(declared)[_choices(_numbers(values, shape), range(len(declared)))]
            return _choices(_shaped(values, shape).astype(str), leaf.space.names)

    def _spelt(self, *spellings: str) -> str:
        for key in spellings:
            if key in self._file:
                return key
        raise DatasetError(self._place, f'it has no array "{spellings[0]}"')

    def _load(self, key: str) -> NDArray[Any]:
        try:
            return np.asarray(self._file[key])
        except ValueError as error:
            if "pickle" in str(error):
                raise ValueError("it is pickled, and unpickling could run any code") from None
            raise

    @contextmanager
    def _explaining(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, IndexError, MemoryError, *DAMAGE) as error:
            raise DatasetError(self._place, f"{subject}: {error}") from None


def _spellings(group: str, leaf: Leaf) -> list[str]:
    """Versions 4 and 3 put a dollar sign after the group, and version 1 an underscore."""
    keys = [str(key) for key in leaf.keys]
    if keys[0] == "inventory":
        return [f"{group}$inventory${keys[1]}", _VERSION_1_INVENTORY]
    flat = "compassAngle" if keys[0] == "compass" else ".".join(keys)
    return ["$".join([group, *keys]), f"{group}${flat}", f"{group}_{flat}", f"{group}_{keys[-1]}"]


def _shaped(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if values.shape not in (shape, (*shape, 1)):
        raise ValueError(f"it has the shape {values.shape}, not {shape}")
    return values.reshape(shape)


def _numbers(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ValueError("it must hold finite numbers")
    return _shaped(values, shape)


def _choices(values: NDArray[Any], choices: range | tuple[str, ...]) -> NDArray[np.int64]:
    """The place of each value among the choices."""
    distinct, inverse = np.unique(values, return_inverse=True)
    for value in distinct.tolist():
        if value not in choices:
            raise ValueError(f"{value!r:.40} is not one of {', '.join(map(str, choices))}")
    return np.array([choices.index(value) for value in distinct.tolist()], np.int64)[inverse]
