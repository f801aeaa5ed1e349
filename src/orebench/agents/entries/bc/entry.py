"""Behavioural cloning: cluster the demonstrated actions, then learn which to take and how long to hold it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from orebench import kit
from orebench.agents import checkpoint, runtime
from orebench.agents.clustering import cluster_actions
from orebench.agents.experience import Experience, Sampling
from orebench.agents.holding import HoldingPolicy, hold_lengths
from orebench.agents.losses import cloning_loss, hold_loss
from orebench.agents.networks import HoldingNetwork, Shape
from orebench.agents.trainer import Schedule, fit


@dataclass(frozen=True)
class Settings:
    clusters: int = 96
    """At most this many distinct actions."""
    holds: tuple[int, ...] = (1, 2, 4, 8, 16)
    """The numbers of steps for which the policy can commit to an action, rising from 1."""
    width: int = 256
    """Of the hidden layers."""
    dropout: float = 0.2
    """Of the image's features."""
    forget: float = 0.5
    """How often training hides the previous action, so that the network cannot get by on copying it."""
    batch_size: int = 128
    epochs: float = 30
    """Passes over the data, allowing for its weights, unless time runs out first."""
    least_updates: int = 300
    """However little data there is."""
    temperature: float = 0.8
    """Of sampled actions. Lower is greedier, and sticks in corners more."""
    confidence: float = 0.5
    """An action is held for as long as it is this likely to last."""
    sampling: Sampling = field(default_factory=Sampling)
    schedule: Schedule = field(default_factory=Schedule)


SETTINGS = Settings()


def train(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> None:
    runtime.configure(task)
    rng = np.random.default_rng(task.seed)
    data = Experience(task, settings.sampling, rng)
    table, labels = cluster_actions(data.actions, settings.clusters, rng, data.eventful)
    lengths = hold_lengths(labels, data.first)
    previous = np.where(data.first, len(table), np.roll(labels, 1))
    pool = data.pool(labels, max(settings.holds))
    task.report(steps=len(labels), frames_in_memory=len(pool.steps), clusters=len(table))

    shape = Shape(pool.images.shape[1:], pool.vectors.shape[1], len(table), settings.holds, settings.width)
    network = HoldingNetwork(shape, settings.dropout)
    network.encoder.whitening.fit(torch.from_numpy(pool.vectors), torch.from_numpy(pool.weights))
    network.to(task.device)

    def losses() -> dict[str, Tensor]:
        images, vectors, steps = pool.sample(settings.batch_size, rng)
        recalled = np.where(rng.random(len(steps)) < settings.forget, len(table), previous[steps])
        *inputs, actions, lasted = runtime.tensors(
            task.device, images, vectors, recalled, labels[steps], lengths[steps]
        )
        logits, hold_logits = network(*inputs)
        return {
            "action_loss": cloning_loss(logits, actions),
            "hold_loss": hold_loss(hold_logits, actions, lasted, network.holds),
        }

    updates = max(settings.least_updates, round(settings.epochs * pool.effective_size / settings.batch_size))
    fit(task, network, losses, updates, settings.schedule, lambda: checkpoint.save(model_dir, network, table))


def load(task: kit.Task, model_dir: Path, settings: Settings = SETTINGS) -> kit.Policy:
    runtime.configure(task)
    network, table = checkpoint.load(model_dir, task)
    return HoldingPolicy(task, network, table, settings.temperature, settings.confidence)
