"""The settings that MineRL 2020's four baselines share."""

from orebench.agents.acting.collector import Playing
from orebench.agents.data.course import Framing
from orebench.agents.data.sources import Sampling
from orebench.agents.learning.learner import Backups
from orebench.agents.learning.trainer import Schedule, adam
from orebench.agents.networks.encoder import Architecture
from orebench.agents.networks.vision import nature

EVEN_SAMPLING = Sampling(event_weight=1, early_weight=0)
FRAMING = Framing(clusters=30, skip=4, stack=4)
ARCHITECTURE = Architecture(nature, width=512, forget=1, image_alone=True)
BACKUPS = Backups(discount=0.99, target_every=10_000 // 4)
PLAYING = Playing(envs=1, capacity=300_000, warmup=5_000, decisions_per_update=4, patience=float("inf"))
SCHEDULE = Schedule(6.25e-5, batch_size=32, optimiser=adam(epsilon=1.5e-4), decay=False, warmup=0)
