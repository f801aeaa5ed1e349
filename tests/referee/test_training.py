"""How training can end, and what is left running afterwards."""

import json

import psutil
import pytest

from orebench.referee.entry import find_entry
from orebench.referee.errors import RefereeError

CHECKS_THE_MODEL = """
def load(task, model_dir):
    note(model=sorted(path.name for path in model_dir.iterdir()))
    return echo
"""


@pytest.mark.parametrize(
    ("body", "budget", "reason", "detail"),
    [
        ("raise KeyError('lost')", {}, "crashed", "KeyError: 'lost'"),
        ("os._exit(0)", {}, "crashed", "status 0"),
        ("import ctypes; ctypes.string_at(0)", {}, "crashed", "SIGSEGV"),
        ("e = task.make(); e.reset(); e.step({'dial': [np.nan, 0]})", {}, "cannot be played", "NaN"),
        ("e = task.make(); e.reset(); e.step({'kye': 1})", {}, "cannot be played", "Did you mean 'key'"),
        (
            "import signal; signal.signal(signal.SIGALRM, signal.SIG_IGN); time.sleep(600)",
            {"train_time": "0.3s", "save_time": "0.3s"},
            "still training",
            "",
        ),
        (
            "hoard = np.ones(400 * 2**20, np.uint8); time.sleep(600)",
            {"memory": "300MiB"},
            "memory limit",
            "used",
        ),
        ("Path('big').write_bytes(bytes(2**21)); time.sleep(600)", {"disk": "1MiB"}, "disk limit", "used"),
        (
            "(model_dir / 'big').write_bytes(bytes(2000))",
            {"model_size": "1kB"},
            "model_size limit",
            "2kB",
        ),
        ("pass", {"disk": "100B"}, "files are over the disk limit", ""),
        ("(model_dir / 'link').symlink_to(__file__)", {}, "link", "'link'"),
    ],
)
def test_a_failed_training_has_a_reason(arena, body, budget, reason, detail):
    entry = arena.entry("bad", f"def train(task, model_dir):\n    {body}")
    result = arena.run(arena.competition(budget=budget), entry)["bad"]
    assert (result["status"], result["score"], result["rank"]) == ("failed", None, None)
    assert reason in result["reason"]
    assert detail in result["detail"]


@pytest.mark.smoke
def test_others_are_scored_beside_entries_that_fail_or_are_rejected(arena):
    crashes = arena.entry("crashes", "import no_such_module")
    malformed = arena.entry("malformed", track="supervised")
    results = arena.run(arena.competition(), crashes, malformed, arena.entry("good"))
    assert {name: result["status"] for name, result in results.items()} == {
        "good": "scored",
        "crashes": "failed",
        "malformed": "rejected",
    }
    assert "track" in results["malformed"]["reason"]
    log = arena.out / "private" / results["crashes"]["domains"][0]["files"]["train_log"]
    assert "ModuleNotFoundError" in log.read_text()


def test_malformed_entries_in_folders_of_one_name_do_not_stop_the_rest(arena):
    for team in "ab":
        (arena.root / team / "work").mkdir(parents=True)
    entries = [find_entry(str(arena.root / team / "work")) for team in "ab"]
    results = arena.run(arena.competition(), *entries, arena.entry("work"))
    assert {name: result["status"] for name, result in results.items()} == {
        "work": "scored",
        "a/work": "rejected",
        "b/work": "rejected",
    }


def test_a_temporary_folder_too_deep_for_a_socket_is_named(arena, monkeypatch):
    (deep := arena.root / ("x" * 100)).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(deep))
    with pytest.raises(RefereeError, match="shorter TMPDIR"):
        arena.run(arena.competition(), arena.entry("e"))


def test_the_time_limit_raises_in_the_main_thread_but_lets_a_save_finish(arena):
    code = CHECKS_THE_MODEL + (
        "def train(task, model_dir):\n"
        "    with kit.saving(model_dir / 'weights') as draft:\n"
        "        time.sleep(task.seconds_left + 0.2)\n"
        "        draft.write_text('saved')\n"
        "    time.sleep(600)\n"
    )
    result = arena.run(arena.competition(budget={"train_time": "1s"}), arena.entry("slow", code))["slow"]
    assert result["status"] == "scored"
    assert arena.notes("slow") == [{"model": ["weights"]}]


