"""One environment as a round plays it: in the round's variant, and behind its key."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout
from orebench.disguise import Obfuscator, TooWideError, Variator, Weights, obfuscate, obfuscator_for, vary
from orebench.disguise.obfuscator import Method
from orebench.referee.codecs import Codec, Plain, Varied
from orebench.referee.competition import TaskSettings
from orebench.referee.environments import find_spec
from orebench.referee.errors import UserError
from orebench.referee.one_row import OneRow
from orebench.referee.options import parameters_of
from orebench.referee.secret import Secret

type Envs = VectorEnv[Any, Any, Any]

_USUAL_SEED_BITS = (63, 32, 31, 16)


@dataclass(frozen=True)
class Obfuscation:
    key: int
    size: int = 64
    pixels: bool = False
    method: Method = "flow"


@dataclass(frozen=True)
class Traits:
    """What can only be learned by making the environment."""

    plain: Plain
    codec: Codec
    variator: Variator | None
    obfuscator: Obfuscator | None
    weights: Weights | None
    """The parts of the codec."""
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
    obfuscation: Obfuscation | None
    weights_folder: Path | None = None
    """Where the round keeps its autoencoders."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Without what is cached, so that another process compiles its kernels before it starts an entry.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def named_spec(self) -> EnvSpec:
        """With the options of the competition file. Finding it makes no environment."""
        return find_spec(self.settings, self.folder)

    @property
    def is_voxel(self) -> bool:
        return str(self.spec.entry_point).startswith("orebench.worlds.voxel")

    @property
    def is_ours(self) -> bool:
        return self.named_spec.namespace == "orebench"

    @property
    def _strengths(self) -> Any:
        return self.settings.options.get("strengths")

    @cached_property
    def _unvaried_spec(self) -> EnvSpec:
        kwargs = self.named_spec.kwargs
        return replace(self.named_spec, kwargs={name: kwargs[name] for name in kwargs if name != "strengths"})

    @cached_property
    def has_generic_variant(self) -> bool:
        """Whether the round varies an environment that has no variants of its own."""
        if self.variant is None or self.is_ours:
            return False
        env = gymnasium.make(self._unvaried_spec)
        env.close()
        return not env.metadata.get("variants")

    @cached_property
    def spec(self) -> EnvSpec:
        spec = self.named_spec
        if self.variant is None and self._strengths and "strengths" not in parameters_of(spec):
            raise UserError("strengths says how much a variant changes, and the round has no variant.")
        if self.has_generic_variant:
            return self._unvaried_spec
        return spec if self.variant is None else replace(spec, kwargs=spec.kwargs | {"variant": self.variant})

    def make_plain(self, rows: int, mode: AutoresetMode, threads: int) -> Envs:
        """Without what the codec does."""
        # Other packages' own vector environments seldom have all the autoreset modes.
        if self.is_ours and self.spec.vector_entry_point:
            return gymnasium.make_vec(self.spec, rows, autoreset_mode=mode, threads=threads)
        return gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(self.spec)] * rows, autoreset_mode=mode)

    def make_encoded(self, rows: int, mode: AutoresetMode, threads: int) -> Envs:
        return self._encoded(self.make_plain(rows, mode, threads))  # type: ignore[no-any-return]

    def make_metered(self, rows: int, mode: AutoresetMode, threads: int) -> Envs:
        """Encoded, for a `MeteredBatch`."""
        if rows == 1 and mode is AutoresetMode.DISABLED:
            return OneRow(self._encoded(gymnasium.make(self.spec)))
        return self.make_encoded(rows, mode, threads)

    def _encoded(self, env: Any) -> Any:
        env = vary(env, self.variant, self._strengths) if self.has_generic_variant else env
        return obfuscate(env, **self._obfuscating, weights=self.traits.weights) if self.obfuscation else env

    @property
    def _obfuscating(self) -> dict[str, Any]:
        return vars(self.obfuscation) | {"fields": self.settings.fields}

    def seed(self, secret: Secret, *purpose: str | int) -> int:
        return secret.number(*purpose, bits=self.traits.seed_bits)

    @cached_property
    def traits(self) -> Traits:
        """Plays a step, so a broken environment shows here, and kernels are compiled on nobody's time."""
        envs = self.make_plain(1, AutoresetMode.DISABLED, 1)
        try:
            return self._examine(envs)
        finally:
            envs.close()

    def _examine(self, envs: Envs) -> Traits:
        plain = Plain(envs.single_observation_space, envs.single_action_space)
        variator, (obfuscator, weights) = self._variator(plain), self._obfuscator(envs)
        codec: Codec = obfuscator or plain
        codec = Varied(variator, codec) if variator else codec
        seed_bits = self.settings.seed_bits or envs.metadata.get("seed_bits", 64)
        _reset_with_widest_seed(envs, seed_bits)
        actions = batch_space(codec.action_space, 1)
        actions.seed(0)
        observations, _, _, _, info = envs.step(codec.decode_action(actions.sample()))
        envs.reset()  # as in an autoreset
        Layout(codec.action_space)
        Layout(codec.observation_space).arrays(codec.encode_observation(observations), (1,))
        milestones = tuple(envs.metadata.get("milestones", ()))
        if milestones and np.shape(info.get("milestones", ())) != (1, len(milestones)):
            raise UserError(f'info["milestones"] must be an array of {len(milestones)} booleans.')
        assert self.spec.max_episode_steps is not None
        return Traits(
            plain,
            codec,
            variator,
            obfuscator,
            weights,
            milestones,
            seed_bits,
            self.spec.max_episode_steps,
            has_demonstrator=hasattr(envs.unwrapped, "demonstrator"),
            renders=self.is_ours or "rgb_array" in envs.metadata.get("render_modes", ()),
        )

    def _variator(self, plain: Plain) -> Variator | None:
        if not self.has_generic_variant:
            return None
        try:
            return Variator(plain.observation_space, plain.action_space, self.variant, self._strengths)
        except ValueError as error:
            raise UserError(f"{error} Or set randomize = false in this round.") from error

    def _obfuscator(self, envs: Envs) -> tuple[Obfuscator | None, Weights | None]:
        if self.obfuscation is None:
            return None, None
        untrained: dict[str, Any] = self._obfuscating | {"method": "flow"}
        try:
            flow = obfuscator_for(envs, **untrained)
        except TooWideError as error:
            raise UserError(f"{error}. Or set obfuscate = false.") from error
        if self.obfuscation.method == "flow":
            return flow, None
        kept = self.weights_folder and self.weights_folder / flow.weights_name
        weights = Weights.load(kept) if kept and kept.exists() else flow.train_autoencoder()
        return obfuscator_for(envs, **self._obfuscating, weights=weights), weights

    def keep_weights(self) -> None:
        """So that the round stays the same, however a later Orebench trains."""
        obfuscator, weights = self.traits.obfuscator, self.traits.weights
        if obfuscator and weights and self.weights_folder:
            self.weights_folder.mkdir(parents=True, exist_ok=True)
            weights.save(self.weights_folder / obfuscator.weights_name)


def _reset_with_widest_seed(envs: Envs, bits: int) -> None:
    def reset(width: int) -> None:
        envs.reset(seed=[2**width - 1])  # type: ignore[arg-type]

    try:
        reset(bits)
    except Exception as error:
        for fewer in (width for width in _USUAL_SEED_BITS if width < bits):
            try:
                reset(fewer)
            except Exception:
                continue
            raise UserError(
                f"it refuses a seed of {bits} bits ({error}). Set seed_bits = {fewer}."
            ) from error
        raise
