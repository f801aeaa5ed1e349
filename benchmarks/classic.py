"""Times CartPole and Enduro beside the environments that they are built on, and scores their demonstrators.

Words on the command line choose the parts whose names hold any of them, such as `speed` or `enduro`.
The two sides of a ratio take short turns on one thread, so that a noisy machine slows both alike.
"""

import itertools
import sys
import time
from collections.abc import Callable, Iterator

import gymnasium as gym
import numpy as np
from gymnasium.envs.classic_control.cartpole import CartPoleVectorEnv

import orebench

CARTPOLE, ENDURO = "orebench/CartPole-v0", "orebench/Enduro-v0"
TURNS, TURN = 10, 0.1  # seconds
VARIANT, FIRE = 7, 1
ROW = "{:<40}{:>13}{:>13}{:>7}"

type AnyEnv = gym.Env | gym.vector.VectorEnv


def random_play(env: AnyEnv) -> Iterator[int]:
    """Yields the steps of each call. Actions are drawn beforehand."""
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(256)]
    env.reset(seed=0)
    single, rows = isinstance(env, gym.Env), getattr(env, "num_envs", 1)
    for action in itertools.cycle(actions):
        _, _, terminated, truncated, _ = env.step(action)
        if single and (terminated or truncated):
            env.reset()
        yield rows


def compare(name: str, ours: AnyEnv, theirs: AnyEnv) -> None:
    sides, totals = [random_play(ours), random_play(theirs)], np.zeros((2, 2))
    for side in sides:
        next(side)
    for _, (side, total) in itertools.product(range(TURNS), zip(sides, totals, strict=True)):
        started, steps = time.perf_counter(), 0
        while (seconds := time.perf_counter() - started) < TURN:
            steps += next(side)
        total += steps, seconds
    mine, other = totals[:, 0] / totals[:, 1]
    print(ROW.format(name, f"{mine:,.0f}", f"{other:,.0f}", f"{mine / other:.2f}"), flush=True)


def cartpole_speed() -> None:
    print(ROW.format("Steps/s", "Ours", "Gymnasium", "Ratio"))
    compare("Single", gym.make(CARTPOLE, variant=VARIANT), gym.make("CartPole-v1", max_episode_steps=200))
    for rows in (1, 16, 256, 4096):
        compare(
            f"Batch of {rows}", gym.make_vec(CARTPOLE, rows, variant=VARIANT), CartPoleVectorEnv(rows, 200)
        )


def ale_enduro(rows: int) -> AnyEnv:
    return gym.make_vec(
        "ale_py:ALE/Enduro-v5", rows, img_height=105, img_width=80, frameskip=4, num_threads=1
    )


def enduro_speed() -> None:
    print(ROW.format("Steps/s", "Ours", "ale-py", "Ratio"))
    compare("Single, against a batch of 1", gym.make(ENDURO, variant=VARIANT), ale_enduro(1))
    for rows in (1, 16, 64):
        compare(f"Batch of {rows}", gym.make_vec(ENDURO, rows, variant=VARIANT, threads=1), ale_enduro(rows))


def generic_variant_speed() -> None:
    print(ROW.format("Steps/s", "Varied", "Plain", "Ratio"))
    makers: dict[str, Callable[[], AnyEnv]] = {
        "Pendulum-v1, single": lambda: gym.make("Pendulum-v1"),
        "CartPole-v1, single": lambda: gym.make("CartPole-v1"),
        "CartPole-v1, batch of 256": lambda: CartPoleVectorEnv(256),
        "Enduro-v5, batch of 4": lambda: ale_enduro(4),
    }
    for name, make in makers.items():
        compare(name, orebench.vary(make(), VARIANT), make())


def returns(envs: gym.vector.VectorEnv, policy: Callable[[], np.ndarray]) -> np.ndarray:
    """Of each row's first episode, from seed 0 up."""
    envs.action_space.seed(0)
    envs.reset(seed=0)
    totals, playing = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while playing.any():
        _, rewards, terminated, truncated, _ = envs.step(policy())
        totals += rewards * playing
        playing &= ~(terminated | truncated)
    return totals


def show(name: str, scores: np.ndarray) -> None:
    print(f"{name:<46}mean {scores.mean():.1f}, {scores.min():.0f} to {scores.max():.0f}", flush=True)


def cartpole_scores() -> None:
    envs = gym.make_vec(CARTPOLE, 1000)
    show("Random, 1,000 episodes", returns(envs, envs.action_space.sample))
    show("Demonstrator, 1,000 episodes", returns(envs, envs.unwrapped.demonstrator()))
    variants = (gym.make_vec(CARTPOLE, 100, variant=variant) for variant in range(1000))
    scores = np.array([returns(envs, envs.unwrapped.demonstrator()) for envs in variants])
    show("Demonstrator, 100 in each of 1,000 variants", scores)


def enduro_scores() -> None:
    envs = gym.make_vec(ENDURO, 8)
    show("Random, 8 episodes", returns(envs, envs.action_space.sample))
    show("Holding fire", returns(envs, lambda: np.full(8, FIRE)))
    for actions in (9, 5):
        envs = gym.make_vec(ENDURO, 8, actions=actions)
        show(f"Demonstrator, {actions} actions", returns(envs, envs.unwrapped.demonstrator()))


if __name__ == "__main__":
    for part in cartpole_speed, enduro_speed, generic_variant_speed, cartpole_scores, enduro_scores:
        if not sys.argv[1:] or any(word.lower() in part.__name__ for word in sys.argv[1:]):
            print(f"\n{part.__name__}")
            part()
