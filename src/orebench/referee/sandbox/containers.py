"""Isolation by a container engine."""

from orebench.referee.sandbox.base import Sandbox

CONTAINERS: tuple[Sandbox, ...] = ()
