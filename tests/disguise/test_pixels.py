import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces as gs

import orebench
from orebench.disguise import Obfuscator

IMAGE = gs.Box(0, 255, (64, 64, 3), np.uint8)


def hider(key):
    return Obfuscator(IMAGE, gs.Discrete(2), key, pixels=True)


def hide(images, key=3):
    return hider(key).encode_observation(images)["pov"]


@pytest.fixture
def images():
    return np.random.default_rng(0).integers(256, size=(8, 64, 64, 3), dtype=np.uint8)


@pytest.mark.smoke
@pytest.mark.parametrize("key", [0, 2020, 2**256 - 1])
def test_pixels_come_back_exactly_and_the_original_is_left_alone(images, key):
    images.flags.writeable = False
    for each in images, images[3], images[::2, ::-1], images.reshape(2, 4, 64, 64, 3), images[:0]:
        assert np.array_equal(hider(key).decode_observation(hider(key).encode_observation(each)), each)
    assert np.array_equal(hide(images[3], key), hide(images, key)[3])
    assert np.mean(hide(images, key) == hide(images, key + 1)) < 0.02


def test_a_key_always_gives_the_same_pixels():
    """If these change, every dataset and model with disguised pixels is invalid."""
    ramp = np.arange(64 * 64 * 3).astype(np.uint8).reshape(64, 64, 3)
    expected = [46, 79, 11, 72, 70, 78, 61, 245, 36, 249, 8, 204]
    assert hide(ramp, 2**200 + 1).ravel()[:12].tolist() == expected


def test_a_colour_test_loses_its_colour():
    bark = np.full((64, 64, 3), (106, 82, 48), np.uint8)
    still_bark = [(np.abs(hide(bark, key) - bark.astype(int)) < 20).all(-1).mean() for key in range(100)]
    assert np.mean(still_bark) < 0.02


def test_what_a_convolution_needs_is_kept(images):
    """Shifts by its stride commute with the disguise, and near colours stay near."""
    assert np.array_equal(hide(np.roll(images, (1, 4), (1, 2))), np.roll(hide(images), (1, 4), (1, 2)))
    dimmer = images.clip(1) - np.uint8(1)
    assert np.abs(hide(images).astype(int) - hide(dimmer)).max() == 2


def test_only_pov_changes():
    clear, hidden = (
        orebench.obfuscate(gym.make("orebench/GridMaze-v0"), 4, pixels=on) for on in (False, True)
    )
    seen, disguised = clear.reset(seed=1)[0], hidden.reset(seed=1)[0]
    assert np.array_equal(seen["vector"], disguised["vector"])
    assert np.mean(seen["pov"] == disguised["pov"]) < 0.2
    assert np.array_equal(hidden.decode_observation(disguised), clear.decode_observation(seen))
    assert not orebench.obfuscate(gym.make("CartPole-v1"), 4, pixels=True).reset()[0]["pov"].any()
