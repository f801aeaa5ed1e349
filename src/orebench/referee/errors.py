"""What can go wrong, by whose fault it is."""

import difflib
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """A mistake in a command or in a file that it names. The message is all that the user needs."""


class RefereeError(Exception):
    """A fault of Orebench or of the organiser's environment. It never becomes an entry's verdict."""


class EntryError(Exception):
    """An entry's own fault.

    `reason` is written by the referee alone, so it can be published while a round is hidden. `detail` may
    hold text that the entry chose.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return f"{self.reason} {self.detail}".strip()


@contextmanager
def logging_faults(folder: Path) -> Iterator[None]:
    """Turn what nobody expected into a RefereeError of one line, and keep its traceback in `folder`."""
    log = folder / "fault.log"
    log.unlink(missing_ok=True)
    try:
        yield
    except Exception as error:
        folder.mkdir(parents=True, exist_ok=True)
        log.write_text(traceback.format_exc(), errors="backslashreplace")
        cause = error if isinstance(error, RefereeError | UserError) else f"{type(error).__name__}: {error}"
        raise RefereeError(f"{cause} (see {log})") from error


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the closest choice, or else all of them."""
    known = sorted(choices)
    if close := difflib.get_close_matches(word, known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"The choices are: {', '.join(known)}." if 0 < len(known) <= 20 else ""
