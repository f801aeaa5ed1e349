"""What stands between an environment's own values and those that an entry deals in."""

from dataclasses import dataclass
from typing import Any, Protocol

from gymnasium import Space

from orebench.disguise import Variator


class Codec(Protocol):
    @property
    def observation_space(self) -> Space[Any]: ...
    @property
    def action_space(self) -> Space[Any]: ...
    def encode_observation(self, observation: Any, /) -> Any: ...
    def encode_action(self, action: Any, /) -> Any: ...
    def decode_action(self, action: Any, /) -> Any: ...


@dataclass(frozen=True)
class Plain:
    observation_space: Space[Any]
    action_space: Space[Any]

    def encode_observation(self, value: Any, /) -> Any:
        return value

    encode_action = decode_action = encode_observation


class Varied:
    """A generic variant under another codec. Policies and datasets of the plain environment then serve it."""

    def __init__(self, variator: Variator, outer: Codec) -> None:
        self._variator, self._outer = variator, outer
        self.observation_space, self.action_space = outer.observation_space, outer.action_space

    def encode_observation(self, observation: Any, /) -> Any:
        return self._outer.encode_observation(self._variator.vary_observation(observation))

    def encode_action(self, action: Any, /) -> Any:
        return self._outer.encode_action(self._variator.control_for(action))

    def decode_action(self, action: Any, /) -> Any:
        return self._variator.effect_of(self._outer.decode_action(action))
