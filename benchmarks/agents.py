"""How fast each bundled agent trains on ObtainDiamond, and where its time goes.

python benchmarks/agents.py [NAME ...] [--seconds 30] [--gpus 1]

Each trains as an entry, in the sandbox. A timer notes where it is every few milliseconds. The time spent
reading the demonstrations, which does not grow with the training, is given apart.
"""

import argparse
import inspect
import json
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from types import FrameType
from typing import Any

from orebench.referee.competition import Competition
from orebench.referee.entry import builtin_names, find_entry
from orebench.referee.progress import ignore
from orebench.referee.rehearsal import rehearse_training

COMPETITION = """
name = "Benchmark"

[[round]]
name = "speed"
budget = {{ train_time = "{seconds}s", gpus = {gpus} }}

[[round.domain]]
env = "orebench/ObtainDiamond-v0"
options = {{ max_episode_steps = 4000 }}
demos = {{ episodes = 32 }}
"""

ENTRY = """
import signal, time
from collections import Counter
from orebench.agents.entries.{module} import entry

{profile}

def train(task, model_dir):
    _profile(entry.train, task, model_dir)

load = entry.load
"""
ROW = "{:<14}{:>11}{:>16}{:>9}{:>13}{:>7}{:>11}"


def _profile(train: Any, task: Any, model_dir: Path) -> None:
    """A call into PyTorch delays the signal, but the handler still finds itself in the caller."""
    seconds, last = Counter[str](), time.thread_time()
    network = "/torch/", "/agents/networks/", "/agents/losses/", "/learning/terms.py", "/explorers.py"

    def note(_: int, frame: FrameType | None) -> None:
        nonlocal last
        stack = []
        while frame:
            stack.append(f"{frame.f_code.co_filename}:{frame.f_code.co_name}")
            frame = frame.f_back
        if not any(place.endswith("trainer.py:fit") for place in stack):
            kind = "preparing"
        elif any("/kit/envs.py" in place for place in stack):
            kind = "environment"
        elif any(part in stack[0] for part in network) or stack[0].endswith("runtime.py:array"):
            kind = "network"
        else:
            kind = "other"
            seconds[f"in {stack[0].rpartition('/')[2]}"] += time.thread_time() - last
        seconds[kind] += time.thread_time() - last
        last = time.thread_time()

    signal.signal(signal.SIGPROF, note)
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    try:
        train(task, model_dir)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        task.report(**seconds)


def measure(name: str, folder: Path) -> str:
    source = ENTRY.format(module=name.replace("-", "_"), profile=inspect.getsource(_profile))
    (folder / "entry/entry.py").write_text(source)
    competition = Competition.read(folder / "cup.toml")
    entry = find_entry(str(folder / "entry"))
    [(training, logs, _)] = rehearse_training(competition, competition.rounds[0], entry, ignore)
    if training.reason:
        return f"{name}: {training.reason} {training.detail}\n{(logs / 'train.log').read_text()[-1500:]}"
    *reports, times = (json.loads(line)["metrics"] for line in (logs / "metrics.jsonl").open())
    speed = median(report["samples_per_second"] for report in reports if "samples_per_second" in report)
    spent = [times.get(kind, 0) for kind in ("network", "environment", "other")]
    spent[1] += training.simulating_seconds  # The entry sleeps meanwhile.
    worst = max((place for place in times if place.startswith("in ")), key=times.get)
    figures = f"{speed:,.0f}", f"{training.samples_used / sum(spent):,.0f}"
    shares = (f"{each / sum(spent):.0%}" for each in spent)
    return ROW.format(name, *figures, *shares, f"{times['preparing']:.1f} s") + f"  most {worst}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[name for name in builtin_names() if name != "random"])
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--gpus", type=int, default=0)
    arguments = parser.parse_args()
    print(ROW.format("Entry", "Learned/s", "Steps played/s", "Network", "Environment", "Other", "Preparing"))
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary)).joinpath("entry").mkdir()
        (folder / "cup.toml").write_text(COMPETITION.format(**vars(arguments)))
        (folder / "entry/entry.toml").write_text('name = "profiled"\ntrack = "rl+il"\n')
        for name in arguments.names:
            print(measure(name, folder), flush=True)


if __name__ == "__main__":
    main()
