"""Which world is played: everything besides seeds and actions that a replay needs."""

from dataclasses import dataclass
from typing import Any, Self

import gymnasium

from orebench.cli.parsing import find_task, parse_options
from orebench.cli.playing.controls import check_playable
from orebench.referee.tasks import make_task

_FLAGS = {"variant": "--variant", "render_size": "--size"}


@dataclass(frozen=True)
class Setting:
    env: str
    variant: int | None
    options: dict[str, Any]

    @classmethod
    def parse(cls, name: str, variant: int | None, options: list[str]) -> Self:
        env = find_task(name, "takes vectors, not keys. Play {task}: a round encodes its recordings itself.")
        return cls(env, variant, parse_options(env, options, _FLAGS))

    def make(self, view_size: int) -> gymnasium.Env[Any, Any]:
        ours = {"variant": self.variant, "render_mode": "rgb_array", "render_size": view_size}
        env = make_task(self.env, self.options | ours)
        check_playable(env.action_space)
        return env
