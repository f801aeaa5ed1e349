"""Short trials of an environment: whether a seed decides an episode, and how much of a seed counts."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from orebench.demos.spaces import Layout
from orebench.referee.errors import UserError
from orebench.referee.secret import PRACTICE
from orebench.referee.world import Envs, World

_STEPS = 100
_SEED_TRIALS = 8


def steps_of(world: World, envs: Envs, seeds: list[int]) -> Iterator[tuple[Any, Any, Any]]:
    """Plain observations, rewards and endings, until a row ends. All rows take the same random actions."""
    codec = world.traits.codec
    layout, actions = Layout(codec.action_space), batch_space(codec.action_space, 1)
    actions.seed(0)
    observations, _ = envs.reset(seed=seeds)  # type: ignore[arg-type]
    ended = np.zeros(len(seeds), np.bool)
    yield observations, np.zeros(len(seeds)), ended
    for _ in range(_STEPS):
        same = layout.unflatten([leaf.repeat(len(seeds), 0) for leaf in layout.flatten(actions.sample())])
        observations, rewards, terminated, truncated, _ = envs.step(codec.decode_action(same))
        yield observations, rewards, (ended := terminated | truncated)
        if ended.any():
            return


def _traces(world: World, envs: Envs, seeds: list[int]) -> list[bytes]:
    """For each row, all that an entry would have got."""
    codec, traces = world.traits.codec, [bytearray() for _ in seeds]
    layout = Layout(codec.observation_space)
    for observations, rewards, ended in steps_of(world, envs, seeds):
        arrays = [*layout.flatten(codec.encode_observation(observations)), rewards, ended]
        for row, trace in enumerate(traces):
            trace += b"".join(array[row].tobytes() for array in arrays)
    return list(map(bytes, traces))


def check_repeatable(world: World) -> None:
    """Twice at once, which finds a generator that the rows share, and twice again after another episode."""
    seed, other = (world.seed(PRACTICE, "probe", index) for index in range(2))
    with closing(world.make_plain(2, AutoresetMode.DISABLED, 1)) as envs:
        first, _, again = (_traces(world, envs, [each, each]) for each in (seed, other, seed))
    if first[0] != first[1]:
        cause = "two copies differ. Draw all its random numbers from self.np_random"
    elif first != again:
        cause = "it plays differently after another episode. Have reset clear all its state"
    else:
        return
    raise UserError(
        f"its episodes do not repeat, so entries would not play the same ones: given the same seed and "
        f"actions, {cause}. If that cannot be done, set repeatable = false."
    )


def seed_bits_that_count(world: World) -> int:
    """One more than the highest bit of a seed that changes an episode, or 0 if none does."""
    seeds = [world.seed(PRACTICE, "probe", index) for index in range(_SEED_TRIALS)]
    with closing(world.make_plain(2, AutoresetMode.DISABLED, 1)) as envs:

        def counts(bit: int) -> bool:
            return any(len(set(_traces(world, envs, [seed, seed ^ 1 << bit]))) > 1 for seed in seeds)

        usual = (bits for bits in (63, 53, 48, 32, 31, 16, 8, 1) if bits < world.traits.seed_bits)
        return next((bits for bits in (world.traits.seed_bits, *usual) if counts(bits - 1)), 0)
