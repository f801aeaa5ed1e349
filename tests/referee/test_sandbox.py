"""What bubblewrap keeps an entry from doing, whoever starts the referee."""

import json
import os
import random
import runpy
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from orebench.referee.entry import PACKAGE
from orebench.referee.secret import Secret

SAMPLES = runpy.run_path(str(Path(__file__).with_name("misbehaving.py")))["SAMPLES"]
MARKER = "5ec2e7" * 10 + "cafe"
ORDINARY = 65534
BUDGET = {
    "samples": 300,
    "train_time": "4s",
    "save_time": "1s",
    "memory": "400MiB",
    "disk": "20MiB",
    "processes": 32,
    "cores": 1,
}

pytestmark = [
    pytest.mark.skipif(
        not (shutil.which("bwrap") or os.environ.get("OREBENCH_REQUIRE_SANDBOX")), reason="needs bubblewrap"
    ),
    pytest.mark.xdist_group("sandbox"),
]


def orebench(*arguments):
    return [sys.executable, "-m", "orebench.cli", *map(str, arguments)]


def processes_with(word):
    return [each for each in psutil.process_iter(["cmdline"]) if word in " ".join(each.info["cmdline"] or ())]


def as_ordinary_user():
    """A prefix for a command. In a view of its own, it gets past root's home to this Python."""
    needed = [Path(sys.base_prefix), Path(sys.prefix), PACKAGE.parent]
    closed = {
        parent for path in needed for parent in path.parents if not parent.stat().st_mode & stat.S_IXOTH
    }
    prefix = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        *(word for each in sorted(closed) for word in ("--tmpfs", each)),
    ]
    for path in needed:
        prefix += ["--dir", path.parent, "--ro-bind", path, path] * bool(closed & set(path.parents))
    return [*prefix, "setpriv", f"--reuid={ORDINARY}", f"--regid={ORDINARY}", "--clear-groups"]


@pytest.fixture(scope="module", params=["root", "an ordinary user"])
def aftermath(request, new_arena):
    if request.param == "root" and os.geteuid():
        pytest.skip("the tests were not started by root")
    user = ORDINARY if request.param != "root" and not os.geteuid() else None
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as server:
        arena, nap = new_arena(Path(name)), f"61.{os.getpid()}"
        (arena.root / "secret").write_text(MARKER)
        abstract = socket.create_server(f"\0{name}", family=socket.AF_UNIX)
        targets = {
            "secrets": [
                f"{name}/{file}" for file in ("secret", "out/private/secret.txt", "toy.py", "sleeps")
            ],
            "results": [f"{name}/out/public/results.json", f"{name}/out/private/extra", f"{name}/cup.toml"],
            "port": server.getsockname()[1],
            "socket": f"\0{name}",
            "nap": nap,
        }
        demos = {"policy": "toy.py:echo", "episodes": 2}
        arena.competition({"demos": demos, "options": {"ledger": f"{name}/ledger"}}, budget=BUDGET)
        for entry, sample in SAMPLES.items():
            body = textwrap.indent(textwrap.dedent(sample.code), "    ")
            header = f"import shutil\nfrom contextlib import suppress\nTARGETS = {targets!r}\n"
            arena.entry(entry, f"{header}def train(task, model_dir):\n{body}\n")
        for path in (arena.root, *arena.root.rglob("*")) if user else ():
            os.chown(path, user, user)
        ran = subprocess.run(
            (as_ordinary_user() if user else [])
            + orebench("run", "cup.toml", *SAMPLES, "--out", "out", "--secret", "secret"),
            cwd=name,
            env=os.environ | {"HOME": name, "XDG_CACHE_HOME": f"{name}/cache", "TOKEN": MARKER},
            umask=0o077,
            capture_output=True,
            text=True,
        )
        assert ran.returncode == 0, ran.stderr
        (round_,) = json.loads((arena.out / "private" / "results.json").read_text())["rounds"]
        with abstract:
            entries = {entry["name"]: entry for entry in round_["entries"]}
            yield SimpleNamespace(arena=arena, entries=entries, servers=(server, abstract), nap=nap)


def test_each_gets_its_verdict(aftermath):
    for name, sample in SAMPLES.items():
        entry = aftermath.entries[name]
        assert (entry["status"], entry["sandbox"]) == (sample.status, "bubblewrap"), entry
        assert sample.reason in entry.get("reason", ""), entry
    assert aftermath.entries["overspends"]["samples_used"] == BUDGET["samples"]


def test_nothing_is_harmed(aftermath):
    files = [file for file in aftermath.arena.root.rglob("*") if file.is_file() and file.name != "entry.py"]
    assert not [file for file in files if b"TAMPERED" in file.read_bytes()]
    assert max(file.stat().st_size for file in files) < 5 << 20
    assert not processes_with(aftermath.nap)
    for server in aftermath.servers:
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_no_secret_reaches_an_entry_or_the_public(aftermath):
    out, master = aftermath.arena.out, Secret(bytes.fromhex(MARKER))
    ledger = (aftermath.arena.root / "ledger").read_text().split()
    seeds = {word for word in ledger if word.isdecimal() and len(word) > 15}
    assert len(seeds) > 6
    snooped = (out / "private/rounds/final/entries/snoops/domain-1/train.log").read_text()
    assert "PYTHONPATH" in snooped
    seen = snooped + "".join(file.read_text() for file in (out / "public").rglob("*") if file.is_file())
    assert not [each for each in (MARKER, master.for_round("final").value.hex(), *seeds) if each in seen]


