"""BeepBoop's entry on the RL track: `dqfd`, with better data and more actions.

It reads only the early stages, which are all that it will reach, and adds the auxiliary tasks.
"""

from dataclasses import replace
from pathlib import Path

from orebench import kit
from orebench.agents.entries.dqfd import entry as dqfd


def _early(settings: dqfd.Settings) -> dqfd.Settings:
    sampling = replace(settings.sampling, auxiliary=True, early=0.7)
    return replace(settings, sampling=sampling, framing=replace(settings.framing, clusters=150))


PUBLISHED = _early(dqfd.PUBLISHED)
SETTINGS = _early(dqfd.SETTINGS)


def train(task: kit.Task, model_dir: Path, settings: dqfd.Settings = SETTINGS) -> None:
    dqfd.train(task, model_dir, settings)


def load(task: kit.Task, model_dir: Path, settings: dqfd.Settings = SETTINGS) -> kit.Policy:
    return dqfd.load(task, model_dir, settings)
