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

LANES = 16  # every array needs this much room past its last entry
_WORDS, _MASK = ir.VectorType(ir.IntType(32), LANES), ir.VectorType(ir.IntType(1), LANES)
# Elsewhere, LLVM's stand-in for the instruction takes three times as long as a plain loop.
_HAS_COMPRESS = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]

type Words = NDArray[np.uint32]


def _lanes_at(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(first, _WORDS.as_pointer())


@intrinsic
def _top_bits(_typing_context: Any, words: Any, _index: Any) -> Any:
    """Those of the words from an index on, as one number."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_lanes_at(context, builder, words, *arguments), align=4)
        mask = builder.icmp_signed("<", lanes, ir.Constant(_WORDS, [0] * LANES))
        return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(words, types.int64), generate


@intrinsic
def _compress(_typing_context: Any, _chosen: Any, source: Any, _start: Any, target: Any, _end: Any) -> Any:
    """Append the words that a number's bits choose, and return the new end."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        chosen = builder.trunc(arguments[0], ir.IntType(LANES))
        lanes = builder.load(_lanes_at(context, builder, source, *arguments[1:3]), align=4)
        form, name = ir.FunctionType(_WORDS, [_WORDS, _MASK, _WORDS]), "llvm.experimental.vector.compress"
        compress = cgutils.get_or_insert_function(builder.module, form, f"{name}.v{LANES}i32")  # type: ignore[no-untyped-call]
        packed = builder.call(compress, [lanes, builder.bitcast(chosen, _MASK), ir.Constant(_WORDS, None)])
        builder.store(packed, _lanes_at(context, builder, target, *arguments[3:]), align=4)
        return builder.add(arguments[4], builder.zext(builder.ctpop(chosen), ir.IntType(64)))

    return types.int64(types.int64, source, types.int64, target, types.int64), generate


@kernel
def sift(keys: Words, tags: Words, count: int, fallen_keys: Words, fallen_tags: Words) -> int:
    """Close up the keys whose top bit is set, and move the others out. Tags follow. Returns how many stay."""
    kept = 0
    if _HAS_COMPRESS:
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
