"""A key's disguise for one pair of spaces."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Tuple
from numpy.typing import NDArray

from orebench.demos.spaces import Keys, Layout
from orebench.disguise.autoencoder.weights import Progress, Weights, cached, file_name, install, train
from orebench.disguise.canvas import Canvas, Drawing
from orebench.disguise.codec import Codec
from orebench.disguise.nesting import QuickLayout
from orebench.disguise.pictures import POV_SHAPE, arrange
from orebench.disguise.pixels import Scrambler
from orebench.disguise.selection import check_encodable, children, select

type Method = Literal["flow", "autoencoder"]
type Disguised = dict[str, NDArray[Any]]


class Placement(NamedTuple):
    """What became of one field."""

    purpose: str  # "observation" or "action".
    field: str
    where: str  # "pov" or "vector".
    how: str
    exact: bool  # False for a picture that is shrunk, rounded or shown in part.

    def __str__(self) -> str:
        return f"{self.purpose} {self.field!r} is in {self.where}: {self.how}"


class Obfuscator:
    """Turns observations into {"pov", "vector"} and actions into {"vector"}, and back.

    All four methods take a single value or a batch, and leave it unchanged.

    size: the length of both vectors.
    fields: the observation fields to keep, such as ["pov", "inventory/log"]; all if None.
    pixels: whether to disguise `pov` too.
    method: "flow", which is invertible by construction, or "autoencoder", which is trained.
    weights: the autoencoder's. If None, they come from the user's cache, and are trained the first time.
    family_spaces: the union of the spaces of related tasks, so that a vector means the same in each.
    """

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        key: int,
        *,
        size: int = 64,
        fields: Iterable[str] | None = None,
        pixels: bool = False,
        method: Method = "flow",
        weights: Weights | None = None,
        family_spaces: tuple[Space[Any], Space[Any]] | None = None,
    ) -> None:
        for name, value, least in ("key", key, 0), ("size", size, 2):
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
        if method not in ("flow", "autoencoder"):
            raise ValueError(f"method must be 'flow' or 'autoencoder', not {method!r}")
        if not isinstance(pixels, bool):
            raise ValueError(f"pixels must be True or False, not {pixels!r}")
        if weights is not None and not (isinstance(weights, Weights) and method == "autoencoder"):
            raise ValueError(
                "weights must come from Weights.load or train_autoencoder, with method='autoencoder'"
            )
        self._key, self.size = key, size = int(key), int(size)
        family_observations, family_actions = family_spaces or (observation_space, action_space)
        if fields is not None:
            observation_space, family_observations = select(fields, observation_space, family_observations)
        check_encodable(family_observations)
        self._observations, self._actions = QuickLayout(observation_space), QuickLayout(action_space)

        family, own = (
            Layout(family_observations).leaves,
            {leaf.keys: leaf for leaf in self._observations.leaves},
        )
        drawings = {picture.leaf.keys: Drawing(picture, panels) for picture, panels in arrange(family, size)}
        for leaf in family:
            if leaf.keys in drawings and (mine := own.get(leaf.keys, leaf).space) != leaf.space:
                raise ValueError(f"field {leaf.name!r} is {mine} here but {leaf.space} in its family")
        # The last comes first, so that taking one from a list of leaves does not move the next.
        self._drawn = [index for index, keys in enumerate(own) if keys in drawings][::-1]
        self._canvas = Canvas([drawings[keys] for keys in reversed(own) if keys in drawings])
        leaves, family = (
            [leaf for leaf in each if leaf.keys not in drawings] for each in (own.values(), family)
        )
        self._scrambler = Scrambler(key) if pixels else None
        self._observation_codec = Codec("observation", leaves, family, key, size)
        self._action_codec = Codec("action", self._actions.leaves, Layout(family_actions).leaves, key, size)
        self._codecs = self._observation_codec, self._action_codec
        if method == "autoencoder":
            install(weights or cached(self._codecs, key), self._codecs, key)
        self.observation_space: Space[Any] = Dict(
            pov=Box(0, 255, POV_SHAPE, np.uint8), vector=Box(-1, 1, (size,))
        )
        self.action_space: Space[Any] = Dict(vector=Box(-1, 1, (size,)))

    def train_autoencoder(self, progress: Progress | None = None) -> Weights:
        """New weights for this key and these spaces. `progress` gets the steps done and their total."""
        return train(self._codecs, self._key, progress)

    @property
    def weights_name(self) -> str:
        """A file name for the autoencoder's weights, which differs for each key and pair of spaces."""
        return file_name(self._codecs, self._key)

    def losses(self) -> list[Placement]:
        """The pictures that are shrunk, rounded or shown in part."""
        return [placement for placement in self.describe() if not placement.exact]

    def describe(self) -> list[Placement]:
        """Where each field goes, and at what scale."""
        placements = [
            Placement("observation", drawing.picture.leaf.name, "pov", str(drawing), drawing.is_exact)
            for drawing in reversed(self._canvas.drawings)
        ]
        for codec in self._codecs:
            placements += [
                Placement(codec.purpose, each.leaf.name, "vector", str(each), True) for each in codec.fields
            ]
        return placements

    def encode_observation(self, observation: Any) -> Disguised:
        """An image that already has the form of `pov` is not copied. Numbers are clipped to their bounds."""
        leaves = self._observations.flatten(observation)
        if not self._drawn:
            vector = self._observation_codec.encode(leaves)
            return {"pov": np.zeros(vector.shape[:-1] + POV_SHAPE, np.uint8), "vector": vector}
        pov = self._canvas.draw([*map(leaves.pop, self._drawn)])
        if self._scrambler:
            pov = self._scrambler.hide(pov)
        return {"pov": pov, "vector": self._observation_codec.encode(leaves, pov.shape[:-3])}

    def decode_observation(self, observation: Mapping[str, Any]) -> Any:
        leaves = list(self._observation_codec.decode(part(observation, "vector", "observation")))
        if self._drawn:
            pov = np.asarray(part(observation, "pov", "observation"))
            if pov.shape[-3:] != POV_SHAPE or pov.dtype != np.uint8:
                raise ValueError(f"pov must be uint8 of shape {POV_SHAPE}, not {pov.dtype} of {pov.shape}")
            pictures = self._canvas.read(self._scrambler.reveal(pov) if self._scrambler else pov)
            for index, picture in zip(self._drawn[::-1], pictures[::-1], strict=True):
                leaves.insert(index, picture)
        return self._observations.unflatten(leaves)

    def encode_action(self, action: Any) -> Disguised:
        """Keys that are left out count as zero, and an enumeration may be given by name."""
        given = dict(_given_leaves(self._actions.space, action, ()))
        return {"vector": self._action_codec.encode([given.get(leaf.keys) for leaf in self._actions.leaves])}

    def decode_action(self, action: Mapping[str, Any]) -> Any:
        """Any vector without NaN gives a valid action."""
        return self._actions.unflatten(self._action_codec.decode(part(action, "vector", "action")))


def part(disguised: Mapping[str, Any], name: str, purpose: str) -> Any:
    try:
        return disguised[name]
    except KeyError, IndexError, TypeError:
        raise ValueError(f"an obfuscated {purpose} must be a dict with the key {name!r}") from None


def _given_leaves(space: Space[Any], value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(space, Dict | Tuple):
        yield keys, value
        return
    parts, where = children(space), "/".join(map(str, ("action", *keys)))
    if isinstance(space, Dict) and not isinstance(value, Mapping):
        raise ValueError(f"{where} must be a dict, not {type(value).__name__}")
    if isinstance(space, Tuple) and not (isinstance(value, tuple | list) and len(value) == len(parts)):
        raise ValueError(f"{where} must be a tuple of {len(parts)} parts")
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        if key not in parts:
            raise ValueError(f"{where} has no field {key!r}; it has: {', '.join(map(str, parts))}")
        yield from _given_leaves(parts[key], item, (*keys, key))
