"""Entries under Podman, in an image made of this machine's own Python. Nothing here reaches a registry."""

import io
import json
import os
import random
import runpy
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import threading
import time
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from orebench.kit.shared import create_memory, map_memory
from orebench.referee.entry import find_entry
from orebench.referee.errors import EntryError
from orebench.referee.sandbox.choosing import describe
from orebench.referee.sandbox.containers import Docker, Podman
from orebench.referee.sandbox.gateway import Gateway
from orebench.referee.sandbox.images import provided_for
from orebench.referee.sandbox.tunnel import HEADER, MAX_PAYLOAD, Mirror, Op
from orebench.referee.workspace import staged

HERE = Path(__file__).parent
SAMPLES = runpy.run_path(str(HERE / "misbehaving.py"))["SAMPLES"]
make_image = runpy.run_path(str(HERE / "offline_image.py"))["make_image"]
IMAGE = "localhost/orebench-test"
MARKER = "5ec2e7" * 10 + "cafe"
BUDGET = {"samples": 300, "memory": "400MiB", "disk": "20MiB", "processes": 32, "cores": 1}
HARMLESS = ("overspends", "snoops", "tampers", "connects", "widens", "fills-logs", "outlives", "babbles")
FATAL = ("fills-memory", "fills-shm", "fills-disk", "hides-disk", "spawns")

pytestmark = pytest.mark.xdist_group("containers")


def podman(*arguments):
    return subprocess.run(["podman", *arguments], capture_output=True, text=True, check=True).stdout.split()


@pytest.fixture(scope="module")
def engine():
    """With a store of its own, so that the machine's images and containers are left alone."""
    if not (shutil.which("podman") or os.environ.get("OREBENCH_REQUIRE_SANDBOX")):
        pytest.skip("needs Podman")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        store = f'[storage]\ndriver = "overlay"\ngraphroot = "{name}/images"\nrunroot = "{name}/run"\n'
        Path(name, "storage.conf").write_text(f'{store}rootless_storage_path = "{name}/images"\n')
        patch.setenv("CONTAINERS_STORAGE_CONF", f"{name}/storage.conf")
        patch.setenv("OREBENCH_IMAGE", IMAGE)
        patch.setenv("ftp_proxy", MARKER)
        make_image(IMAGE)
        yield
        podman("rmi", "--all", "--force")


@pytest.fixture
def index(tmp_path, monkeypatch):
    """It has "built", as source alone. It fills many frames, and says what its build could do."""
    (folder := tmp_path / "index" / "built").mkdir(parents=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent))
    backend = f"""
        import os, socket, zipfile

        def build_wheel(folder, *_, **__):
            seen = socket.socket().connect_ex(("127.0.0.1", {server.server_port})) == 0, os.geteuid() == 0
            with zipfile.ZipFile(folder + "/built-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr("built.py", f"SEEN = {{seen}}")
                wheel.writestr("built-1.dist-info/METADATA", "Metadata-Version:2.1\\nName:built\\nVersion:1")
                wheel.writestr("built-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
                wheel.writestr("built-1.dist-info/RECORD", "")
            return "built-1-py3-none-any.whl"
        """
    files = {
        "backend.py": textwrap.dedent(backend).encode(),
        "pyproject.toml": b'[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "ballast": random.Random(0).randbytes(1 << 20),
    }
    with tarfile.open(folder / "built-1.tar.gz", "w:gz") as source:
        for name, content in files.items():
            member = tarfile.TarInfo(f"built-1/{name}")
            member.size = len(content)
            source.addfile(member, io.BytesIO(content))
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://127.0.0.1:{server.server_port}/")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


def misbehaving(arena, name, samples, targets):
    """An entry that does all that the `samples` do, as each container takes a second."""
    code = f"import shutil\nfrom contextlib import suppress\nTARGETS = {targets!r}\nDEEDS = []\n"
    for sample in samples:
        body = textwrap.indent(textwrap.dedent(SAMPLES[sample].code), "    ")
        code += f"@DEEDS.append\ndef deed(task, model_dir):\n{body}\n"
    return arena.entry(
        name, f"{code}def train(task, model_dir):\n    for deed in DEEDS: deed(task, model_dir)\n"
    )


