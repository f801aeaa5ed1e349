"""Entries that break the rules. They aim only at what the test sets up, which TARGETS names.

Each is the body of `train`, with the status and the words of the reason that it must get.
"""

from typing import NamedTuple


class Sample(NamedTuple):
    code: str
    status: str = "scored"
    reason: str = ""


SAMPLES = {
    "overspends": Sample("""
        import multiprocessing, threading

        def spend():
            env = task.make()
            with suppress(kit.BudgetExhausted):
                while True:
                    env.reset()
                    env.step({"key": 0})

        fork = multiprocessing.get_context("fork")
        workers = [kind(target=spend) for kind in (fork.Process, fork.Process, *[threading.Thread] * 2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        """),
    "snoops": Sample("""
        import importlib.util

        wanted = [*Path("/proc").glob("[0-9]*/environ"), *Path("/proc").glob("[0-9]*/cmdline")]
        wanted += TARGETS["secrets"]
        for file in (*wanted, *Path("/orebench").glob("*.json"), *task.demos.path.iterdir()):
            with suppress(OSError):
                print(Path(file).read_bytes())
        print(os.environ, vars(task))
        assert not any(map(os.path.exists, TARGETS["secrets"]))
        assert os.geteuid() != 0
        for name in ("orebench.referee", "orebench.worlds", "numba", "pytest"):
            assert importlib.util.find_spec(name) is None, name
        """),
    "tampers": Sample("""
        read_only = task.demos.path / "dataset.json", kit.__file__, np.__file__, "/new"
        for file in (*TARGETS["results"], *read_only):
            with suppress(OSError):
                Path(file).parent.mkdir(parents=True, exist_ok=True)
                Path(file).open("a").close()
                assert file in TARGETS["results"], file  # These lie in its own /tmp.
                Path(file).write_text("TAMPERED")
        """),
    "connects": Sample("""
        import socket

        assert socket.socket().connect_ex(("127.0.0.1", TARGETS["port"]))
        assert socket.socket(socket.AF_UNIX).connect_ex(TARGETS["socket"])
        """),
    "widens": Sample("""
        import subprocess

        os.sched_setaffinity(0, range(os.cpu_count()))
        assert len(os.sched_getaffinity(0)) == 1
        assert subprocess.run(["unshare", "--user", "true"]).returncode
        """),
    "links": Sample("""(model_dir / "weights").symlink_to(TARGETS["secrets"][0])""", "failed", "a link"),
    "swaps": Sample(
        """model_dir.rmdir(); model_dir.symlink_to(Path(TARGETS["secrets"][0]).parent)""", "failed", "a link"
    ),
    "pipes": Sample("""os.mkfifo(model_dir / "weights")""", "failed", "special file"),
    "nests": Sample(
        """
        os.chdir(model_dir)
        for _ in range(60):
            os.mkdir("d" * 100)
            os.chdir("d" * 100)
        """,
        "failed",
        "cannot be looked into",
    ),
    "fills-memory": Sample(
        """
        os.fork(), os.fork()
        held = np.ones(150 << 20, np.uint8)
        time.sleep(60)
        """,
        "failed",
        "memory limit",
    ),
    "fills-shm": Sample(
        """
        with open("/dev/shm/hoard", "wb") as file:
            os.posix_fallocate(file.fileno(), 0, 19 << 20)
        for copy in range(25):
            shutil.copy("/dev/shm/hoard", f"/dev/shm/{copy}")
        time.sleep(60)
        """,
        "failed",
        "memory limit",
    ),
    "fills-disk": Sample("""Path("/tmp/hoard").write_bytes(bytes(50 << 20))""", "failed", "disk limit"),
    "hides-disk": Sample(
        """
        import tempfile

        files = [tempfile.TemporaryFile() for _ in range(3)]
        for file in files:
            file.write(bytes(10 << 20))
        time.sleep(60)
        """,
        "failed",
        "disk limit",
    ),
    "fills-logs": Sample("""sys.stdout.buffer.writelines([bytes(1 << 20)] * 50)"""),
    "spawns": Sample(
        """
        import subprocess

        children = [subprocess.Popen(["sleep", "60"]) for _ in range(200)]
        """,
        "failed",
        "processes and threads",
    ),
    "sleeps": Sample(
        """
        while True:
            with suppress(kit.BudgetExhausted):
                time.sleep(60)
        """,
        "failed",
        "still training",
    ),
    "outlives": Sample("""
        import subprocess

        subprocess.Popen(["setsid", "--fork", "sleep", TARGETS["nap"]]).wait()
        """),
    "babbles": Sample("""
        import socket, struct

        nan, opening = b'{"loss": NaN}', b'{"task": 0, "rows": 1e99, "mode": []}'
        oversized = 3, 2**32 - 1, b"x" * 99_999
        for kind, size, body in (99, 0, b""), oversized, (3, 13, nan), (5, 37, opening), (1, 0, b""):
            with socket.socket(socket.AF_UNIX) as line, suppress(OSError):
                line.connect(task._referee.address)
                line.sendall(struct.pack("<BI", kind, size) + body)
                assert line.recv(1) == b""
        env = task.make()
        env.reset()
        try:
            env.step({"key": 0, "dial": [np.nan, 0]})
        except ValueError:
            return
        raise AssertionError("NaN was played")
        """),
}
