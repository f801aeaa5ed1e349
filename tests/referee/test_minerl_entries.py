"""Entries written for MineRL, through whole rounds."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from orebench.referee.entry import find_entry
from orebench.referee.minerl_layout import porting_notes

write = runpy.run_path(str(Path(__file__).with_name("minerl_template.py")))["write"]
needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
DEMOS = {"demos": {"episodes": 30, "policy": "toy.py:echo"}}


@pytest.fixture
def old(arena, monkeypatch):
    """Outside a sandbox, the packages of the tests' own Python are in sight, and none need be installed."""
    monkeypatch.setattr("orebench.referee.sandbox.local.installed", lambda *_: None)
    return lambda name="old", **parts: find_entry(str(write(arena.root / name, **parts)))


def log(arena, phase):
    return "".join(file.read_text() for file in arena.out.rglob(f"{phase}.log"))


def is_perfect(result):
    (domain,) = result["domains"]
    return (result["status"], result["forfeited"]) == ("scored", 0) and domain["returns"] == domain["lengths"]


def test_threads_play_at_once_and_get_the_episodes_and_score_of_a_native_entry(arena, old):
    meeting = """
        both = threading.Barrier(2)

        class Agent(Agent):
            def run_agent_on_episode(self, episode):
                obs = episode.reset()
                both.wait(timeout=10)
                while True:
                    obs = episode.step(act(obs))[0]
    """
    results = arena.run(arena.competition(), old(test=meeting), arena.entry("native"))
    assert is_perfect(results["old"])
    assert results["old"]["domains"][0]["returns"] == results["native"]["domains"][0]["returns"]
    assert log(arena, "eval").count("episode done") == 6
    (tape,) = (file for file in arena.out.rglob("actions.npz") if "old" in file.parts)
    with np.load(tape) as actions:
        assert [len(actions[f"episode-{n}"]) for n in range(6)] == results["old"]["domains"][0]["lengths"]


LOOPS = {
    "in turn and without end": """
        def main():
            envs = [gym.make(ENV) for _ in range(4)]
            seen = [env.reset() for env in envs]
            while True:
                for row, env in enumerate(envs):
                    obs, _, done, _ = env.step(act(seen[row]))
                    seen[row] = env.reset() if done else obs
    """,
    "too few, after a look at the first frame": """
        def main():
            unused, env = gym.make(ENV), gym.make(ENV)
            play(env)
            unused.reset()
            play(env), play(env), play(env)
    """,
    "in child processes": """
        def work():
            for _ in range(EPISODES // 2):
                play(gym.make(ENV))

        def main():
            multiprocessing.get_context("spawn").Process(target=work).start()
            multiprocessing.Process(target=lambda: work()).start()
    """,
}


@pytest.mark.parametrize("loop", LOOPS)
def test_any_loop_plays_every_episode(arena, old, loop):
    assert is_perfect(
        arena.run(
            arena.competition({"options": {"max_episode_steps": 9}}, episodes=8), old(test=LOOPS[loop])
        )["old"]
    )


def test_an_episode_that_is_left_early_is_finished_at_random(arena, old):
    one_step = "def play(env): env.step(act(env.reset()))"
    result = arena.run(arena.competition({"options": {"step_cost": 1}}), old(test=one_step))["old"]
    assert (result["status"], result["forfeited"]) == ("scored", 0)
    assert min(result["domains"][0]["lengths"]) >= 3
    assert result["score"] < 0


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("1 / 0", "It crashed."), ("time.sleep(60)", "step_timeout"), ("env.step({'key': np.nan})", "action")],
)
def test_a_thread_that_fails_forfeits_its_episode_and_the_entry_restarts(arena, old, fault, reason):
    once = f"""
        whole = play

        def play(env):
            try:
                os.mkdir({str(arena.root / "failed")!r})
            except FileExistsError:
                return whole(env)
            env.step(act(env.reset()))
            {fault}
    """
    result = arena.run(arena.competition(budget={"step_timeout": "0.5s"}), old(test=once))["old"]
    assert (result["status"], result["forfeited"]) == ("scored", 1)
    assert reason in result["domains"][0]["forfeits"][0]["reason"]


def test_crashes_that_exit_with_0_are_failures(arena, old):
    caught = "def main():\n try: 1 / 0\n except Exception: {}"
    entries = [
        old("reported", train=caught.format("aicrowd_helper.training_error()")),
        old("exited", train=caught.format("sys.exit(0)")),
        old("unplayed", test="def main(): pass"),
    ]
    results = arena.run(arena.competition(eval_batch=6), *entries)
    assert [result["status"] for result in results.values()] == ["failed"] * 3
    assert "ZeroDivisionError" in results["reported"]["detail"]
    assert "ZeroDivisionError" in results["exited"]["detail"]
    assert "without playing" in results["unplayed"]["reason"]


