"""The trained autoencoders of one key and one pair of spaces, and their file."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
import platformdirs
from numpy.typing import NDArray

from orebench.disguise.autoencoder import training
from orebench.disguise.autoencoder.network import Autoencoder, NetworkMap, shapes
from orebench.disguise.codec import Codec

type Progress = Callable[[int, int], object]
"""Is called with the steps done and their total."""

_FORMAT = 1
_PURPOSES = ("observation", "action")


@dataclass(frozen=True, eq=False)
class Weights:
    """As secret as the key that they were trained from."""

    key_digest: str
    layout_digest: str
    autoencoders: tuple[Autoencoder, ...] = field(repr=False)  # For observations, then actions.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one NumPy archive, which appears only when it is whole."""
        arrays: dict[str, Any] = {"format": _FORMAT, "key": self.key_digest, "layout": self.layout_digest}
        for purpose, autoencoder in zip(_PURPOSES, self.autoencoders, strict=True):
            arrays |= {f"{purpose}_{name}": matrix for name, matrix in autoencoder._asdict().items()}
        with tempfile.NamedTemporaryFile(dir=Path(path).parent, suffix=".partial", delete=False) as file:
            np.savez(file, allow_pickle=False, **arrays)
        Path(file.name).replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                if (version := int(arrays["format"])) != _FORMAT:
                    raise ValueError(f"its format is {version}, and this Orebench reads {_FORMAT}")
                names = [[f"{purpose}_{name}" for name in Autoencoder._fields] for purpose in _PURPOSES]
                matrices = [[np.ascontiguousarray(arrays[name], float) for name in each] for each in names]
                return cls(str(arrays["key"]), str(arrays["layout"]), tuple(map(Autoencoder._make, matrices)))
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} does not hold an autoencoder's weights: {error}") from None


def _family_table(codec: Codec) -> NDArray[Any]:
    """What is the same for every task of a family."""
    table = np.sort(codec.table[codec.table["width"] > 0], order="at")
    table["allowed"] = table["high"]
    return table


def _digests(codecs: Sequence[Codec], key: int) -> tuple[str, str]:
    layout = [(codec.size, _family_table(codec).tolist()) for codec in codecs]
    of_key, of_layout = (hashlib.sha256(text.encode()) for text in (f"orebench key {key:x}", repr(layout)))
    return of_key.hexdigest(), of_layout.hexdigest()


def train(codecs: Sequence[Codec], key: int, progress: Progress | None) -> Weights:
    steps, total = count(1), len(codecs) * training.STEPS

    def on_step() -> None:
        if progress:
            progress(next(steps), total)

    autoencoders = [
        training.train(_family_table(codec), codec.size, f"autoencoder {codec.purpose} {key:x}", on_step)
        for codec in codecs
    ]
    return Weights(*_digests(codecs, key), tuple(autoencoders))


def file_name(codecs: Sequence[Codec], key: int) -> str:
    return f"autoencoder-{hashlib.sha256(repr(_digests(codecs, key)).encode()).hexdigest()[:32]}.npz"


def cached(codecs: Sequence[Codec], key: int) -> Weights:
    """From the user's cache, which is filled by training if it must be."""
    path = platformdirs.user_cache_path("orebench") / f"autoencoders-{_FORMAT}" / file_name(codecs, key)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        train(codecs, key, None).save(path)
    return Weights.load(path)


def install(weights: Weights, codecs: Sequence[Codec], key: int) -> None:
    """Have the codecs use `weights`."""
    key_digest, layout_digest = _digests(codecs, key)
    if weights.key_digest != key_digest:
        raise ValueError("the autoencoder's weights were trained under another key")
    if weights.layout_digest != layout_digest:
        raise ValueError("the autoencoder's weights were trained for other spaces, size or fields")
    for codec, autoencoder in zip(codecs, weights.autoencoders, strict=True):
        fits = [matrix.shape for matrix in autoencoder] == shapes(int(codec.table["width"].sum()), codec.size)
        if not fits or not all(np.isfinite(matrix).all() for matrix in autoencoder):
            raise ValueError(f"the autoencoder's weights for the {codec.purpose} are damaged")
        codec.map = NetworkMap(codec.table, codec.size, autoencoder)
