import os
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector.utils import batch_space

import orebench
from orebench.demos.spaces import Layout, describe
from orebench.disguise import Obfuscator, Weights

KEY = 2**100 + 7


@pytest.fixture(scope="module")
def spaces(plain_spaces):
    observations, actions = plain_spaces
    return gs.Dict({name: space for name, space in observations.items() if name != "pov"}), actions


@pytest.fixture(scope="module")
def path(spaces, tmp_path_factory):
    reports, path = [], tmp_path_factory.mktemp("weights") / "weights.npz"
    Obfuscator(*spaces, KEY).train_autoencoder(lambda *report: reports.append(report)).save(path)
    assert reports == [(done, len(reports)) for done in range(1, 4001)]
    assert list(path.parent.iterdir()) == [path]
    return path


@pytest.fixture(scope="module")
def trained(spaces, path):
    return pickle.loads(
        pickle.dumps(Obfuscator(*spaces, KEY, method="autoencoder", weights=Weights.load(path)))
    )


def samples(space, count, shrink=1):
    batch = batch_space(space, count)
    batch.seed(0)
    return Layout(space).map(lambda x: (x * shrink).astype(x.dtype), batch.sample())


@pytest.mark.parametrize("shrink", [1, 0.5, 0.001, 0])
def test_round_trips_are_exact_even_for_values_unlike_those_of_training(spaces, trained, shrink):
    for space, encode, decode in (
        (spaces[0], trained.encode_observation, trained.decode_observation),
        (spaces[1], trained.encode_action, trained.decode_action),
    ):
        values, layout = samples(space, 2000, shrink), Layout(space)
        encoded = encode(values)
        assert np.abs(encoded["vector"]).max() <= 1
        for before, after in zip(layout.flatten(values), layout.flatten(decode(encoded)), strict=True):
            if before.dtype.kind == "f" and shrink:
                assert np.mean(((after - before) / 180) ** 2) < 1e-12
            else:
                assert np.array_equal(after, before)


def test_the_encoder_is_not_linear_and_not_the_flow(spaces, trained):
    actions = {"jump": [0, 1, 0, 1], "attack": [0, 0, 1, 1]}
    neither, jump, attack, both = vectors = trained.encode_action(actions)["vector"]
    assert np.linalg.norm(both - jump - attack + neither) > 0.01
    assert np.abs(vectors - Obfuscator(*spaces, KEY).encode_action(actions)["vector"]).mean() > 0.05


def test_the_whole_cube_is_valid_and_uniform_vectors_explore(spaces, trained):
    uniform = np.random.default_rng(0).uniform(-1, 1, (5000, 64))
    for vectors in uniform * 1e9, uniform:
        decoded = trained.decode_action({"vector": vectors})
        assert decoded in batch_space(spaces[1], len(vectors))
    for name, space in spaces[1].items():
        if name != "camera":
            assert np.bincount(decoded[name], minlength=space.n).min() > 0.25 * len(uniform) / space.n
    assert np.histogram(decoded["camera"], 12, (-180, 180))[0].min() > 0
    with pytest.raises(ValueError, match="row 1 holds NaN"):
        trained.decode_action({"vector": [[0] * 64, [np.nan] * 64]})
    with pytest.raises(ValueError, match="'craft' holds a value outside"):
        trained.encode_action({"craft": 5})


ELSEWHERE = """
import sys, numpy as np
from orebench.demos.spaces import restore
from orebench.disguise import Obfuscator, Weights
o = Obfuscator(*map(restore, {spaces}), {key}, method="autoencoder", weights=Weights.load({path!r}))
for vector in np.random.default_rng(0).uniform(-1, 1, (70, 64)):
    sys.stdout.buffer.write(o.encode_action(o.decode_action(dict(vector=vector)))["vector"].tobytes())
"""


def test_weights_give_the_same_bits_alone_on_another_processor(spaces, path, trained):
    script = ELSEWHERE.format(spaces=[describe(space) for space in spaces], key=KEY, path=str(path))
    setting = {"NUMBA_CPU_NAME": "generic", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"}
    actions = trained.decode_action({"vector": np.random.default_rng(0).uniform(-1, 1, (70, 64))})
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | setting)
    assert output == trained.encode_action(actions)["vector"].tobytes()


TRAINING = """
import sys
from gymnasium import spaces
from orebench.disguise import Obfuscator
o = Obfuscator(spaces.Box(-1, 1, (2,)), spaces.Discrete(3), 7, size=6)
for autoencoder in o.train_autoencoder().autoencoders:
    sys.stdout.buffer.writelines(matrix.tobytes() for matrix in autoencoder)
"""


def test_a_key_trains_the_same_weights_on_another_processor():
    """Competitors in an open round train their own copy of the referee's."""
    setting = {
        "NUMBA_CPU_NAME": "generic",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4",
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    here, elsewhere = (
        subprocess.check_output([sys.executable, "-c", TRAINING], env=os.environ | each)
        for each in ({}, setting)
    )
    assert here == elsewhere != b""


def test_tasks_of_a_family_share_their_weights(spaces, path, trained):
    own = gs.Dict(compass=spaces[0]["compass"]), gs.Dict(sneak=gs.Discrete(2), place=gs.Discrete(2))
    small = Obfuscator(*own, KEY, method="autoencoder", weights=Weights.load(path), family_spaces=spaces)
    action = {"sneak": 1, "place": 1}
    assert data_equivalence(small.encode_action(action), trained.encode_action(action), True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": KEY + 1}, "another key"),
        ({"size": 65}, "other spaces, size or fields"),
        ({"fields": ["inventory"]}, "other spaces, size or fields"),
        ({"method": "flow"}, "with method='autoencoder'"),
        ({"method": "pca"}, "method must be"),
        ({"weights": "weights.npz"}, "Weights.load"),
    ],
)
def test_weights_that_do_not_fit_are_refused(spaces, path, options, message):
    with pytest.raises(ValueError, match=message):
        Obfuscator(*spaces, **{"key": KEY, "method": "autoencoder", "weights": Weights.load(path)} | options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "its format is 2"),
        ({"key": np.array([{}])}, "does not hold an autoencoder's weights"),
        ({"action_decoder": np.zeros((3, 3))}, "for the action are damaged"),
    ],
)
def test_altered_files_are_refused(spaces, path, tmp_path, change, message):
    with np.load(path) as arrays:
        np.savez(tmp_path / "altered.npz", **dict(arrays) | change)
    with pytest.raises(ValueError, match=message):
        Obfuscator(*spaces, KEY, method="autoencoder", weights=Weights.load(tmp_path / "altered.npz"))


def test_a_cut_file_is_refused(path, tmp_path):
    (tmp_path / "cut.npz").write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"cut\.npz does not hold"):
        Weights.load(tmp_path / "cut.npz")


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache as Linux does")
def test_the_wrapper_trains_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    env = orebench.obfuscate(gym.make("CartPole-v1"), 5, method="autoencoder", size=8)
    (cached,) = tmp_path.glob("orebench/autoencoders-*/*")
    made = cached.stat().st_mtime_ns
    again = gym.make(env.spec)
    assert cached.stat().st_mtime_ns == made
    for each in env, again:
        each.reset(seed=0)
    observation = env.step(env.encode_action(1))[0]
    assert data_equivalence(again.step(env.encode_action(1))[0], observation, True)
    np.testing.assert_allclose(env.decode_observation(observation), env.unwrapped.state, atol=1e-5)
