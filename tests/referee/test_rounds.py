"""Open and hidden rounds, the disguise, demonstrations, resuming, and what stays secret."""

import csv
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import orebench
from orebench import demos
from orebench.referee import report
from orebench.referee.competition import Competition
from orebench.referee.entry import find_entry
from orebench.referee.environments import load_callable
from orebench.referee.errors import RefereeError, UserError
from orebench.referee.progress import ignore
from orebench.referee.rehearsal import rehearse_training
from orebench.referee.secret import Secret
from orebench.referee.stage import set_stage
from orebench.referee.store import Store

DISGUISED = {"randomize": True, "obfuscate": True}
DEMOS = {"demos": {"policy": "toy.py:echo", "episodes": 6}}
LEARNER = """
def train(task, model_dir):
    envs = task.make_vec(16)
    envs.action_space.seed(task.seed)
    obs, seen, paid = envs.reset()[0], [], []
    for _ in range(40):
        actions = envs.action_space.sample()
        before, (obs, rewards, *_) = obs, envs.step(actions)
        seen += list(before["vector"][rewards > 0])
        paid += list(actions["vector"][rewards > 0])
    np.savez(model_dir / "memory.npz", seen=seen, paid=paid)

def load(task, model_dir):
    memory = dict(np.load(model_dir / "memory.npz"))
    def policy(obs, reward, first):
        return {"vector": memory["paid"][np.square(obs["vector"][:, None] - memory["seen"]).sum(2).argmin(1)]}
    return policy
"""


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def world_of(arena, competition, master=None):
    return (
        set_stage(competition, competition.rounds[0], master or arena.secret, arena.root).domains[0].worlds[0]
    )


@pytest.mark.smoke
def test_learning_survives_the_disguise_and_repeats_under_one_secret(arena):
    competition, entry = arena.competition(episodes=20, **DISGUISED), arena.entry("learner", LEARNER)
    first, again, other = (
        arena.run(competition, entry, out=arena.root / name, secret=secret)["learner"]["domains"][0]
        for name, secret in [("a", arena.secret), ("b", arena.secret), ("c", Secret(b"x" * 32))]
    )
    assert sum(first["returns"]) > 0.9 * sum(first["lengths"])
    assert first["returns"] == again["returns"] != other["returns"]


def test_a_script_of_plain_actions_collapses_under_a_variant(arena):
    assert arena.run(arena.competition(randomize=True), arena.entry("script"))["script"]["score"] == 0


def test_an_open_round_plays_the_submitted_model_under_the_public_key(arena):
    competition = arena.competition(retrain=False, **DISGUISED)
    code = """
    def train(task, model_dir):
        note(trained=True)

    def load(task, model_dir):
        note(model=[path.name for path in model_dir.iterdir()])
        return lambda obs, reward, first: {"vector": np.tile(np.load(model_dir / "key.npy"), (len(first), 1))}
    """
    submitted, empty = arena.entry("submitted", code), arena.entry("empty", code)
    model = submitted.folder / "model" / "final" / "domain-1"
    model.mkdir(parents=True)
    env = orebench.obfuscate(load_callable("toy.py:Echo", arena.root)(), orebench.PUBLIC_KEY)
    np.save(model / "key.npy", env.encode_action({"key": 2})["vector"])
    results = arena.run(competition, submitted, empty)
    assert arena.notes("submitted") == [{"model": ["key.npy"]}]
    assert (arena.notes("empty")[0], results["empty"]["status"]) == ({"model": []}, "failed")
    with np.load(arena.out / "private/rounds/final/entries/submitted/domain-1/actions.npz") as actions:
        assert set(actions["episode-0"]["key"]) == {2}
    assert (arena.out / "public" / arena.public()["entries"][0]["domains"][0]["files"]["video"]).exists()
    assert "secret" not in arena.public()


