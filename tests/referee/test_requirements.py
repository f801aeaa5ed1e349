"""An entry's own packages, from an index that the test serves."""

import io
import shutil
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from orebench.referee.entry import find_entry
from orebench.referee.errors import RefereeError

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

BACKEND = """
import os, socket, zipfile

def build_wheel(folder, *_, **__):
    connected = socket.socket().connect_ex(("127.0.0.1", {port})) == 0
    seen = os.path.exists({marker!r}), connected, os.geteuid() == 0
    module = f"SEEN = {{seen}}; VARIABLES = {{dict(os.environ)}}"
    with zipfile.ZipFile(f"{{folder}}/built-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in ({files!r} | {{"built.py": module}}).items():
            wheel.writestr(name, text)
    return "built-1.0-py3-none-any.whl"
"""


def wheel_files(name, needs):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\nRequires-Dist: {needs}\n"
    return {
        f"{name}-1.0.dist-info/METADATA": metadata,
        f"{name}-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.0.dist-info/RECORD": "",
    }


@pytest.fixture
def index(tmp_path, monkeypatch):
    """It has "built", as source alone, which needs the wheel "plain", which needs NumPy."""
    root, asked = tmp_path / "index", []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root))
    for name in "built", "plain":
        (root / name).mkdir(parents=True)
    with zipfile.ZipFile(root / "plain" / "plain-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in (wheel_files("plain", "numpy") | {"plain.py": "ANSWER = 42"}).items():
            wheel.writestr(name, text)
    backend = BACKEND.format(marker=str(root), port=server.server_port, files=wheel_files("built", "plain"))
    project = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    with tarfile.open(root / "built" / "built-1.0.tar.gz", "w:gz") as source:
        for name, text in ("backend.py", backend), ("pyproject.toml", project):
            member = tarfile.TarInfo(f"built-1.0/{name}")
            member.size = len(text)
            source.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://me:PASSWORD@127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    server.asked = asked
    with server:
        yield server
        server.shutdown()


def needing(arena, name, requirements, code=""):
    folder = arena.entry(name, code).folder
    (folder / "requirements.txt").write_bytes(requirements)
    return find_entry(str(folder))


def test_a_package_without_a_wheel_is_built_inside_the_sandbox_and_cached(arena, index):
    code = """
        import built, plain
        assert (plain.ANSWER, built.SEEN) == (42, (False, False, False))
        assert "PASSWORD" not in str(built.VARIABLES) and not np.__file__.startswith("/orebench")
        """
    competition, typed = (
        arena.competition(),
        b"\xef\xbb\xbf# mine\r\nbuilt  # no wheel\r\n\r\norebench[agents]\r\n",
    )
    result = arena.run(competition, needing(arena, "first", typed, code), sandbox="bubblewrap")["first"]
    assert result["status"] == "scored", result
    index.asked.clear()
    result = arena.run(competition, needing(arena, "second", b"built", code), sandbox="bubblewrap")["second"]
    assert (result["status"], index.asked) == ("scored", [])


def test_an_entry_whose_packages_do_not_exist_is_rejected_and_can_be_mended(arena, index):
    competition = arena.competition()
    results = arena.run(
        competition, needing(arena, "typo", b"plane"), arena.entry("fine"), sandbox="bubblewrap"
    )
    assert (results["typo"]["status"], results["fine"]["status"]) == ("rejected", "scored")
    assert "plane was not found" in results["typo"]["reason"].replace("`", "")
    assert arena.run(competition, needing(arena, "typo", b"plain"))["typo"]["status"] == "scored"


def test_an_index_that_is_down_is_no_fault_of_the_entry(arena, index):
    index.shutdown()
    index.server_close()
    with pytest.raises(RefereeError, match="package index cannot be reached"):
        arena.run(arena.competition(), needing(arena, "unlucky", b"plain"), sandbox="bubblewrap")
    assert not arena.out.exists()


@pytest.mark.parametrize(
    "line",
    ["-e .", "-r other.txt", "--extra-index-url x", "a @ file:///a.whl", "./a", "a-1.0-py3-none-any.whl"],
)
def test_only_names_and_versions_count(arena, line):
    entry = needing(arena, "odd", f"numpy>=2 \\\n  --hash=sha256:00\n{line}\n".encode())
    assert f"requirements.txt, line 3: {line!r}" in entry.problem
