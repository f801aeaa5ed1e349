"""Kernels run without bounds checks. Here the property tests run again with them."""

import os
import subprocess
import sys
from pathlib import Path

OVERRUN = """
import numpy as np, pytest, sys
from orebench.worlds.mazes.grid import fill

with pytest.raises(IndexError):
    fill(np.zeros(1, np.uint8), 2, 0)
sys.exit(pytest.main(sys.argv[1:]))
"""


def test_no_kernel_leaves_its_arrays():
    files = [Path(__file__).with_name(name) for name in ("test_layouts.py", "test_play.py")]
    chosen = "tree or large or hang_together or whole_layout or always_reaches or after_the_goal"
    result = subprocess.run(
        [sys.executable, "-c", OVERRUN, "-q", "-p", "no:cacheprovider", "-k", chosen, *files],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
