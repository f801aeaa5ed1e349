"""Makes Numba optimise a tree of kernels once, as a whole.

Left alone, it optimises and emits machine code for every kernel together with all that it calls, at every
level of the tree. For the voxel world that takes several times as long.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_Library: Any = JITCodeLibrary
_Pipeline: Any = Compiler


class _Part(_Library):  # type: ignore[misc]
    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        """A part never runs by itself, so it has no address and no place in the running process."""
        self._codegen = SimpleNamespace(set_env=lambda *_: None)
        return 0


class _Whole(_Library):  # type: ignore[misc]
    def add_linking_library(self, library: Any) -> None:
        if library not in self._linking_libraries:
            super().add_linking_library(library)
            for callee in library._linking_libraries if isinstance(library, _Part) else ():
                self.add_linking_library(callee)


class _Compiler(_Pipeline):  # type: ignore[misc]
    library_class: Any

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class PartCompiler(_Compiler):
    """For a kernel as other kernels call it."""

    library_class = _Part


class WholeCompiler(_Compiler):
    """For a kernel as Python calls it."""

    library_class = _Whole
