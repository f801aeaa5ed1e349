"""The meter, held against a ledger that the environment keeps for itself."""

import pytest

SPENDER = """
import multiprocessing, pickle, threading

def spend(task, style):
    taken = 0
    try:
        if style in ("single", "resets"):
            env = task.make()
            while True:
                env.reset()
                taken, over = taken + 1, style == "resets"
                while not over:
                    over = env.step(env.action_space.sample())[2]
                    taken += 1
        envs = task.make_vec(3, autoreset_mode=style)
        envs.reset()
        taken += 3
        while True:
            ended = envs.step(envs.action_space.sample())[2]
            taken += 3 + (style == "SameStep") * int(ended.sum())
            if style == "Disabled" and ended.any():
                envs.reset(options={"reset_mask": ended})
                taken += int(ended.sum())
            time.sleep(0.002)
    except kit.BudgetExhausted:
        note(style=style, taken=taken)
"""


@pytest.mark.smoke
def test_threads_and_every_kind_of_child_share_one_exact_meter(arena):
    ledger = arena.root / "ledger"
    options = {"ledger": str(ledger)}
    auxiliary = [{"env": "toy.py:Echo", "options": options}]
    competition = arena.competition({"options": options, "auxiliary": auxiliary}, budget={"samples": 1500})
    entry = arena.entry(
        "greedy",
        SPENDER
        + """
def child(task, ready, style):
    ready.wait()
    spend(task, style)

def train(task, model_dir):
    before = len(Path(LEDGER).read_text().splitlines())
    ready = multiprocessing.get_context("spawn").Barrier(4)
    workers = [
        multiprocessing.get_context(method).Process(target=child, args=(task, ready, style))
        for method, style in [("fork", "NextStep"), ("forkserver", "Disabled"), ("spawn", "single")]
    ]
    for worker in workers:
        worker.start()
    ready.wait()
    copy = pickle.loads(pickle.dumps(task))
    for arguments in [(copy, "NextStep"), (task.auxiliary[0], "Disabled"), (task, "resets")]:
        workers.append(threading.Thread(target=spend, args=arguments))
        workers[-1].start()
    for worker in workers:
        worker.join()
    note(left=task.samples_left, simulated=len(Path(LEDGER).read_text().splitlines()) - before)
""".replace("LEDGER", repr(str(ledger))),
    )
    result = arena.run(competition, entry)["greedy"]
    *spenders, end = arena.notes("greedy")
    assert result["status"] == "scored"
    assert len(spenders) == 6
    assert sum(spender["taken"] > 0 for spender in spenders) >= 3
    assert sum(spender["taken"] for spender in spenders) == end["simulated"] == result["samples_used"] == 1500
    assert end["left"] == 0


@pytest.mark.parametrize("style", ["NextStep", "SameStep", "Disabled"])
def test_a_call_that_would_overspend_takes_nothing(arena, style):
    code = SPENDER + f"def train(task, _):\n    spend(task, {style!r})\n    note(left=task.samples_left)"
    result = arena.run(arena.competition(budget={"samples": 100}), arena.entry("vector", code))["vector"]
    spent, end = arena.notes("vector")
    assert 94 < spent["taken"] == result["samples_used"] == 100 - end["left"]


def test_il_only_gets_demonstrations_and_no_samples(arena):
    domain = {"demos": {"policy": "toy.py:echo", "episodes": 5}, "auxiliary": [{"env": "toy.py:Echo"}]}
    code = SPENDER + (
        "def train(task, _):\n"
        "    spend(task, 'single'), spend(task.auxiliary[0], 'NextStep')\n"
        "    note(left=task.samples_left, demos=len(task.demos), auxiliary=len(task.auxiliary[0].demos))"
    )
    result = arena.run(arena.competition(domain), arena.entry("cloner", code, track="il-only"))["cloner"]
    single, vector, end = arena.notes("cloner")
    assert single["taken"] == vector["taken"] == result["samples_used"] == 0
    assert end == {"left": 0, "demos": 5, "auxiliary": 0}


