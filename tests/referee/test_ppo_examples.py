"""The two PPO entries in examples/."""

from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

from orebench import kit
from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = ["sb3-ppo", "cleanrl-ppo"]


def example(name, **settings):
    spec = spec_from_file_location("entry", EXAMPLES / name / "entry.py")
    spec.loader.exec_module(entry := module_from_spec(spec))
    return entry.train, entry.load, entry.Settings(**settings)


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_the_toy_task(name, tmp_path):
    # The toy's signal changes on every step, so no action is worth holding.
    train, load, settings = example(name, skip=1, rollout=16, learning_rate=2e-3)
    task = kit.testing.task(samples=5_000, seconds=1e9)
    train(task, tmp_path, settings)
    assert task.samples_left < 16 * 16
    assert kit.testing.score(load(task, tmp_path, settings)) > 12


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("seconds", "spent"), [(0, range(3)), (1e9, range(80, 101))])
def test_it_keeps_to_either_budget_and_needs_no_demonstrations(name, seconds, spent, tmp_path):
    train, load, settings = example(name, skip=2, envs=2, rollout=4)
    task = kit.testing.task(samples=100, seconds=seconds, episodes=0)
    train(task, tmp_path, settings)
    assert 100 - task.samples_left in spent
    assert kit.testing.score(load(task, tmp_path, settings)) > 0


def test_both_are_scored_in_the_example_round(arena):
    text = (EXAMPLES / "ppo-round.toml").read_text()
    for full, brief in [("1_000_000", "6_000"), ("1_000 ", "100 "), ("= 64", "= 2"), ("= 8", "= 1")]:
        assert text.count(full) == 1
        text = text.replace(full, brief)
    (arena.root / "cup.toml").write_text(text)
    entries = [find_entry(str(EXAMPLES / name)) for name in NAMES]
    results = arena.run(Competition.read(arena.root / "cup.toml"), *entries)
    for name in NAMES:
        result, (domain,) = results[name], results[name]["domains"]
        assert (result["status"], result["forfeited"], domain["lengths"]) == ("scored", 0, [100, 100])
        # 32 decisions of 16 environments: two whole episodes of 13, with their resets, and 6 more.
        assert result["samples_used"] == 16 * (1 + 2 * (100 + 1) + 6 * 8)
        metrics = (arena.out / "private" / domain["files"]["metrics"]).read_text().splitlines()
        assert "mean_return" in metrics[-1]
