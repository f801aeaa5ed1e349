"""Which sandbox an entry gets, with its requirements installed."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from orebench.referee.competition import Budget
from orebench.referee.entry import Entry
from orebench.referee.errors import UserError, suggestion
from orebench.referee.progress import Update, Watcher
from orebench.referee.sandbox.base import Sandbox
from orebench.referee.sandbox.bubblewrap import Bubblewrap
from orebench.referee.sandbox.containers import CONTAINERS, Container
from orebench.referee.sandbox.local import NoSandbox
from orebench.referee.sandbox.selfcheck import failure_of
from orebench.referee.workspace import staged

SANDBOXES: tuple[Sandbox, ...] = (Bubblewrap(), *CONTAINERS)
"""In order of preference."""
_LARGEST_IN_AN_IMAGE = Budget().file_size  # One image serves all rounds, retrained ones too.


def describe(sandbox: Sandbox) -> str:
    """The outcome of its self-check, with the fix."""
    if failure := failure_of(sandbox):
        return f"{sandbox.name} does not work. {failure}\n  Fix: {sandbox.fix(failure)}"
    return f"{sandbox.name} works, with limits by {sandbox.limits_by()}."


def _first_working(candidates: Iterable[Sandbox]) -> Sandbox | None:
    return next((sandbox for sandbox in candidates if not failure_of(sandbox)), None)


def choose_sandbox(entry: Entry, wanted: str | None, *, trusted: bool = False) -> Sandbox:
    """`wanted` names one, or is "none". Otherwise a bundled or `trusted` entry may have to do without."""
    by_name = {sandbox.name: sandbox for sandbox in SANDBOXES}
    if wanted == NoSandbox.name or entry.problem:
        return NoSandbox()
    if wanted is not None and wanted not in by_name:
        raise UserError(f'There is no sandbox "{wanted}". {suggestion(wanted, by_name)}')
    if wanted is None and (trusted or entry.builtin):
        return _first_working([*CONTAINERS * entry.has_dockerfile, Bubblewrap()]) or NoSandbox()
    fitting = CONTAINERS if entry.has_dockerfile else SANDBOXES
    if wanted and by_name[wanted] not in fitting:
        raise UserError(
            f'The entry "{entry.name}" has a Dockerfile, which {wanted} cannot run. '
            "Leave out that entry, or --sandbox."
        )
    candidates = [by_name[wanted]] if wanted else fitting
    if sandbox := _first_working(candidates):
        return sandbox
    kind = "container engine, which its Dockerfile needs," if entry.has_dockerfile else "sandbox"
    way_out = (
        "Leave it out to run the other entries first."
        if entry.has_dockerfile
        else "With --no-sandbox, entries run anyway, and can do whatever your account can."
    )
    raise UserError(
        "\n".join(
            [
                f'No {kind} works here for the entry "{entry.name}".',
                *map(describe, candidates),
                way_out,
            ]
        )
    )


def equip(sandbox: Sandbox, entry: Entry, watcher: Watcher) -> Sandbox:
    """Raises EntryError if what the entry asks for cannot be installed."""
    requirements, activity = entry.requirements(), f"{entry.name}: requirements"
    if is_slow := bool(requirements) or isinstance(sandbox, Container):
        watcher(Update(activity, 0))
    with (
        staged(entry, largest_file=_LARGEST_IN_AN_IMAGE) as workspace,
        tempfile.TemporaryDirectory() as folder,
    ):
        if not entry.has_dockerfile and (unused := workspace.code / "Dockerfile").is_file():
            unused.unlink()
        try:
            return sandbox.equipped(requirements, workspace, Path(folder, "install.log"))
        finally:
            if is_slow:
                watcher(Update(activity, 1, finished=True))
