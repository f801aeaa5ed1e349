"""What `pixels=True` takes from a script and a pretrained network, and what it leaves to a learner.

Run `python benchmarks/pixels.py [script] [size] [pretrained] [cloning]`; all four by default. They need the
agents extra, and `pretrained` needs the dependency group of that name and downloads a ResNet-18.
"""

import sys
from functools import cache, partial
from typing import Any

import gymnasium as gym
import numpy as np
import torch
import zstandard
from torch import Tensor, nn

import orebench  # noqa: F401
from orebench.agents.networks.vision import Canvas, Eye, patches
from orebench.disguise import obfuscator_for

KEYS = (1, 2, 3)
EPISODES, STEPS = 96, 640
TRAINING = 72  # Episodes. The rest are held out.
make = partial(gym.make_vec, "orebench/Treechop-v0", threads=1)


def views() -> dict[str, Any]:
    """Functions from frames to what an entry sees."""
    hiders = {f"key {key}": obfuscator_for(make(1), key, pixels=True).encode_observation for key in KEYS}
    hidden = {name: lambda pov, hide=hide: hide({"pov": pov})["pov"] for name, hide in hiders.items()}
    return {"clear": lambda pov: pov} | hidden


def seek_trunks(pov: np.ndarray) -> dict[str, np.ndarray]:
    """Turn towards the colour of oak bark at eye level, walk up to it and hit it."""
    red, green, blue = np.moveaxis(pov[:, 28:33].astype(float), -1, 0)
    bark = (abs(green / (red + 1) - 0.77) < 0.06) & (abs(blue / (red + 1) - 0.45) < 0.1)
    offsets = np.arange(64) - 31.5
    appeal = bark.mean(1) * (40 - abs(offsets))
    seen, ahead = appeal.max(1) > 0, bark[:, :, 31:33].mean((1, 2)) > 0.5
    near = bark[:, :, 26:38].mean((1, 2)) > 0.7
    yaw = np.where(ahead, 0, np.where(seen, offsets[appeal.argmax(1)], 5))
    return {"forward": seen, "attack": near, "jump": ~near, "camera": np.stack([0 * yaw, yaw], 1)}


def script() -> None:
    print("Logs that a script for trunk colours cuts in 2,000 steps, over 32 episodes")
    for name, view in (views() | {"blind": np.zeros_like}).items():
        envs, logs = make(32), np.zeros(32)
        observations, _ = envs.reset(seed=0)
        for _ in range(2_000):
            observations, rewards, *_ = envs.step(seek_trunks(view(observations["pov"])))
            logs += rewards
        print(f"  {name:<8}{logs.mean():6.2f} ± {logs.std(ddof=1) / len(logs) ** 0.5:.2f}", flush=True)


@cache
def demonstrations() -> tuple[np.ndarray, Tensor]:
    """Frames [episode, step, ...], and which of 36 kinds of action the demonstrator took."""
    envs = make(EPISODES)
    observations, _ = envs.reset(seed=0)
    demonstrator = envs.unwrapped.demonstrator()
    frames, kinds = np.empty((EPISODES, STEPS, 64, 64, 3), np.uint8), np.empty((EPISODES, STEPS), int)
    for step in range(STEPS):
        actions = demonstrator()
        pitch, yaw = np.digitize(actions["camera"], (-1, 1)).T
        frames[:, step] = observations["pov"]
        kinds[:, step] = np.ravel_multi_index(
            (actions["attack"], actions["forward"], pitch, yaw), (2, 2, 3, 3)
        )
        observations, *_ = envs.step(actions)
    return frames, torch.from_numpy(kinds)


def size() -> None:
    print("Bytes a frame, compressed as datasets are: zstd at level 1, in runs of 16")
    for name, view in views().items():
        runs = view(demonstrations()[0][:16]).reshape(-1, 16 * 64 * 64 * 3)
        print(f"  {name:<8}{np.mean([len(zstandard.compress(run.data, 1)) for run in runs]) / 16:6.0f}")


def probe(features: Tensor, labels: Tensor) -> Any:
    """A classifier by ridge regression, which counts both classes alike."""
    mean, weights = features.mean(0), (1 / labels.bincount()[labels] * len(labels) / 2)[:, None]
    inputs = nn.functional.pad(features - mean, (0, 1), value=1)
    gram = inputs.T @ (weights * inputs) + 1_000 * torch.eye(inputs.shape[1])
    slopes = torch.linalg.solve(gram, (weights * inputs).T @ (2.0 * labels - 1))
    return lambda others: (others - mean) @ slopes[:-1] + slopes[-1] > 0


@torch.inference_mode()
def pretrained() -> None:
    import timm

    torch.manual_seed(0)
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    mean, spread = (torch.tensor(network.pretrained_cfg[name]) for name in ("mean", "std"))
    frames, kinds = (each[:, ::16] for each in demonstrations())
    attacks, split = (kinds >= 18).long().flatten(), TRAINING * kinds.shape[1]

    def balanced_accuracy(classifier: Any, features: Tensor) -> float:
        right = classifier(features[split:]) == attacks[split:]
        return np.mean([right[attacks[split:] == label].float().mean() for label in (0, 1)])

    print(
        f"ImageNet ResNet-18 on {len(attacks)} frames: how often a frame's nearest clear frame is itself, and"
    )
    print("the balanced accuracy of a probe for attacking, fitted on clear frames or on those that it sees")
    features, untrained = {}, timm.create_model("resnet18", num_classes=0).eval()
    for name, view in (views() | {"untrained": lambda pov: pov}).items():
        images = ((torch.from_numpy(view(frames)).flatten(0, 1) / 255 - mean) / spread).permute(0, 3, 1, 2)
        seen = torch.cat([*map(untrained if name == "untrained" else network, images.split(64))])
        seen = features[name] = seen / seen.std(0).mean()
        clear = features["clear"]
        itself = ((clear[torch.cdist(seen, clear).argmin(1)] - clear).norm(dim=1) < 1e-3).float().mean()
        moved, refitted = (
            balanced_accuracy(probe(each[:split], attacks[:split]), seen) for each in (clear, seen)
        )
        print(f"  {name:<8}{itself:8.1%}{moved:8.1%}{refitted:8.1%}", flush=True)


def cloning(updates: int = 700) -> None:
    print(f"Held-out cross entropy of builtin:bc's image network, after {updates} updates of 128 frames")
    frames, kinds = (each[:, ::2] for each in demonstrations())
    labels, split = kinds.flatten(), TRAINING * kinds.shape[1]
    shares = (labels[:split].bincount(minlength=36) + 1) / (split + 36)
    print(f"  {'blind':<8}{-shares.log()[labels[split:]].mean():6.3f}")
    for name, view in views().items():
        torch.manual_seed(0)
        images = torch.from_numpy(view(frames)).flatten(0, 1)
        eye = Eye(Canvas(64, 64, 3), patches)
        network = nn.Sequential(eye, nn.Linear(eye.size, 256), nn.Dropout(0.2), nn.ReLU(), nn.Linear(256, 36))
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, updates, pct_start=0.05)
        for rows in torch.randint(split, (updates, 128)):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images[rows]), labels[rows]).backward()
            optimiser.step()
            schedule.step()
        with torch.inference_mode():
            logits = torch.cat([network.eval()(part) for part in images[split:].split(512)])
        print(f"  {name:<8}{nn.functional.cross_entropy(logits, labels[split:]):6.3f}", flush=True)


if __name__ == "__main__":
    for part in script, size, pretrained, cloning:
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
