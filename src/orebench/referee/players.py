"""The players that the referee brings itself: random play, and a world's demonstrator."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from orebench.kit.actions import ActionError, ActionPort
from orebench.kit.shared import Buffers
from orebench.kit.task import Policy
from orebench.referee.environments import load_callable
from orebench.referee.episodes import Episodes
from orebench.referee.errors import UserError
from orebench.referee.machine import available_cores
from orebench.referee.secret import Secret
from orebench.referee.world import World

type Player = Callable[[World, Episodes], Policy]
"""Sits down at a batch. Its policy deals in plain observations and actions."""

ROWS = 32
"""Fixed, because a policy's random numbers depend on it."""


def random_player(seed: int) -> Player:
    """Uniform over the actions that an entry has."""

    def sit_down(world: World, episodes: Episodes) -> Policy:
        codec = world.traits.codec
        space = batch_space(codec.action_space, len(episodes.playing))
        space.seed(seed)
        return lambda *_: codec.decode_action(space.sample())

    return sit_down


def action_port(world: World, rows: int) -> ActionPort:
    return ActionPort(Buffers(Discrete(1), world.traits.plain.action_space, rows))


def named_policy(world: World) -> str | None:
    return world.settings.demos.policy if world.settings.demos else None


def demonstrator(world: World, episodes: Episodes) -> Policy:
    """The organiser's policy, with its actions cast and clipped as an entry's are, or the world's script."""
    if (reference := named_policy(world)) is None:
        script = episodes.envs.unwrapped.demonstrator()  # type: ignore[attr-defined]
        return lambda *_: script()
    choose = load_callable(reference, world.folder, fresh=True)
    port = action_port(world, len(episodes.playing))

    def policy(observations: Any, rewards: Any, first: Any) -> Any:
        actions = choose(observations, rewards, first)
        try:
            port.write(actions, playing=episodes.playing)
            return port.read(episodes.playing)
        except ActionError as error:
            raise UserError(f"{reference} must give a batch of valid actions. {error}") from error

    return policy


class Played(NamedTuple):
    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]


def play(
    world: World, player: Player, secret: Secret, count: int, tell: Callable[[float], None] = lambda _: None
) -> Played:
    """The first `count` episodes of a secret. `tell` hears what share of them is done."""
    played, rows = Played(np.zeros(count), np.zeros(count, np.int64)), min(ROWS, count)
    with Episodes(world, secret, rows, threads=len(available_cores())) as episodes:
        policy, rewards, so_far = player(world, episodes), np.zeros(rows), np.zeros(rows)
        while (begun := episodes.refill(lambda: episodes.started < count)) or episodes.playing.any():
            first = np.zeros(rows, np.bool)
            first[begun], rewards[begun], so_far[begun] = True, 0.0, 0.0
            rewards, _, ended, _ = episodes.step(policy(episodes.observations, rewards, first))
            so_far += rewards
            for row in ended:
                number = episodes.numbers[row]
                played.returns[number], played.lengths[number] = so_far[row], episodes.lengths[row]
            if ended or episodes.lengths.max() % 200 == 0:
                tell(episodes.progress() / count)
    return played
