"""The entry's side of the wire."""

import mmap
import os
import socket
import weakref
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from gymnasium import Space
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from orebench.kit.actions import ActionError
from orebench.kit.budget import BudgetExhausted
from orebench.kit.shared import Buffers, map_memory
from orebench.kit.wire import Body, Channel, Kind, Listener

REFUSALS: dict[str, type[Exception]] = {
    error.__name__: error for error in (BudgetExhausted, ActionError, ResetNeeded, RuntimeError)
}


def request(channel: Channel, kind: Kind, body: Body | None = None) -> tuple[Kind, Body]:
    channel.send(kind, body)
    answer, reply = channel.receive()
    if answer is Kind.REFUSED:
        raise REFUSALS[reply["error"]](reply["message"])
    return answer, reply


def tell(address: str, kind: Kind, body: Body | None = None) -> Body:
    """Make one request, on a connection of its own."""
    with Channel.connect(address) as channel:
        return request(channel, kind, body)[1]


def receive_memory(channel: Channel) -> mmap.mmap:
    descriptor = channel.receive_descriptor()
    try:
        return map_memory(descriptor)
    finally:
        os.close(descriptor)


def _hang_up(channel: Channel, owner: int) -> None:
    # Forked children hold copies of the socket. They must neither keep it open nor end it for their parent.
    if os.getpid() == owner:
        with suppress(OSError):
            channel.socket.shutdown(socket.SHUT_RDWR)
    channel.close()


class RemoteBatch:
    """Environments in the referee's process, which live as long as this connection."""

    def __init__(self, address: str, opening: Body, spaces: tuple[Space[Any], Space[Any]]) -> None:
        self._channel = Channel.connect(address)
        self._hang_up = weakref.finalize(self, _hang_up, self._channel, os.getpid())
        # A batch's simulator has work for every core, and a single environment's leaves this one free.
        self._listener = Listener(self._channel) if opening["rows"] == 1 else self._channel
        self._interruption: type[BaseException] | None = None
        request(self._channel, Kind.OPEN, opening)
        self.buffers = Buffers(*spaces, opening["rows"], lambda _: receive_memory(self._channel))

    def _ask(self, kind: Kind) -> None:
        if self._interruption is not None:
            error = BudgetExhausted if self._interruption is BudgetExhausted else RuntimeError
            raise error("An earlier call to this environment was interrupted, so it cannot go on.")
        try:
            self._channel.send(kind)
            answer, reply = self._listener.receive()
        except BaseException as error:
            # The reply may still come, and would be taken for that of the next request.
            self._interruption = type(error)
            raise
        if answer is Kind.REFUSED:
            raise REFUSALS[reply["error"]](reply["message"])

    def reset(self) -> None:
        self._ask(Kind.RESET)

    def step(self) -> None:
        self._ask(Kind.STEP)

    def close(self) -> None:
        self._hang_up()


@cache
def _samples_left_display(address: str) -> memoryview:
    """The referee keeps the count up to date in shared memory, so a training loop can read it every step."""
    with Channel.connect(address) as channel:
        request(channel, Kind.STATUS)
        return memoryview(receive_memory(channel)).cast("q")


@dataclass(frozen=True)
class RemoteReferee:
    address: str

    def open(
        self, task: int, spaces: tuple[Space[Any], Space[Any]], rows: int, mode: AutoresetMode
    ) -> RemoteBatch:
        return RemoteBatch(self.address, {"task": task, "rows": rows, "mode": mode.value}, spaces)

    def samples_left(self) -> int:
        return _samples_left_display(self.address)[0]

    def report(self, metrics: dict[str, float | None]) -> None:
        tell(self.address, Kind.REPORT, metrics)
