"""A key's disguise for one pair of spaces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Tuple
from numpy.typing import NDArray

from orebench.demos.spaces import Keys, Layout, Leaf
from orebench.disguise.codec import Codec, TooWideError

POV_SHAPE = (64, 64, 3)

type Disguised = dict[str, NDArray[Any]]


class Obfuscator:
    """Turns observations into {"pov", "vector"} and actions into {"vector"}, and back.

    All four methods take a single value or a batch, and leave it unchanged.

    size: the length of both vectors.
    fields: the observation fields to keep, such as ["pov", "inventory/log"]; all if None.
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
        family_spaces: tuple[Space[Any], Space[Any]] | None = None,
    ) -> None:
        for name, value, least in ("key", key, 0), ("size", size, 2):
            if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
        key, size = int(key), int(size)
        self.size = size
        family_observations, family_actions = family_spaces or (observation_space, action_space)
        if fields is not None:
            wanted = [fields] if isinstance(fields, str) else list(fields)
            known = list(_field_names(family_observations))
            if unknown := [name for name in wanted if name not in known]:
                raise ValueError(
                    f"there is no observation field {unknown[0]!r}; there are: {', '.join(known)}"
                )
            observation_space, family_observations = (
                _keep(space, wanted) for space in (observation_space, family_observations)
            )

        self._observations, self._actions = Layout(observation_space), Layout(action_space)
        leaves, self._pov = _without_pov(self._observations.leaves, size)
        family_leaves, _ = _without_pov(Layout(family_observations).leaves, size)
        self._observation_codec = Codec("observation", leaves, family_leaves, key, size)
        self._action_codec = Codec("action", self._actions.leaves, Layout(family_actions).leaves, key, size)
        self.observation_space: Space[Any] = Dict(
            pov=Box(0, 255, POV_SHAPE, np.uint8), vector=Box(-1, 1, (size,))
        )
        self.action_space: Space[Any] = Dict(vector=Box(-1, 1, (size,)))

    def encode_observation(self, observation: Any) -> Disguised:
        """The image is passed on as `pov` without a copy. Numbers outside their bounds are clipped."""
        leaves = self._observations.flatten(observation)
        if self._pov is None:
            vector = self._observation_codec.encode(leaves)
            return {"pov": np.zeros(vector.shape[:-1] + POV_SHAPE, np.uint8), "vector": vector}
        pov = leaves.pop(self._pov)
        if (shape := np.shape(pov))[-3:] != POV_SHAPE:
            name = self._observations.leaves[self._pov].name
            raise ValueError(f"field {name!r} has shape {shape}, not {POV_SHAPE}")
        return {"pov": pov, "vector": self._observation_codec.encode(leaves, shape[:-3])}

    def decode_observation(self, observation: Mapping[str, Any]) -> Any:
        leaves = self._observation_codec.decode(part(observation, "vector", "observation"))
        if self._pov is not None:
            leaves.insert(self._pov, part(observation, "pov", "observation"))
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


def _children(space: Space[Any]) -> dict[Any, Space[Any]]:
    if isinstance(space, Dict):
        return space.spaces
    return dict(enumerate(space)) if isinstance(space, Tuple) else {}


def _field_names(space: Space[Any], prefix: str = "") -> Iterator[str]:
    for key, child in _children(space).items():
        yield f"{prefix}{key}"
        yield from _field_names(child, f"{prefix}{key}/")


def _keep(space: Space[Any], wanted: Sequence[str], prefix: str = "") -> Dict[Any]:
    """Only the wanted parts. What is left of a Tuple becomes a Dict keyed by position."""
    kept = []
    for key, child in _children(space).items():
        if f"{prefix}{key}" in wanted:
            kept.append((key, child))
        elif any(name.startswith(f"{prefix}{key}/") for name in wanted):
            kept.append((key, _keep(child, wanted, f"{prefix}{key}/")))
    return Dict(kept)


def _without_pov(leaves: list[Leaf], size: int) -> tuple[list[Leaf], int | None]:
    """The leaves that go into the vector, and the position of the one that becomes `pov`."""
    fitting = (i for i, leaf in enumerate(leaves) if leaf.shape == POV_SHAPE and leaf.dtype == np.uint8)
    pov = next(fitting, None)
    rest = [leaf for i, leaf in enumerate(leaves) if i != pov]
    for leaf in rest:
        if len(leaf.shape) > 1 and np.prod(leaf.shape) > size:
            raise TooWideError(
                f"observation field {leaf.name!r} ({leaf.dtype}, shape {leaf.shape}) is too large for the "
                f"vector, and pov takes only one uint8 image of shape {POV_SHAPE}",
                "resize it, raise size= or leave it out with fields=",
            )
    return rest, pov


def _given_leaves(space: Space[Any], value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(space, Dict | Tuple):
        yield keys, value
        return
    children, where = _children(space), "/".join(map(str, ("action", *keys)))
    if isinstance(space, Dict) and not isinstance(value, Mapping):
        raise ValueError(f"{where} must be a dict, not {type(value).__name__}")
    if isinstance(space, Tuple) and not (isinstance(value, tuple | list) and len(value) == len(children)):
        raise ValueError(f"{where} must be a tuple of {len(children)} parts")
    for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
        if key not in children:
            raise ValueError(f"{where} has no field {key!r}; it has: {', '.join(map(str, children))}")
        yield from _given_leaves(children[key], item, (*keys, key))
