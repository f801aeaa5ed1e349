"""Named state for kernels: a class of annotations becomes a NumPy record type.

Kernels receive records by pointer and read their fields by name, and type checkers see the class.
"""

import annotationlib
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, get_args, get_origin

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from orebench.kernels import kernel

_CACHE_LINE = 64


class Record:
    """A field is a scalar type, another record, or `Annotated[NDArray[...] or Sequence[...], *shape]`."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        formats = {name: _format(hint) for name, hint in annotationlib.get_annotations(cls).items()}
        offsets, size = [], 0
        for field in formats.values():
            offsets.append(_round_up(size, _alignment(field.itemsize)))
            size = offsets[-1] + field.itemsize
        layout = {"names": list(formats), "formats": list(formats.values()), "offsets": offsets}
        cls.dtype = np.dtype({**layout, "itemsize": _round_up(size, _alignment(size))}, align=True)  # type: ignore[call-overload]

    @classmethod
    def zeros(cls, count: int) -> NDArray[Any]:
        """An array of blank records. Pages that are never written take no memory."""
        size = count * cls.dtype.itemsize
        memory = np.zeros(size + _CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINE
        return memory[start : start + size].view(cls.dtype)

    @classmethod
    def rows(cls, rows: Sequence[dict[str, Any]]) -> Any:
        """An array of records from their fields by name. Fields left out are zero."""
        records = cls.zeros(len(rows))
        for index, row in enumerate(rows):
            for name, value in row.items():
                records[name][index] = value
        return records


@intrinsic
def _set_to_zero(_typing_context: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)  # type: ignore[no-untyped-call]

    return types.void(record), generate


@kernel
def blank(record: Record) -> None:
    """Set every field to zero."""
    _set_to_zero(record)  # type: ignore[call-arg]


def _format(hint: Any) -> np.dtype[Any]:
    if get_origin(hint) is not Annotated:
        return hint.dtype if issubclass(hint, Record) else np.dtype(hint)  # type: ignore[no-any-return]
    element, *shape = get_args(hint)
    while get_args(element):
        element = get_args(element)[0]
    return np.dtype((_format(element), tuple(shape)))


def _alignment(size: int) -> int:
    """Large fields start on a cache line, so that vector instructions never straddle two."""
    return _CACHE_LINE if size >= 16 * _CACHE_LINE else min(1 << (size - 1).bit_length(), 8)


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit
