"""The one decorator that compiles Orebench's kernels, with their options and their cache."""

import hashlib
import inspect
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs


@cache
def _cache_folder(package: Path) -> str:
    """Where a package's compiled kernels live, or "" if nothing there can be written.

    Numba notices a change to a kernel's own file, but not to a callee or a table in another, so the
    folder's name holds a hash of every source file in the package.
    """
    digest = hashlib.sha256(f"bounds checks: {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for source in [Path(__file__), *sorted(package.glob("*.py"))]:
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("orebench")
    folder = Path(root, "kernels", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` to machine code that releases the GIL and gives the same bits on any processor.

    Kernels cannot allocate: they run without Numba's reference counting, which would cost more than most
    of them do. Pass in every array that they write to.
    """
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    config: Any = numba.config
    users_folder, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        return cast("F", numba.njit(cache=bool(folder), **options)(function))
    finally:
        config.CACHE_DIR = users_folder