def bringing(arena, name, files, code=""):
    folder = arena.entry(name, code).folder
    for file, text in files.items():
        (folder / file).write_text(text)
    return find_entry(str(folder))


def test_a_misbehaving_entry_harms_nothing(engine, arena):
    (secret := arena.root / "secret").write_text(MARKER)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(f"\0{arena.root}", family=socket.AF_UNIX),
    ):
        targets = {
            "secrets": [str(secret)],
            "results": [str(arena.root / "cup.toml")],
            "port": server.getsockname()[1],
            "socket": f"\0{arena.root}",
            "nap": "61",
        }
        competition = arena.competition({"demos": {"policy": "toy.py:echo", "episodes": 2}}, budget=BUDGET)
        entry = misbehaving(arena, "rogue", reversed(HARMLESS), targets)
        result = arena.run(competition, entry, sandbox="podman")["rogue"]
    assert (result["status"], result["sandbox"], result["limits"]) == ("scored", "podman", "cgroup"), result
    assert (result["samples_used"], result["forfeited"]) == (BUDGET["samples"], 0)
    log = (arena.out / "private" / result["domains"][0]["files"]["train_log"]).read_bytes()
    assert len(log) < 5 << 20
    assert b"PYTHONPATH" in log
    assert MARKER.encode() not in log
    assert "TAMPERED" not in (arena.root / "cup.toml").read_text()
    assert not podman("ps", "--all", "--quiet")


@pytest.mark.parametrize("name", FATAL)
def test_each_limit_gives_its_verdict(engine, arena, name):
    entry = misbehaving(arena, name, [name], {})
    result = arena.run(arena.competition(budget=BUDGET), entry, sandbox="podman")[name]
    assert result["status"] == "failed"
    assert SAMPLES[name].reason in result["reason"], result


WATCHER = """
    import hashlib

    def train(task, model_dir):
        envs, digest = task.make_vec(24, "SameStep"), hashlib.sha256()
        envs.action_space.seed(0)
        envs.reset(seed=0)
        for _ in range(30):
            obs, *rest, info = envs.step(envs.action_space.sample())
            finals = [each["vector"] for each in info.get("final_obs", ()) if each]
            for array in (*obs.values(), *rest, *finals, np.array(task.samples_left)):
                digest.update(array.tobytes())
        task.report(digest=int(digest.hexdigest()[:12], 16))

    def load(task, model_dir):
        return lambda obs, reward, first: {"vector": obs["vector"][:, ::-1]}
"""


def test_a_dockerfile_and_requirements_make_an_image_in_which_all_plays_as_outside(engine, index, arena):
    dockerfile = f"FROM {IMAGE}\nCOPY note /note\nRUN env > /built-with\nENTRYPOINT false\nUSER root\n"
    checks = f"""
    import built
    assert built.SEEN == (False, False) and os.geteuid() != 0
    assert Path("/note").read_text() == "mine" and {MARKER!r} not in Path("/built-with").read_text()
    """
    files = {"Dockerfile": dockerfile, "requirements.txt": "built", "note": "mine"}
    boxed, competition = bringing(arena, "boxed", files, checks + WATCHER), arena.competition(obfuscate=True)
    inside = arena.run(competition, boxed, sandbox=None)["boxed"]
    assert (inside["status"], inside["sandbox"], inside["forfeited"]) == ("scored", "podman", 0), inside
    outside = arena.run(competition, arena.entry("bare", WATCHER))["bare"]
    assert inside["domains"][0]["returns"] == outside["domains"][0]["returns"]
    first, second = (json.loads(file.read_text())["metrics"] for file in arena.out.rglob("metrics.jsonl"))
    assert first == second

    index.shutdown()
    index.server_close()
    images = podman("images", "--quiet")
    with staged(boxed) as workspace:
        Podman().equipped(["built"], workspace, arena.root / "log")
    assert podman("images", "--quiet") == images
    assert not (arena.root / "log").exists()


