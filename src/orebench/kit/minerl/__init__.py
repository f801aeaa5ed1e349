"""Runs code that was written for MineRL. docs/minerl.md is its manual."""

import os
import sys
from functools import cache
from pathlib import Path

STAND_INS = Path(__file__).with_name("standins")
"""Not a package: `gym` and the others are importable only where this folder is put on the path."""


def path_with_stand_ins() -> str:
    """A value for PYTHONPATH."""
    return os.pathsep.join(filter(None, [str(STAND_INS), os.environ.get("PYTHONPATH")]))


@cache
def log_once(message: str) -> None:
    print(f"orebench: {message}", file=sys.stderr)