def test_nothing_secret_reaches_an_entry_or_the_public(arena, monkeypatch):
    monkeypatch.setenv("ORGANISERS_TOKEN", "MARKER-IN-THE-ENVIRONMENT")
    ledger = arena.root / "ledger"
    competition = arena.competition({"secret": True, "options": {"ledger": str(ledger)}} | DEMOS, **DISGUISED)
    code = """
    import importlib.util, pickle, subprocess

    def train(task, model_dir):
        envs = task.make_vec(2, "SameStep")
        infos = [envs.reset()[1]] + [envs.step(envs.action_space.sample())[4] for _ in range(8)]
        tree = os.walk("../..", followlinks=True)
        files = [Path(folder, name) for folder, _, names in tree for name in names]
        seen = b"".join(file.read_bytes() for file in files if file.is_file() and "lib" not in file.parts)
        note(
            seen=repr((seen, pickle.dumps(task), infos, dict(os.environ), sys.argv)),
            info=sorted({key for info in infos for key in info}),
            parts=[name for name in PARTS if importlib.util.find_spec("orebench." + name)],
            child=subprocess.run([sys.executable, "-c", "import orebench.referee"]).returncode,
            own=sorted(os.listdir(sys.path[0])),
        )
        Path("scribble").touch()
        task.report(MARKER_METRIC=1)
        raise RuntimeError("MARKER-" + "IN-A-CRASH")

    PARTS = ["kit", "agents", "demos", "worlds", "disguise", "referee", "cli", "kernels"]
    """
    spy = arena.entry("spy", code)
    (spy.folder / "model" / "final").mkdir(parents=True)
    before = contents(spy.folder)
    arena.run(competition, spy, arena.entry("learner", LEARNER))
    (note,), world = arena.notes("spy"), world_of(arena, competition)
    assert note["parts"] == ["kit", "agents", "demos"]
    assert note["child"] != 0
    assert note["info"] == ["_final_info", "_final_obs", "final_info", "final_obs"]
    assert set(note["own"]) - {"__pycache__"} == {"entry.py", "entry.toml"}
    assert contents(spy.folder) == before

    master, round_secret = arena.secret.value.hex(), arena.secret.for_round("final").value.hex()
    seeds = {line[6:] for line in ledger.read_text().splitlines() if line[6:].isdigit()}
    secrets = [
        master,
        round_secret,
        str(world.obfuscation.key),
        str(world.variant),
        *seeds,
        "toy.py",
        "NOT-FOR-ENTRIES",
    ]
    assert not [secret for secret in [*secrets, "MARKER-IN-THE-ENVIRONMENT"] if secret in note["seen"]]
    public = contents(arena.out / "public")
    assert sorted(map(str, public)) == ["index.html", "results.csv", "results.json"]
    assert not [secret for secret in [*secrets, "MARKER", "three"] if secret in repr(public)]
    assert [(entry["status"], entry.get("reason")) for entry in arena.public()["entries"]] == [
        ("scored", None),
        ("failed", "Training failed. It crashed."),
    ]

    report.release(Store(arena.out))
    released = repr(contents(arena.out / "public"))
    assert [text in released for text in (round_secret, "MARKER-IN-A-CRASH", "toy.py", "video.webm")] == [
        True
    ] * 4
    assert master not in released
    with pytest.raises(UserError, match="is released"):
        arena.run(competition, arena.entry("latecomer"))


def recorded(arena, competition, name, master=None):
    stage = set_stage(competition, competition.rounds[0], master or arena.secret, arena.root / name)
    stage.record_demonstrations(lambda update: None)
    return demos.open(stage.domains[0].demos[0])


def test_demonstrations_are_in_the_rounds_variant_and_key_and_follow_from_the_secret(arena):
    competition = arena.competition(DEMOS, **DISGUISED)
    dataset, codec = recorded(arena, competition, "a"), world_of(arena, competition).traits.codec
    assert (len(dataset), dataset.source) == (6, "agent")
    for episode in dataset:
        observed = codec.decode_observation(
            episode.observations | {"pov": np.asarray(episode.observations["pov"])}
        )
        assert observed["step"].ravel().tolist() == list(range(len(episode) + 1))
        assert (codec.decode_action(episode.actions)["key"] == observed["cue"][:-1]).all()
        assert episode.terminated
        assert not episode.rewards.any()  # Echoing the cue pays only in the unchanged world.
    assert contents(recorded(arena, competition, "b").path) == contents(dataset.path)
    assert contents(recorded(arena, competition, "c", Secret(b"x" * 32)).path) != contents(dataset.path)


def test_an_open_rounds_demonstrations_are_the_same_for_everyone(arena):
    competition = arena.competition(DEMOS, retrain=False)
    assert contents(recorded(arena, competition, "a").path) == contents(
        recorded(arena, competition, "b", Secret(b"x" * 32)).path
    )


def test_a_count_of_frames_is_met_with_whole_episodes(arena):
    domain = {"options": {"max_episode_steps": 6}, "demos": {"policy": "toy.py:echo", "frames": 500}}
    dataset = recorded(arena, arena.competition(domain), "a")
    assert 500 <= dataset.steps < 550
    assert all(episode.terminated or len(episode) == 6 for episode in dataset)