def test_the_time_to_save_buys_no_samples(arena):
    code = """
    def train(task, model_dir):
        env = task.make()
        try:
            time.sleep(600)
        except kit.BudgetExhausted:
            note(left=task.seconds_left)
        while True:
            env.reset()
            time.sleep(0.05)
    """
    result = arena.run(arena.competition(budget={"train_time": "1s"}), arena.entry("late", code))["late"]
    assert result["status"] == "scored"
    assert arena.notes("late") == [{"left": 0}]


def test_no_descendant_outlives_its_phase(arena):
    code = """
    def leave_a_daemon():
        reader, writer = os.pipe()
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                note(pid=os.getpid())
                os.write(writer, b"!")
                time.sleep(600)
            os._exit(0)
        os.read(reader, 1)

    def train(task, model_dir):
        leave_a_daemon()

    def load(task, model_dir):
        leave_a_daemon()
        return echo
    """
    assert arena.run(arena.competition(), arena.entry("parent", code))["parent"]["status"] == "scored"
    assert [psutil.pid_exists(note["pid"]) for note in arena.notes("parent")] == [False, False]


def test_logs_keep_their_end_and_metrics_their_samples(arena):
    code = """
    def train(task, model_dir):
        task.make_vec(2).reset()
        task.report(loss=np.float32(0.5), broken=float("nan"))
        print("x" * 6_000_000)
        print("the last word")
    """
    files = arena.run(arena.competition(), arena.entry("chatty", code))["chatty"]["domains"][0]["files"]
    log = (arena.out / "private" / files["train_log"]).read_text()
    assert len(log) < 5_000_000
    assert "bytes left out" in log
    assert log.endswith("the last word\n")
    line = json.loads((arena.out / "private" / files["metrics"]).read_text())
    assert (line["samples"], line["metrics"]) == (2, {"loss": 0.5, "broken": None})


def test_an_entry_is_kept_on_its_cores(arena):
    code = """
    def train(task, model_dir):
        note(cores=task.cores, allowed=len(os.sched_getaffinity(0)), memory=task.memory, device=task.device)
        os.sched_setaffinity(0, range(os.cpu_count()))
        while len(os.sched_getaffinity(0)) > 1:
            time.sleep(0.05)
        note(back=True)
    """
    arena.run(
        arena.competition(budget={"cores": 1, "memory": "1GiB", "train_time": "30s"}),
        arena.entry("wide", code),
    )
    assert arena.notes("wide") == [
        {"cores": 1, "allowed": 1, "memory": 2**30, "device": "cpu"},
        {"back": True},
    ]


@pytest.mark.parametrize(
    ("code", "detail"),
    [("del load", "no function load"), ("def load(model_dir): pass", "load in entry.py must take")],
)
def test_an_entry_that_could_not_be_loaded_is_not_trained(arena, code, detail):
    entry = arena.entry("bad", f"def train(task, model_dir): task.make().reset()\n{code}")
    result = arena.run(arena.competition(), entry)["bad"]
    assert (result["status"], result["samples_used"]) == ("failed", 0)
    assert detail in result["detail"]


def test_a_pause_for_learning_is_no_timeout_and_ends_no_episode(arena):
    code = """
    def train(task, model_dir):
        env = task.make()
        env.reset()
        time.sleep(1.5)
        obs, _, terminated, truncated, _ = env.step({"key": 0})
        note(step=obs["step"], ended=bool(terminated or truncated))
    """
    arena.run(arena.competition(budget={"step_timeout": "500ms"}), arena.entry("thinker", code))
    assert arena.notes("thinker") == [{"step": [1], "ended": False}]


def test_an_interrupted_training_is_labelled_and_costs_no_samples(arena):
    competition = arena.competition(budget={"samples": 5})
    entry = arena.entry("e", "def train(task, model_dir): task.make_vec(5).reset()")

    def pull_the_plug(update):
        if update.activity.endswith("training") and update.finished:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.run(competition, entry, watcher=pull_the_plug)
    (domain,) = arena.run(competition, entry)["e"]["domains"]
    assert (domain["interruptions"], domain["samples_used"]) == (1, 5)