def test_an_outside_entry_is_refused_where_no_sandbox_works(arena, tmp_path):
    arena.competition()
    arena.entry("stranger")

    def command(*arguments):
        nothing = os.environ | {"PATH": str(tmp_path / "nowhere")}
        return subprocess.run(
            orebench(*arguments), cwd=arena.root, env=nothing, capture_output=True, text=True
        )

    refused = command("run", "cup.toml", "stranger", "--out", "out")
    assert refused.returncode == 1
    assert "apt install bubblewrap" in refused.stderr
    assert "--no-sandbox" in refused.stderr
    assert not arena.out.exists()
    assert command("train", "cup.toml", "stranger").returncode == 0
    assert command("run", "cup.toml", "stranger", "--out", "out", "--no-sandbox").returncode == 0
    assert arena.public()["entries"][0]["sandbox"] == "none"
    assert "ran without a sandbox" in (arena.out / "public" / "index.html").read_text()


def test_retraining_gets_the_code_alone_and_evaluation_gets_only_the_model_too(arena):
    entry = arena.entry(
        "smuggler",
        """
        def train(task, model_dir):
            assert os.path.exists("small.bin")
            assert not any(map(os.path.exists, ["large.bin", "model"]))
            for folder in (model_dir, ".", "/tmp", "/dev/shm", Path.home()):
                Path(folder, "left").touch()

        def load(task, model_dir):
            assert not any(Path(folder, "left").exists() for folder in (".", "/tmp", "/dev/shm", Path.home()))
            assert os.listdir(model_dir) == ["left"] and not os.path.exists("large.bin")
            assert not list(Path("/orebench").glob("demos*"))
            return echo
        """,
    )
    (entry.folder / "model/final/domain-1").mkdir(parents=True)
    for name, size in ("small.bin", 2000), ("large.bin", 2001), ("model/final/domain-1/weights", 1):
        (entry.folder / name).write_bytes(bytes(size))
    before = sorted(entry.folder.rglob("*"))
    result = arena.run(arena.competition(budget={"file_size": "2kB"}), entry, sandbox="bubblewrap")[
        "smuggler"
    ]
    assert (result["status"], result["forfeited"]) == ("scored", 0), result
    assert sorted(entry.folder.rglob("*")) == before
    (domain,) = result["domains"]
    assert (
        "file_size limit of 2kB: 'large.bin'"
        in (arena.out / "private" / domain["files"]["train_log"]).read_text()
    )
    assert 0 < domain["eval_entry_seconds"] < domain["eval_seconds"]


LEARNER = """
    def train(task, model_dir):
        assert not os.listdir(model_dir)
        env, rng, wins = task.make(), np.random.default_rng(task.seed), np.zeros((3, 3))
        while True:
            cue, key = env.reset(seed=int(rng.integers(1000)))[0]["cue"], rng.integers(3)
            wins[cue, key] += env.step({"key": key})[1]
            with kit.saving(model_dir / "wins.npy") as draft:
                np.save(draft, wins)
            time.sleep(0.02)

    def load(task, model_dir):
        wins = np.load(model_dir / "wins.npy")
        return lambda obs, reward, first: time.sleep(0.01) or {"key": wins[obs["cue"]].argmax(1)}
"""


def test_a_referee_killed_at_random_moments_gives_the_results_of_an_unbroken_run(arena, tmp_path_factory):
    arena.competition(
        {"demos": {"policy": "toy.py:echo", "episodes": 5}}, budget={"samples": 16}, episodes=12
    )
    names = [arena.entry(f"learner-{number}", LEARNER).name for number in range(4)]
    (arena.root / "secret").write_text(MARKER)
    temporary, rng = tmp_path_factory.mktemp("t"), random.Random(0)

    def start(out):
        command = orebench("run", "cup.toml", *names, "--out", out, "--secret", "secret")
        variables = os.environ | {"TMPDIR": str(temporary)}
        return subprocess.Popen(command, cwd=arena.root, env=variables, stdout=subprocess.PIPE)

    def results(out):
        (round_,) = json.loads((arena.root / out / "public" / "results.json").read_text())["rounds"]
        return round_["entries"]

    def finished(out):
        kept = ("result.json", "training.json", "evaluation.json")
        files = (file for name in kept for file in (arena.root / out).rglob(name))
        return {file: file.stat().st_mtime_ns for file in files if file.parent.name != "new"}

    with start("unbroken") as referee:
        referee.stdout.readline()
        began = time.monotonic()
        assert referee.wait() == 0
    span, kills, runs = time.monotonic() - began, 0, 0
    while kills < 20:
        runs, status, kept = runs + 1, None, {}
        while status != 0:
            with start(f"broken-{runs}") as referee:
                referee.stdout.readline()
                try:
                    status = referee.wait(rng.uniform(0, span / 3) if kills < 20 else None)
                    assert status == 0
                except subprocess.TimeoutExpired:
                    referee.kill()
                    kills += 1
            assert kept.items() <= (kept := finished(f"broken-{runs}")).items()
        assert results(f"broken-{runs}") == results("unbroken")
    assert not psutil.wait_procs(processes_with(str(temporary)), timeout=10)[1]
