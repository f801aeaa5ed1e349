"""Replays the scripted demonstrator's successful episodes, from the first log to the diamond."""

from dataclasses import dataclass
from functools import cache

import gymnasium as gym
import numpy as np
from workloads import DIAMOND, Workload

TRIES = 32
LEAST_STEPS = 4_000  # for each row of a batch


@dataclass(frozen=True)
class Tape:
    """Episodes end to end."""

    actions: dict[str, np.ndarray]
    next_seeds: dict[int, int]  # by the step that ends the episode before

    def __len__(self) -> int:
        return len(self.actions["camera"])

    def at(self, steps: int | np.ndarray) -> dict[str, np.ndarray]:
        return {name: values[steps] for name, values in self.actions.items()}


@cache
def successful_episodes() -> Tape:
    envs = gym.make_vec(DIAMOND, TRIES)
    envs.reset(seed=0)
    demonstrator, played, lengths, playing = envs.unwrapped.demonstrator(), [], {}, np.ones(TRIES, bool)
    while playing.any():
        played.append(demonstrator())
        *_, terminated, truncated, info = envs.step(played[-1])
        lengths |= dict.fromkeys(np.flatnonzero(playing & info["milestones"][:, -1]).tolist(), len(played))
        playing &= ~(terminated | truncated)
    stacked = {name: np.stack([actions[name] for actions in played], axis=1) for name in played[0]}
    seeds, ends = list(lengths), np.cumsum(list(lengths.values())) - 1
    return Tape(
        {
            name: np.concatenate([rows[seed, : lengths[seed]] for seed in seeds])
            for name, rows in stacked.items()
        },
        dict(zip(ends.tolist(), seeds[1:] + seeds[:1], strict=True)),
    )


def replay_single() -> Workload:
    tape, env = successful_episodes(), gym.make(DIAMOND)
    actions = [tape.at(step) for step in range(len(tape))]
    env.reset()
    yield 0
    env.reset(seed=tape.next_seeds[len(tape) - 1])
    for step, action in enumerate(actions):
        if env.step(action)[2]:
            env.reset(seed=tape.next_seeds[step])
        yield 1


def _states_before(tape: Tape, steps: set[int]) -> list[bytes]:
    env, states = gym.make(DIAMOND), []
    env.reset(seed=tape.next_seeds[len(tape) - 1])
    for step in range(max(steps) + 1):
        if step in steps:
            states.append(env.unwrapped.save_state())
        if env.step(tape.at(step))[2]:
            env.reset(seed=tape.next_seeds[step])
    return states


def replay_batch(size: int) -> Workload:
    """Rows start evenly along the tape, so that every part of it weighs the same."""
    tape, envs = successful_episodes(), gym.make_vec(DIAMOND, size, threads=1, autoreset_mode="Disabled")
    starts = np.arange(size) * len(tape) // size
    schedule = [(starts + step) % len(tape) for step in range(max(len(tape) // size, LEAST_STEPS))]
    actions = [tape.at(steps) for steps in schedule]
    envs.reset(options={"state": _states_before(tape, set(starts.tolist()))})
    yield 0
    for steps, action in zip(schedule, actions, strict=True):
        ended = envs.step(action)[2]
        if ended.any():
            seeds = [tape.next_seeds[step] if ended[row] else None for row, step in enumerate(steps.tolist())]
            envs.reset(seed=seeds, options={"reset_mask": ended})
        yield size
