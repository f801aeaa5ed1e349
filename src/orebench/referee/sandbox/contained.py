"""A program in a container, as the referee sees it."""

import secrets
import signal
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from orebench.referee.errors import RefereeError
from orebench.referee.sandbox.base import Launch
from orebench.referee.sandbox.engines import Engine
from orebench.referee.sandbox.gateway import Gateway
from orebench.referee.sandbox.limits import Limits, check_threads, over_limit
from orebench.referee.sandbox.log import keep_log, last_words
from orebench.referee.sandbox.process import describe_ending

_SPARE_CONNECTIONS = 128
_ENGINE_FAILED, _KILLED = 125, 128 + signal.SIGKILL
_SECONDS_TO_LEAVE = 3
# Acts if the referee dies. The relay then ends the container, but an entry's image can replace the relay.
_WARDEN = 'read -r _ || { sleep 2; "$1" rm --force "$2"; rm -rf "$3"; }'


class _Limits(Limits):
    """The cgroup holds memory and processes down by itself. The relay's reports only name the cause."""

    def __init__(self, launch: Launch, gateway: Gateway) -> None:
        super().__init__(launch, list, None)
        self._gateway = gateway

    def _look(self) -> tuple[int, int]:
        budget, (out_of_memory, threads, nameless) = self._launch.budget, self._gateway.usage
        if out_of_memory:
            raise over_limit("memory", budget.memory)
        check_threads(threads, budget.processes)
        if (disk := self._launch.workspace.disk_used() + nameless) > budget.disk:
            raise over_limit("disk", budget.disk, disk)
        return 0, disk


class Contained:
    """`arguments` are for the engine's `run`. `held` is closed when the container is gone."""

    def __init__(
        self, engine: Engine, launch: Launch, arguments: Sequence[str], held: ExitStack, *, entrys_image: bool
    ) -> None:
        self._engine, self._launch, self._held, self._entrys_image = engine, launch, held, entrys_image
        self._name, workspace = f"orebench-{secrets.token_hex(8)}", launch.workspace
        self._warden = subprocess.Popen(
            ["/bin/sh", "-c", _WARDEN, "warden", engine.command, self._name, workspace.root],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        ours, theirs = socket.socketpair()
        with theirs:
            self._client = subprocess.Popen(
                [engine.command, "run", "--rm", "--interactive", f"--name={self._name}", *arguments],
                cwd=workspace.root,  # Podman leaves a file here when memory runs out.
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE if launch.log else None,
                start_new_session=True,
            )
        self._gateway = Gateway(ours, workspace.address, launch.budget.envs + _SPARE_CONNECTIONS)
        self._limits = _Limits(launch, self._gateway)
        self._logger = threading.Thread(target=keep_log, args=(self._client.stderr, launch.log), daemon=True)
        if launch.log:
            self._logger.start()

    def ending(self) -> str | None:
        """Raises if the relay itself was cut short, by the engine or for want of memory."""
        if (code := self._client.poll()) is None:
            return None
        self._gateway.drain()
        status = self._gateway.status
        return self._cut_short(code) if status is None else describe_ending(status)

    def _cut_short(self, code: int) -> str:
        self._engine.read_facts()
        self._await_log()
        if code == _KILLED:  # From inside, nothing else can kill a container's first process.
            raise over_limit("memory", self._launch.budget.memory)
        # An entry's own image could exit with that status, to stop the round.
        if code < 0 or (code == _ENGINE_FAILED and not self._entrys_image):
            complaint = last_words(self._launch.log, 2) if self._launch.log else ""
            raise RefereeError(f"{self._engine.command} could not run the container. {complaint}")
        return describe_ending(code)

    def _await_log(self) -> None:
        if self._launch.log:
            self._logger.join(timeout=5)

    def check_limits(self, *, now: bool = False) -> None:
        if self._gateway.fault:
            raise self._gateway.fault
        self._limits.check(now=now)

    def kill(self) -> None:
        self._gateway.close()
        with suppress(subprocess.TimeoutExpired):
            self._client.wait(_SECONDS_TO_LEAVE)
        if self._client.returncode != 0:
            with suppress(RefereeError):
                self._engine.ask("rm", "--force", self._name)
            self._client.kill()
            self._client.wait()
        self._warden.communicate(b"\n")
        self._await_log()
        self._held.close()
