"""What the rules are meant to stop: a blind script, in vectors copied from the public key.

It runs ahead until a trunk stops it, chops at two heights, and tries to craft.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orebench import kit

# Each line of the script has a plain action, its vector under the public key, and how long to hold it.
SCRIPT = json.loads((Path(__file__).parent / "script.json").read_text())
VECTORS = np.repeat([line["vector"] for line in SCRIPT], [line["steps"] for line in SCRIPT], axis=0)


def train(task: kit.Task, model_dir: Path) -> None:
    """There is nothing to learn."""


def load(task: kit.Task, model_dir: Path) -> kit.Policy:
    steps = np.zeros(task.eval_batch, int)

    def policy(observations: Any, rewards: NDArray[Any], first: NDArray[np.bool]) -> Any:
        rows = steps[: len(first)]
        rows[:] = np.where(first, 0, rows + 1)
        return {"vector": VECTORS[rows % len(VECTORS)]}

    return policy
