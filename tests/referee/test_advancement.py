"""The paper's two rounds: a smoke test, a cut in each track, retraining, and rulings."""

import csv
import json

import pytest

from orebench.referee import report
from orebench.referee.categories import categorise
from orebench.referee.competition import Admission, Competition
from orebench.referee.errors import RefereeError, UserError
from orebench.referee.results import Result
from orebench.referee.rulings import record_ruling
from orebench.referee.standings import qualifiers, standings
from orebench.referee.store import Store

SECOND_ROUND = """
[[round]]
name = "second"
admit = { "rl+il" = 1, "il-only" = 1, score_above = 0 }
randomize = false
obfuscate = false
episodes = 6
[[round.domain]]
env = "toy.py:Echo"
"""


def player(right_for):
    """Gives the right key for so many steps of each episode."""
    return f"""
def load(task, model_dir):
    return lambda obs, reward, first: {{"key": (obs["cue"] + (obs["step"][:, 0] >= {right_for})) % 3}}
"""


def two_rounds(arena, domain=None, **first):
    file = arena.competition(domain, name="first", retrain=False, **first).path
    file.write_text(file.read_text() + SECOND_ROUND)
    return Competition.read(file)


def published(arena):
    rounds = json.loads((arena.out / "public/results.json").read_text())["rounds"]
    return [{entry["name"]: entry for entry in round_["entries"]} for round_ in rounds]


def column(entries, key):
    return {name: entry[key] for name, entry in entries.items()}


def test_each_track_has_its_places_and_ties_share_the_last():
    scores = {"a": 9, "b": 5, "c": 5, "d": 4, "x-il": 3, "y-il": 0, "z-il": None}
    results = [
        Result(
            name=name,
            track="il-only" if name.endswith("il") else "rl+il",
            status="failed" if score is None else "scored",
            score=score,
        )
        for name, score in scores.items()
    ]

    def going_on(disqualified=(), **admit):
        return sorted(qualifiers(standings(results, set(disqualified)), Admission.model_validate(admit)))

    assert going_on(**{"rl+il": 2, "il-only": 3}) == ["a", "b", "c", "x-il", "y-il"]
    assert going_on(**{"rl+il": 3, "il-only": 0}) == ["a", "b", "c"]
    assert going_on("b", **{"rl+il": 3, "il-only": 0}) == ["a", "c", "d"]
    assert going_on(score_above=0) == ["a", "b", "c", "d", "x-il"]


