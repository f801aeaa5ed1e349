"""The two budgets that an entry can run out of, samples and time, and saving safely before it does."""

import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class BudgetExhausted(Exception):  # noqa: N818
    """The samples or the time for training are used up. The call that raised this took nothing."""


@dataclass
class _Alarm:
    saves_in_progress: int = 0
    overdue: bool = False

    def ring(self, *_: object) -> None:
        self.overdue = self.saves_in_progress > 0
        if not self.overdue:
            raise BudgetExhausted("The time for training is up. Save the model now.")

    @contextmanager
    def postponed(self) -> Iterator[None]:
        # Signal handlers only ever interrupt the main thread.
        counts = threading.current_thread() is threading.main_thread()
        self.saves_in_progress += counts
        try:
            yield
        finally:
            self.saves_in_progress -= counts
        if counts and self.overdue:
            self.ring()


_alarm = _Alarm()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise BudgetExhausted in the main thread, once, if the block lasts longer than `seconds`."""
    signal.signal(signal.SIGALRM, _alarm.ring)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 1e-3))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def saving(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path for a file or a folder, which replaces `path` only if the block finishes.

    If the time limit falls inside the block, BudgetExhausted waits until it is in place.
    """
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with _alarm.postponed(), tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        drafts = Path(folder, "new")
        drafts.mkdir()
        # The same name, because NumPy and others choose a format by the suffix, or add their own.
        yield drafts / target.name
        if not (written := list(drafts.iterdir())):
            raise FileNotFoundError(f"Nothing was written to the path that saving gave for {target}.")
        for draft in written:
            final = target.with_name(draft.name)
            if draft.is_dir() and final.is_dir():
                final.rename(Path(folder, f"old-{draft.name}"))
            draft.replace(final)
