"""Turns whatever an organiser's environment or policy raises into one message."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from orebench.referee.errors import UserError


def cause_of(error: Exception, folder: Path) -> str:
    """The error, with the line that raised it: the last in the organiser's own files, if there is one."""
    if isinstance(error, UserError):
        return str(error)
    lines = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    foreign = [(file, line) for file, line in lines if file.parent != Path(__file__).parent]
    own = [(file, line) for file, line in foreign if file.parent == folder]
    place = "".join(f" ({file.name}, line {line})" for file, line in (own or foreign)[-1:])
    return f"{type(error).__name__}: {error}{place}"


@contextmanager
def blaming(subject: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(f"{subject}: {cause_of(error, folder)}") from error
