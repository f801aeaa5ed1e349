"""One environment as a round plays it: in the round's variant, and behind its key."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout
from orebench.disguise import obfuscate, obfuscator_for
from orebench.disguise.codec import TooWideError
from orebench.referee.competition import TaskSettings
from orebench.referee.environments import find_spec
from orebench.referee.errors import UserError
from orebench.referee.secret import Secret

type Envs = VectorEnv[Any, Any, Any]


class Codec(Protocol):
    """Between an environment's own values and those that an entry deals in."""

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


@dataclass(frozen=True)
class Traits:
    """What can only be learned by making the environment."""

    plain: Plain
    codec: Codec
    milestones: tuple[str, ...]
    seed_bits: int
    step_limit: int
    has_demonstrator: bool
    renders: bool


@dataclass(frozen=True)
class World:
    settings: TaskSettings
    folder: Path
    """Where the files that `settings` names are."""
    variant: int | None
    key: int | None

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what is cached, so that another process compiles its kernels before it starts an entry.
        return type(self), (self.settings, self.folder, self.variant, self.key)

    @cached_property
    def spec(self) -> EnvSpec:
        spec = find_spec(self.settings, self.folder)
        return spec if self.variant is None else replace(spec, kwargs=spec.kwargs | {"variant": self.variant})

    @property
    def is_ours(self) -> bool:
        return self.spec.namespace == "orebench"

    def make_plain(self, rows: int, mode: AutoresetMode, threads: int) -> Envs:
        # Other packages' own vector environments seldom have all the autoreset modes.
        if self.is_ours and self.spec.vector_entry_point:
            return gymnasium.make_vec(self.spec, rows, autoreset_mode=mode, threads=threads)
        return gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(self.spec)] * rows, autoreset_mode=mode)

    def make_encoded(self, rows: int, mode: AutoresetMode, threads: int) -> Envs:
        envs = self.make_plain(rows, mode, threads)
        return envs if self.key is None else obfuscate(envs, self.key)

    def seed(self, secret: Secret, *purpose: str | int) -> int:
        return secret.number(*purpose, bits=self.traits.seed_bits)

    @cached_property
    def traits(self) -> Traits:
        """Plays a step, so a broken environment shows here, and kernels are compiled on nobody's time."""
        if self.variant is not None:
            options = {name: value for name, value in self.settings.options.items() if name != "strengths"}
            settings = self.settings.model_copy(update={"options": options})
            unchanged = replace(self, settings=settings, variant=None).make_plain(
                1, AutoresetMode.DISABLED, 1
            )
            unchanged.close()
            if not unchanged.metadata.get("variants"):
                raise UserError(
                    "it has no variants, so it cannot be randomized. "
                    "Set randomize = false in this round, and name no variant."
                )
        envs = self.make_plain(1, AutoresetMode.DISABLED, 1)
        try:
            return self._examine(envs)
        finally:
            envs.close()

    def _examine(self, envs: Envs) -> Traits:
        plain = Plain(envs.single_observation_space, envs.single_action_space)
        try:
            codec: Codec = plain if self.key is None else obfuscator_for(envs, self.key)
        except TooWideError as error:
            raise UserError(f"{error.problem}. Make it smaller, or set obfuscate = false.") from error
        seed_bits = self.settings.seed_bits or envs.metadata.get("seed_bits", 64)
        envs.reset(seed=[2**seed_bits - 1])  # type: ignore[arg-type]
        actions = batch_space(codec.action_space, 1)
        actions.seed(0)
        observations, _, _, _, info = envs.step(codec.decode_action(actions.sample()))
        Layout(codec.action_space)
        Layout(codec.observation_space).arrays(codec.encode_observation(observations), (1,))
        milestones = tuple(envs.metadata.get("milestones", ()))
        if milestones and np.shape(info.get("milestones", ())) != (1, len(milestones)):
            raise UserError(f'info["milestones"] must be an array of {len(milestones)} booleans.')
        assert self.spec.max_episode_steps is not None
        return Traits(
            plain,
            codec,
            milestones,
            seed_bits,
            self.spec.max_episode_steps,
            has_demonstrator=hasattr(envs.unwrapped, "demonstrator"),
            renders=self.is_ours or "rgb_array" in envs.metadata.get("render_modes", ()),
        )
