"""What the commands that read, import and export datasets share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from orebench.referee.errors import UserError
from orebench.referee.progress import Update, Watcher

DatasetFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The dataset.")]


@contextmanager
def explaining() -> Iterator[None]:
    from orebench.demos import DatasetError

    try:
        yield
    except DatasetError as error:
        raise UserError(f"{str(error).rstrip('.')}.") from error


def refuse_collection(folder: Path) -> None:
    """An import of several environments makes a folder of datasets, which is easily taken for one."""
    if inner := datasets_in(folder):
        raise UserError(f"{folder} holds datasets. Name one of them: {', '.join(map(str, inner))}.")


def datasets_in(folder: Path) -> list[Path]:
    from orebench.demos.format import MANIFEST

    return (
        [] if (folder / MANIFEST).exists() else sorted(each.parent for each in folder.glob(f"*/{MANIFEST}"))
    )


def telling(watcher: Watcher, activity: str) -> Callable[[float, int], None]:
    watcher(Update(activity, 0))
    return lambda share, steps: watcher(Update(activity, share, counted(steps, "step")))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
