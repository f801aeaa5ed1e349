"""Hiding what an environment's observations and actions mean."""

from orebench.disguise.autoencoder.weights import Weights
from orebench.disguise.fields import TooWideError
from orebench.disguise.obfuscator import Obfuscator, Placement
from orebench.disguise.variator import Variator
from orebench.disguise.varied import VariedEnv, VariedVectorEnv, vary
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
    "Variator",
    "VariedEnv",
    "VariedVectorEnv",
    "Weights",
    "make_obfuscated",
    "make_obfuscated_vec",
    "obfuscate",
    "obfuscator_for",
    "vary",
]
