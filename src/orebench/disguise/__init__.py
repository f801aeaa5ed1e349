"""Hiding what an environment's observations and actions mean."""

from orebench.disguise.fields import TooWideError
from orebench.disguise.obfuscator import Obfuscator, Placement
from orebench.disguise.wrappers import (
    ObfuscatedEnv,
    ObfuscatedVectorEnv,
    make_obfuscated,
    make_obfuscated_vec,
    obfuscate,
    obfuscator_for,
)

__all__ = [
    "ObfuscatedEnv",
    "ObfuscatedVectorEnv",
    "Obfuscator",
    "Placement",
    "TooWideError",
    "make_obfuscated",
    "make_obfuscated_vec",
    "obfuscate",
    "obfuscator_for",
]
