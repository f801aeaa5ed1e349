import gymnasium
import numpy as np
import pytest
from gymnasium import spaces


class Diary(gymnasium.Env):
    """Shows which episode it is in, how far, and a sum of the actions so far, so any stray step is seen.

    An episode is decided by one number, which `reset` takes as an option, so it can be played again alone.
    """

    def __init__(self):
        self.observation_space = spaces.Dict(
            episode=spaces.Discrete(1000),
            so_far=spaces.Dict(
                steps=spaces.Box(0, 99, (), np.int64), sum=spaces.Box(0, 999, (2, 1), np.int64)
            ),
        )
        self.action_space = spaces.Dict(push=spaces.Discrete(4), spare=spaces.Discrete(2))

    def _show(self):
        so_far = {"steps": np.array(self.steps), "sum": np.array([[self.sum], [self.steps]])}
        return {"episode": np.int64(self.episode), "so_far": so_far}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.episode = options["episode"] if options else int(self.np_random.integers(1000))
        self.steps = self.sum = 0
        return self._show(), {"began": self.episode}

    def step(self, action):
        assert self.action_space.contains(action), action
        self.steps, self.sum = self.steps + 1, self.sum + int(action["push"]) * (self.steps + 1)
        over, in_time = self.steps == 1 + self.episode % 11, self.episode % 2 == 0
        return self._show(), float(self.sum + 1), over and in_time, over and not in_time, {"at": self.steps}


@pytest.fixture(scope="session")
def diary():
    return Diary
