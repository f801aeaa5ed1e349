"""Rounds over several domains."""

import csv
import json

import numpy as np
import pytest

from orebench.referee.entry import find_entry
from orebench.referee.errors import UserError
from orebench.referee.progress import ignore
from orebench.referee.rehearsal import rehearse_evaluation, rehearse_training
from orebench.referee.report import release
from orebench.referee.scoring import score
from orebench.referee.store import Store

ECHO = {"demos": {"policy": "toy.py:echo", "episodes": 60}}
LAMP = {
    "env": "toy.py:Lamp",
    "options": {"pay": 100.0},
    "demos": {"policy": "toy.py:press_lit", "episodes": 4},
}
FAILS_ON_LAMP = """
    learn = train

    def train(task, model_dir):
        learn(task, model_dir)
        assert len(task.demos) > 4
"""


def test_each_domain_is_scored_between_random_play_and_its_demonstrator(arena):
    competition = arena.competition(ECHO, LAMP | {"episodes": 30}, obfuscate=True, episodes=20)
    results = arena.run(
        competition, arena.copycat(), arena.copycat("half", FAILS_ON_LAMP), find_entry("builtin:random")
    )
    copycat, half, random = results["copycat"], results["half"], results["random"]
    assert [len(domain["returns"]) for domain in copycat["domains"]] == [20, 30]
    assert [domain["score"] for domain in copycat["domains"]] == pytest.approx([1, 1])
    assert copycat["interval"][0] < copycat["score"] == pytest.approx(1)
    assert abs(random["score"]) < 0.15

    # Failing on one domain counts as random play there, whatever the size of that domain's rewards.
    assert (half["status"], half["rank"], half["forfeited"]) == ("scored", 2, 30)
    assert half["score"] == pytest.approx(0.5, abs=0.1)
    assert half["domains"][1]["forfeits"][0]["reason"] == "Training failed. It crashed."

    rows = list(csv.DictReader((arena.out / "private" / "results.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["domain 2 env"], float(rows[0]["domain 2 score"])) == ("toy.py:Lamp", pytest.approx(1))
    assert rows[0]["domain 1 reached one"] == "1.0"


def test_each_domain_is_trained_from_scratch_under_its_own_budget(arena):
    entry = arena.entry(
        "spender",
        """
        def train(task, model_dir):
            note(samples=task.samples_left, found=os.listdir(model_dir) + sorted(Path().glob("left*")))
            for place in (model_dir, Path()):
                (place / "left").write_text("")
            env = task.make()
            while True:
                env.reset()
        """,
    )
    scaled = {"scale": [0, 10]}
    competition = arena.competition(scaled, scaled | {"budget": {"samples": 7}}, budget={"samples": 30})
    result = arena.run(competition, entry)["spender"]
    assert arena.notes("spender") == [{"samples": 30, "found": []}, {"samples": 7, "found": []}]
    assert [domain["samples_used"] for domain in result["domains"]] == [30, 7]
    assert result["samples_used"] == 37
    first, second = (domain["returns"] for domain in result["domains"])
    assert first != second
    assert result["score"] == pytest.approx(np.mean(first + second) / 10)


def test_a_secret_domain_goes_by_an_alias_until_the_round_is_released(arena):
    (arena.root / "toy.py").rename(arena.root / "hush.py")
    secret = json.loads(json.dumps(LAMP).replace("toy.py", "hush.py")) | {"secret": True}
    competition = arena.competition(secret, {"env": "CartPole-v1", "scale": [20, 500]}, obfuscate=True)
    nosy = arena.entry(
        "nosy",
        """
        def train(task, model_dir):
            note(seen=[repr(vars(task)), task.demos.env, task.demos.metadata, dict(os.environ), os.listdir()])

        def load(task, model_dir):
            return lambda obs, reward, first: {"vector": np.zeros((len(first), 64))}
        """,
    )
    results = arena.run(competition, nosy, arena.entry("broken", "raise ValueError"))
    assert results["broken"]["reason"] == "On secret-domain-1: Training failed. It crashed."
    digest = competition.hashes(competition.rounds[0].domains[0])["hush.py"]

    def published():
        return "".join(file.read_text() for file in (arena.out / "public").glob("*.*"))

    for clue in ("hush", "Lamp", digest):
        assert clue not in published() + json.dumps(arena.notes("nosy"))
    assert [domain["env"] for domain in arena.public()["entries"][0]["domains"]] == [
        "secret-domain-1",
        "CartPole-v1",
    ]
    release(Store(arena.out))
    assert arena.public()["domains"][0]["sha256"] == {"hush.py": digest}
    assert "hush.py:Lamp" in published()


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        ({"env": "toy.py:Lamp"}, "it has no demonstrator"),
        ({"env": "toy.py:Lamp", "demos": {"policy": "toy.py:press_unlit"}}, "its demonstrator averages 0.00"),
    ],
)
def test_a_domain_that_cannot_be_normalised_is_refused_before_any_training(arena, domain, message):
    entry = arena.entry("early", "def train(task, model_dir): note()")
    with pytest.raises(UserError, match=f'"toy.py:Lamp": {message}.*scale = '):
        arena.run(arena.competition(ECHO, domain), entry)
    assert not (arena.root / "early.notes").exists()


def test_a_competitor_rehearses_all_domains_or_one(arena, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(arena.root / "cache"))
    competition, entry = arena.competition(ECHO, LAMP, obfuscate=True, retrain=False), arena.copycat()
    (round_,) = competition.rounds
    rehearse_training(competition, round_, entry, ignore, domain=2)
    assert [folder.name for folder in entry.submitted_models("final").iterdir()] == ["domain-2"]
    result, _ = rehearse_evaluation(competition, round_, entry, ignore)
    assert (result.forfeited, result.domains[1].score) == (6, pytest.approx(1))

    rehearse_training(competition, round_, entry, ignore, domain=1)
    assert arena.run(competition, entry)["copycat"]["score"] == pytest.approx(1)
    with pytest.raises(UserError, match="has no domain 3"):
        rehearse_training(competition, round_, entry, ignore, domain=3)


def test_the_interval_over_domains_covers_the_true_mean_about_as_often_as_it_says():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(60):
        _, (low, high) = score(rng.normal(1, 2, 30).tolist(), rng.normal(0, 0.1, 20).tolist(), [0.5] * 5)
        covered += low < 0.5 < high
    assert 51 <= covered < 60
