"""A variant's changes for one pair of spaces."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from orebench.demos.spaces import Keys
from orebench.variation import Dice, Kind, Variation
from orebench.variation.palette import Image, Palette
from orebench.variation.wiring import Wiring

type _Changes = dict[Keys, tuple[Keys, Callable[[Any], Any]]]
"""For each field that changes, the field that it is made from, and how."""


class Variator:
    """Gives actions other effects and images other colours, and undoes both.

    The methods take a single value or a batch, and leave it unchanged. Fields that do not change are passed
    on without a copy. `changed` names the kinds of change that these spaces allow and `strengths` asks for.
    """

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any],
        variant: int | None,
        strengths: Mapping[str, float] | None = None,
    ) -> None:
        variation = Variation.checked(variant, strengths)
        if strengths and strengths.get("dynamics"):
            raise ValueError(
                "A generic variant changes actions and textures, but cannot change dynamics. "
                "Leave dynamics out of strengths."
            )
        actions, textures = variation.dice("actions"), variation.dice("textures")
        self._palette = Palette.drawn(textures)
        self._effects, self._controls = _rewirings(action_space, actions)
        self._varied, self._plain = (
            _recolourings(observation_space, palette) for palette in (self._palette, self._palette.inverse())
        )
        kinds: dict[Kind, _Changes] = {"textures": self._varied, "actions": self._effects}
        self.changed = tuple(kind for kind, changes in kinds.items() if changes)
        if not self.changed and (actions.strength or textures.strength):
            reasons = (
                f"no action in {action_space} can take another's effect"
                if actions.strength
                else "the strength of actions is 0",
                "the observations hold no image" if textures.strength else "the strength of textures is 0",
            )
            raise ValueError(f"A variant would change nothing: {', and '.join(reasons)}.")

    def effect_of(self, control: Any) -> Any:
        """The plain environment's action that this action of the variant amounts to."""
        return _apply(self._effects, control, "action")

    def control_for(self, effect: Any) -> Any:
        """The variant's action that does what this action does in the plain environment."""
        return _apply(self._controls, effect, "action")

    def vary_observation(self, observation: Any) -> Any:
        return _apply(self._varied, observation, "observation")

    def plain_observation(self, observation: Any) -> Any:
        return _apply(self._plain, observation, "observation")

    def vary_rendering(self, rendering: Any) -> Any:
        """What `render` gave, with each picture in it recoloured."""
        if isinstance(rendering, list | tuple):
            return type(rendering)(map(self.vary_rendering, rendering))
        if isinstance(rendering, np.ndarray) and rendering.dtype == np.uint8 and rendering.ndim > 1:
            return _recolour(self._palette, rendering.shape, rendering)
        return rendering


def _fields(space: Space[Any], keys: Keys = ()) -> Iterator[tuple[Keys, Space[Any]]]:
    """Unlike a `Layout`, this allows any kind of space, as a variant can leave a field alone."""
    if isinstance(space, Dict | Tuple):
        for key, child in space.items() if isinstance(space, Dict) else enumerate(space):
            yield from _fields(child, (*keys, key))
    else:
        yield keys, space


def _rewirings(action_space: Space[Any], dice: Dice) -> tuple[_Changes, _Changes]:
    """From controls to effects, and back. Fields with equal spaces also trade places."""
    groups: dict[tuple[Any, ...], dict[Keys, Wiring]] = {}
    for keys, space in _fields(action_space):
        if isinstance(space, Box | Discrete | MultiDiscrete | MultiBinary):
            wiring = Wiring.drawn(space, dice, repr(keys))
            if wiring.changes_anything:
                form = (type(space), space.shape, space.dtype, wiring.low.tobytes(), wiring.high.tobytes())
                groups.setdefault(form, {})[keys] = wiring
    effects: _Changes = {}
    controls: _Changes = {}
    for group in groups.values():
        sources = dice.shuffled(f"fields like {min(map(repr, group))}", list(group))
        for (keys, wiring), source in zip(group.items(), sources, strict=True):
            effects[keys], controls[source] = (source, wiring), (keys, wiring.inverse())
    return effects, controls


def _recolourings(observation_space: Space[Any], palette: Palette) -> _Changes:
    return {
        keys: (keys, partial(_recolour, palette, space.shape or ()))
        for keys, space in _fields(observation_space)
        if _is_image(space) and palette != Palette()
    }


def _is_image(space: Space[Any]) -> bool:
    if not isinstance(space, Box) or space.dtype != np.uint8 or len(space.shape) < 2:
        return False
    return bool((space.low == 0).all() and (space.high == 255).all())


def _recolour(palette: Palette, shape: tuple[int, ...], value: Any) -> Image:
    image = np.asarray(value)
    if image.dtype != np.uint8 or image.shape[-len(shape) :] != shape:
        raise ValueError(f"must hold uint8 in the shape {shape}, not {image.dtype} in {image.shape}")
    channel_axes = [axis for axis in (-1, -3) if len(shape) > 2 and shape[axis] == 3]
    return palette.rgb(image, channel_axes[0]) if channel_axes else palette.grey(image)


def _apply(changes: _Changes, value: Any, purpose: str) -> Any:
    result = value
    for keys, (source, change) in changes.items():
        field = value
        try:
            for key in source:
                field = field[key]
        except KeyError, IndexError, TypeError:
            raise ValueError(f"{_name(purpose, source)} is missing") from None
        try:
            result = _replaced(result, keys, change(field))
        except ValueError as error:
            raise ValueError(f"{_name(purpose, source)} {error}") from None
        except KeyError, IndexError, TypeError:
            raise ValueError(f"{_name(purpose, keys)} is missing") from None
    return result


def _name(purpose: str, keys: Keys) -> str:
    return "/".join(map(str, (purpose, *keys)))


def _replaced(value: Any, keys: Keys, field: Any) -> Any:
    if not keys:
        return field
    parts: Any = dict(value) if isinstance(value, Mapping) else list(value)
    parts[keys[0]] = _replaced(parts[keys[0]], keys[1:], field)
    return parts if isinstance(parts, dict) else tuple(parts)
