"""Wrappers that take an environment, a vector environment or a task. docs/wrappers.md is their manual."""

from orebench.kit.wrappers.actions import BoxActions, DiscreteActions
from orebench.kit.wrappers.layer import wrap_policy, wrap_recurrent_policy
from orebench.kit.wrappers.observations import FlatKeys
from orebench.kit.wrappers.sb3 import to_sb3
from orebench.kit.wrappers.skip import FrameSkip
from orebench.kit.wrappers.stack import FrameStack

__all__ = [
    "BoxActions",
    "DiscreteActions",
    "FlatKeys",
    "FrameSkip",
    "FrameStack",
    "to_sb3",
    "wrap_policy",
    "wrap_recurrent_policy",
]