def test_a_fault_of_the_environment_is_not_the_entrys(arena, old):
    breaking = f"def play(env): env.step(act(env.reset())); open({str(arena.root / 'x')!r}, 'w'); sys.exit()"
    competition = arena.competition({"options": {"breaks_if": str(arena.root / "x")}})
    with pytest.raises(Exception, match="the simulator fell over"):
        arena.run(competition, old(test=breaking))


def test_the_steps_that_an_entry_is_told_of_fit_the_budget_with_its_resets(arena, old):
    counting = """
        def main():
            env, done = gym.make(ENV), True
            for step in range(int(os.environ["MINERL_TRAINING_MAX_STEPS"])):
                if done:
                    env.reset()
                done = env.step(env.action_space.noop())[2]
            aicrowd_helper.register_progress(0.5)
            open("train/saved", "w").write(str(step))
    """
    competition = arena.competition({"options": {"max_episode_steps": 4}}, budget={"samples": 400})
    result = arena.run(competition, old(train=counting, test="assert open('train/saved').read()"))["old"]
    assert result["status"] == "scored"
    assert 200 < result["samples_used"] <= 400
    assert '"progress": 0.5' in next(arena.out.rglob("metrics.jsonl")).read_text()


IMITATION = """
    def main():
        note = open("train/known.json", "w")
        assert not os.path.exists("train/old.npy") and not os.path.exists("best.pth")
        assert sorted(os.listdir("data/" + ENV)) == sorted(minerl.data.make(ENV).get_trajectory_names())
        assert gym.make(ENV).action_space["vector"].shape == (64,)
        data = minerl.data.make("MineRLTreechopVectorObf-v0", data_dir="data/", num_workers=2)
        known = {}
        for obs, action, reward, _, done in data.batch_iter(batch_size=2, seq_len=3, num_epochs=2):
            assert obs["pov"].shape == (2, 3, 64, 64, 3) and reward.shape == done.shape == (2, 3)
            for seen, answer in zip(obs["vector"].reshape(-1, 64), action["vector"].reshape(-1, 64)):
                known[str(seen.tolist())] = answer.tolist()
        json.dump(known, note)
        note.close()
"""
RECALL = """
    KNOWN = json.load(open("train/known.json")) if os.environ["EVALUATION_STAGE"] == "testing" else None

    def act(obs):
        return {"vector": KNOWN.get(str(obs["vector"].tolist()), np.zeros(64))}
"""


@needs_bubblewrap
def test_an_entry_of_2021_learns_from_batch_iter_in_the_sandbox(arena, monkeypatch):
    monkeypatch.setattr("orebench.referee.sandbox.local.installed", lambda *_: None)
    files = {"Dockerfile": "FROM gone", "train/old.npy": "", "best.pth": "", "data/big/rendered.npz": ""}
    folder = write(arena.root / "old", train=IMITATION, test=RECALL, year=2021, tags=["IL"], files=files)
    native = arena.entry("native", "import gym")
    results = arena.run(
        arena.competition(DEMOS, obfuscate=True), find_entry(str(folder)), native, sandbox=None
    )
    result = results["old"]
    assert (result["track"], result["sandbox"], result["samples_used"]) == ("il-only", "bubblewrap", 0)
    assert result["score"] > 0.9 * np.mean(result["domains"][0]["lengths"])
    assert "MineRLTreechopVectorObf-v0 is not on offer here" in log(arena, "train")
    assert "No module named 'gym'" in results["native"]["detail"]


PFRL_AGENT = """
    import gym, minerl, numpy as np, pfrl, torch

    class Flat(gym.ObservationWrapper):
        def observation(self, obs):
            return np.eye(3, dtype=np.float)[obs["cue"]].astype(np.float32)

    class Keys(gym.ActionWrapper):
        def action(self, index):
            return dict(self.env.action_space.noop(), key=index)

    def make_agent():
        pfrl.utils.set_random_seed(0)
        q = torch.nn.Sequential(torch.nn.Linear(3, 3), pfrl.q_functions.DiscreteActionValueHead()).cuda()
        explorer = pfrl.explorers.ConstantEpsilonGreedy(1.0, lambda: np.random.randint(3))
        return pfrl.agents.DQN(
            q, torch.optim.SGD(q.parameters(), 0.5), pfrl.replay_buffers.ReplayBuffer(500), gamma=0.0,
            explorer=explorer, gpu=0, replay_start_size=32,
        )
"""
PFRL_TRAINING = """
    from agent import *

    def main():
        env = gym.make(ENV)
        assert isinstance(env, gym.wrappers.TimeLimit)
        env = Keys(Flat(pfrl.wrappers.ContinuingTimeLimit(env.env, env.spec.max_episode_steps)))
        agent = make_agent()
        pfrl.experiments.train_agent(agent, env, 200, "results")
        torch.save(agent.model, "train/model.pt")
"""
PFRL_PLAYING = """
    from agent import *

    class Agent:
        def load_agent(self):
            self.agent = make_agent()
            self.agent.model, self.agent.training = torch.load("train/model.pt").to("cuda:0"), False

        def run_agent_on_episode(self, episode):
            env = Keys(Flat(episode))
            obs = env.reset()
            while True:
                obs = env.step(self.agent.act(obs))[0]
"""


