"""What old code expects of Python, NumPy and PyTorch. Each shim is logged when it is first used."""

import collections
import collections.abc
import importlib.util
import multiprocessing
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from orebench.kit.minerl import log_once
from orebench.kit.minerl.old_torch import patch_torch

_NUMPY = {
    **{kind.__name__: kind for kind in (int, float, complex, object, str)},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **dict.fromkeys(("NaN", "NAN"), np.nan),
    "NINF": -np.inf,
    "unicode": str,
    "bool8": np.bool_,
    "float_": np.float64,
    "complex_": np.complex128,
    "string_": np.bytes_,
    "unicode_": np.str_,
    "alltrue": np.all,
    "sometrue": np.any,
    "product": np.prod,
    "cumproduct": np.cumprod,
    "round_": np.round,
    "row_stack": np.vstack,
    "trapz": np.trapezoid,
    "asscalar": lambda array: array.item(),
}
_COLLECTIONS = {name: getattr(collections.abc, name) for name in collections.abc.__all__}


def _restore(module: ModuleType, removed: Mapping[str, Any]) -> None:
    theirs = vars(module).get("__getattr__")

    def look_up(name: str) -> Any:
        if name in removed:
            log_once(f"{module.__name__}.{name} was removed, and is restored.")
            return removed[name]
        if theirs is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return theirs(name)

    vars(module)["__getattr__"] = look_up


class _TorchFinder:
    """Patches PyTorch once it is imported. That takes seconds, and not all code needs it."""

    def __init__(self) -> None:
        self._searching = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "torch" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(torch: ModuleType) -> None:
                execute(torch)
                patch_torch(torch)

            spec.loader.exec_module = execute_and_patch
        return spec  # type: ignore[no-any-return]


def install() -> None:
    _restore(np, _NUMPY)
    _restore(collections, _COLLECTIONS)
    sys.meta_path.insert(0, _TorchFinder())
    if sys.platform == "linux":
        # As before Python 3.14. With set_start_method, the code could no longer choose another.
        context: Any = multiprocessing.context
        context._default_context._default_context = multiprocessing.get_context("fork")
