"""Variants, and the changes that suit any environment. The worlds and the disguise both build on these."""

from orebench.variation.dice import KINDS_OF_CHANGE, Dice, Kind, Variation, is_between

__all__ = ["KINDS_OF_CHANGE", "Dice", "Kind", "Variation", "is_between"]
