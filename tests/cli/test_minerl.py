"""`orebench minerl SCRIPT`, and through it the stand-ins on the voxel world."""

import importlib.util
import os
import subprocess
import sys
import textwrap

import platformdirs
import pytest

from orebench import demos

OBFUSCATED = "MineRLNavigateVectorObf-v0"


@pytest.fixture
def script(tmp_path):
    kernels = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("orebench")

    def run(code, *arguments, status=0):
        (tmp_path / "old.py").write_text(
            "import copy, os, sys, gym, minerl, numpy as np\n" + textwrap.dedent(code)
        )
        done = subprocess.run(
            [sys.executable, "-m", "orebench.cli", "minerl", "--episodes", "2", "old.py", *arguments],
            cwd=tmp_path,
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": kernels},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def test_installing_orebench_shadows_nothing():
    assert importlib.util.find_spec("minerl") is None


def test_a_script_plays_with_the_old_calls_and_keeps_its_arguments_and_status(script):
    done = script(
        """
        import aicrowd_gym, collections, subprocess
        from gym.spaces import Box

        env = aicrowd_gym.make("MineRLObtainDiamond-v0")
        assert isinstance(env, gym.wrappers.TimeLimit) and env.env is env.unwrapped
        assert (env.spec.id, env.spec.max_episode_steps) == ("MineRLObtainDiamond-v0", 18000)
        assert copy.deepcopy(env.action_space) == env.action_space
        env.seed(3)
        first = env.reset()
        assert first in env.observation_space
        assert first["equipped_items"]["mainhand"]["type"] in ("air", "none")
        action = env.action_space.noop()
        assert action["craft"] == "none" and env.action_space["craft"].values[1] == "none"
        action.update(camera=[0, 90], craft=1, place="dirt", chat="unknown")
        obs, reward, done, info = env.step(action)
        assert (obs["pov"] != first["pov"]).any() and (reward, done, info) == (0, False, {})
        env.step(env.action_space.sample())
        env.seed(3)
        assert (env.reset()["pov"] == first["pov"]).all()

        short = gym.wrappers.TimeLimit(gym.make("MineRLTreechopVectorObf-v0").env, 2)
        short = gym.wrappers.RecordEpisodeStatistics(short)
        assert short.reset()["vector"].dtype == np.float64
        info = [short.step({"vector": np.zeros((1, 64))})[3] for _ in range(2)][1]
        assert info["TimeLimit.truncated"] and info["episode"]["l"] == 2

        assert Box(0, np.inf, (2,), np.uint32).high.tolist() == [2**32 - 1] * 2
        assert Box(-np.inf, np.inf, (), np.int64).high == 2**63 - 1
        assert isinstance({}, collections.Mapping) and np.zeros(1, np.int).dtype == np.int64
        subprocess.run([sys.executable, "-c", "import minerl, numpy; numpy.float"], check=True)
        try:
            minerl.herobraine.envs.MINERL_OBTAIN_DIAMOND_OBF_V0.unwrap_action({})
        except NotImplementedError:
            print(sys.argv[1:])
        sys.exit(7)
        """,
        *("--episodes", "x", "--help"),
        status=7,
    )
    assert done.stdout == "['--episodes', 'x', '--help']\n"
    for logged in ("numpy.int was removed", "numpy.float was removed", "'chat' is ignored"):
        assert logged in done.stderr


def test_the_loaders_agree_with_each_other_and_with_the_recording(script, tmp_path):
    done = script(
        f"""
        from minerl.data import BufferedBatchIter, DataPipeline

        minerl.data.download("data", environment="{OBFUSCATED}")
        data, folder = minerl.data.make("{OBFUSCATED}"), "data/{OBFUSCATED}/"
        load = DataPipeline._load_data_pyfunc
        whole = {{name: load(folder + name, -1, None) for name in os.listdir(folder)}}
        assert sorted(whole) == sorted(data.get_trajectory_names())

        def key(obs, action, reward, after, done, at):
            parts = obs["pov"], obs["vector"], action["vector"], reward, after["pov"], done
            return hash(b"".join(np.asarray(part[at]).tobytes() for part in parts))

        known = [[key(*each, at) for at in range(len(each[2]))] for each in whole.values()]
        for name, keys in zip(whole, known):
            steps = list(data.load_data(name, include_metadata=True))
            assert [key(*step[:5], ()) for step in steps] == keys
            assert [step[4] for step in steps] == [False] * (steps[0][5]["duration_steps"] - 1) + [True]
        orders = known[0] + known[1], known[1] + known[0]
        for size, length in (1, 1), (3, 50), (2, 150):
            batches = list(data.batch_iter(size, length, num_epochs=1))
            rows = [key(*one, (row, at)) for row in range(size) for one in batches for at in range(length)]
            assert len(batches) == len(orders[0]) // (size * length)
            assert any(rows == order[: len(rows)] for order in orders)
        (batch,) = BufferedBatchIter(data).buffered_batch_iter(8, num_batches=1)
        assert {{key(*batch, row) for row in range(8)}} <= set(orders[0])
        print(len(orders[0]), sum(each[2].sum() for each in whole.values()))
        """
    )
    recorded = demos.open(next(tmp_path.glob(f"cache/**/{OBFUSCATED}-2")))
    assert done.stdout.split() == [str(recorded.steps), str(recorded.returns.sum())]


def test_cuda_becomes_the_cpu(script, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = script(
        """
        import torch

        device = torch.device("cuda:0")
        network = torch.nn.Linear(2, 1, device="cuda").cuda().to(device)
        inputs = torch.zeros(2, device=device) + torch.cuda.FloatTensor([1, 2]).to(device=device)
        network(inputs.type("torch.cuda.FloatTensor")).backward()
        torch.optim.Adam(network.parameters()).step()
        torch.save(network, "network.pt")
        assert not torch.cuda.is_available()
        print(torch.load("network.pt", map_location="cuda").weight.device)
        """
    )
    assert done.stdout == "cpu\n"
    assert done.stderr.count("CUDA is mapped to the CPU") == 1
