"""What the stand-ins for MineRL cost, beside Orebench's own interfaces.

orebench minerl --episodes 4 benchmarks/stand_ins.py
"""

import time
from collections.abc import Iterable
from itertools import islice, repeat

import gym
import gymnasium
import minerl

STEPS, BATCHES = 3_000, 40


def show(name: str, items: Iterable[object], count: int, steps_each: int = 1) -> None:
    started_at = time.perf_counter()
    made = sum(1 for _ in islice(items, count))
    print(f"{name:45}{made * steps_each / (time.perf_counter() - started_at):10,.0f} steps/s")


def main() -> None:
    for name in "ObtainDiamond-v0", "ObtainDiamondVectorObf-v0":
        old, new = gym.make(f"MineRL{name}"), gymnasium.make(f"orebench/{name}")
        old.seed(0)
        old.reset()
        new.reset(seed=0)
        for library, env, action in (
            ("gymnasium", new, new.action_space.sample()),
            ("gym", old, old.action_space.sample()),
        ):
            action = {key: 0 * value for key, value in action.items() if not isinstance(value, str)}
            env.step(action)
            show(f"{library} {name}", map(env.step, repeat(action)), STEPS)
    data = minerl.data.make("MineRLTreechopVectorObf-v0")
    show("Dataset.batches(32, 64)", data.dataset.batches(32, 64, consecutive=True), BATCHES, 32 * 64)
    show("batch_iter(32, 64)", data.batch_iter(32, 64), BATCHES, 32 * 64)
    show("load_data", data.load_data(data.get_trajectory_names()[0]), STEPS)


if __name__ == "__main__":
    main()