def test_the_limit_on_open_environments_and_bad_actions_cost_nothing(arena):
    code = """
    def attempt(call):
        try:
            call()
        except Exception as error:
            note(error=str(error))

    def train(task, model_dir):
        first = task.make_vec(3)
        attempt(lambda: task.make_vec(10**12))
        attempt(lambda: task.make_vec(2))
        first.close()
        envs = task.make_vec(4)
        attempt(lambda: envs.step(envs.action_space.sample()))
        envs.reset()
        attempt(lambda: envs.step({"dial": np.full((4, 2), np.nan, np.float32)}))
        attempt(lambda: envs.step({"key": np.zeros(5)}))
        note(info=envs.step({"key": [9, -9, 1, 1], "dial": np.full((4, 2), np.inf)})[4])
    """
    result = arena.run(arena.competition(budget={"envs": 4}), arena.entry("clumsy", code))["clumsy"]
    *errors, last = arena.notes("clumsy")
    causes = ["limit of 4", "limit of 4", "reset before step", "NaN", "shape (5,), not (4,)"]
    for error, cause in zip(errors, causes, strict=True):
        assert cause in error["error"]
    assert last == {"info": {}}
    assert result["samples_used"] == 8


def test_nonsense_on_the_wire_costs_only_that_connection(arena):
    code = """
    from orebench.kit.wire import HEADER, Channel, Kind

    def train(task, model_dir):
        opening = lambda text: HEADER.pack(Kind.OPEN, len(text)) + text
        for message in [
            b"\\xff" * 9,
            HEADER.pack(Kind.REPORT, 2**31),
            HEADER.pack(Kind.STEP, 0),
            HEADER.pack(Kind.HELLO, 0),
            HEADER.pack(Kind.REPORT, 12) + b'{"a": 1e999}',
            opening(b'{"task": -1, "rows": 1, "mode": "NextStep"}'),
            opening(b'{"task": 0, "rows": -5, "mode": "NextStep"}'),
            opening(b'{"task": 0, "rows": 1, "mode": []}'),
        ]:
            with Channel.connect(task._referee.address) as channel:
                channel.socket.sendall(message)
                try:
                    channel.receive()
                except ConnectionError:
                    note(dropped=True)
        task.make().reset()
    """
    result = arena.run(arena.competition(), arena.entry("noisy", code))["noisy"]
    assert len(arena.notes("noisy")) == 8
    assert (result["status"], result["samples_used"]) == ("scored", 1)


@pytest.mark.parametrize("env", ["toy.py:Lamp", "orebench/CartPole-v0", "orebench/GridMaze-v0"])
def test_a_single_environment_plays_as_a_row_of_a_batch_does(arena, env):
    code = """
    def train(task, model_dir):
        single, batch, ends = task.make(), task.make_vec(2, "Disabled"), 0
        ours, theirs = single.reset(seed=5)[0], batch.reset(seed=5)[0]
        for vectors in np.random.default_rng(0).uniform(-1, 1, (210, 2, 64)):
            assert all(np.array_equal(ours[key], theirs[key][0]) for key in ours)
            ours, *outcome, _ = single.step({"vector": vectors[0]})
            theirs, *outcomes, _ = batch.step({"vector": vectors})
            assert outcome == [each[0] for each in outcomes]
            if (ended := outcomes[1] | outcomes[2]).any():
                theirs = batch.reset(options={"reset_mask": ended})[0]
                ours, ends = single.reset()[0] if ended[0] else ours, ends + ended[0]
        assert ends

    def load(task, model_dir):
        return lambda obs, reward, first: {"vector": obs["vector"]}
    """
    competition = arena.competition({"env": env}, obfuscate=True, randomize=True, episodes=1)
    result = arena.run(competition, arena.entry("twins", code))["twins"]
    assert result["status"] == "scored", result
