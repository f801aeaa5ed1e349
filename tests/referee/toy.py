"""A tiny environment, and a policy for it, as an organiser would write them beside a competition file."""

import os
from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces


class Echo(gymnasium.Env):
    """Pays 1 for answering the cue with the right key, which a variant changes. Episodes last 3 to 7 steps.

    Each step and reset appends a line to `ledger`, which is a count that does not rely on the meter.
    """

    metadata: ClassVar = {
        "render_modes": ["rgb_array"],
        "variants": True,
        "milestones": ("one", "three", "six"),
    }

    def __init__(self, variant=None, ledger=None, step_cost=0.0, breaks_if=None, render_mode=None):
        self.observation_space = spaces.Dict(cue=spaces.Discrete(3), step=spaces.Box(0, 7, (1,), np.int64))
        self.action_space = spaces.Dict(key=spaces.Discrete(3), dial=spaces.Box(-1, 1, (2,), np.float32))
        self.shift = 0 if variant is None else 1 + variant % 2
        self.ledger, self.step_cost, self.breaks_if, self.render_mode = (
            ledger,
            step_cost,
            breaks_if,
            render_mode,
        )

    def _observe(self, line):
        if self.ledger:
            with open(self.ledger, "a") as file:  # noqa: PTH123
                file.write(f"{line}\n")
        self.cue = int(self.np_random.integers(3))
        return {"cue": self.cue, "step": np.array([self.steps])}

    def _info(self):
        return {
            "milestones": np.array([self.right >= count for count in (1, 3, 6)]),
            "hint": "NOT-FOR-ENTRIES",
        }

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.right, self.length = 0, 0, int(self.np_random.integers(3, 8))
        return self._observe(f"reset {seed}"), self._info()

    def step(self, action):
        assert self.action_space.contains(action), action
        if self.breaks_if and self.steps and os.path.exists(self.breaks_if):  # noqa: PTH110
            raise ConnectionResetError("the simulator fell over")
        right = bool(action["key"] == (self.cue + self.shift) % 3)
        self.steps, self.right = self.steps + 1, self.right + right
        return self._observe("step"), right - self.step_cost, self.steps == self.length, False, self._info()

    def render(self):
        return np.tile(np.eye(3, dtype=np.uint8)[self.cue] * 255, (24, 32, 1))


class Wide(Echo):
    def __init__(self):
        super().__init__()
        self.action_space = spaces.Box(-1, 1, (65,))


def unbatched(obs, reward, first):
    return {"key": 0}


def echo(obs, reward, first):
    return {"key": obs["cue"], "dial": np.zeros((len(first), 2), np.float32)}


class Lamp(gymnasium.Env):
    """An outsider's environment, with no variants, milestones or rendering: press the lit lamp's button."""

    def __init__(self, pay=1.0):
        self.observation_space = spaces.Box(0, 255, (8, 24, 3), np.uint8)
        self.action_space, self.pay = spaces.Discrete(3), pay

    def _observe(self):
        self.lit = self._draw()
        image = np.zeros((8, 24, 3), np.uint8)
        image[:, 8 * self.lit : 8 * self.lit + 8] = (250, 200, 40)
        return image

    def _draw(self):
        return int(self.np_random.integers(3))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._observe(), {}

    def step(self, action):
        reward, self.steps = self.pay * (action == self.lit), self.steps + 1
        return self._observe(), reward, self.steps == 12, False, {}


class GlobalDice(Lamp):
    def reset(self, *, seed=None, options=None):
        np.random.seed(seed and seed % 2**32)
        return super().reset(seed=seed)

    def _draw(self):
        return int(np.random.randint(3))


class Remembers(Lamp):
    drawn = 0

    def _draw(self):
        self.drawn += 1
        return (super()._draw() + self.drawn) % 3


class NarrowSeeds(Lamp):
    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)
        return super().reset(seed=seed)


class FoldsSeeds(Lamp):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=None if seed is None else seed % 2**32)


class Talks(Lamp):
    def __init__(self):
        super().__init__()
        self.observation_space = spaces.Dict(
            image=self.observation_space, mission=spaces.Text(9), heat=spaces.Box(0, 1, (1,))
        )

    def _observe(self):
        return {"image": super()._observe(), "mission": "press", "heat": np.float32([self.steps / 4])}


def press_lit(obs, reward, first):
    images = obs["image"] if isinstance(obs, dict) else obs
    return images[:, 0, ::8, 0].argmax(axis=1)


def press_unlit(obs, reward, first):
    return (press_lit(obs, reward, first) + 1) % 3
