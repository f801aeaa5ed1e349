"""How long work tells whoever is watching where it stands."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Update:
    activity: str
    """Names a piece of work. Later updates with the same name replace this one."""
    fraction: float
    note: str = ""
    finished: bool = False


type Watcher = Callable[[Update], None]


def ignore(update: Update) -> None:
    """A watcher for work that nobody watches."""