def test_the_best_of_each_track_advance_through_a_disqualification_and_a_late_entry(arena):
    competition, store = two_rounds(arena), Store(arena.out)
    entries = [arena.entry("best", player(3)), arena.entry("next", player(2))]
    entries.append(arena.entry("imitator", player(1), track="il-only"))
    arena.run(competition, *entries, round_name="first")
    first, second = published(arena)
    assert (column(first, "rank"), second) == ({"best": 1, "next": 2, "imitator": 3}, {})
    assert column(first, "track_rank") == {"best": 1, "next": 2, "imitator": 1}
    with pytest.raises(UserError, match="has not been played"):
        report.release(store, "second")

    # Round 2 takes new code.
    entries[2] = arena.entry("imitator", player(2), track="il-only")
    arena.run(competition, *entries, round_name="second")
    first, second = published(arena)
    assert column(first, "advanced") == {"best": True, "next": False, "imitator": True}
    assert column(second, "score") == {"best": 3, "imitator": 2}

    record_ruling(store, "best", "disqualified", "=<b>Scripted</b>")
    arena.run(competition, *entries, round_name="second")
    first, second = published(arena)
    assert column(first, "rank") == {"next": 1, "imitator": 2, "best": None}
    assert column(second, "track_rank") == {"imitator": 1, "next": 1, "best": None}
    assert "=&lt;b&gt;Scripted" in (arena.out / "public/index.html").read_text()
    with (arena.out / "public/results.csv").open(encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[-1]
    assert (row["rank"], row["review"], row["ruling"]) == ("", "disqualified", "'=<b>Scripted</b>")

    # A late entry takes no place from one that has played.
    arena.run(competition, arena.entry("late", player(3)))
    record_ruling(store, "best", "allowed", "On appeal.", "second")
    first, second = published(arena)
    assert column(second, "rank") == {"best": 1, "late": 1, "imitator": 3, "next": 3}
    assert first["best"]["rank"] is None
    assert [ruling["decision"] for ruling in second["best"]["rulings"]] == ["disqualified", "allowed"]


def test_nobody_loses_a_place_to_a_fault_of_ours(arena):
    broken = arena.root / "broken"
    competition = two_rounds(arena, {"options": {"breaks_if": str(broken)}})
    entries = [arena.entry("worse", player(1)), arena.entry("better", player(2))]

    def sabotage(update):
        if update.activity.startswith("first: better"):
            broken.touch()

    with pytest.raises(RefereeError, match='"better" has no verdict'):
        arena.run(competition, *entries, watcher=sabotage)
    assert list(map(list, published(arena))) == [["worse"], []]
    broken.unlink()
    arena.run(competition, *entries)
    assert list(map(list, published(arena))) == [["better", "worse"], ["better"]]


def test_a_smoke_test_runs_the_training_code_and_the_submitted_model_is_scored(arena):
    domain = {"demos": {"policy": "toy.py:echo", "episodes": 2}}
    competition = arena.competition(domain, retrain=False, smoke_test="1s", budget={"save_time": "100ms"})
    patient = """
    def train(task, model_dir):
        note(demos=len(task.demos), found=os.listdir(model_dir))
        task.make().reset()
        (model_dir / "smoke").touch()
        try:
            time.sleep(60)
        finally:
            time.sleep(60)

    def load(task, model_dir):
        note(model=os.listdir(model_dir))
        return echo
    """
    entries = [arena.entry("patient", patient), arena.entry("broken", "def train(*_): 1 / 0")]
    (model := entries[0].folder / "model/final/domain-1").mkdir(parents=True)
    (model / "submitted").touch()
    results = arena.run(competition, *entries)
    assert arena.notes("patient") == [{"demos": 2, "found": []}, {"model": ["submitted"]}]
    assert (results["patient"]["status"], results["patient"]["samples_used"]) == ("scored", 0)
    assert results["broken"]["reason"] == "The smoke test of its training failed. It crashed."


def test_a_flag_lets_an_entry_run_and_a_hidden_round_publishes_none_of_its_words(arena):
    competition, store = arena.competition(require_license=True), Store(arena.out)
    flagged = arena.entry("flagged")
    (flagged.folder / "LICENSE").write_text("MIT")
    (flagged.folder / "MARKER.pt").write_text("weights")
    entries = [flagged, arena.entry("unlicensed"), arena.entry("malformed", track="MARKER")]
    results = arena.run(competition, *entries)
    assert column(results, "status") == {
        "flagged": "scored",
        "malformed": "rejected",
        "unlicensed": "rejected",
    }
    assert "requires a licence" in results["unlicensed"]["reason"]
    assert results["flagged"]["findings"][0]["file"] == "MARKER.pt"
    assert not [file for file in (arena.out / "public").iterdir() if b"MARKER" in file.read_bytes()]
    (public,) = published(arena)
    assert (public["flagged"]["review"], public["malformed"]["category"]) == ("flagged", "rejected")

    with pytest.raises(UserError, match='Did you mean "flagged"'):
        record_ruling(store, "flaged", "allowed", "A test file.")
    for name in ("flagged", "flagged", "unlicensed"):
        record_ruling(store, name, "allowed", "A test file.")
    (entries[1].folder / "LICENSE").write_text("MIT")
    (entries[1].folder / "new.pt").write_text("added after the ruling")
    results = arena.run(competition, *entries)
    assert (results["flagged"]["review"], len(results["flagged"]["rulings"])) == ("allowed", 1)
    assert (results["unlicensed"]["status"], results["unlicensed"]["review"]) == ("scored", "flagged")


@pytest.mark.parametrize(
    ("reason", "category"),
    [
        ("Training failed. It crashed.", "crash"),
        ("Training failed. It was still training 30s after its train_time of 4d.", "time"),
        ("Every episode was forfeited. Its policy took longer than the step_timeout of 30s.", "time"),
        ("On MARKER: Training failed. It went over the memory limit of 1GiB.", "memory"),
        ("Training failed. Its model is over the model_size limit of 1GiB.", "model"),
        ("Training failed. MARKER", "other"),
    ],
)
def test_a_category_of_error_repeats_nothing_of_the_reason(reason, category):
    found, told = categorise(Result(name="e", track="rl+il", status="failed", reason=reason))
    assert found == category
    assert not {"MARKER", "30s", "1GiB"} & set(told.replace(".", " ").replace(":", " ").split())


def test_an_entry_that_is_owed_a_verdict_holds_up_the_cut_until_it_is_disqualified(arena):
    competition, store, said = two_rounds(arena), Store(arena.out), []

    def interrupt(update):
        if update.activity.startswith("first: early"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.run(competition, arena.entry("early"), arena.entry("owed"), watcher=interrupt)
    arena.run(competition, arena.entry("early"), say=said.append)
    assert any('"owed" is owed a verdict' in line for line in said)
    assert list(map(list, published(arena))) == [["early"], []]
    with pytest.raises(UserError, match='"owed" has no verdict'):
        report.release(store)
    record_ruling(store, "owed", "disqualified", "Withdrawn.")
    arena.run(competition, arena.entry("early"))
    assert [round_["released"] for round_ in report.release(store)["rounds"]] == [True, True]


def test_a_place_is_kept_only_on_the_track_that_won_it(arena):
    competition = two_rounds(arena)
    arena.run(competition, arena.entry("e", track="il-only"), round_name="first")
    for track, status in ("rl+il", "rejected"), ("il-only", "scored"):
        arena.run(competition, arena.entry("e", track=track), round_name="second")
        assert published(arena)[1]["e"]["status"] == status


def test_a_later_rounds_missing_dataset_is_named(arena):
    file = two_rounds(arena).path
    file.write_text(file.read_text() + 'demos = { path = "absent" }')
    with pytest.raises(UserError, match=r'round "second".*absent'):
        arena.run(Competition.read(file), arena.entry("e"), round_name="first")
