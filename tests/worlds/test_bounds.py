"""Kernels run without bounds checks. Here they are compiled with them, which takes a minute or two."""

import json
import os
import subprocess
import sys
from pathlib import Path


def test_no_kernel_leaves_its_arrays():
    result = subprocess.run(
        [sys.executable, "-m", "worlds.ordeal"],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    met = json.loads(result.stdout)
    assert met["overrun_is_caught"]
    assert set(met["every_task_at_every_depth"]) >= {"fall", "lava", "fire", "blow", "arrow", "blast"}
    assert met["long_travel"] < -2_000
    assert met["full_lists"] == {"creature": 64, "arrow": 16, "drop": 256, "falling": 64, "stirred": 512}
    assert met["demonstrations"] > 100
