"""Who an entry runs as when root starts the referee."""

import errno
import os
import socket
import stat
from contextlib import ExitStack

from orebench.referee.errors import RefereeError
from orebench.referee.workspace import Workspace

_SPARE_USERS = range(60706, 61184)  # systemd's list of user ids leaves these unused.


def spare_user(workspace: Workspace, held: ExitStack) -> int:
    """A user who owns the workspace, and whom no other entry gets until `held` is closed."""
    _hand_over(workspace, user := _claim(held))
    return user


def _claim(held: ExitStack) -> int:
    """A user of the entry's own, as the kernel counts processes by user."""
    claim = held.enter_context(socket.socket(socket.AF_UNIX))
    for user in _SPARE_USERS:
        try:
            claim.bind(f"\0orebench-user-{user}")
            return user
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise RefereeError(f"More than {len(_SPARE_USERS)} entries cannot run at once.")


def _hand_over(workspace: Workspace, user: int) -> None:
    """Let `user` have the workspace, and read the demonstrations, whatever the umask was."""
    for path in workspace.root.rglob("*"):
        os.lchown(path, user, user)
    for folder in workspace.own, workspace.code:
        folder.chmod(0o755)
    for dataset in workspace.datasets():
        for path in (dataset, *dataset.iterdir()):
            if not path.stat().st_mode & stat.S_IROTH:
                path.chmod(0o755 if path.is_dir() else 0o644)
