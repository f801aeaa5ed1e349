"""Seeded random play, and digests of where it leads. Run as a module, it prints some digests."""

import hashlib
import json

import gymnasium as gym
import numpy as np

import orebench

from .scenes import DIAMOND, TREECHOP, give

KIT = {"iron_pickaxe": 1, "log": 20, "cobblestone": 40, "dirt": 20, "coal": 5, "iron_ore": 9, "torch": 20}
KIT |= {"crafting_table": 6, "furnace": 6}


def random_actions(space, seed, steps):
    """Keys are held long enough to break blocks, and commands come between."""
    rng, actions = np.random.default_rng(seed), []
    idle = {name: np.zeros(field.shape, field.dtype) for name, field in space.items()}
    keys = [name for name, field in space.items() if getattr(field, "n", 0) == 2]
    commands = [name for name in space if name not in keys and name != "camera"]
    pitch = 0
    while len(actions) < steps:
        moving = rng.random() < 0.6
        held = {key: np.int64(rng.random() < (0.6 if key == "attack" else 0.4 * moving)) for key in keys}
        rise = int(rng.integers(-40, 91)) - pitch
        pitch += rise
        actions.append(idle | held | {"camera": np.float32([rise, rng.uniform(-180, 180)])})
        for _ in range(rng.integers(25)):
            issued = {name: rng.integers(space[name].n) for name in commands if rng.random() < 0.06}
            actions.append(idle | held | issued)
    return actions[:steps]


def stacked(actions):
    return {name: np.stack([action[name] for action in actions]) for name in actions[0]}


def leaves(tree):
    if isinstance(tree, dict):
        return [leaf for name in sorted(tree) for leaf in leaves(tree[name])]
    return [tree]


def _absorb(digest, results, row=...):
    for part in results:
        for leaf in leaves(part):
            digest.update(np.asarray(leaf)[row].tobytes())


def play_alone(env, seed, steps=200, after_step=lambda: None):
    """A digest of an episode's start and of the first view of the next, unseeded, episode."""
    digest, plain = hashlib.sha256(), env.unwrapped
    encode = getattr(env, "encode_action", dict)
    _absorb(digest, env.reset(seed=seed)[:1])
    give(plain.batch.worlds[0], **KIT)
    for action in random_actions(plain.action_space, seed, steps):
        _absorb(digest, env.step(encode(action))[:4])
        after_step()
    _absorb(digest, env.reset()[:1])
    return digest.hexdigest()


def play_together(envs, seeds, steps=200):
    """What `play_alone` gives for each seed, from one batch."""
    digests, plain = [hashlib.sha256() for _ in seeds], envs.unwrapped
    encode = getattr(envs, "encode_action", dict)

    def absorb(results):
        for row, digest in enumerate(digests):
            _absorb(digest, results, row)

    absorb(envs.reset(seed=seeds)[:1])
    for world in plain.batch.worlds:
        give(world, **KIT)
    scripts = [random_actions(plain.single_action_space, seed, steps) for seed in seeds]
    for actions in zip(*scripts, strict=True):
        absorb(envs.step(encode(stacked(actions)))[:4])
    absorb(envs.reset()[:1])
    return [digest.hexdigest() for digest in digests]


def sample_digests():
    large = gym.make(DIAMOND, render_mode="rgb_array", render_size=150)
    return {
        "plain": play_alone(large, 5, 1_500),
        "rendered": hashlib.sha256(large.render().tobytes()).hexdigest(),
        "treechop": play_alone(gym.make(TREECHOP), 2**64 - 1),
        "variant": play_together(gym.make_vec(DIAMOND, 8, variant=2**70 + 7, threads=2), list(range(8))),
        "obfuscated": play_together(gym.make_vec("orebench/ObtainDiamondVectorObf-v0", 2), [3, 4]),
        "another key": play_alone(orebench.obfuscate(gym.make(DIAMOND, variant=1), key=7), 6),
    }


if __name__ == "__main__":
    print(json.dumps(sample_digests()))
