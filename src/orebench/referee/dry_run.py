"""A round in miniature, to show in seconds whether an entry trains, loads and plays."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from orebench.referee.competition import Competition, Round, TaskSettings
from orebench.referee.entry import Entry, domain_folder
from orebench.referee.errors import logging_faults
from orebench.referee.judge import judge
from orebench.referee.machine import available_gpus
from orebench.referee.progress import Watcher
from orebench.referee.rehearsal import equipped_sandbox, prepare
from orebench.referee.results import Result
from orebench.referee.stage import Stage
from orebench.referee.world import World

_SAMPLES = 20_000
_EPISODES = 2
_DEMONSTRATIONS = 4
_STEPS = 1000
_EVALUATION_SECONDS = 120


def _shortened(stage: Stage, world: World) -> TaskSettings:
    with stage.blaming(world):
        task, limit = world.settings, min(world.named_spec.max_episode_steps or _STEPS, _STEPS)
    demos = task.demos
    if demos and demos.path is None:
        demos = demos.model_copy(update={"episodes": _DEMONSTRATIONS, "frames": None})
    return task.model_copy(update={"options": task.options | {"max_episode_steps": limit}, "demos": demos})


def _miniature(stage: Stage, seconds: float) -> Round:
    gpus, domains = min(stage.round.budget.gpus, len(available_gpus())), []
    for domain in stage.domains:
        most = {"samples": _SAMPLES, "train_time": seconds, "eval_time": _EVALUATION_SECONDS, "gpus": gpus}
        budget = {key: min(getattr(domain.budget, key), limit) for key, limit in most.items()}
        task, *auxiliary = (_shortened(stage, world) for world in domain.worlds)
        changes: dict[str, Any] = {
            "auxiliary": auxiliary,
            "episodes": _EPISODES,
            "repeatable": False,  # So nothing is replayed, to check the environment or to make a video.
            "budget": domain.budget.model_copy(update=budget),
            # So few steps cannot measure a scale.
            "scale": [0.0, 1.0] if len(stage.domains) > 1 else None,
        }
        domains.append(task.model_copy(update=changes))
    return stage.round.model_copy(
        update={"domains": domains, "budget": stage.round.budget.model_copy(update={"gpus": gpus})}
    )


def dry_run(
    competition: Competition,
    stage: Stage,
    entry: Entry,
    seconds: float,
    sandbox: str | None,
    watcher: Watcher,
) -> tuple[Result, list[Path]]:
    """Train for at most `seconds`, and play. Also returns each domain's folder of logs.

    The entry may be a stranger's, so it needs a sandbox as in `run`, and its folder is left alone.
    """
    chosen, round_ = equipped_sandbox(entry, sandbox, watcher, trusted=False), _miniature(stage, seconds)
    small = prepare(replace(competition, rounds=[round_]), round_, entry, watcher)
    folder = Path(tempfile.mkdtemp(prefix="orebench-check-"))
    with logging_faults(folder):
        result = judge(small, entry, folder, chosen, watcher=watcher, retrain=True)
    return result, [folder / domain_folder(domain.index) for domain in small.domains]
