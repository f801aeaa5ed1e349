"""Anyone can get a released round's scores again, and nobody can change them unnoticed."""

import hashlib
import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from orebench.referee import report
from orebench.referee.entry import find_entry
from orebench.referee.errors import UserError
from orebench.referee.secret import Secret
from orebench.referee.store import Store
from orebench.referee.verifying import verify

TAPE = "rounds/final/entries/random/domain-1/actions.npz"


@pytest.fixture(scope="module")
def held(new_arena, tmp_path_factory):
    """Two disguised domains, one with variants of its own, and more episodes than a replay has rows."""
    arena = new_arena(tmp_path_factory.mktemp("held"))
    echo = {"scale": [1, 5], "episodes": 40, "options": {"step_cost": 0.1}}
    competition = arena.competition(
        echo, {"env": "toy.py:Lamp", "scale": [0, 12]}, randomize=True, obfuscate=True
    )
    arena.run(competition, find_entry("builtin:random"), arena.entry("malformed", track="none"))
    shutil.copytree(arena.out / "public", arena.root / "hidden")
    report.release(Store(arena.out))
    return arena


class Copy:
    """The public folder and the organiser's file, as someone else has them."""

    def __init__(self, held, root):
        self.root, self.public = root, shutil.copytree(held.out / "public", root / "site")
        shutil.copy(held.root / "toy.py", root)
        self.document = json.loads((self.public / "results.json").read_text())
        self.round = self.document["rounds"][0]
        self.entry = self.round["entries"][0]

    def rewrite_tape(self, change):
        with np.load(self.public / TAPE) as archive:
            episodes = dict(archive)
        change(episodes)
        np.savez(self.public / TAPE, **episodes)

    def cover_up(self):
        self.entry["domains"][0]["actions_sha256"] = hashlib.sha256(
            (self.public / TAPE).read_bytes()
        ).hexdigest()

    def problems(self, **options):
        report.write_report(self.document, self.public)
        return " ".join(verify(self.public, **{"trusted": self.root} | options).problems)


@pytest.fixture
def copy(held, tmp_path):
    return Copy(held, tmp_path)


