"""Shares a batch's rows among threads. Kernels release the GIL, and claim rows one at a time."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from orebench.kernels import kernel

type Claims = NDArray[np.int64]


@intrinsic
def _fetch_and_add(_typing_context: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer = context.make_array(counter)(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", pointer, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate


@kernel
def claim_row(claims: Claims) -> int:
    """The next row that no thread has taken. Rows differ tenfold in cost, so fixed shares would idle."""
    return _fetch_and_add(claims)  # type: ignore[call-arg]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="orebench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


def run_together(threads: int, work: Callable[..., None], *arguments: Any) -> None:
    """Call `work(thread, claims, *arguments)` on this thread and `threads - 1` others."""
    claims = np.zeros(1, np.int64)
    if threads == 1:
        work(0, claims, *arguments)
        return
    lent = list(arguments)
    helpers = [_pool().submit(lambda n: work(n, claims, *lent), thread) for thread in range(1, threads)]
    try:
        work(0, claims, *arguments)
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        lent.clear()  # a cancelled helper lingers in the pool's queue, and would keep the arrays from reuse
