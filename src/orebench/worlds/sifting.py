"""Splits a list by the top bit of its keys, which compilers do not turn into vector instructions."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from orebench.kernels import kernel
from orebench.worlds.numerics import word

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
# Elsewhere, LLVM's stand-in for the instruction takes three times as long as a plain loop.
_HAS_COMPRESS, _HAS_PERMUTE = "+avx512f" in _FEATURES, "+avx2" in _FEATURES
ROOM = 16  # every array needs this much past its last entry
LANES = 16 if _HAS_COMPRESS else 8
_WORDS, _MASK = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.IntType(1), LANES)
_INDEX = ir.IntType(64)
# For each choice of eight lanes, those chosen and then the rest.
_ORDERS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.uint32)

type Words = NDArray[np.uint32]


def _lanes_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(first, _WORDS.as_pointer())


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    form = ir.FunctionType(_WORDS, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, form, name), arguments)  # type: ignore[no-untyped-call]


def _chosen_first(context: Any, builder: Any, lanes: Any, chosen: Any) -> Any:
    if _HAS_COMPRESS:
        name, mask = f"llvm.experimental.vector.compress.v{LANES}i32", builder.bitcast(chosen, _MASK)
        return _call(builder, name, lanes, mask, ir.Constant(_WORDS, None))
    table_type = types.uint32[::1]
    table = context.make_constant_array(builder, table_type, _ORDERS.ravel())
    row = builder.mul(builder.zext(chosen, _INDEX), _INDEX(LANES))
    order = builder.load(_lanes_at(context, builder, table_type, table, row), align=4)
    return _call(builder, "llvm.x86.avx2.permd", lanes, order)


@intrinsic
def _top_bits(_typing_context: Any, words: Any, _index: Any) -> Any:
    """Those of the words from an index on, as one number."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_lanes_at(context, builder, words, *arguments), align=4)
        mask = builder.icmp_signed("<", lanes, ir.Constant(_WORDS, [0] * LANES))
        return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), _INDEX)

    return types.int64(words, types.int64), generate


@intrinsic
def _compress(_typing_context: Any, _chosen: Any, source: Any, _start: Any, target: Any, _end: Any) -> Any:
    """Append the words that a number's bits choose, and return the new end."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.trunc(arguments[0], ir.IntType(LANES))
        lanes = builder.load(_lanes_at(context, builder, source, *arguments[1:3]), align=4)
        packed = _chosen_first(context, builder, lanes, chosen)
        builder.store(packed, _lanes_at(context, builder, target, *arguments[3:]), align=4)
        return builder.add(arguments[4], builder.zext(builder.ctpop(chosen), _INDEX))

    return types.int64(types.int64, source, types.int64, target, types.int64), generate


@kernel
def sift(keys: Words, tags: Words, count: int, fallen_keys: Words, fallen_tags: Words) -> int:
    """Close up the keys whose top bit is set, and move the others out. Tags follow. Returns how many stay."""
    kept = 0
    if _HAS_COMPRESS or _HAS_PERMUTE:
        for first in range(0, count, LANES):
            staying = _top_bits(keys, first) & (1 << min(count - first, LANES)) - 1  # type: ignore[call-arg]
            _compress(~staying, keys, first, fallen_keys, first - kept)
            _compress(~staying, tags, first, fallen_tags, first - kept)
            _compress(staying, keys, first, keys, kept)
            kept = _compress(staying, tags, first, tags, kept)
    else:
        for index in range(count):
            key, tag, place, other = keys[index], tags[index], np.uint32(kept), np.uint32(index - kept)
            keys[place], tags[place], fallen_keys[other], fallen_tags[other] = key, tag, key, tag
            kept += word(key) >> 31
    return kept
