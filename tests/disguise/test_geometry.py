"""What an agent that clusters the vectors gets from them."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.vq import kmeans2

from orebench.disguise import Obfuscator


@pytest.fixture(scope="module")
def human():
    if not (folder := os.environ.get("OREBENCH_REAL_DATA")):
        pytest.skip("OREBENCH_REAL_DATA does not name a folder with human-actions.npz")
    with np.load(Path(folder, "human-actions.npz")) as data:
        return dict(data)


def clustered(obfuscator, actions, seed):
    """Each action, replaced by what its K-means centre decodes to."""
    vectors = obfuscator.encode_action(actions)["vector"].astype(float)
    centres, labels = kmeans2(vectors, 60, iter=15, minit="++", rng=seed)
    return obfuscator.decode_action({"vector": centres[labels]})


def same_keys(actions, others):
    return np.all([actions[name] == others[name] for name in actions if name != "camera"], axis=0)


@pytest.mark.parametrize(("key", "seed"), [(0, 0), (7, 1), (2020, 2), (2**255 + 3, 3)])
def test_sixty_centres_keep_the_keys_and_most_of_the_camera(plain_spaces, human, key, seed):
    result = clustered(Obfuscator(*plain_spaces, key), human, seed)
    assert same_keys(human, result).mean() >= 0.99
    assert 1 - np.mean((result["camera"] - human["camera"]) ** 2) / human["camera"].var(0).mean() >= 0.7


def test_rare_choices_earn_centres_of_their_own(plain_spaces, human):
    actions = {name: values.copy() for name, values in human.items()}
    actions |= {name: np.zeros(len(human["attack"]), int) for name in ("craft", "place", "equip")}
    rare = [("craft", 2), ("craft", 3), ("craft", 4), ("place", 4), ("equip", 3)]
    steps = np.random.default_rng(0).choice(len(human["attack"]), (len(rare), 5), replace=False)
    for values in actions.values():
        values[steps] = 0
    for (name, value), where in zip(rare, steps, strict=True):
        actions[name][where] = value
    assert same_keys(actions, clustered(Obfuscator(*plain_spaces, 11), actions, 0))[steps].all()


def test_another_key_does_no_better_than_shuffling(plain_spaces, human):
    vectors = Obfuscator(*plain_spaces, 2020).encode_action(human)["vector"][::10]
    intended = {name: values[::10] for name, values in human.items()}
    rng, hits = np.random.default_rng(0), []
    for key in range(200):
        other = Obfuscator(*plain_spaces, key)
        decoded = [other.decode_action({"vector": v}) for v in (vectors, rng.permutation(vectors))]
        hits.append([same_keys(intended, each).mean() for each in decoded])
    gains = np.subtract(*np.transpose(hits))
    assert gains.mean() <= 3 * gains.std() / np.sqrt(len(gains))
    assert np.mean(hits) < 0.02
