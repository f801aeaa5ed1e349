"""Whether a sandbox works on this machine, found by trying it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from orebench.kit.wire import Body, Channel, Kind
from orebench.referee.competition import Budget
from orebench.referee.errors import EntryError, RefereeError
from orebench.referee.machine import Share, share
from orebench.referee.sandbox.base import Launch, Sandbox, run_to_end
from orebench.referee.sandbox.log import last_words
from orebench.referee.server import Server
from orebench.referee.workspace import empty_workspace

_SECONDS = 120
_WAITING = "import sys; sys.stdin.read()"


@cache
def failure_of(sandbox: Sandbox) -> str:
    """What is wrong with it, or "" if nothing is."""
    try:
        broken = [promise for promise, holds in _promises(sandbox).items() if not holds]
    except (EntryError, RefereeError) as error:
        return str(error)
    return f"It is not so that it {', or that it '.join(broken)}." if broken else ""


def starts_python(sandbox: Sandbox, mine: Share, budget: Budget) -> bool:
    """Whether it starts a Python that loads none of an entry's packages, under a job's own limits."""
    with empty_workspace([]) as workspace, tempfile.TemporaryDirectory() as folder:
        log, marker = Path(folder, "log"), secrets.token_hex(8)
        arguments = ["-I", "-S", "-c", f"print({marker!r}[::-1])"]
        run_to_end(sandbox, Launch(workspace, arguments, mine, budget, log), _SECONDS)
        return marker[::-1] in last_words(log, 2)


def _promises(sandbox: Sandbox) -> Body:
    promises: Body = {}

    def hear(channel: Channel, report: Body) -> None:
        promises.update(report)
        channel.send(Kind.OK)

    with ExitStack() as stack:
        outside, marker = Path(stack.enter_context(tempfile.TemporaryDirectory())), secrets.token_hex(8)
        (demos := outside / "demos").mkdir()
        for folder in outside, demos:
            (folder / "marker").write_text(marker)
            folder.chmod(0o777 if folder == demos else 0o755)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bystander = [sys.executable, "-I", "-S", "-c", _WAITING, marker]
        stack.enter_context(
            subprocess.Popen(bystander, stdin=subprocess.PIPE, env=os.environ | {"M": marker})
        )
        workspace, log = stack.enter_context(empty_workspace([demos])), outside / "log"
        sandbox = sandbox.equipped((), workspace, log)
        inside = sandbox.inside(workspace)
        stack.enter_context(closing(Server(workspace.address, {Kind.FINISH: hear}, 1, lambda _: None)))
        shutil.copy(Path(__file__).with_name("probe.py"), workspace.code)
        targets = {
            "marker": marker.encode().hex(),
            "file": str(outside / "marker"),
            "port": listener.getsockname()[1],
            "demos": str(inside.demos(0)),
            "model": str(inside.model),
            "address": inside.address,
        }
        arguments = [str(inside.code / "probe.py"), json.dumps(targets)]
        ending = run_to_end(sandbox, Launch(workspace, arguments, share(Budget()), Budget(), log), _SECONDS)
        if not promises:
            raise RefereeError(last_words(log, 2) or ending)
    return promises
