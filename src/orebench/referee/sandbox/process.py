"""A program on this machine, under a warden that clears up after it."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from orebench.referee.sandbox.base import Launch
from orebench.referee.sandbox.cgroup import Cgroup
from orebench.referee.sandbox.limits import Limits
from orebench.referee.sandbox.log import keep_log


class LocalProcess:
    """`held` is closed when the program is gone. `command` inherits the `descriptors`."""

    def __init__(
        self,
        launch: Launch,
        command: Sequence[str],
        variables: Mapping[str, str],
        descriptors: Sequence[int] = (),
        held: ExitStack | None = None,
    ) -> None:
        self._held, log = held or ExitStack(), launch.log
        cgroup = self._held.enter_context(Cgroup.for_budget(launch.budget))
        self.check_limits = Limits(launch, self._members, cgroup).check
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        warden = [
            *(sys.executable, "-I", str(Path(__file__).with_name("warden.py"))),
            *(str(lifeline), ",".join(map(str, launch.share.cores)), str(launch.workspace.root)),
            str(cgroup.folder) if cgroup else "",
        ]
        try:
            self._warden = subprocess.Popen(
                [*warden, *command],
                cwd=launch.workspace.code,
                env=dict(variables) | ({} if log else {"TERM": os.environ.get("TERM", "")}),
                pass_fds=[lifeline, *descriptors],
                stdin=subprocess.DEVNULL if log else None,
                stdout=subprocess.PIPE if log else None,
                stderr=subprocess.STDOUT if log else None,
                start_new_session=log is not None,
            )
        finally:
            os.close(lifeline)
        self._logger = None
        if log:
            self._logger = threading.Thread(target=keep_log, args=(self._warden.stdout, log), daemon=True)
            self._logger.start()

    def _members(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self._warden.pid).children(recursive=True)
        return []

    def ending(self) -> str | None:
        return None if (code := self._warden.poll()) is None else describe_ending(code)

    def kill(self) -> None:
        self._lifeline.close()
        try:
            self._warden.wait(timeout=10)
        except subprocess.TimeoutExpired:
            for process in self._members():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._warden.kill()
            self._warden.wait()
        if self._logger:
            if self._warden.returncode < 0:
                # The warden was killed before it could clear up.
                with suppress(ProcessLookupError):
                    os.killpg(self._warden.pid, signal.SIGKILL)
            self._logger.join(timeout=5)
        self._held.close()


def describe_ending(code: int) -> str:
    number = -code if code < 0 else code - 128
    if number in set(signal.Signals):
        return f"The process was killed by {signal.Signals(number).name}."
    return f"The process exited with status {code}."