POLICIES = """
import itertools
calls = itertools.count()

def counting(obs, reward, first):
    return {"key": [next(calls) % 2 == 0] * len(first), "dial": [[5, -5]] * len(first)}

def tiring(obs, reward, first):
    return {"key": [0 // (next(calls) < 2)] * len(first)}
"""


def test_a_policy_starts_afresh_for_each_recording_and_is_cast_and_clipped(arena):
    (arena.root / "policies.py").write_text(POLICIES)
    competition = arena.competition({"demos": {"policy": "policies.py:counting", "episodes": 1}})
    for name in "abc":
        load_callable("policies.py:counting", arena.root)(None, None, [])
        (episode,) = recorded(arena, competition, name)
        assert episode.actions["key"][:3].tolist() == [1, 0, 1]
        assert (episode.actions["dial"] == [1, -1]).all()


def test_a_later_rounds_demonstrations_fail_before_any_training(arena):
    (arena.root / "policies.py").write_text(POLICIES)
    file = arena.competition({"demos": {"policy": "policies.py:tiring"}}).path
    first = '[[round]]\nname = "first"\n[[round.domain]]\nenv = "toy.py:Echo"\n'
    file.write_text(file.read_text().replace("[[round]]", first + "[[round]]"))
    with pytest.raises(UserError, match=r'round "final".* ZeroDivisionError: .* \(policies.py, line 9\)'):
        arena.run(Competition.read(file), arena.entry("e"))
    assert not list(arena.out.rglob("training.json"))


def test_two_rehearsals_can_ask_for_the_same_demonstrations_at_once(arena):
    competition = arena.competition({"demos": {"policy": "toy.py:echo", "episodes": 100}})
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: len(recorded(arena, competition, "cache")), range(2))) == [100, 100]


def write_dataset(arena, env_name="toy.py:Echo", keys=(2, 0, 1), **metadata):
    env = load_callable("toy.py:Echo", arena.root)()
    spaces = env.observation_space, env.action_space
    with demos.Writer(
        arena.root / "given", *spaces, env=env_name, source="imported", metadata=metadata
    ) as writer:
        episode = writer.episode(5, env.reset(seed=1)[0], metadata={"seed": 1})
        for key in keys:
            action = {"key": key, "dial": np.zeros(2, np.float32)}
            observation, reward, *_ = env.step(action)
            episode.add(action, reward, observation)
        episode.finish(terminated=False)


def test_a_plain_dataset_is_encoded_and_stripped_of_its_seeds(arena):
    write_dataset(arena)
    competition = arena.competition({"demos": {"path": "given"}}, obfuscate=True)
    dataset = recorded(arena, competition, "a")
    (episode,) = dataset
    assert world_of(arena, competition).traits.codec.decode_action(episode.actions)["key"].tolist() == [
        2,
        0,
        1,
    ]
    assert (episode.metadata, dataset.source) == ({}, "imported")


@pytest.mark.parametrize(
    ("dataset", "settings", "cause"),
    [
        ({}, {"randomize": True}, "another variant"),
        ({"variant": 3}, {"retrain": False, "variant": 4}, "another variant"),
        ({"key": 7}, {"obfuscate": True}, "another key"),
        ({"env_name": "Other-v0"}, {}, "Other-v0"),
    ],
)
def test_a_dataset_that_does_not_match_is_refused(arena, dataset, settings, cause):
    write_dataset(arena, **dataset)
    with pytest.raises(UserError, match=cause):
        arena.run(arena.competition({"demos": {"path": "given"}}, **settings), arena.entry("e"))
    assert not arena.out.exists()


def test_a_changed_dataset_is_not_taken_for_the_old_one(arena, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: arena.root / "cache")
    competition = arena.competition({"demos": {"path": "given"}})
    entry = arena.entry("e", "def train(task, model_dir): note(keys=task.demos[0].actions['key'])")
    write_dataset(arena)
    arena.run(competition, arena.entry("other"))
    rehearse_training(competition, competition.rounds[0], entry, ignore, sandbox="none")
    shutil.rmtree(arena.root / "given")
    write_dataset(arena, keys=(1, 1, 1))
    rehearse_training(competition, competition.rounds[0], entry, ignore, sandbox="none")
    assert arena.notes("e") == [{"keys": [2, 0, 1]}, {"keys": [1, 1, 1]}]
    with pytest.raises(UserError, match="changed or removed"):
        arena.run(competition, entry)


