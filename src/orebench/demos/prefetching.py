"""Reading ahead on a thread that lives no longer than its iterator."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor


def prefetched[T](items: Iterator[T], ahead: int) -> Generator[T]:
    """The thread starts with the first item. An error reaches the caller in its turn."""
    if not ahead:
        yield from items
        return

    def read() -> T | None:
        return next(items, None)

    pool = ThreadPoolExecutor(1, "orebench-prefetch")
    reader = pool.submit(threading.get_ident).result()
    try:
        coming = deque(pool.submit(read) for _ in range(ahead))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(read))
            yield item
    finally:
        # The garbage collector can close an abandoned iterator on any thread, its own included.
        pool.shutdown(wait=threading.get_ident() != reader, cancel_futures=True)
