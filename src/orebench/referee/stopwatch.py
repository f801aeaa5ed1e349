"""Telling the referee's time from the entry's."""

import threading
import time


class Stopwatch:
    """Runs while any thread is inside it."""

    def __init__(self) -> None:
        self.seconds, self._inside, self._since, self._lock = 0.0, 0, 0.0, threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            self._since = self._since if self._inside else time.perf_counter()
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            self.seconds += 0 if self._inside else time.perf_counter() - self._since
