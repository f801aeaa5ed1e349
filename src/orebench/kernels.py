"""The one decorator that compiles Orebench's kernels, with their options and their cache."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import event

from orebench.linking import PartCompiler, WholeCompiler


@cache
def _cache_folder(package: Path) -> str:
    """Where a subpackage's compiled kernels live, or "" if nothing there can be written.

    Numba notices a change to a kernel's own file, but not to a callee or a table in another, so the
    folder's name holds a hash of every source file in the subpackage.
    """
    digest = hashlib.sha256(f"bounds checks: {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    for source in [Path(__file__), Path(__file__).with_name("linking.py"), *sorted(package.rglob("*.py"))]:
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("orebench")
    folder = Path(root, "kernels", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


def _call_template(part: Callable[[], Any], arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Left alone, Numba compiles a kernel once more for each constant that another kernel passes to it."""
    types: Any = numba.types
    general = [types.int64 if isinstance(a, types.IntEnumMember) else types.unliteral(a) for a in arguments]
    return part().get_call_template(general, keywords)


class _Announcer(event.Listener):
    def __init__(self, subject: str) -> None:
        self._notices = [f"Compiling {subject}. This takes up to a minute, once."]

    def on_start(self, _event: Any) -> None:
        if self._notices:
            print(self._notices.pop(), file=sys.stderr, flush=True)

    def on_end(self, _event: Any) -> None:
        pass


def announce_compiling(subject: str) -> AbstractContextManager[None]:
    """Explain the wait if a kernel called inside is not in the cache."""
    return cast("AbstractContextManager[None]", event.install_listener("numba:compile", _Announcer(subject)))


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` to machine code that releases the GIL and gives the same bits on any processor.

    Kernels cannot allocate: they run without Numba's reference counting, which would cost more than most
    of them do. Pass in every array that they write to.
    """
    folder = _cache_folder(Path(__file__).parent / function.__module__.split(".")[1])
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    config: Any = numba.config
    users_folder, config.CACHE_DIR = config.CACHE_DIR, folder
    try:
        whole: Any = numba.njit(cache=bool(folder), pipeline_class=WholeCompiler, **options)(function)
    finally:
        config.CACHE_DIR = users_folder
    part_options: dict[str, Any] = options | {"no_cpython_wrapper": True, "pipeline_class": PartCompiler}
    part: Any = cache(lambda: numba.njit(**part_options)(function))
    whole.get_call_template = partial(_call_template, part)
    whole.get_overload = lambda signature: part().get_overload(signature)
    return cast("F", whole)