@needs_bubblewrap
def test_a_pfrl_agent_with_old_pins_and_cuda_retrains(arena):
    pytest.importorskip("torch")
    pins = "minerl==0.3.7\ngym==0.17.2\ncrowdai_api\npfrl==0.1.0\ntorch==1.7.0\nnumpy==1.18.1\n"
    files = {"agent.py": PFRL_AGENT, "requirements.txt": pins}
    entry = find_entry(str(write(arena.root / "old", train=PFRL_TRAINING, test=PFRL_PLAYING, files=files)))
    assert is_perfect(arena.run(arena.competition(), entry, sandbox=None)["old"]), log(arena, "train")
    for shim in ("numpy.float was removed", "torch.load reads any pickled object"):
        assert shim in log(arena, "eval")
    assert "CUDA is mapped" in log(arena, "train")


@pytest.mark.parametrize(
    ("tags", "track"),
    [("RL", "rl+il"), (["RL", "IL"], "rl+il"), ("IL", "il-only"), ("intro", "rl+il"), ("research", "rl+il")],
)
def test_the_manifest_comes_from_aicrowd_json(old, tags, track):
    entry = old(tags=tags)
    assert (entry.problem, entry.is_minerl, entry.name) == ("", True, "old")
    assert (entry.manifest.track, entry.manifest.license) == (track, "MIT")


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [
        (json.dumps({"tags": "change-me"}), 'set "tags" to the track'),
        ("[]", 'set "tags" to the track'),
        ("{", "not valid JSON"),
        (json.dumps({"tags": "RL", "authors": [7]}), "aicrowd.json: authors"),
    ],
)
def test_a_bad_manifest_is_rejected(old, manifest, problem):
    assert problem in old(files={"aicrowd.json": manifest}).problem


def test_requirements_are_unpinned_and_lose_what_is_replaced(old):
    conda = """
        name: minerl
        channels:
          - conda-forge
        dependencies:
        - python=3.6
        - pytorch::pytorch=1.7.0=py3.7_cuda10
        - libgcc-ng=9.1
        - pip:
          - minerl==0.3.7  # The simulator.
          - git+https://example.com/mine.git
          - -r requirements.txt
          - h5py @ file:///tmp/build
        - py-opencv
    """
    pins = (
        "\ufeffcrowdai_api\r\nsklearn\r\nray[tune]>=1.0; python_version<'3.8'\r\nopencv-python==4.2.0.34\r\n"
    )
    entry = old(train="import os, tqdm", files={"environment.yml": conda, "requirements.txt": pins})
    wanted = ["h5py", "numpy", "opencv-python-headless", "ray[tune]", "scikit-learn", "torch", "tqdm"]
    assert entry.requirements() == wanted
    assert [note[:2] for note in porting_notes(entry)] == [("environment.yml", 8), ("environment.yml", 11)]


def test_porting_notes_name_each_line_that_must_change_and_no_other(old):
    source = """\
        import os, numpy as np, torch
        from stable_baselines3 import PPO  # change
        from minerl.herobraine.envs import MINERL_OBTAIN_DIAMOND_OBF_V0 as spec
        from model.net import fit
        spec.unwrap_action({})  # change
        fit(1)  # change
        fit(1, rate=np.float(2))
        torch.save(0, "model.pt")  # change
        np.save("./train/mine", torch.zeros(1).cuda())
        np.load("train/mine.npy")
        np.load("train/clusters.npy")  # change
        STEPS = 8_000_000  # change
        STEPS = os.getenv("MINERL_TRAINING_MAX_STEPS", 8000000)
        open(os.path.join("x", "rendered.npz"))  # change
    """
    files = {"more.py": source, "model/net.py": "def fit(data, rate, epochs=1): ...", "two.py": "\nprint 1"}
    marked = [("more.py", n) for n, line in enumerate(source.splitlines(), 1) if "# change" in line]
    assert [note[:2] for note in porting_notes(old(files=files))] == [*marked, ("two.py", 2)]


def test_a_model_beside_code_in_a_subfolder_is_where_training_left_it(arena, old):
    entry = old(
        train="def main(): open('train/nets/w', 'w').close()",
        test="assert os.path.isfile('train/nets/w')",
    )
    (entry.folder / "train/nets").mkdir(parents=True)
    (entry.folder / "train/nets/__init__.py").touch()
    assert arena.run(arena.competition(), entry)["old"]["forfeited"] == 0
