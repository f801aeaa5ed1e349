"""Each command, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import platformdirs
import psutil
import pytest

from orebench.referee.competition import Competition

COMMAND = [sys.executable, "-m", "orebench.cli"]
CUP = """
name = "Toy cup"

[[round]]
name = "open"
retrain = false
episodes = 4
budget = { samples = 300, train_time = "10m", eval_time = "5m" }
[[round.domain]]
env = "toy.py:Echo"

[[round]]
name = "final"
episodes = 4
budget = { samples = 300, train_time = "10m", eval_time = "5m" }
[[round.domain]]
env = "toy.py:Echo"
demos = { policy = "toy.py:echo", episodes = 2 }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (Path(__file__).parent.parent / "referee" / "toy.py").copy_into(tmp_path)
    (tmp_path / "cup.toml").write_text(CUP)
    monkeypatch.chdir(tmp_path)


def orebench(*arguments, status=0, typed=None):
    # The demonstrations' cache is the test's own, and the kernels' stays where it is.
    kernels = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("orebench")
    caches = {"XDG_CACHE_HOME": str(Path("cache").absolute()), "NUMBA_CACHE_DIR": kernels}
    done = subprocess.run(
        [*COMMAND, *arguments],
        input=typed,
        capture_output=True,
        text=True,
        env=os.environ | caches,
        start_new_session=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def append(path, code):
    Path(path).write_text(Path(path).read_text() + code)


def public_rounds():
    return json.loads(Path("out/public/results.json").read_text())["rounds"]


def test_help_lists_every_command_and_loads_no_simulator():
    listed = {line.split()[0] for line in orebench("--help").splitlines() if line.startswith("  ")}
    assert listed >= {"demo", "init", "run", "release", "variant", "new", "train", "evaluate"}
    assert listed >= {"check", "rule", "verify"}
    check = (
        "import sys, orebench.cli; print({'numba', 'scipy', 'pydantic', 'av', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


@pytest.mark.parametrize("preset", ["laptop", "classroom", "minerl-2020"])
def test_init_writes_a_valid_competition(preset):
    orebench("init", "new.toml", "--preset", preset)
    assert [round_.retrain for round_ in Competition.read(Path("new.toml")).rounds] == [False, True]


@pytest.mark.smoke
def test_run_then_release():
    orebench("new", "[red]mine")
    Path("secret").write_text("5a" * 32)
    output = orebench("run", "cup.toml", "[red]mine", "builtin:random", "--out", "out", "--secret", "secret")
    # Four evaluations, and three trainings with their time to save: the open round trains only the builtin.
    assert output.startswith("Worst case: 51m 30s ")
    assert "[red]mine" in output.split("final (hidden)")[1]
    for round_ in public_rounds():
        assert {entry["name"]: entry["status"] for entry in round_["entries"]} == {
            "[red]mine": "scored",
            "random": "scored",
        }
    assert 'Did you mean "final"?' in orebench("release", "out", "--round", "finale", status=1)
    orebench("release", "out", "--round", "final")
    assert [("secret" in round_, round_["hidden"]) for round_ in public_rounds()] == [
        (False, False),
        (True, False),
    ]
    assert "Disqualified by a ruling" in orebench("rule", "out", "random", "--disqualify", "Too lucky.")
    assert orebench("verify", "out/public", "--trust", ".").endswith("Verified.\n")


def test_check_lists_findings_and_gives_a_dry_run_with_its_logs():
    orebench("new", "mine")
    append("mine/entry.py", "\nprint('turning the', 'dial')\n")
    line = len(Path("mine/entry.py").read_text().splitlines())
    output = orebench("check", "mine", "cup.toml", "--no-sandbox")
    assert f'entry.py:{line}: names: It names "dial".' in output
    assert "A person must still check" in output
    assert output.count("turning the dial") == 2
    assert output.endswith("would run, flagged for review.\n")
    assert sorted(path.name for path in Path("mine").iterdir()) == ["entry.py", "entry.toml"]
    append("mine/entry.py", "1 / 0")
    assert "ZeroDivisionError" in orebench("check", "mine", "cup.toml", "--no-sandbox", status=1)


def test_train_replaces_the_model_only_on_success_and_evaluate_scores_it():
    orebench("new", "mine")
    assert "296 samples" in orebench("train", "cup.toml", "mine", "--round", "final")
    model = Path("mine/model/final/domain-1/action.pickle")
    saved = model.read_bytes()
    append("mine/entry.py", "\ndef train(task, model_dir):\n    (model_dir / 'half').touch()\n    1 / 0\n")
    assert "    1 / 0" in orebench("train", "cup.toml", "mine", "--round", "final", status=1)
    assert [path.read_bytes() for path in model.parent.iterdir()] == [saved]
    assert 'Score in round "final"' in orebench("evaluate", "cup.toml", "mine", "--round", "final")
    model.write_text("not a pickle")
    assert "UnpicklingError" in orebench("evaluate", "cup.toml", "mine", "--round", "final", status=1)
    assert "no model" in orebench("evaluate", "cup.toml", "mine")


def test_breakpoints_work_with_debug():
    orebench("new", "mine")
    append(
        "mine/entry.py", "\ndef train(task, model_dir):\n    breakpoint()\n    (model_dir / 'done').touch()\n"
    )
    output = orebench("train", "cup.toml", "mine", "--debug", typed="p task.samples_left + 11\ncontinue\n")
    assert "(Pdb) 311" in output
    assert Path("mine/model/open/domain-1/done").exists()


def test_ctrl_c_with_debug_is_the_entrys_to_handle():
    orebench("new", "mine")
    append(
        "mine/entry.py",
        """
import os, signal, time
def train(task, model_dir):
    try:
        os.killpg(0, signal.SIGINT)  # As a terminal does.
        time.sleep(600)
    except KeyboardInterrupt:
        task.make().reset()
        (model_dir / "went-on").touch()
""",
    )
    orebench("train", "cup.toml", "mine", "--debug")
    assert Path("mine/model/open/domain-1/went-on").exists()


def test_train_says_why_nothing_was_saved():
    orebench("new", "mine")
    Path("mine/entry.toml").write_text('name = "mine"\ntrack = "il-only"')
    output = orebench("train", "cup.toml", "mine")
    assert "gets no environments" in output
    assert "saved nothing" in output


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_an_environment_that_fails_in_a_rehearsal_gets_one_message(command):
    orebench("new", "mine")
    Path("cup.toml").write_text(
        CUP.replace('Echo"', 'Echo"\nrepeatable = false\noptions = { breaks_if = "cup.toml" }')
    )
    assert "the simulator fell over" in orebench(command, "cup.toml", "mine", status=1).splitlines()[-1]
    assert "toy.py" in Path(f"mine/.orebench/open/{command}/fault.log").read_text()


def test_new_copies_a_bundled_entry_under_a_new_name():
    orebench("new", "copy", "--from", "random")
    assert 'name = "copy"' in Path("copy/entry.toml").read_text()
    assert "Score in round" in orebench("evaluate", "cup.toml", "copy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("init cup.toml", "already exists"),
        ("init other.toml --preset lapto", 'Did you mean "laptop"?'),
        ("new .", "not an empty folder"),
        ("new x --from radnom", 'Did you mean "random"?'),
        ("run missing.toml builtin:random --out out", "Cannot read missing.toml"),
        ("run cup.toml random --out out", 'Did you mean "builtin:random"?'),
        ("run cup.toml builtin:random --out toy.py", "Not a directory"),
        ("train cup.toml builtin:random", "--from random"),
        ("release out", "holds no results"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message):
    output = orebench(*arguments.split(), status=1)
    assert output.count("Error: ") == 1
    assert message in output.splitlines()[-1]
    assert Path("cup.toml").read_text() == CUP
    assert not Path("out").exists()


def test_a_secret_inside_an_entry_is_refused():
    orebench("new", "mine")
    Path("mine/secret").write_text("5a" * 32)
    output = orebench("run", "cup.toml", "mine", "--out", "out", "--secret", "mine/secret", status=1)
    assert 'is inside the entry "mine"' in output
    assert not Path("out").exists()


def test_the_demo_names_the_extra_that_it_needs():
    without_torch = "import sys; sys.modules['torch'] = None; from orebench.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", without_torch, "demo"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "orebench[agents]" in done.stderr
    assert not Path("demo").exists()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("how", "jobs"), [(signal.SIGINT, "1"), (signal.SIGKILL, "1"), (signal.SIGKILL, "2")]
)
def test_an_interrupted_run_leaves_no_process_and_resumes(how, jobs):
    orebench("new", "mine")
    marker = Path("training").absolute()
    append(
        "mine/entry.py",
        f"""
import subprocess, time
learn = train
def train(task, model_dir):
    if not Path({str(marker)!r}).exists():
        task.make().reset()
        subprocess.Popen(["sleep", "600"], start_new_session=True)
        Path({str(marker)!r}).touch()
        time.sleep(600)
    learn(task, model_dir)
""",
    )
    arguments = ["run", "cup.toml", "mine", "--out", "out", "--no-sandbox"]
    with subprocess.Popen(
        [*COMMAND, *arguments, "--jobs", jobs], stdout=subprocess.PIPE, text=True
    ) as referee:
        wait_for(marker.exists)
        descendants = psutil.Process(referee.pid).children(recursive=True)
        assert "sleep" in [process.name() for process in descendants]
        workspace = Path(descendants[-1].cwd()).parent.parent
        assert (workspace / "briefing.json").exists()
        assert "is using out" in orebench("release", "out", status=1)
        referee.send_signal(how)
        assert ("Repeat the command" in referee.communicate()[0]) == (how == signal.SIGINT)

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_for(lambda: not any(map(alive, descendants)))
    assert not workspace.exists()
    assert "not finished" in orebench("release", "out", status=1)
    assert "already have a verdict" in orebench(*arguments)
    assert [round_["entries"][0]["samples_used"] for round_ in public_rounds()] == [0, 296]