def test_an_image_that_cannot_be_built_or_used_rejects_its_entry(engine, arena):
    faults = {"COPY missing /": "Dockerfile could not be built", "VOLUME /hoard": "VOLUME"}
    entries = [bringing(arena, line.split()[0], {"Dockerfile": f"FROM {IMAGE}\n{line}\n"}) for line in faults]
    results = arena.run(arena.competition(), *entries, sandbox="podman")
    for line, words in faults.items():
        assert results[line.split()[0]]["status"] == "rejected"
        assert words in results[line.split()[0]]["reason"]


def test_a_killed_referee_leaves_no_container(engine, arena, tmp_path_factory):
    arena.competition()
    arena.entry("sleeper", "def train(task, model_dir):\n    task.report(up=1)\n    time.sleep(60)")
    command = [
        sys.executable,
        "-m",
        "orebench.cli",
        "run",
        "cup.toml",
        "sleeper",
        "--out=out",
        "--sandbox=podman",
    ]
    temporary = tmp_path_factory.mktemp("a,b")
    with subprocess.Popen(command, cwd=arena.root, env=os.environ | {"TMPDIR": str(temporary)}) as referee:
        while not any(arena.out.rglob("metrics.jsonl")):
            assert referee.poll() is None
            time.sleep(0.05)
        assert podman("ps", "--quiet")
        referee.kill()
    deadline = time.monotonic() + 30
    while any(temporary.glob("orebench-*")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(temporary.glob("orebench-*"))
    assert not podman("ps", "--all", "--quiet")


def test_the_self_check_pulls_nothing_and_says_what_to_do(engine, monkeypatch, tmp_path):
    monkeypatch.setenv("OREBENCH_IMAGE", "localhost/absent")
    assert "Run once: podman pull localhost/absent" in describe(Podman(image="not checked before"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "docker is not installed" in describe(Docker(image="not checked before"))


@pytest.mark.parametrize(
    ("source", "extras"),
    [
        ("# import torch\nimport numpy", []),
        ("def f():\n    import os, torch.nn", ["torch"]),
        ("from orebench import agents", ["scipy", "safetensors", "torch"]),
    ],
)
def test_large_packages_are_provided_only_where_they_are_imported(tmp_path, source, extras):
    (tmp_path / "entry.py").write_text(source)
    assert provided_for(tmp_path)[3:] == extras


@pytest.mark.parametrize("size", [8, 4096, 3 * MAX_PAYLOAD + 100])
def test_mirrors_agree_after_any_turns_of_writing(size):
    descriptors, rng = [create_memory(size) for _ in range(2)], random.Random(size)
    ends = [(map_memory(descriptor), Mirror(1, descriptor)) for descriptor in descriptors]
    for _ in range(200):
        rng.shuffle(ends)
        (written, sender), (read, receiver) = ends
        for start in rng.choices(range(size), k=rng.randrange(4)):
            length = min(size - start, rng.choice([1, 5000, 70_000]))
            written[start : start + length] = rng.randbytes(length)
        for frame in sender.changes():
            assert len(frame.payload) <= MAX_PAYLOAD
            receiver.patch(frame.value, frame.payload)
        assert written[:] == read[:]
        assert not [*sender.changes(), *receiver.changes()]
    for descriptor in descriptors:
        os.close(descriptor)


@pytest.mark.parametrize("seed", range(20))
def test_a_false_relay_gets_few_connections_and_only_blame(seed):
    rng, (ours, theirs) = random.Random(seed), socket.socketpair()
    frames = [HEADER.pack(Op.OPEN, number, 0, 0) for number in range(1, 10)]
    for _ in range(20):
        payload = rng.randbytes(rng.choice([0, 1, 17]))
        op = rng.choice([Op.DATA, Op.PATCH] * 8 + [*Op, 0])
        frames.append(HEADER.pack(op, rng.randrange(10), rng.choice([0, 2**64 - 1]), len(payload)) + payload)
    with (
        tempfile.TemporaryDirectory() as name,
        socket.create_server(f"{name}/s", family=socket.AF_UNIX) as server,
    ):
        with theirs, closing(Gateway(ours, f"{name}/s", 4)) as gateway:
            theirs.sendall(b"".join(frames) + HEADER.pack(Op.DATA, 1, 0, 2**32 - 1))
            gateway.drain()
            assert isinstance(gateway.fault, EntryError)
        server.setblocking(False)
        for _ in range(4):
            server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()