def test_the_hash_is_public_from_the_start_and_the_rest_only_on_release(held, copy):
    (hidden,) = json.loads((held.root / "hidden/results.json").read_text())["rounds"]
    assert hidden["secret_sha256"] == hashlib.sha256(copy.round["secret"].encode()).hexdigest()
    assert hidden["secret_sha256"] in (held.root / "hidden/index.html").read_text()
    assert not list((held.root / "hidden").rglob("*.npz"))
    with pytest.raises(UserError, match="No round is released"):
        verify(held.root / "hidden")
    outcome = verify(copy.public, trusted=copy.root, hashes=[hidden["secret_sha256"]])
    assert (outcome.problems, outcome.notes) == ([], [])
    assert "46 episodes" in outcome.confirmed[0]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda copy: copy.entry.update(score=0.9), "its returns give a score of"),
        (lambda copy: copy.entry.update(interval=[0, 1]), "an interval"),
        (lambda copy: copy.entry["domains"][1].update(score=0.9), "a score on domain 2"),
        (lambda copy: copy.entry["domains"][0]["returns"].reverse(), "in the replay, episode"),
        (lambda copy: copy.entry["domains"][0]["returns"].append(0), "each of the round's episodes"),
        (lambda copy: copy.entry["domains"][0]["milestones"][2].update(rate=1), "other milestones"),
        (lambda copy: copy.entry.update(status="failed", reason="It crashed."), 'status "failed"'),
        (lambda copy: copy.entry.update(track_rank=2), "rank"),
        (lambda copy: copy.round["domains"][0]["scale"].update(random=0), "a score of"),
        (lambda copy: copy.round["domains"][0]["scale"].update(random=5), "cannot be worked out"),
        (lambda copy: copy.round["domains"][0].update(options={}), "in the replay"),
        (lambda copy: copy.round["domains"][0].update(repeatable=False), "cannot be checked"),
        (lambda copy: copy.round.update(secret="ab" * 32), "does not have the published hash"),
        (lambda copy: (copy.public / TAPE).unlink(), "actions are missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_alteration_is_caught(copy, change, problem):
    change(copy)
    assert problem in copy.problems()


def test_another_secret_is_caught_even_with_its_own_hash(copy):
    promised, other = copy.round["secret_sha256"], Secret(b"x" * 32)
    copy.round.update(secret=other.value.hex(), secret_sha256=other.commitment)
    problems = copy.problems(hashes=[promised])
    assert "none of the hashes given" in problems
    assert "replay" in problems


def test_an_altered_action_is_caught_even_with_its_own_hash(copy):
    def press_the_next_key(episodes):
        for steps in episodes.values():
            steps["key"][0] = (steps["key"][0] + 1) % 3

    copy.rewrite_tape(press_the_next_key)
    assert "do not have the published SHA-256" in copy.problems()
    copy.cover_up()
    assert "in the replay" in copy.problems()


@pytest.mark.parametrize("page", ["index.html", "results.csv"])
def test_a_score_that_is_altered_only_on_a_page_is_caught(copy, page):
    file = copy.public / page
    file.write_bytes(file.read_bytes().replace(b"0.", b"9."))
    assert verify(copy.public, trusted=copy.root).problems == [f"{page} is not what results.json gives."]


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_tape_is_never_unpickled_and_may_be_anything(copy):
    copy.rewrite_tape(lambda tape: tape.update({"episode-0": np.array([Touches(copy.root / "touched")])}))
    copy.cover_up()
    assert "does not hold actions" in copy.problems()
    assert not (copy.root / "touched").exists()
    zipfile.ZipFile(copy.public / TAPE, "w").close()
    copy.cover_up()
    assert "do not replay" in copy.problems()
    (copy.public / TAPE).unlink()
    os.mkfifo(copy.public / TAPE)
    assert "missing" in copy.problems()


@pytest.mark.parametrize("env", ["planted.py:Env", "planted:Env-v0", "planted:orebench/CartPole-v0"])
def test_no_code_runs_unless_the_user_says_so(copy, monkeypatch, env):
    (planted := copy.public / "planted.py").write_text("open(__file__ + '.ran', 'w').close()")
    monkeypatch.chdir(copy.public)
    monkeypatch.syspath_prepend(copy.public)
    copy.round["domains"][0].update(
        env=env, sha256={planted.name: hashlib.sha256(planted.read_bytes()).hexdigest()}
    )
    with pytest.raises(UserError, match="--trust FOLDER"):
        copy.problems(trusted=None)
    assert not list(copy.public.glob("*.ran"))


def test_a_trusted_file_must_be_the_one_that_was_played(copy):
    (copy.root / "toy.py").write_text("open(__file__ + '.ran', 'w').close()")
    with pytest.raises(UserError, match="does not have the published SHA-256"):
        copy.problems()
    assert not list(copy.root.glob("*.ran"))


@pytest.mark.parametrize(
    "text", ["", "[]", "[" * 100_000, '{"format": 1, "rounds": [{"name": "a", "released": true}]}'], ids=len
)
def test_malformed_results_get_one_message(tmp_path, text):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(UserError, match=r"results\.json is not"):
        verify(tmp_path)


def test_our_own_worlds_replay_without_trust_forfeits_and_all(arena):
    navigate = {"env": "orebench/NavigateDense-v0", "options": {"max_episode_steps": 300}}
    competition = arena.competition(navigate, retrain=False, variant=3, obfuscate=True, episodes=3)
    results = arena.run(competition, arena.entry("crashes", "def load(*_): 1 / 0"))
    assert len(set(results["crashes"]["domains"][0]["returns"])) == 3
    report.release(Store(arena.out))
    outcome = verify(arena.out)
    assert outcome.problems == []
    assert "3 episodes (900 steps)" in outcome.confirmed[0]