def test_any_gymnasium_id_can_be_a_domain(arena):
    competition = arena.competition({"env": "gymnasium.envs:CartPole-v1"}, episodes=3)
    code = "def load(*_): return lambda obs, reward, first: obs[:, 2] + obs[:, 3] > 0"
    (domain,) = arena.run(competition, arena.entry("balance", code))["balance"]["domains"]
    assert domain["milestones"] == []
    assert 100 < min(domain["returns"]) <= gymnasium.spec("CartPole-v1").max_episode_steps


def test_run_resumes_and_never_overwrites(arena):
    code = "def train(task, model_dir): note(trained=True)"
    competition, first = arena.competition(), arena.entry("first", code)
    arena.run(competition, first, arena.entry("mended", track="none", folder="typo"))
    kept = contents(arena.out / "private/rounds/final/entries/first")
    results = arena.run(competition, first, arena.entry("mended", folder="typo"), secret=None)
    assert {name: result["rank"] for name, result in results.items()} == {"first": 1, "mended": 1}

    for attempt, cause in [
        (lambda: arena.run(competition, first, secret=Secret(b"x" * 32)), "another secret"),
        (lambda: arena.run(arena.competition(episodes=7), first), "changed or removed"),
        (lambda: arena.run(arena.competition(name="renamed"), first), "changed or removed"),
        (lambda: arena.run(competition, arena.entry("first", code + " # edited")), '"first" has changed'),
        (lambda: arena.run(competition, first, arena.entry("first", folder="twin")), "Two entries"),
        (lambda: arena.run(competition, first, out=first.folder / "out"), "inside the entry"),
    ]:
        with pytest.raises(UserError, match=cause):
            attempt()
    with (arena.root / "toy.py").open("a") as file:
        file.write("# edited\n")
    with pytest.raises(UserError, match="changed or removed"):
        arena.run(competition, arena.entry("first", code))
    assert contents(arena.out / "private/rounds/final/entries/first") == kept
    assert len(arena.notes("first")) == 1


@pytest.mark.parametrize(
    ("retrain", "file"), [(True, "settings.txt"), (False, "model/final/domain-1/weights")]
)
def test_an_entry_that_changes_during_the_run_is_not_judged_until_it_is_put_back(arena, retrain, file):
    competition = arena.competition(retrain=retrain)
    entry = arena.entry("e", "def load(task, model_dir): note(model=os.listdir(model_dir)); return echo")
    added = entry.folder / file
    added.parent.mkdir(parents=True, exist_ok=True)

    def meddle(update):
        if update.activity.startswith("final: first"):
            added.touch()

    with pytest.raises(RefereeError, match="changed or moved during the run"):
        arena.run(competition, arena.entry("first"), entry, watcher=meddle)
    added.unlink()
    assert arena.run(competition, entry)["e"]["status"] == "scored"
    assert arena.notes("e") == [{"model": []}]
    assert not list(arena.out.rglob("fault.log"))


def test_jobs_give_the_results_of_one_at_a_time(arena):
    competition = arena.competition(budget={"cores": 1}, **DISGUISED)
    entries = [arena.entry("a", LEARNER), arena.entry("b", "raise SystemExit"), find_entry("builtin:random")]
    serial, parallel = (
        arena.run(competition, *entries, out=arena.root / str(jobs), jobs=jobs) for jobs in (1, 2)
    )
    for name in ("a", "b", "random"):
        assert parallel[name]["domains"][0]["returns"] == serial[name]["domains"][0]["returns"]
    assert [result["status"] for result in parallel.values()] == ["scored", "scored", "failed"]


def test_names_stay_text_in_pages_spreadsheets_and_paths(arena):
    name = '=HYPERLINK("../<script>é")'
    arena.run(arena.competition(retrain=False), arena.entry(name, folder="odd"))
    page = (arena.out / "public/index.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;é" in page
    assert "://" not in page
    with (arena.out / "public/results.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    (entry,) = json.loads((arena.out / "public/results.json").read_text())["rounds"][0]["entries"]
    assert (row["name"], entry["name"]) == (f"'{name}", name)
    assert [float(row[column]) for column in ("score", "low", "high")] == [entry["score"], *entry["interval"]]
    assert float(row["reached one"]) == 1
    (folder,) = (arena.out / "public/rounds/final/entries").iterdir()
    assert folder.name.startswith("hyperlink-script.")
