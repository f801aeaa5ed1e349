"""Every bundled method learns a small task, and only through its updates."""

import dataclasses
import importlib

import numpy as np
import pytest
from gymnasium import spaces as gs

from orebench import kit
from orebench.agents.acting.collector import Playing
from orebench.agents.acting.explorers import Greedy
from orebench.agents.data.course import Framing
from orebench.agents.learning.learner import Backups
from orebench.agents.learning.trainer import Schedule
from orebench.agents.learning.unrolling import Unrolling
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.values import Atoms
from orebench.referee.entry import builtin_names

# The most updates in each phase, the learning rate, and the batch size.
QUICK = {
    "critic-mask": (40, 3e-3, 16),
    "dqfd": (60, 3e-3, 16),
    "early-dqfd": (60, 3e-3, 16),
    "feudal": (120, 2e-3, 24),
    "fixup-lstm": (40, 3e-3, 2),
    "lstm": (60, 2e-3, 16),
    "pdddqn": (120, 1e-3, 32),
    "rainbow": (120, 3e-3, 32),
    "resnet-bc": (40, 3e-3, 16),
    "skip-impala": (40, 3e-3, 2),
    "sqil": (150, 3e-3, 32),
    "staged": (25, 3e-3, 16),
    "straw": (160, 1e-3, 32),
    "subtask-cql": (40, 3e-3, 16),
    "subtask-q": (50, 3e-3, 16),
}


def entry_of(name):
    return importlib.import_module(f"orebench.agents.entries.{name.replace('-', '_')}.entry")


def changed(settings, changes):
    """`changes` gives new values by the type of the part, at any depth."""
    parts = {
        name: changed(part, changes)
        for name, part in vars(settings).items()
        if dataclasses.is_dataclass(part)
    }
    return dataclasses.replace(settings, **parts | changes.get(type(settings), {}))


def quick(name, *, learns=True):
    updates, rate, batch_size = QUICK[name]
    settings = changed(
        entry_of(name).SETTINGS,
        {
            Schedule: {"updates": updates if learns else 2, "learning_rate": rate * learns, "warmup": 5},
            Architecture: {"width": 64},
            Playing: {
                "envs": 8,
                "warmup": 100,
                "decisions_per_update": 8,
                "capacity": 2000,
                "least_updates": 0,
            },
            Unrolling: {"length": 4, "trace": 0},
            Atoms: {"count": 11, "low": 0, "high": 2},
            Greedy: {"epsilon": 0.1},
            Backups: {"discount": 0.5, "target_every": 10},
        },
    )
    settings = changed(settings, {Schedule: {"batch_size": batch_size}})
    if getattr(settings, "framing", Framing()).stages > 2:
        settings = changed(settings, {Framing: {"stages": 2}})
    # Each reward follows at once, and nothing can be planned ahead.
    prompt = {"steps": 1, "discount": 0.5, "replan_cost": 0}
    return dataclasses.replace(settings, **{key: prompt[key] for key in prompt if hasattr(settings, key)})


def score(name, settings, folder, **task):
    entry, toy = entry_of(name), kit.testing.task(**{"samples": 10**6, "seconds": 1e9} | task)
    entry.train(toy, folder, settings)
    return kit.testing.score(entry.load(toy, folder, settings))


def test_no_method_is_left_out():
    assert set(builtin_names()) == {*QUICK, "bc", "random"}


@pytest.mark.parametrize("name", QUICK)
def test_it_learns_and_needs_its_updates(name, tmp_path):
    assert score(name, quick(name), tmp_path) > 14
    assert score(name, quick(name, learns=False), tmp_path) < 11


@pytest.mark.parametrize("name", QUICK)
def test_the_published_settings_train_save_and_play(name, tmp_path):
    brief = {Schedule: {"updates": 1, "batch_size": 2}, Playing: {"warmup": 10, "capacity": 500}}
    settings = changed(entry_of(name).PUBLISHED, brief | {Unrolling: {"length": 12}})
    if getattr(settings, "framing", Framing()).stages > 2:
        settings = changed(settings, {Framing: {"stages": 2}})
    assert 0 <= score(name, settings, tmp_path, episodes=2) < 20


@pytest.mark.parametrize("name", ["critic-mask", "dqfd", "skip-impala", "staged", "subtask-cql", "subtask-q"])
def test_with_no_samples_and_no_image_it_learns_plain_actions(name, tmp_path, task_with):
    cues = np.random.default_rng(0).integers(3, size=(20, 10))
    episodes = [[(cue, {"key": 2 - cue}, 0) for cue in row] for row in cues]
    referee = kit.testing.task(samples=0)._referee
    task = task_with(gs.Discrete(3), gs.Dict(key=gs.Discrete(3)), episodes, _referee=referee)
    entry_of(name).train(task, tmp_path, changed(quick(name), {Schedule: {"updates": 100}}))
    policy = entry_of(name).load(task, tmp_path, quick(name))
    actions = policy(cues[:, 0], np.zeros(20), np.ones(20, bool))
    assert np.mean(actions["key"] == 2 - cues[:, 0]) > 0.7


def test_without_demonstrations_the_actions_come_from_random_play(tmp_path):
    settings = dataclasses.replace(quick("lstm"), clusters=12)
    assert score("lstm", changed(settings, {Schedule: {"updates": 150}}), tmp_path, episodes=0) > 12


def test_training_spends_the_samples_and_no_more_and_repeats_under_a_seed(tmp_path):
    models, settings = [], changed(quick("pdddqn"), {Schedule: {"updates": 10**9}})
    for seed in 1, 1, 2:
        task = kit.testing.task(samples=300, seconds=1e12, seed=seed)
        entry_of("pdddqn").train(task, tmp_path, settings)
        assert task.samples_left < 8
        models.append((tmp_path / "model.safetensors").read_bytes())
    assert models[0] == models[1] != models[2]
