"""Gymnasium's CartPole, with a seed for each row, variants, and the same bits on every processor."""

import math
import secrets
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.classic_control import cartpole
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.variation import Variation
from orebench.worlds.checks import check_counts, check_options, check_seed, step_limit
from orebench.worlds.classic.cartpole_picture import draw_cartpole
from orebench.worlds.classic.common import Classic
from orebench.worlds.numerics import mix, uniform
from orebench.worlds.vector import BatchedEnv, Fields, Mask

type States = NDArray[np.float32]
"""The last axis is position, speed, angle and angular speed."""

_METADATA: Fields = {"render_modes": ["rgb_array"], "render_fps": 50, "variants": True}
_PUSHES = ("left", "right")
_START_SPREAD = 0.1
# What a variant may multiply each of Gymnasium's constants by.
_FACTORS = {
    "masscart": (0.7, 1.4),
    "masspole": (0.5, 2.0),
    "length": (0.7, 1.4),
    "force_mag": (0.8, 1.3),
    "gravity": (0.8, 1.25),
}
# The demonstrator pushes right when the state, weighted by these, adds up to more than zero.
_GAINS = np.array([0.05, 0.15, 1.0, 0.25])


@kernel
def _restart(rows: Mask, seeds: NDArray[np.uint64], states: States) -> None:
    for row in range(len(rows)):
        if rows[row]:
            for part in range(4):
                states[row, part] = _START_SPREAD * (uniform(seeds[row], part) - 0.5)
            seeds[row] = mix(seeds[row], 4)


class _Carts(Classic):
    """Before each step, the physics is given the state as it was observed, in float32.

    That rounding drops the last bits of sine and cosine, which differ between processors and which a
    falling pole would magnify.
    """

    metadata = _METADATA

    def _set_up(self, physics: Any, variation: Variation, count: int) -> None:
        dice = variation.dice("dynamics")
        self._usual = {name: getattr(physics, name) for name in _FACTORS}
        for name, bounds in _FACTORS.items():
            setattr(physics, name, self._usual[name] * dice.factors(name, bounds).item())
        physics.total_mass = physics.masspole + physics.masscart
        physics.polemass_length = physics.masspole * physics.length
        self.physics = physics
        self._seeds = np.frombuffer(secrets.token_bytes(8 * count), np.uint64).copy()

    def changes(self) -> dict[str, tuple[Any, Any]]:
        constants = {name: (usual, getattr(self.physics, name)) for name, usual in self._usual.items()}
        return super().changes() | {name: pair for name, pair in constants.items() if pair[0] != pair[1]}

    def demonstrator(self) -> Callable[[], Any]:
        """A scripted player. Each call of it gives its actions for the carts as they then stand."""
        return lambda: self._controls[((self._seen() * _GAINS).sum(axis=-1) > 0).astype(np.intp)]

    def _draw(self, state: States) -> NDArray[np.uint8]:
        return draw_cartpole(state[0], state[2], 2 * self.physics.length, self._render_size, self._palette)


class CartPoleEnv(_Carts, gymnasium.Env[States, Any]):
    """One cart. `gymnasium.make` adds the step limit."""

    def __init__(
        self,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        variation, physics = Variation.checked(variant, strengths), cartpole.CartPoleEnv()
        super().__init__(_PUSHES, (), variation, render_mode, render_size)
        self._set_up(physics, variation, 1)
        self.observation_space, self.action_space = physics.observation_space, physics.action_space
        self._fallen = False

    def reset(self, *, seed: int | None = None, options: Fields | None = None) -> tuple[States, Fields]:
        check_seed(seed)
        check_options(options)
        if seed is not None:
            self._seeds[0] = seed
            super().reset(seed=int(seed))
        states = np.empty((1, 4), np.float32)
        _restart(np.ones(1, np.bool), self._seeds, states)
        self._latest, self._fallen, self.physics.steps_beyond_terminated = states[0], False, None
        return states[0].copy(), {}

    def step(self, action: Any) -> tuple[States, float, bool, bool, Fields]:
        if self._fallen:
            raise ResetNeeded("The episode has ended.")
        self.physics.state = self._seen().tolist()
        state, reward, self._fallen, _, _ = self.physics.step(self._effects_of(action).item())
        self._latest = state
        return state.copy(), reward, self._fallen, False, {}

    def render(self) -> Any:
        return self._draw(self._seen()) if self.render_mode else None


class CartPoleVectorEnv(_Carts, BatchedEnv[States]):
    """Many carts. They take too little work to share among threads, so `threads` changes nothing."""

    def __init__(
        self,
        num_envs: int,
        variant: int | None = None,
        strengths: Mapping[str, float] | None = None,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        render_size: int = 256,
    ) -> None:
        max_episode_steps = step_limit("CartPole", max_episode_steps)
        check_counts(num_envs=num_envs, max_episode_steps=max_episode_steps, threads=threads)
        variation = Variation.checked(variant, strengths)
        physics = cartpole.CartPoleVectorEnv(num_envs, max_episode_steps or math.inf)  # type: ignore[arg-type]
        _Carts.__init__(self, _PUSHES, (num_envs,), variation, render_mode, render_size)
        self._set_up(physics, variation, num_envs)
        spaces = physics.single_observation_space, physics.single_action_space
        BatchedEnv.__init__(self, num_envs, *spaces, autoreset_mode)

    def _seed_row(self, row: int, seed: int) -> None:
        self._seeds[row] = seed

    def _reset_rows(self, mask: Mask, stepped: States | None = None) -> States:
        if self._latest is None:
            self._latest = np.empty((self.num_envs, 4), np.float32, order="F")
        _restart(mask, self._seeds, self._latest)
        self.physics.steps[mask] = 0
        return self._latest

    def _step_rows(self, actions: Any, ended: Mask) -> tuple[States, NDArray[Any], Mask, Mask]:
        effects = self._effects_of(actions)
        self.physics.state, self.physics.prev_done = self._seen().T.astype(np.float64), ended
        states, rewards, terminated, truncated, _ = self.physics.step(effects)
        _restart(ended, self._seeds, states)  # in place of the starts that one generator drew for all rows
        self._latest = states
        return states, rewards.astype(np.float64), terminated, truncated

    def _observation(self, outcome: States, rows: int | slice) -> States:
        return outcome[rows].copy()

    def _picture(self, row: int) -> NDArray[np.uint8]:
        return self._draw(self._seen()[row])
